package metrics

import (
	"math"

	"tbgo/internal/runs"
	"tbgo/internal/store/series"
)

// Summary is a series in a few numbers.
type Summary struct {
	Count int
	// Last is the point at the last step; with parallel writers, their mean there.
	Last series.Point
	// Min and Max are the earliest finite extremes. Their values are NaN if there is none.
	Min, Max series.Point
}

// SummarizeRun follows the run's joins, folded runs and mode. It reports false if no point of the tag counts.
func SummarizeRun(snapshot *runs.Snapshot, run runs.Spec, tag string, aliases runs.Aliases) (Summary, bool, error) {
	found := run.Find(snapshot, tag, aliases)
	for _, name := range run.Folded {
		if child := snapshot.Run(name); found == nil && child != nil {
			if _, key := child.FoldedInto(); key == "" { // add_hparams' metrics
				found = runs.Spec{Name: name}.Find(snapshot, tag, aliases)
			}
		}
	}
	if found == nil {
		return Summary{}, false, nil
	}
	track, err := run.Track(found)
	if err != nil || track.Len() == 0 {
		return Summary{}, false, err
	}
	summary, err := Summarize(track)
	return summary, true, err
}

// Summarize reads a track that is not empty. It decodes little more than the chunks' summaries.
func Summarize(track series.Track) (Summary, error) {
	s := Summary{Count: track.Len(), Min: series.Point{Value: math.NaN()}, Max: series.Point{Value: math.NaN()}}
	var sum float64
	var writers int
	add := func(points []series.Point) error {
		for _, p := range points {
			if finite(p.Value) && !(p.Value >= s.Min.Value) {
				s.Min = p
			}
			if finite(p.Value) && !(p.Value <= s.Max.Value) {
				s.Max = p
			}
			if !track.Parallel || p.Step != s.Last.Step {
				sum, writers = 0, 0
			}
			s.Last, sum, writers = p, sum+p.Value, writers+1
		}
		return nil
	}
	err := track.Skim(func(chunk *series.Chunk) bool { return add([]series.Point{chunk.Low, chunk.High, chunk.Last}) == nil }, add)
	if writers > 1 {
		s.Last.Value = sum / float64(writers)
	}
	return s, err
}
