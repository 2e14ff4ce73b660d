package workspace

import (
	"cmp"

	"tbgo/internal/format"
	"tbgo/internal/runs"
)

// Selection is the runs and tags of a table. Each run keeps its folder's name, unless it is joined.
type Selection struct {
	Snapshot *runs.Snapshot
	Runs     []runs.Spec
	// Tag reports whether a tag is chosen.
	Tag func(string) bool
	// Mode is the one that was given to every run, or "".
	Mode runs.Mode

	folders map[string]bool
}

// Select follows a saved view, if the view is one, and otherwise takes every run that passes the filter.
func Select(source Source, view View, mode runs.Mode) *Selection {
	if view.Name == "" {
		source.Stored, view.Runs, view.FoldRuns = nil, RunChoice{Base: "all"}, false
	}
	s := &Selection{Snapshot: source.Snapshot, Tag: Matcher(view.TagFilter), Mode: mode, folders: map[string]bool{}}
	for _, run := range Open(source, view).Selected() {
		s.Runs = append(s.Runs, runs.Spec{Name: run.Name, Joined: run.Joined, Mode: cmp.Or(mode, run.Mode)})
		for _, name := range run.Folded {
			s.Runs = append(s.Runs, runs.Spec{Name: name, Mode: cmp.Or(mode, run.Mode)})
		}
		for _, name := range run.Folders {
			s.folders[name] = true
		}
	}
	return s
}

// Has reports whether one of the snapshot's runs is chosen, by itself or as part of another.
func (s *Selection) Has(name string) bool { return s.folders[name] }

// TagsOf returns a run's chosen scalar tags, sorted.
func (s *Selection) TagsOf(run runs.Spec) (tags []string) {
	for _, found := range run.Resolve(s.Snapshot).Series {
		if found.Kind == format.Scalars && s.Tag(found.Tag) {
			tags = append(tags, found.Tag)
		}
	}
	return tags
}

// Superseded counts the points of the chosen runs and tags that their modes leave out.
func (s *Selection) Superseded() (count int, err error) {
	for _, run := range s.Runs {
		if run.Mode != runs.ModeCounted {
			continue
		}
		for _, tag := range s.TagsOf(run) {
			merged, err := run.Find(s.Snapshot, tag, nil).Merged()
			if err != nil {
				return 0, err
			}
			count += merged.Superseded.Len()
		}
	}
	return count, nil
}
