package watch

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"tbgo/internal/store/series"
)

// Merged sorts a series' points into those that count and those that a restart hid.
//
// A tag's points in one file form segments of rising steps. A segment that
// starts after another has ended, by wall time, supersedes the other's points
// from its own first step on; a one-point segment supersedes only the same step.
// Segments that overlap in wall time are parallel writers, and all count.
type Merged struct {
	// Counted is read by step and then wall time. It is interleaved if parallel writers share steps.
	Counted series.Track
	// Superseded holds the other points, file by file in the order of writing.
	Superseded series.Track
	// Attempts are sorted by their start.
	Attempts []Attempt
}

// Attempt is a stretch of one file in which the steps never fall.
type Attempt struct {
	series.Span
	First, Last series.Point
	Path        string
	// Restart is set if it has several steps, and began after another such attempt had ended.
	Restart bool
}

func merge(parts []part) (*Merged, error) {
	parts, err := withoutCopies(parts)
	if err != nil {
		return nil, err
	}
	merged := new(Merged)
	var segments []series.Segment
	for _, p := range parts {
		found, err := p.entry.Column.Segments()
		if err != nil {
			return nil, err
		}
		merged.addAttempts(found, p.path)
		segments = append(segments, found...)
	}
	merged.markRestarts()

	counted, err := supersede(segments)
	if err != nil {
		return nil, err
	}
	if merged.Counted, err = orderByStep(counted); err != nil {
		return nil, err
	}
	merged.Superseded = complement(parts, counted)
	return merged, nil
}

// withoutCopies leaves out each part whose points, times included, are the start of
// another's: a backup or a second download, which would pass for a parallel writer.
func withoutCopies(parts []part) ([]part, error) {
	if len(parts) < 2 {
		return parts, nil
	}
	var kept []part
	alike := map[[3]uint64][]int{} // places in kept, by their first point
next:
	for _, p := range parts {
		first := p.entry.Column.Chunk(0).First.Bits()
		for _, at := range alike[first] {
			longer, shorter := kept[at], p
			if shorter.entry.Column.Len() > longer.entry.Column.Len() {
				longer, shorter = shorter, longer
			}
			copied, err := longer.entry.Column.StartsWith(&shorter.entry.Column)
			if err != nil {
				return nil, err
			}
			if copied {
				kept[at] = longer
				continue next
			}
		}
		alike[first], kept = append(alike[first], len(kept)), append(kept, p)
	}
	return kept, nil
}

func (m *Merged) addAttempts(segments []series.Segment, path string) {
	for i, segment := range segments {
		if i > 0 && segment.First.Step == segments[i-1].Last.Step {
			last := &m.Attempts[len(m.Attempts)-1]
			last.To, last.Last = segment.To, segment.Last
			continue
		}
		attempt := Attempt{Span: segment.Span, First: segment.First, Last: segment.Last, Path: path}
		// Segments leave out the lone points that were replaced at once.
		if attempt.From = 0; i > 0 {
			attempt.From = segments[i-1].To
		}
		m.Attempts = append(m.Attempts, attempt)
	}
}

func (m *Merged) markRestarts() {
	slices.SortStableFunc(m.Attempts, func(a, b Attempt) int { return cmp.Compare(a.First.Wall, b.First.Wall) })
	earliestEnd := math.Inf(1)
	for i := range m.Attempts {
		if attempt := &m.Attempts[i]; attempt.First.Step != attempt.Last.Step {
			attempt.Restart = attempt.First.Wall >= earliestEnd
			earliestEnd = min(earliestEnd, attempt.Last.Wall)
		}
	}
}

// lone is a one-point segment's step, and the segment's place in the order of starts.
type lone struct {
	step  int64
	order int
}

