package trace

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

const (
	// maxRows bounds a track's height; deeper spans share the last row.
	maxRows = 512
	// roundingSlack is how far a child may outlast its parent in a file with whole microseconds.
	roundingSlack = 1000
	// year2001 tells Unix nanoseconds from the times of other clocks.
	year2001 = 1e18
)

type link struct {
	id  uint32
	ref Ref
}

// finish orders, nests and classifies what was read.
func (b *builder) finish() *Trace {
	t := b.trace
	t.args.seal()
	t.args.pending, t.args.scratch, b.labelIDs = nil, nil, nil
	t.Bytes += t.args.bytes
	t.Tracks = slices.DeleteFunc(t.Tracks, func(track *Track) bool { return len(track.Spans) == 0 })
	for _, track := range t.Tracks {
		if len(track.full) > 0 {
			track.Spans, track.full = slices.Concat(append(track.full, track.Spans)...), nil
		}
		slices.SortFunc(track.Spans, func(a, b Span) int {
			if a.Start != b.Start {
				return cmp.Compare(a.Start, b.Start)
			}
			return cmp.Or(cmp.Compare(b.End, a.End), cmp.Compare(a.args, b.args))
		})
	}
	b.classify()
	slices.SortStableFunc(t.Tracks, func(a, b *Track) int {
		return cmp.Or(
			cmp.Compare(min(len(b.Device), 1), min(len(a.Device), 1)), // devices first
			cmp.Compare(a.order[0], b.order[0]), cmp.Compare(len(a.Process), len(b.Process)), cmp.Compare(a.Process, b.Process),
			cmp.Compare(a.order[1], b.order[1]))
	})
	t.startAtZero()
	crowded := 0
	for i, track := range t.Tracks {
		crowded += track.nest()
		for j := range track.Spans {
			if id := track.Spans[j].link; id != 0 && !track.Derived {
				t.links = append(t.links, link{id, Ref{int32(i), int32(j)}})
			}
		}
	}
	if crowded > 0 {
		b.note("%d events lie more than %d deep and share their track's last row.", crowded, maxRows)
	}
	// Launches sort before the device work that shares their id, since devices are the first tracks.
	slices.SortFunc(t.links, func(a, b link) int {
		return cmp.Or(cmp.Compare(a.id, b.id), cmp.Compare(b.ref.Track, a.ref.Track), cmp.Compare(a.ref.Span, b.ref.Span))
	})
	slices.SortStableFunc(t.Memory, func(a, b MemoryEvent) int { return cmp.Compare(a.Time, b.Time) })
	return t
}

func (t *Trace) startAtZero() {
	if len(t.Tracks) == 0 {
		return
	}
	origin := int64(math.MaxInt64)
	for _, track := range t.Tracks {
		origin = min(origin, track.Spans[0].Start)
	}
	for _, track := range t.Tracks {
		for i := range track.Spans {
			span := &track.Spans[i]
			span.Start -= origin
			span.End -= origin
			// PyTorch can stamp this instant days after everything else.
			if span.End > t.Duration && t.Labels[span.Label].Name != "Record Window End" {
				t.Duration = span.End
			}
		}
	}
	for i := range t.Memory {
		t.Memory[i].Time -= origin
	}
	if origin > year2001 {
		t.Epoch = origin
	} else if t.Epoch != 0 {
		t.Epoch += origin
	}
}

// nest finds each span's parent and row, and returns how many found no free row.
func (track *Track) nest() (crowded int) {
	type open struct{ span, row int32 }
	var stack []open
	var rowEnds []int64
	for i := range track.Spans {
		span := &track.Spans[i]
		for len(stack) > 0 && !encloses(&track.Spans[stack[len(stack)-1].span], span) {
			stack = stack[:len(stack)-1]
		}
		span.Parent = -1
		row := 0
		if len(stack) > 0 {
			span.Parent, row = stack[len(stack)-1].span, int(stack[len(stack)-1].row)+1
		}
		for row < len(rowEnds) && rowEnds[row] > span.Start {
			row++
		}
		if row >= maxRows {
			row = maxRows - 1
			crowded++
		}
		if row == len(rowEnds) {
			rowEnds, track.Rows = append(rowEnds, 0), append(track.Rows, nil)
		}
		rowEnds[row] = max(rowEnds[row], span.End)
		track.Rows[row] = append(track.Rows[row], int32(i))
		if !track.concurrent {
			stack = append(stack, open{int32(i), int32(row)})
		}
	}
	return crowded
}

func encloses(outer, inner *Span) bool {
	overshoot := inner.End - outer.End
	return inner.Start < outer.End && overshoot <= roundingSlack && overshoot < outer.End-inner.Start
}

// Linked visits the spans that share a correlation id with ref, on the other
// side of the host-device divide, until visit returns false.
func (t *Trace) Linked(ref Ref, visit func(Ref) bool) {
	id := t.Span(ref).link
	if id == 0 {
		return
	}
	onHost := t.Tracks[ref.Track].Device == ""
	first := sort.Search(len(t.links), func(i int) bool { return t.links[i].id >= id })
	// One launch of a CUDA graph has many kernels; a file that gives every event one id must not cost n².
	const maxLinked = 4096
	for _, other := range t.links[first:min(first+maxLinked, len(t.links))] {
		if other.id != id || (t.Tracks[other.ref.Track].Device == "") != onHost && !visit(other.ref) {
			return
		}
	}
}

// Launcher returns the host span that caused a device span.
func (t *Trace) Launcher(ref Ref) (launcher Ref, found bool) {
	t.Linked(ref, func(other Ref) bool {
		launcher, found = other, true
		return false
	})
	return launcher, found
}
