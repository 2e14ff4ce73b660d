package results

import (
	"fmt"

	"tbgo/internal/store/series"
	"tbgo/internal/util/words"
	"tbgo/internal/writers/vocabulary"
)

// readAt reads a track that is not empty.
func readAt(track series.Track, at At, goal vocabulary.Goal) (series.Point, error) {
	if at == AtTail {
		return track.Tail()
	}
	summary, err := track.Summarize()
	switch {
	case at == AtLast:
		return summary.Last, err
	case goal == vocabulary.Maximize:
		return summary.Max, err
	}
	return summary.Min, err
}

// AtSelected reads a metric at a step that was selected on another, whose points are judged. If the metric was logged only
// after training, as a test is, that value counts. Otherwise there is none: an earlier value is another model's.
func AtSelected(metric, judged series.Track, step int64) (point series.Point, found bool, err error) {
	first, last, err := judged.Ends()
	if err != nil || metric.Len() == 0 || !metric.CountsLike(judged) {
		return point, false, err
	}
	if point, found, err = metric.At(step); found || err != nil {
		return point, found, err
	}
	duringTraining := false
	err = metric.Scan(func(points []series.Point) error {
		for _, p := range points {
			// A test in a process of its own counts from step 0 again.
			if isAfter := p.Step >= last.Step || p.Wall > last.Wall; isAfter && (!found || p.Wall >= point.Wall) {
				point, found = p, true
			} else if !isAfter && p.Step > 0 && p.Step >= first.Step {
				duringTraining = true
			}
		}
		return nil
	})
	return point, found && !duringTraining, err
}

// other reads another metric of a seed's run.
func (s *Seed) other(metric Metric, objective *Objective) (Reading, error) {
	name := metric.Name
	if name == objective.Tag && metric.Statistic == "" {
		return Reading{Value: &s.Value}, nil
	}
	track, err := s.entrant.track(name)
	if err != nil || track.Len() == 0 {
		return Reading{Reason: "it has no " + name}, err
	}
	judged, err := s.entrant.track(s.entrant.spellingOf(objective))
	if err != nil {
		return Reading{}, err
	}
	point, found := series.Point{}, true
	switch {
	case metric.Statistic == "last":
		point, err = readAt(track, AtLast, "")
	case metric.Statistic != "":
		point, err = readAt(track, AtBest, vocabulary.Goal(metric.Statistic))
	case objective.At == AtTail && !isTest(name):
		point, err = track.Tail()
	default:
		point, found, err = AtSelected(track, judged, s.Step)
	}
	switch {
	case !found && !track.CountsLike(judged):
		return Reading{Reason: fmt.Sprintf("one of %s and %s counts epochs, and the other batches", name, objective.Tag)}, err
	case !found:
		return Reading{Reason: fmt.Sprintf("it logged %s neither at step %s nor only after training", name, words.Count(s.Step))}, err
	case !series.Finite(point.Value):
		return Reading{Reason: "its " + name + " is not finite"}, err
	}
	return Reading{Value: &point.Value}, err
}
