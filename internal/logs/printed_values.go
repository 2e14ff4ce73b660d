package logs

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"tbgo/internal/store/index"
	"tbgo/internal/store/series"
	"tbgo/internal/writers/vocabulary"
)

// This file compares printed values, which are rounded, with logged ones.

// printedPoint is one that is looked for in another log.
type printedPoint struct {
	series.Point
	index int
	// slack is half of its last digit, and digits is how many tell it from other values.
	slack  float64
	digits int
}

// curvesOf returns a log's longest series of measurements, losses and scores first.
func curvesOf(l *Log, most int) (curves []*index.Entry) {
	for _, entry := range l.Entries {
		if entry.Numbers && entry.Stepped() && entry.Column.Len() > 1 && (isMeasured(entry) || vocabulary.MeaningOf(entry.Tag).IsLoss) && !isCounter(entry.Tag) {
			if curves = append(curves, entry); most == 1 {
				break
			}
		}
	}
	slices.SortStableFunc(curves, func(a, b *index.Entry) int {
		return cmp.Or(min(vocabulary.MeaningOf(b.Tag).Merit, 1)-min(vocabulary.MeaningOf(a.Tag).Merit, 1), b.Column.Len()-a.Column.Len())
	})
	return curves[:min(len(curves), most)]
}

// probes returns points from all over each of a printed log's main curves. What cannot be read gives none.
func (l *Log) probes() [][]printedPoint {
	const mostCurves, mostProbes = 6, 12
	all, _ := l.knownProbes.get(func() (*[][]printedPoint, error) {
		var all [][]printedPoint
		var cursor series.Cursor
		for _, entry := range curvesOf(l, mostCurves) {
			var probes []printedPoint
			for n, count := 0, min(entry.Column.Len(), mostProbes); n < count; n++ {
				at := n * (entry.Column.Len() - 1) / (count - 1)
				if p, err := cursor.At(&entry.Column, at); err == nil && series.Finite(p.Value) {
					probes = append(probes, printedPointOf(p, at))
				}
			}
			all = append(all, probes)
		}
		return &all, nil
	})
	return *all
}

func printedPointOf(p series.Point, at int) printedPoint {
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(math.Abs(p.Value), 'e', -1, 64), "e")
	power, _ := strconv.Atoi(exponent)
	digits := len(strings.Replace(mantissa, ".", "", 1))
	// Zeros at its end are lost, and nobody prints fewer than two decimals or, of a large number, four digits.
	last := min(power-digits+1, max(-2, power-3))
	return printedPoint{Point: p, index: at, digits: digits, slack: 0.5*math.Pow10(last) + 2e-7*math.Abs(p.Value)}
}

func (p *printedPoint) fits(other series.Point) bool { return math.Abs(p.Value-other.Value) <= p.slack }

// repeats reports whether a printed log has one of a run's curves.
func (m *copyMemo) repeats(printed, run *draft) bool {
	const mostCurves = 16
	return recall(m, "repeats", plainLogs(printed.logs), plainLogs(run.logs), func() bool {
		for _, l := range run.logs {
			for _, entry := range curvesOf(l.Log, mostCurves) {
				if slices.ContainsFunc(printed.logs[0].probes(), func(probes []printedPoint) bool { return foundIn(probes, &entry.Column) }) {
					return true
				}
			}
		}
		return false
	})
}

// foundIn looks for each point at its step, counted from 0 or 1, and at its place in the order of writing. The column may lag behind.
func foundIn(probes []printedPoint, column *series.Column) bool {
	const leastDigits = 8
	var cursor series.Cursor
	found, missed, digits := 0, 0, 0
	for i, p := range probes {
		at, err := cursor.Seek(column.Whole(), p.Step-1)
		fits := slices.ContainsFunc([]int{p.index, at, at + 1, at + 2}, func(n int) bool {
			if err != nil || n >= column.Len() {
				return false
			}
			other, err := cursor.At(column, n)
			return err == nil && p.fits(other) && (n == p.index || other.Step <= p.Step+1)
		})
		switch {
		case fits:
			if found++; i == 0 || p.Value != probes[i-1].Value {
				digits += p.digits
			}
		case p.index < column.Len() || at < column.Len():
			if missed++; missed > len(probes)/6 {
				return false
			}
		}
	}
	// A training that diverged at once has few telling values, but then all its points must be there.
	if len(probes) > 0 && missed == 0 && probes[len(probes)-1].index == column.Len()-1 {
		digits *= 2
	}
	return found >= leastEqual && 2*found >= len(probes) && digits >= leastDigits
}

// valueIndex spares comparing each of many printed logs with each of many runs. It has the first and last values of their curves.
type valueIndex struct {
	// all is set in place of ends if there are few.
	all  []*draft
	ends []curveEnd
}

type curveEnd struct {
	value float64
	run   *draft
}

func newValueIndex(drafts []*draft, printed int) *valueIndex {
	const fewPairs, mostCurves = 1024, 8
	if len(drafts)*printed <= fewPairs {
		return &valueIndex{all: drafts}
	}
	x := new(valueIndex)
	for _, d := range drafts {
		for _, l := range d.logs {
			for _, entry := range curvesOf(l.Log, mostCurves) {
				x.ends = append(x.ends, curveEnd{entry.Column.First().Value, d}, curveEnd{entry.Column.Last().Value, d})
			}
		}
	}
	slices.SortStableFunc(x.ends, func(a, b curveEnd) int { return cmp.Compare(a.value, b.value) })
	return x
}

// candidatesFor returns the runs that share the most values with a printed log.
func (x *valueIndex) candidatesFor(printed *draft) (found []*draft) {
	const mostAlike, mostCandidates = 32, 8
	if x.ends == nil {
		return slices.Clone(x.all)
	}
	shared := map[*draft]int{}
	for _, p := range slices.Concat(printed.logs[0].probes()...) {
		from, _ := slices.BinarySearchFunc(x.ends, p.Value-p.slack, func(end curveEnd, value float64) int { return cmp.Compare(end.value, value) })
		for _, end := range x.ends[from:min(from+mostAlike, len(x.ends))] {
			if end.value > p.Value+p.slack {
				break
			}
			if shared[end.run] += p.digits; shared[end.run] == p.digits {
				found = append(found, end.run)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b *draft) int { return shared[b] - shared[a] })
	return found[:min(len(found), mostCandidates)]
}
