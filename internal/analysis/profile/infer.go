package profile

import (
	"cmp"
	"slices"
	"strings"

	"tbgo/internal/format/trace"
)

// minTurns is how often something must happen to count as a loop.
const minTurns = 3

// family is the calls of one function or program.
type family struct {
	name  string
	calls []Step
	total int64
}

func (f *family) add(span *trace.Span) {
	f.calls = append(f.calls, Step{Start: span.Start, End: span.End})
	f.total += span.Duration()
}

func heaviestFirst[K comparable](families map[K]*family) []family {
	return ranked(families, func(f *family) float64 { return float64(f.total) }, func(f *family) string { return f.name })
}

// repeatedPrograms returns the runs of the compiled program that kept a device busiest.
func repeatedPrograms(t *trace.Trace) ([]Step, string) {
	type key struct {
		track *trace.Track
		label uint32
	}
	families := map[key]*family{}
	for _, track := range t.Tracks {
		for i := 0; track.Derived && i < len(track.Spans); i++ {
			if span := &track.Spans[i]; t.Label(span).Kind == trace.Program {
				name, _, _ := strings.Cut(t.Label(span).Name, "(")
				entry(families, key{track, span.Label}, family{name: name}).add(span)
			}
		}
	}
	if all := heaviestFirst(families); len(all) > 0 && len(all[0].calls) > 1 {
		return outermost(all[0].calls), "run of " + all[0].name
	}
	return nil, ""
}

// repeatedCalls returns the calls of the function that took longest, or else of a PyTorch optimizer.
func repeatedCalls(t *trace.Trace, a *activity) ([]Step, string) {
	functions, optimizers := map[string]*family{}, map[string]*family{}
	eachSpan(t, func(_ *trace.Track, ref trace.Ref, span *trace.Span, label *trace.Label) {
		switch {
		case span.Duration() == 0:
		case label.Kind == trace.FunctionRun && !a.belongsToPipeline(t, ref):
			name := cmp.Or(t.Arg(ref, "name"), label.Name)
			entry(functions, name, family{name: name}).add(span)
		case strings.HasPrefix(label.Name, "Optimizer.step#"):
			entry(optimizers, label.Name, family{name: label.Name}).add(span)
		}
	})
	if all := heaviestFirst(optimizers); len(all) > 0 && len(all[0].calls) > 1 {
		return outermost(all[0].calls), "call of " + all[0].name
	}
	// One or two calls are steps only if they fetch input or span most of the capture, as when Keras profiles one batch.
	for _, f := range heaviestFirst(functions) {
		calls := outermost(f.calls)
		start, end := calls[0].Start, calls[len(calls)-1].End
		if len(calls) >= minTurns || end-start > t.Duration/2 || len(a.waits.touching(start, end)) > 0 {
			return calls, "call of " + f.name
		}
	}
	return nil, ""
}

// repeatedPattern looks for a loop on a host thread: names that come round
// with the same number of events between them, for most of the capture. Since
// most of a loop's names come once a turn, the commonest count is the number of turns.
func repeatedPattern(t *trace.Trace, a *activity) ([]Step, string) {
	const minCoverage = 0.7
	type candidate struct {
		track   *trace.Track
		indexes []int64
		first   int64 // when it first starts
	}
	votes := map[int]int{}
	best := map[int]candidate{}
	for _, track := range t.Tracks {
		if track.Device != "" || isPipelineThread(track) {
			continue
		}
		byLabel := map[uint32]*candidate{}
		for i := range track.Spans {
			if span := &track.Spans[i]; span.Duration() > 0 {
				c := entry(byLabel, span.Label, candidate{track: track, first: span.Start})
				c.indexes = append(c.indexes, int64(i))
			}
		}
		for _, c := range byLabel {
			turns := len(c.indexes)
			if turns < minTurns || !evenlySpaced(c.indexes) {
				continue
			}
			stretch := float64(track.Spans[c.indexes[turns-1]].Start-track.Spans[c.indexes[0]].Start) * float64(turns) / float64(turns-1)
			if stretch < minCoverage*float64(t.Duration) {
				continue
			}
			votes[turns]++
			// Whatever comes first opens a turn.
			if rival, found := best[turns]; !found || c.first < rival.first || c.first == rival.first && c.indexes[0] < rival.indexes[0] {
				best[turns] = *c
			}
		}
	}
	turns := 0
	for count, n := range votes {
		if n > votes[turns] || n == votes[turns] && count < turns {
			turns = count
		}
	}
	if turns == 0 {
		return nil, ""
	}
	opener := best[turns]
	starts, what := make([]int64, turns), "repeat of "+t.Label(&opener.track.Spans[opener.indexes[0]]).Name
	for i, index := range opener.indexes {
		starts[i] = opener.track.Spans[index].Start
	}
	// A loop over a data set asks once more than it turns, and is told that the data has ended.
	if len(a.waits) == turns || len(a.waits) == turns+1 {
		for i := range starts {
			starts[i] = a.waits[i].start
		}
		what = "batch fetched"
	}
	steps, lengths := make([]Step, turns), make([]int64, turns-1)
	for i := range lengths {
		steps[i], lengths[i] = Step{Start: starts[i], End: starts[i+1]}, starts[i+1]-starts[i]
	}
	steps[turns-1] = Step{Start: starts[turns-1], End: min(starts[turns-1]+median(lengths), t.Duration)}
	return steps, what
}

// evenlySpaced reports whether four in five gaps are within a tenth of the median gap.
func evenlySpaced(positions []int64) bool {
	gaps := make([]int64, len(positions)-1)
	for i := range gaps {
		gaps[i] = positions[i+1] - positions[i]
	}
	usual, all := median(gaps), len(gaps)
	even := slices.DeleteFunc(gaps, func(gap int64) bool { return 10*max(gap-usual, usual-gap) > usual })
	return 5*len(even) >= 4*all
}
