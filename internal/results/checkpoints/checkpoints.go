// Package checkpoints finds the files in which a run saved its weights, by their names. It lists folders only when it is
// asked, and reads no weights.
package checkpoints

import (
	"cmp"
	"context"
	"math"
	"path"
	"slices"
	"strings"
	"sync"

	"tbgo/internal/format"
	"tbgo/internal/format/callbacks"
	"tbgo/internal/logs"
	"tbgo/internal/runs"
	"tbgo/internal/source"
	"tbgo/internal/store/series"
	"tbgo/internal/writers"
)

// Role is what a checkpoint's name calls it, or "".
type Role string

// The roles.
const (
	Best Role = "best"
	Last Role = "last"
)

// Checkpoint is a file or a folder.
type Checkpoint struct {
	// Path is as the user would type it, and Name is relative to the directory that is shown.
	Path string `json:"path"`
	Name string `json:"name"`
	// Step is the logged step at which it was saved, if its name tells.
	Step *int64 `json:"step"`
	Role Role   `json:"role,omitempty"`
	// Bytes and Files are set by Measure.
	Bytes int64 `json:"bytes,omitempty"`
	Files int   `json:"files,omitempty"`

	number, offset int64
	unit           unit
	// isOutput is set for the run's output folder, of which only the files at its top are the model.
	isOutput bool
}

// Parts returns the files and folders that it is made of. TensorFlow keeps the weights in shards beside an index.
func (c Checkpoint) Parts() (paths []string) {
	dir, prefix := c.Path, ""
	if !c.isOutput {
		stem, isIndex := strings.CutSuffix(path.Base(c.Path), ".index")
		if paths = []string{c.Path}; !isIndex {
			return paths
		}
		dir, prefix = source.Dir(c.Path), stem+".data-"
	}
	for _, entry := range listings.get(dir) {
		if !entry.IsDir && !entry.IsLink && strings.HasPrefix(entry.Name, prefix) {
			paths = append(paths, source.Join(dir, entry.Name))
		}
	}
	return paths
}

// Finder knows which folders are a single run's. Checkpoints in a folder that several share could be anyone's.
type Finder struct {
	table *runs.Table
	// holders counts the runs that have a log in or below a folder, and historians those whose saved state lies in it.
	shares func() (holders, historians map[string]int)
}

// NewFinder does no work yet.
func NewFinder(table *runs.Table) *Finder {
	f := &Finder{table: table}
	f.shares = sync.OnceValues(func() (map[string]int, map[string]int) {
		holders, historians := map[string]int{}, map[string]int{}
		for _, run := range table.Runs {
			around, outputs := f.foldersOf(run)
			for _, dir := range around {
				holders[dir]++
			}
			for dir := range outputs {
				historians[dir]++
			}
		}
		return holders, historians
	})
	return f
}

// foldersOf returns the folders that a run's logs lie in or below. outputs are those in which a trainer saved its state,
// each with the folder of the copy that is shown.
func (f *Finder) foldersOf(run *runs.Run) (around []string, outputs map[string]string) {
	for _, member := range run.Members() {
		for i, file := range member.FilePaths {
			dir := source.Dir(file)
			if log := member.Logs[i]; log.Facts.About.Revision > 0 {
				if outputs == nil {
					outputs = map[string]string{}
				}
				outputs[source.Join(dir, log.Place)] = dir
			}
			for ; source.Within(dir, member.RootPath()) && !slices.Contains(around, dir); dir = source.Dir(dir) {
				around = append(around, dir)
			}
		}
	}
	return around, outputs
}

// OwnFolders returns the topmost folders that hold a run's logs and no other's.
func (f *Finder) OwnFolders(run *runs.Run) []string {
	holders, historians := f.shares()
	around, _ := f.foldersOf(run)
	own := slices.DeleteFunc(around, func(dir string) bool { return holders[dir] > 1 || historians[dir] > 1 })
	return slices.DeleteFunc(slices.Clone(own), func(dir string) bool { return source.Dir(dir) != dir && slices.Contains(own, source.Dir(dir)) })
}

// Of returns a run's checkpoints by step, and last those whose step is not known. evaluated has the points of the metric
// that it is judged by, and may be empty.
func (f *Finder) Of(run *runs.Run, evaluated series.Track) []Checkpoint {
	all := f.list(run)
	align(all, run, evaluated)
	for i := range all {
		all[i].place(run, evaluated)
	}
	stepOf := func(c Checkpoint) int64 { return *cmp.Or(c.Step, new(int64(math.MaxInt64))) }
	slices.SortFunc(all, func(a, b Checkpoint) int {
		return cmp.Or(cmp.Compare(stepOf(a), stepOf(b)), strings.Compare(a.Path, b.Path))
	})
	return all
}

