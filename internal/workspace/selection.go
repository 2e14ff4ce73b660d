package workspace

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"tbgo/internal/analysis/metrics"
	"tbgo/internal/format/tfevent"
	"tbgo/internal/watch"
)

// Selection is the runs and tags of a table. Each run keeps its folder's name, unless it is joined.
type Selection struct {
	Snapshot *watch.Snapshot
	Runs     []metrics.RunSpec
	// Tag reports whether a tag is chosen.
	Tag func(string) bool
	// Mode is the one that was given to every run, or "".
	Mode string

	folders map[string]bool
}

// Select follows a saved view, if the settings come from one, and otherwise takes every run that
// passes the filter. Join joins every requeued job.
func Select(source Source, settings Settings, join bool, mode string) *Selection {
	if settings = maps.Clone(settings); settings["view"] == "" {
		source.Stored, settings["runs"], settings["foldRuns"] = nil, `{"base": "all"}`, "false"
	}
	if join {
		joins, _ := json.Marshal(requeued(source.Snapshot)) // Strings always encode.
		settings["joins"] = string(joins)
	}
	s := &Selection{Snapshot: source.Snapshot, Tag: Matcher(settings["tagFilter"]), Mode: mode, folders: map[string]bool{}}
	for _, run := range Open(source, settings).Selected() {
		s.Runs = append(s.Runs, metrics.RunSpec{Name: run.Name, Joined: run.Joined, Mode: cmp.Or(mode, run.Mode)})
		for _, name := range run.Folded {
			s.Runs = append(s.Runs, metrics.RunSpec{Name: name, Mode: cmp.Or(mode, run.Mode)})
		}
		for _, name := range run.Folders {
			s.folders[name] = true
		}
	}
	return s
}

// requeued returns the join patterns that several runs share.
func requeued(snapshot *watch.Snapshot) (patterns []string) {
	counts := map[string]int{}
	for _, run := range snapshot.Runs {
		if parent, key := metrics.FoldedInto(run); parent != "" && key == "" {
			continue // add_hparams names its folders by the time
		}
		pattern := joinPattern(run.Name)
		if counts[pattern]++; counts[pattern] == 2 && pattern != "" {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

// Has reports whether one of the snapshot's runs is chosen, by itself or as part of another.
func (s *Selection) Has(name string) bool { return s.folders[name] }

// Parts returns the snapshot's runs that make up a chosen one.
func (s *Selection) Parts(run metrics.RunSpec) (parts []*watch.Run) {
	if len(run.Joined) == 0 {
		return []*watch.Run{s.Snapshot.Run(run.Name)}
	}
	for _, name := range run.Joined {
		parts = append(parts, s.Snapshot.Run(name))
	}
	return parts
}

// TagsOf returns a run's chosen scalar tags, sorted.
func (s *Selection) TagsOf(run metrics.RunSpec) (tags []string) {
	for _, part := range s.Parts(run) {
		for _, found := range part.Series {
			if found.Kind == tfevent.Scalars && s.Tag(found.Tag) {
				tags = append(tags, found.Tag)
			}
		}
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}
