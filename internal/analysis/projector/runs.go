package projector

import (
	"cmp"
	"slices"
	"strings"

	"tbgo/internal/runs"
)

// Run is a directory that may hold embeddings. It need have no event files.
type Run struct{ Name, Path string }

// Runs lists, by name, the directories with a config or a checkpoint. It reads no file.
func Runs(snapshot *runs.Snapshot) []Run {
	var found []Run
	for _, f := range snapshot.Folders {
		if f.Duplicate || f.File(configName) == nil && !hasCheckpoint(f) {
			continue
		}
		run := Run{f.Name, f.Path}
		if name, ok := strings.CutSuffix("/"+f.Name, "/"+pluginFolder); ok {
			run = Run{cmp.Or(strings.TrimPrefix(name, "/"), "."), strings.TrimSuffix(f.Path, "/"+pluginFolder)}
		}
		found = append(found, run)
	}
	slices.SortFunc(found, func(a, b Run) int { return cmp.Compare(a.Name, b.Name) })
	return slices.CompactFunc(found, func(a, b Run) bool { return a.Name == b.Name })
}

func hasCheckpoint(f *runs.Folder) bool {
	return f.File(stateName) != nil && slices.ContainsFunc(f.Files, func(file *runs.SideFile) bool { return strings.HasSuffix(file.Name, ".index") })
}

// CatalogOf reads the catalog of one of the Runs, or of a run of event files, whose parent may hold its checkpoint.
func CatalogOf(snapshot *runs.Snapshot, name string) (Catalog, bool) {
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