// supersede returns the spans that count. It reorders segments.
func supersede(segments []series.Segment) ([]series.Span, error) {
	if len(segments) == 1 {
		return []series.Span{segments[0].Span}, nil
	}
	slices.SortStableFunc(segments, func(a, b series.Segment) int { return cmp.Compare(a.First.Wall, b.First.Wall) })
	// cuts[i] is the lowest first step among the longer segments from i on.
	type cut struct {
		step  int64
		valid bool
	}
	cuts := make([]cut, len(segments)+1)
	var lones []lone
	for i, segment := range slices.Backward(segments) {
		cuts[i] = cuts[i+1]
		if segment.Len() == 1 {
			lones = append(lones, lone{segment.First.Step, i})
		} else if !cuts[i].valid || segment.First.Step < cuts[i].step {
			cuts[i] = cut{segment.First.Step, true}
		}
	}
	slices.SortStableFunc(lones, func(a, b lone) int { return cmp.Compare(a.step, b.step) })
	lones = slices.CompactFunc(lones, func(a, b lone) bool { return a.step == b.step }) // keeps the latest

	var counted []series.Span
	var cursor series.Cursor
	for i, segment := range segments {
		after := i + 1 + sort.Search(len(segments)-i-1, func(n int) bool { return segments[i+1+n].First.Wall >= segment.Last.Wall })
		span, last := segment.Span, segment.Last.Step
		if c := cuts[after]; c.valid && c.step <= last {
			if c.step <= segment.First.Step {
				continue
			}
			var err error
			if span.To, err = cursor.Seek(span, c.step); err != nil {
				return nil, err
			}
			last = c.step - 1
		}
		from := sort.Search(len(lones), func(n int) bool { return lones[n].step >= segment.First.Step })
		for _, hole := range lones[from:] {
			if hole.step > last || span.Len() == 0 {
				break
			}
			if hole.order < after {
				continue
			}
			at, found, err := findStep(&cursor, span, hole.step)
			if err != nil {
				return nil, err
			}
			if found {
				counted = appendSpan(counted, series.Span{Column: span.Column, From: span.From, To: at})
				span.From = at + 1
			}
		}
		counted = appendSpan(counted, span)
	}
	return counted, nil
}

func findStep(cursor *series.Cursor, span series.Span, step int64) (at int, found bool, err error) {
	if at, err = cursor.Seek(span, step); err != nil || at == span.To {
		return 0, false, err
	}
	point, err := cursor.At(span.Column, at)
	return at, point.Step == step, err
}

func appendSpan(spans []series.Span, span series.Span) []series.Span {
	if span.Len() == 0 {
		return spans
	}
	return append(spans, span)
}

// orderByStep makes a track of spans whose steps never fall.
func orderByStep(spans []series.Span) (series.Track, error) {
	if len(spans) < 2 {
		return series.Track{Spans: spans}, nil
	}
	type bounded struct {
		span        series.Span
		first, last series.Point
	}
	all := make([]bounded, len(spans))
	var cursor series.Cursor
	var err error
	for i, span := range spans {
		all[i].span = span
		if all[i].first, err = cursor.At(span.Column, span.From); err != nil {
			return series.Track{}, err
		}
		if all[i].last, err = cursor.At(span.Column, span.To-1); err != nil {
			return series.Track{}, err
		}
	}
	slices.SortStableFunc(all, func(a, b bounded) int { return series.Compare(a.first, b.first) })
	track := series.Track{Spans: make([]series.Span, len(all))}
	for i, b := range all {
		track.Spans[i] = b.span
		track.Interleaved = track.Interleaved || i > 0 && b.first.Step <= all[i-1].last.Step
	}
	return track, nil
}

func complement(parts []part, counted []series.Span) (rest series.Track) {
	if len(parts) == 1 && len(counted) == 1 && counted[0].Len() == parts[0].entry.Column.Len() {
		return rest
	}
	byColumn := map[*series.Column][]series.Span{}
	for _, span := range counted {
		byColumn[span.Column] = append(byColumn[span.Column], span)
	}
	for _, p := range parts {
		column, from := &p.entry.Column, 0
		spans := byColumn[column]
		slices.SortFunc(spans, func(a, b series.Span) int { return a.From - b.From })
		for _, span := range spans {
			rest.Spans = appendSpan(rest.Spans, series.Span{Column: column, From: from, To: span.From})
			from = span.To
		}
		rest.Spans = appendSpan(rest.Spans, series.Span{Column: column, From: from, To: column.Len()})
	}
	return rest
}

// Everything returns all points, superseded or not, by step and then wall time.
func (m *Merged) Everything() (series.Track, error) {
	spans := make([]series.Span, len(m.Attempts))
	for i, attempt := range m.Attempts {
		spans[i] = attempt.Span
	}
	return orderByStep(spans)
}
