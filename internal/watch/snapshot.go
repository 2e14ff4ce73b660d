package watch

import (
	"cmp"
	"slices"
	"strings"

	"tbgo/internal/format/tfevent"
	"tbgo/internal/store/index"
)

// Snapshot is a board at one moment. It is immutable, like all that it leads to.
type Snapshot struct {
	// Version rises with every change.
	Version int64
	// Shape changes when runs or tags come or go.
	Shape uint64
	// Runs and Folders are sorted by name.
	Runs     []*Run
	Folders  []*Folder
	Problems []Problem

	// Loading is set while something that was found has not been read.
	Loading bool
	// Bytes is the size of the event files found; Unread of that is still to be read.
	Bytes, Unread int64

	roots    []Root
	empty    string
	replaced chan struct{}
}

// Folder is a directory with side files: profiles, configurations, embeddings or job output.
type Folder struct {
	Name  string   // as a run there would be named
	Path  string   // as the user would type it, links and all
	Files []string // sorted
	// Revision changes while files of a recently changed folder grow. It is a hint; stat is the truth.
	Revision uint64
}

// Run is a directory with event files.
type Run struct {
	Name string
	Path string
	// Version is that of the snapshot in which the run last changed.
	Version int64
	// Series are sorted by tag and kind. An unchanged one keeps its identity between snapshots.
	Series []*Series
	// Files are sorted by name.
	Files []*index.File

	root    Root
	content *content
	shape   uint64
}

// Relative returns the run's name without that of its root.
func (r *Run) Relative() string {
	if r.root.Name == "" {
		return r.Name
	}
	return r.Name[len(r.root.Name)+1:]
}

// NameAt returns the name that a run has at another place under the same root.
func (r *Run) NameAt(relative string) string { return r.root.nameOf(relative) }

// Run returns a run by name, or nil.
func (s *Snapshot) Run(name string) *Run {
	at, found := slices.BinarySearchFunc(s.Runs, name, func(r *Run, name string) int { return strings.Compare(r.Name, name) })
	if !found {
		return nil
	}
	return s.Runs[at]
}

// Folder returns a folder with side files by name, or nil.
func (s *Snapshot) Folder(name string) *Folder {
	at, found := slices.BinarySearchFunc(s.Folders, name, func(f *Folder, name string) int { return strings.Compare(f.Name, name) })
	if !found {
		return nil
	}
	return s.Folders[at]
}

// Roots returns the directories that the snapshot shows.
func (s *Snapshot) Roots() []Root { return s.roots }

// Empty says what was looked for, and where, once loading has found no run. Otherwise it is "".
func (s *Snapshot) Empty() string { return s.empty }

// Find returns one of the run's series, or nil. The run may be nil.
func (r *Run) Find(kind tfevent.Kind, tag string) *Series {
	if r == nil {
		return nil
	}
	return findSeries(r.Series, kind, tag)
}

func findSeries(all []*Series, kind tfevent.Kind, tag string) *Series {
	at, found := slices.BinarySearchFunc(all, tag, func(s *Series, tag string) int {
		return cmp.Or(strings.Compare(s.Tag, tag), cmp.Compare(s.Kind, kind))
	})
	if !found {
		return nil
	}
	return all[at]
}

// Has reports whether the run has a series of the kind.
func (r *Run) Has(kind tfevent.Kind) bool { return slices.Contains(r.content.kinds, kind) }

// Key identifies the run wherever it is moved or copied, by the name and the
// head of its first event file. It is "" until that has a record. Stored labels depend on it.
func (r *Run) Key() string { return r.content.key }

// Status returns what the run's files say of its progress.
func (r *Run) Status() Status { return r.content.status }

// Status is a run's progress.
type Status struct {
	// Start and Latest are the wall times of the first and the newest event.
	Start, Latest float64
	// Step is the highest step at which a tag was last written.
	Step int64
	// NotFinite names a scalar tag whose newest value is NaN or infinite, if there is one.
	NotFinite string
}

// Has reports whether any run has a series of one of the kinds.
func (s *Snapshot) Has(kinds ...tfevent.Kind) bool {
	return slices.ContainsFunc(s.Runs, func(run *Run) bool { return slices.ContainsFunc(kinds, run.Has) })
}
