package logs

import (
	"cmp"
	"math"
	"slices"

	"tbgo/internal/format"
	"tbgo/internal/store/index"
	"tbgo/internal/store/series"
	"tbgo/internal/writers"
	"tbgo/internal/writers/vocabulary"
)

// wentNaN returns the tag which shows that a training ends in NaN, or "".
func wentNaN(scalars []*Series) string {
	var gradient *Series
	for _, s := range scalars {
		if series.Finite(s.newest.Value) {
			continue
		}
		if meaning := vocabulary.MeaningOf(s.Tag); meaning.IsLoss {
			return s.Tag
		} else if meaning.IsGradient && math.IsNaN(s.newest.Value) && gradient == nil {
			gradient = s
		}
	}
	// Mixed precision skips a step whose gradient overflowed, and the loss goes on. A loss of exactly 0 does not.
	goesOn := func(s *Series) bool {
		return vocabulary.MeaningOf(s.Tag).IsLoss && s.newest.Step >= gradient.newest.Step && s.newest.Value != 0
	}
	if gradient == nil || slices.ContainsFunc(scalars, goesOn) {
		return ""
	}
	return gradient.Tag
}

// Corrected returns the part with what its writer logged in place of a value put right. It is the part itself if nothing was.
func (r *Part) Corrected() *Part {
	if slices.Equal(r.correctedLogs(), r.Logs) {
		return r
	}
	corrected, _ := r.content.corrected.get(func() (*Part, error) { return Join([]*Part{r}, nil), nil })
	return corrected
}

// correctedLogs returns the part's logs, with NaN wherever their writer logged 0 for it.
func (r *Part) correctedLogs() []*Log {
	logs, _ := r.content.correctedLogs.get(func() (*[]*Log, error) {
		logs := slices.Clone(r.Logs)
		for _, masked := range cmp.Or(r.Writer(), &writers.Writer{}).ZeroForNaN {
			for i, log := range logs {
				logs[i] = log.withNaN(masked)
			}
		}
		return &logs, nil
	})
	return *logs
}

// Writer returns the program that the part's tags and logged settings show to have written it, or nil.
func (r *Part) Writer() *writers.Writer {
	hasSetting := func(key string) bool {
		return slices.ContainsFunc(r.Logs, func(log *Log) bool {
			return slices.ContainsFunc(log.Facts.Settings, func(logged index.Settings) bool { return logged.Values.Get(key) != nil })
		})
	}
	return writers.Of(func(tag string) bool { return findSeries(r.content.series, format.Scalars, tag) != nil }, hasSetting)
}

// numbersOf returns the log's scalars under a tag, or nil.
func (l *Log) numbersOf(tag string) *index.Entry {
	for _, entry := range l.EntriesOf(tag) {
		if entry.Numbers {
			return entry
		}
	}
	return nil
}

// pointsOf returns nothing for a nil entry, or one that cannot be read. Charts report the latter.
func pointsOf(entry *index.Entry) (points []series.Point) {
	if entry != nil {
		points, _ = entry.Column.Whole().Track().Points()
	}
	return points
}

func mayHoldZero(column *series.Column) bool {
	for n := range column.Chunks() {
		if !(column.Chunk(n).Low.Value > 0) {
			return true
		}
	}
	return false
}

func (l *Log) withNaN(masked writers.MaskedLoss) *Log {
	loss := l.numbersOf(masked.Loss)
	if loss == nil || !mayHoldZero(&loss.Column) {
		return l
	}
	points, changed := pointsOf(loss), false
	wasNaN := l.zerosThatWereNaN(points, masked)
	for i := range points {
		if points[i].Value == 0 && wasNaN(i) {
			points[i].Value, changed = math.NaN(), true
		}
	}
	if !changed {
		return l
	}
	corrected, entries := *loss, slices.Clone(l.Entries)
	corrected.Column = *series.SpanOf(points).Column
	entries[slices.Index(entries, loss)] = &corrected
	indexed := *l.Log
	indexed.Entries = entries
	return &Log{Log: &indexed, File: l.File, Fills: l.Fills, Copies: l.Copies}
}

// zerosThatWereNaN goes by the gradient's norm at the same step. Where none was logged, the loss must drop to 0 and stay there,
// and no later evaluation may give a number.
func (l *Log) zerosThatWereNaN(loss []series.Point, masked writers.MaskedLoss) func(at int) bool {
	if norms := l.numbersOf(masked.GradientNorm); norms != nil {
		broken := map[int64]bool{}
		for _, p := range pointsOf(norms) {
			broken[p.Step] = !series.Finite(p.Value)
		}
		return func(at int) bool { return broken[loss[at].Step] }
	}
	// A loss may be rounded to four decimals, so a small one can truly reach 0.
	const leastDrop = 0.01
	first := len(loss)
	for first > 0 && loss[first-1].Value == 0 {
		first--
	}
	dropped := first > 0 && len(loss)-first > 1 && loss[first-1].Value >= leastDrop
	if held := l.numbersOf(masked.HeldOutLoss); dropped && held != nil && held.Column.Last().Step >= loss[first].Step {
		dropped = !series.Finite(held.Column.Last().Value)
	}
	return func(at int) bool { return dropped && at >= first }
}
