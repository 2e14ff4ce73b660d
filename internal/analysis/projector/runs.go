package projector

import (
	"cmp"
	"slices"
	"strings"

	"tbgo/internal/watch"
)

// Run is a directory that may hold embeddings. It need have no event files.
type Run struct{ Name, Path string }

// Runs lists, by name, the directories with a config or a checkpoint. It reads no file.
func Runs(snapshot *watch.Snapshot) []Run {
	var runs []Run
	for _, f := range snapshot.Folders {
		if !slices.Contains(f.Files, configName) && !hasCheckpoint(f) {
			continue
		}
		run := Run{f.Name, f.Path}
		if name, ok := strings.CutSuffix("/"+f.Name, "/"+pluginFolder); ok {
			run = Run{cmp.Or(strings.TrimPrefix(name, "/"), "."), strings.TrimSuffix(f.Path, "/"+pluginFolder)}
		}
		runs = append(runs, run)
	}
	slices.SortFunc(runs, func(a, b Run) int { return cmp.Compare(a.Name, b.Name) })
	return slices.CompactFunc(runs, func(a, b Run) bool { return a.Name == b.Name })
}

func hasCheckpoint(f *watch.Folder) bool {
	return slices.Contains(f.Files, stateName) && slices.ContainsFunc(f.Files, func(name string) bool { return strings.HasSuffix(name, ".index") })
}

// CatalogOf reads the catalog of one of the Runs, or of a run of event files, whose parent may hold its checkpoint.
func CatalogOf(snapshot *watch.Snapshot, name string) (Catalog, bool) {
	for _, run := range Runs(snapshot) {
		if run.Name == name {
			return ReadCatalog(run.Path), true
		}
	}
	if run := snapshot.Run(name); run != nil {
		return ReadCatalog(run.Path), true
	}
	return Catalog{}, false
}
