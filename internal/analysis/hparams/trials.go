package hparams

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"tbgo/internal/analysis/metrics"
	"tbgo/internal/watch"
)

// trials gives each run to the nearest place at or above it that has a summary. A run that
// says more of itself, or has no such place, makes a trial from other sources.
func (r *reader) trials() []*Trial {
	runs := r.snapshot.Runs
	calls := make([][]call, len(runs))
	inParallel(len(runs), func(i int) {
		calls[i] = slices.DeleteFunc(r.callsOf(runs[i]), func(c call) bool { return len(c.values) == 0 }) // Lightning's, of a model without any
	})
	callsAt := map[string][]call{}
	var unclaimed []*watch.Run
	for i, run := range runs {
		place := path.Clean(run.Name)
		if len(calls[i]) > 0 {
			place = r.homeOfCalls(run)
			callsAt[place] = append(callsAt[place], calls[i]...)
		}
		if place == path.Clean(run.Name) {
			unclaimed = append(unclaimed, run)
		}
	}

	homes, own := make([]string, len(unclaimed)), make([][]Source, len(unclaimed))
	inParallel(len(unclaimed), func(i int) { homes[i], own[i] = r.homeOf(unclaimed[i], callsAt) })
	partsAt, sourcesAt := map[string][]Part{}, map[string][]Source{}
	for i, run := range unclaimed {
		partsAt[homes[i]] = append(partsAt[homes[i]], Part{groupOf(run.Name, homes[i]), metrics.RunSpec{Name: run.Name}})
		sourcesAt[homes[i]] = own[i]
	}

	var trials []*Trial
	for place, calls := range callsAt {
		trials = append(trials, r.trialsOfCalls(place, calls, partsAt[place])...)
	}
	for place, sources := range sourcesAt {
		if len(sources) > 0 {
			trials = append(trials, &Trial{Name: place, Values: merged(sources), Sources: sources, Status: Unknown, Parts: partsAt[place]})
		}
	}
	return trials
}

// homeOfCalls folds add_hparams' timestamp-named run into its parent, where there is one.
func (r *reader) homeOfCalls(run *watch.Run) string {
	if parent, key := metrics.FoldedInto(run); parent != "" && key == "" && (r.runs[parent] != nil || parent != ".") {
		return path.Clean(parent)
	}
	return path.Clean(run.Name)
}

var phaseName = regexp.MustCompile(`^(?i:train|training|val|valid|validation|dev|test|eval|evaluation)$`)

// homeOf returns the place of the trial that a run belongs to and, unless that has calls, its sources.
func (r *reader) homeOf(run *watch.Run, callsAt map[string][]call) (string, []Source) {
	place := path.Clean(run.Name)
	for callsAt[place] == nil {
		if sources := r.ownSources(place); len(sources) > 0 {
			return place, append(sources, r.inheritedSources(place)...)
		}
		parent := r.wholeOf(place)
		if parent == "" {
			break
		}
		place = parent
	}
	// A path such as sweep/lr=0.1 sets a run apart from a summary further up.
	for above := place; len(valuesInPath(groupOf(place, above))) == 0; above = path.Dir(above) {
		if callsAt[above] != nil {
			return above, nil
		}
		if above == "." {
			break
		}
	}
	return place, r.inheritedSources(place)
}

// wholeOf returns the place that another is a piece of, as Keras's train and add_scalars' runs are, or "".
func (r *reader) wholeOf(place string) string {
	if run := r.runs[place]; run != nil {
		if parent, _ := metrics.FoldedInto(run); parent != "" && r.runs[path.Clean(parent)] != nil && path.Clean(parent) != place {
			return path.Clean(parent)
		}
	}
	if phaseName.MatchString(path.Base(place)) {
		return path.Dir(place)
	}
	return ""
}

// groupOf returns a run's path below a place.
func groupOf(run, place string) string {
	if run = path.Clean(run); run == place {
		return ""
	}
	return strings.TrimPrefix(run, place+"/")
}

// trialsOfCalls makes one trial of the calls with equal values.
func (r *reader) trialsOfCalls(place string, calls []call, parts []Part) (trials []*Trial) {
	slices.SortStableFunc(calls, func(a, b call) int { return cmp.Compare(a.wall, b.wall) })
	shared := new(turns)
	known := map[string]*Trial{}
	for _, c := range calls {
		key := ""
		if len(calls) > 1 {
			key = keyOf(c.values)
		}
		trial := known[key]
		if trial == nil {
			trial = &Trial{Name: place, Values: c.values, Sources: []Source{{SourceSummary, c.values}}, Group: c.group, Parts: parts, turn: len(trials)}
			if len(trials) > 0 {
				trial.Name = fmt.Sprintf("%s #%d", place, len(trials)+1)
			}
			known[key], trials = trial, append(trials, trial)
		}
		trial.Status, trial.Ended = c.end.status, c.end.wall
		if c.run != r.runs[place] && !slices.Contains(trial.reports, c.run.Name) {
			trial.reports = append(trial.reports, c.run.Name)
		}
		shared.walls, shared.owners = append(shared.walls, c.wall), append(shared.owners, trial.turn)
	}
	if len(trials) > 1 {
		for _, trial := range trials {
			trial.turns = shared
		}
	}
	return trials
}

func keyOf(values Values) string {
	var key []byte
	for _, name := range slices.Sorted(maps.Keys(values)) {
		key = fmt.Appendf(key, "%q%#v,", name, values[name])
	}
	return string(key)
}

// follow gives the trials' parts the user's modes, and makes one trial of those whose runs the user has joined.
func follow(trials []*Trial, choices []metrics.RunSpec) []*Trial {
	if len(choices) == 0 {
		return trials
	}
	chosen := map[string]metrics.RunSpec{}
	for _, choice := range choices {
		for _, name := range (Part{Run: choice}).runs() {
			chosen[name] = metrics.RunSpec{Name: choice.Name, Joined: choice.Joined, Mode: choice.Mode}
		}
	}
	// Shorter names first, so that version_9 comes before version_10.
	slices.SortFunc(trials, func(a, b *Trial) int { return cmp.Or(len(a.Name)-len(b.Name), strings.Compare(a.Name, b.Name)) })
	joined := map[string]*Trial{}
	return slices.DeleteFunc(trials, func(trial *Trial) bool {
		if trial.turns != nil {
			return false
		}
		name := ""
		for i, part := range trial.Parts {
			if choice, found := chosen[part.Run.Name]; found {
				trial.Parts[i].Run = choice
				if len(choice.Joined) > 0 {
					name = cmp.Or(name, strings.TrimSuffix(path.Clean(choice.Name), "/"+part.Group))
				}
			}
		}
		first := joined[name]
		if first != nil {
			first.absorb(trial)
		} else if name != "" {
			trial.Name, joined[name] = name, trial
		}
		return first != nil
	})
}

// absorb takes in a later attempt, whose values and status win.
func (t *Trial) absorb(later *Trial) {
	t.Sources = append(later.Sources, t.Sources...)
	t.Values, t.Status, t.Ended = merged(t.Sources), later.Status, later.Ended
	t.reports = append(t.reports, later.reports...)
	for _, part := range later.Parts {
		if !slices.ContainsFunc(t.Parts, func(p Part) bool { return p.Run.Name == part.Run.Name }) {
			t.Parts = append(t.Parts, part)
		}
	}
}
