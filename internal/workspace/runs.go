package workspace

import (
	"cmp"
	"encoding/json"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"tbgo/internal/analysis/metrics"
	"tbgo/internal/watch"
)

// With more than manyRuns, a view starts with the recentRuns newest.
const manyRuns, recentRuns = 64, 20

// Palette is LIGHT_PALETTE of server/web/src/core/palette.ts.
var Palette = strings.Fields("#0072b2 #e08a00 #009e73 #cc5fa0 #d55e00 #3fa9e6 #332288 #999933 #882255 #44aa99 #ee3377 #117733 " +
	"#7b5fd1 #8c5a2b #cc3311 #6b7787 #aa4499 #004488 #c9a400 #e08590 #225555 #86a9d9")

// Source is what a view is applied to.
type Source struct {
	Snapshot *watch.Snapshot
	Stored   Stored
}

// Run is a run as the user sees it. Its Group is set even if groups only share a colour.
type Run struct {
	metrics.RunSpec
	Title, Color string
	Start        float64
	Selected     bool
	// Folders are the snapshot's runs that make it up, folded ones last.
	Folders []string

	hidden bool
}

// Workspace is a view of a snapshot.
type Workspace struct {
	Source
	Settings Settings
	// Runs are in natural order.
	Runs []*Run

	hparams map[*Run]map[string]any
}

// Open applies settings to a source.
func Open(source Source, settings Settings) *Workspace {
	w := &Workspace{Source: source, Settings: settings}
	w.listRuns()
	w.label()
	w.selectRuns()
	w.groupAndColor()
	return w
}

// Selected returns the runs that charts show.
func (w *Workspace) Selected() []*Run {
	return slices.DeleteFunc(slices.Clone(w.Runs), func(run *Run) bool { return !run.Selected })
}

var (
	requeueFolder = regexp.MustCompile(`^((?:version|attempt|try|restart|job|slurm)[-_]?|)\d[\d_:.T-]*$`)
	versionFolder = regexp.MustCompile(`^version_\d`)
)

// joinPattern is the name shared by the attempts of a job that was requeued into new folders, or "".
func joinPattern(name string) string {
	parts := strings.Split(name, "/")
	for i, part := range parts {
		if match := requeueFolder.FindStringSubmatch(part); match != nil && !slices.ContainsFunc(parts[i+1:], versionFolder.MatchString) {
			parts[i] = match[1] + "*"
			return strings.Join(parts, "/")
		}
	}
	return ""
}

func (w *Workspace) listRuns() {
	joins, folds := read(w.Settings, "joins", []string{}), read(w.Settings, "foldRuns", true)
	modes := read(w.Settings, "runModes", map[string]string{})
	shownName := func(name string) string {
		if len(joins) > 0 && slices.Contains(joins, joinPattern(name)) {
			return cmp.Or(joinPattern(name), name)
		}
		return name
	}
	foldsInto := func(run *watch.Run) string {
		if parent, _ := metrics.FoldedInto(run); folds && w.Snapshot.Run(parent) != nil {
			if grandparent, _ := metrics.FoldedInto(w.Snapshot.Run(parent)); grandparent == "" {
				return parent
			}
		}
		return ""
	}
	listed := slices.SortedFunc(slices.Values(w.Snapshot.Runs), func(a, b *watch.Run) int { return naturalCompare(a.Name, b.Name) })
	byName := map[string]*Run{}
	for _, found := range listed {
		if foldsInto(found) != "" {
			continue
		}
		name := shownName(found.Name)
		if byName[name] == nil {
			byName[name] = &Run{RunSpec: metrics.RunSpec{Name: name, Mode: modes[name]}, Start: found.Status().Start}
			w.Runs = append(w.Runs, byName[name])
		}
		run := byName[name]
		if run.Folders = append(run.Folders, found.Name); name != found.Name {
			run.Joined = append(run.Joined, found.Name)
		}
	}
	for _, found := range listed {
		if parent := foldsInto(found); parent != "" {
			run := byName[shownName(parent)]
			run.Folded, run.Folders = append(run.Folded, found.Name), append(run.Folders, found.Name)
		}
	}
}

var hexColor = regexp.MustCompile(`^#[0-9a-fA-F]{6}$`)

// LabelKeys returns where a field of a run's labels may be stored; the first that is wins.
func LabelKeys(run *watch.Run, field string) []string {
	return []string{"run/" + run.Key() + "@" + run.Name + "/" + field, "run/" + run.Key() + "/" + field}
}

func (w *Workspace) label() {
	for _, run := range w.Runs {
		field := func(name string, into any) {
			for _, key := range LabelKeys(w.Snapshot.Run(run.Folders[0]), name) {
				if json.Unmarshal(w.Stored[key], into) == nil {
					return
				}
			}
		}
		field("name", &run.Title)
		field("color", &run.Color)
		field("hidden", &run.hidden)
		if run.Name == "." {
			run.Title = cmp.Or(run.Title, path.Base(w.Snapshot.Roots()[0].Path))
		}
		run.Title = cmp.Or(run.Title, strings.TrimSuffix(run.Name, "/."))
	}
}

func (w *Workspace) selectRuns() {
	type selection struct {
		Base    string
		On, Off []string
	}
	chosen, filter := read(w.Settings, "runs", selection{Base: "recent"}), w.Settings["runFilter"]
	older := map[*Run]bool{}
	if chosen.Base == "recent" && filter == "" && len(w.Runs) > manyRuns {
		for _, run := range Newest(w.Runs)[recentRuns:] {
			older[run] = true
		}
	}
	passes := w.RunFilter(filter)
	for _, run := range w.Runs {
		checked := slices.Contains(chosen.On, run.Name) || !slices.Contains(chosen.Off, run.Name) && chosen.Base != "none" && !older[run]
		run.Selected = checked && !run.hidden && passes(run)
	}
}

// Newest returns the runs by their starts, the latest first.
func Newest(runs []*Run) []*Run {
	return slices.SortedStableFunc(slices.Values(runs), func(a, b *Run) int { return cmp.Compare(b.Start, a.Start) })
}

// groupAndColor hands out colours in the order of the runs' starts.
func (w *Workspace) groupAndColor() {
	groupOf, slots := w.grouper(w.Settings["groupBy"]), map[[2]string]int{}
	byStart := func(a, b *Run) int { return cmp.Compare(cmp.Or(a.Start, math.Inf(1)), cmp.Or(b.Start, math.Inf(1))) }
	for _, run := range slices.SortedStableFunc(slices.Values(w.Runs), byStart) {
		key := [2]string{"run", run.Name}
		if run.Group = groupOf(run); run.Group != "" {
			key = [2]string{"group", run.Group}
		}
		if _, assigned := slots[key]; !assigned {
			slots[key] = len(slots)
		}
		if run.Group != "" || !hexColor.MatchString(run.Color) {
			run.Color = Palette[slots[key]%len(Palette)]
		}
	}
}
