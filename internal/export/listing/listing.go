// Package listing sums runs up for `tbgo ls`: their state, and the last and best values of some tags.
package listing

import (
	"math"
	"regexp"
	"time"

	"tbgo/internal/analysis/metrics"
	"tbgo/internal/store/series"
	"tbgo/internal/util/jsonnum"
	"tbgo/internal/workspace"
)

// A run is running while its newest event is younger than this, as in the page. Writers flush every two minutes by default.
const runningFor = 5 * time.Minute

const trendLength = 20

// Run is one line of the list.
type Run struct {
	Name  string `json:"run"`
	State string `json:"state"` // "running" or "stopped"
	Step  int64  `json:"step"`
	// Latest is the newest event's wall time, and Age the seconds since. Both are nil without events.
	Latest *float64 `json:"wall_time"`
	Age    *float64 `json:"age"`
	// NotFinite names a tag whose newest value is NaN or infinite.
	NotFinite *string `json:"not_finite"`
	Tags      []Tag   `json:"tags"`
}

// Tag is one scalar of a run.
type Tag struct {
	Name   string `json:"tag"`
	Points int    `json:"points"`
	Last   Value  `json:"last"`
	// Best is the lowest or highest finite value, as Goal says. It is nil if there is none.
	Best *Value `json:"best"`
	Goal string `json:"goal"` // "min" or "max"
	// Trend holds the means of equal shares of the points, in order.
	Trend []jsonnum.Float `json:"trend"`
}

// Value is a point.
type Value struct {
	Step  int64         `json:"step"`
	Value jsonnum.Float `json:"value"`
}

// List describes the chosen runs, with their chosen tags if withTags is set. A goal of "" is guessed from each tag.
// Call At before showing them.
func List(chosen *workspace.Selection, withTags bool, goal string) ([]Run, error) {
	runs := make([]Run, len(chosen.Runs))
	for i, spec := range chosen.Runs {
		run := &runs[i]
		run.Name, run.Tags = spec.Name, []Tag{}
		for _, part := range chosen.Parts(spec) {
			status := part.Status()
			if !(status.Latest > 0) || math.IsInf(status.Latest, 0) || run.Latest != nil && *run.Latest > status.Latest {
				continue
			}
			if run.Step, run.Latest, run.NotFinite = status.Step, &status.Latest, nil; status.NotFinite != "" {
				run.NotFinite = &status.NotFinite
			}
		}
		if !withTags {
			continue
		}
		for _, name := range chosen.TagsOf(spec) {
			track, err := spec.Track(spec.Find(chosen.Snapshot, name, nil))
			if err != nil {
				return nil, err
			}
			tag, err := summarize(name, track, goal)
			if err != nil {
				return nil, err
			}
			run.Tags = append(run.Tags, tag)
		}
	}
	return runs, nil
}

// At sets the runs' states and ages.
func At(runs []Run, now time.Time) {
	for i := range runs {
		run := &runs[i]
		if run.State = "stopped"; run.Latest == nil {
			continue
		}
		if run.Age = new(math.Round(max(float64(now.UnixMilli())/1000-*run.Latest, 0))); *run.Age < runningFor.Seconds() {
			run.State = "running"
		}
	}
}

// These follow guessGoal in server/web/src/hparams/fields.ts.
var (
	wordStart     = regexp.MustCompile(`([a-z])([A-Z])`)
	lowerIsBetter = regexp.MustCompile(
		`(?i)loss|error|perplexity|latency|regret|(^|[^a-z])(err|ppl|r?mse|mae|mape|[wc]er|nll|fid|kl|bpc|bpb|ece|cost|time|runtime|memory)($|[^a-z])`)
)

func summarize(name string, track series.Track, goal string) (Tag, error) {
	summary, err := metrics.Summarize(track)
	if err != nil {
		return Tag{}, err
	}
	tag, best := Tag{Name: name, Points: summary.Count, Last: Value{summary.Last.Step, jsonnum.Float(summary.Last.Value)}, Goal: "max"}, summary.Max
	if goal == "min" || goal == "" && lowerIsBetter.MatchString(wordStart.ReplaceAllString(name, "${1}_$2")) {
		tag.Goal, best = "min", summary.Min
	}
	if !math.IsNaN(best.Value) {
		tag.Best = &Value{best.Step, jsonnum.Float(best.Value)}
	}
	tag.Trend, err = trendOf(track)
	return tag, err
}

func trendOf(track series.Track) ([]jsonnum.Float, error) {
	count, seen := track.Len(), 0
	sums, sizes := make([]jsonnum.Float, min(trendLength, count)), [trendLength]jsonnum.Float{}
	err := track.Scan(func(points []series.Point) error {
		for _, p := range points {
			share := seen * len(sums) / count
			sums[share], sizes[share], seen = sums[share]+jsonnum.Float(p.Value), sizes[share]+1, seen+1
		}
		return nil
	})
	for i := range sums {
		sums[i] /= sizes[i]
	}
	return sums, err
}