func (f *Finder) list(run *runs.Run) (all []Checkpoint) {
	holders, historians := f.shares()
	around, outputs := f.foldersOf(run)
	writer, first := run.Writer(), run.First()
	add := func(dir, name string, isDir, inHolder bool) {
		isLast := func(w *writers.Writer) bool { return w.IsLastModel != nil && w.IsLastModel(source.Join(dir, name)) }
		if c, is := readName(name, isDir, inHolder, writer); is || writers.Any(isLast) {
			if !is {
				c.Role = Last
			}
			c.Path = source.Join(dir, name)
			c.Name = first.NameOfFile(c.Path)
			all = append(all, c)
		}
	}
	for _, dir := range around {
		if own, saved := outputs[dir]; saved && historians[dir] > 1 {
			add(dir, path.Base(own), true, true)
			continue
		} else if !saved && holders[dir] > 1 {
			continue
		}
		if _, saved := outputs[dir]; saved || writer != nil && writer.EventFolder != "" && slices.Contains(around, source.Join(dir, writer.EventFolder)) {
			all = append(all, f.modelIn(dir, run)...)
		}
		for _, entry := range listings.get(dir) {
			inner := source.Join(dir, entry.Name)
			if isDir := entry.IsDir || entry.IsLink && !writers.WeightsFile.MatchString(entry.Name); !isDir || !writers.CheckpointHolder.MatchString(entry.Name) {
				add(dir, entry.Name, isDir, writers.CheckpointHolder.MatchString(path.Base(dir)))
			} else if holders[inner] == 0 {
				for _, held := range listings.get(inner) {
					add(inner, held.Name, held.IsDir, true)
				}
			}
		}
	}
	// A folder such as epoch_3 that holds the run's only logs is the run's own.
	return slices.DeleteFunc(all, func(c Checkpoint) bool {
		return !c.isOutput && slices.ContainsFunc(run.Members(), func(m logs.Member) bool { return source.Within(m.Path, c.Path) }) && outputs[source.Dir(c.Path)] == ""
	})
}

// Linked returns the real paths to which links lead that lie in the folders around a run's logs, or in those beside them
// that hold no logs.
func (f *Finder) Linked(run *runs.Run) (targets []string) {
	holders, _ := f.shares()
	var look func(dir string, deeper bool)
	look = func(dir string, deeper bool) {
		for _, entry := range listings.get(dir) {
			if inner := source.Join(dir, entry.Name); !entry.IsLink {
				if entry.IsDir && deeper && holders[inner] == 0 {
					look(inner, false)
				}
			} else if target, err := source.Resolve(inner); err == nil {
				targets = append(targets, target)
			}
		}
	}
	around, _ := f.foldersOf(run)
	for _, dir := range around {
		look(dir, true)
	}
	return targets
}

// modelIn returns a trainer's output folder, if the model was saved there. It has no role if nothing tells which model that was.
func (f *Finder) modelIn(dir string, run *runs.Run) []Checkpoint {
	at := slices.IndexFunc(writers.All, func(w *writers.Writer) bool {
		return w.ModelFiles != nil && slices.ContainsFunc(listings.get(dir), func(entry source.Entry) bool { return slices.Contains(w.ModelFiles, entry.Name) })
	})
	if at < 0 {
		return nil
	}
	c := Checkpoint{Path: dir, Name: run.First().NameOfFile(dir), isOutput: true}
	switch loadsBest, known := f.table.Settings(run).Get(writers.All[at].LoadsBest).(bool); {
	case loadsBest:
		c.Role = Best
	case known || !slices.ContainsFunc(run.Objectives(), func(o format.Objective) bool { return o.Selects }):
		c.Role = Last
	}
	return []Checkpoint{c}
}

// Monitors returns the metrics that a run's callbacks watched, as one of its checkpoints records them.
func (f *Finder) Monitors(run *runs.Run) []format.Objective {
	if writers.WithCallbacks(run.Writer(), run.Name) == nil {
		return nil
	}
	for _, c := range f.list(run) {
		if strings.HasSuffix(c.Path, callbacks.Ending) {
			return states.get(c.Path).Monitors
		}
	}
	return nil
}

// Measure sets a checkpoint's size. What cannot be read counts as empty.
func (c *Checkpoint) Measure(ctx context.Context) {
	c.Bytes, c.Files = 0, 0
	var walk func(file string, depth int)
	walk = func(file string, depth int) {
		const deepest = 6
		if info, err := source.Stat(file); err != nil || ctx.Err() != nil {
			return
		} else if !info.IsDir {
			c.Bytes, c.Files = c.Bytes+info.Size, c.Files+1
			return
		}
		entries, _ := source.List(file)
		for _, entry := range entries {
			if !entry.IsLink && depth < deepest {
				walk(source.Join(file, entry.Name), depth+1)
			}
		}
	}
	for _, part := range c.Parts() {
		walk(part, 0)
	}
}
