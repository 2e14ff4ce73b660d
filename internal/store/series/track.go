package series

import (
	"cmp"
	"container/heap"
)

// Track is a sequence of points, made of spans.
type Track struct {
	Spans []Span
	// Interleaved means that the spans, each sorted by step, cover the same
	// steps, and are read together by step and then wall time.
	Interleaved bool
	// Parallel means that the points at one step come from several writers, and stand for their mean.
	Parallel bool
	// Unit is what its steps count, where that is known.
	Unit Unit
}

// Unit is what steps count. Its zero value is an unknown one.
type Unit uint8

// The units.
const (
	Epochs Unit = iota + 1
	Batches
)

// CountsLike is false if the same step is known to be another moment in the other track.
func (t Track) CountsLike(other Track) bool {
	return t.Unit == 0 || other.Unit == 0 || t.Unit == other.Unit
}

// Len returns the number of points.
func (t Track) Len() int {
	total := 0
	for _, span := range t.Spans {
		total += span.Len()
	}
	return total
}

// Scan hands every point to visit, in order and in batches. A batch is valid
// only during the call and must not be changed. An error from visit ends the scan.
func (t Track) Scan(visit func([]Point) error) error { return t.Skim(nil, visit) }

// Skim is Scan, except that it first offers each whole, plain chunk to
// summarise, and does not decode those that it accepts.
func (t Track) Skim(summarise func(*Chunk) bool, visit func([]Point) error) error {
	if t.Interleaved {
		return t.scanInterleaved(visit)
	}
	var cursor Cursor
	for _, span := range t.Spans {
		for span.Len() > 0 {
			chunk := span.Column.Chunk(span.From / ChunkSize)
			whole := span.From%ChunkSize == 0 && span.Len() >= chunk.Len()
			if summarise != nil && whole && chunk.Plain() && summarise(chunk) {
				span.From += chunk.Len()
				continue
			}
			points, err := cursor.take(&span)
			if err != nil {
				return err
			}
			if err := visit(points); err != nil {
				return err
			}
		}
	}
	return nil
}

// take removes from the span the points that lie in its first chunk.
func (cur *Cursor) take(span *Span) ([]Point, error) {
	points, err := cur.Decode(span.Column.Chunk(span.From / ChunkSize))
	if err != nil {
		return nil, err
	}
	points = points[span.From%ChunkSize:]
	points = points[:min(len(points), span.Len())]
	span.From += len(points)
	return points, nil
}

// Points returns every point.
func (t Track) Points() ([]Point, error) {
	all := make([]Point, 0, t.Len())
	err := t.Scan(func(points []Point) error {
		all = append(all, points...)
		return nil
	})
	return all, err
}

// Ends returns the first and the last point of a track that is not empty.
func (t Track) Ends() (first, last Point, err error) {
	var cursor Cursor
	spans := t.Spans
	if !t.Interleaved && len(spans) > 2 {
		spans = []Span{spans[0], spans[len(spans)-1]}
	}
	for i, span := range spans {
		head, err := cursor.At(span.Column, span.From)
		if err != nil {
			return first, last, err
		}
		end, err := cursor.At(span.Column, span.To-1)
		if err != nil {
			return first, last, err
		}
		if i == 0 || t.Interleaved && Compare(head, first) < 0 {
			first = head
		}
		if i == 0 || !t.Interleaved || Compare(end, last) >= 0 {
			last = end
		}
	}
	return first, last, nil
}

// Compare orders points by step and then wall time.
func Compare(a, b Point) int {
	if a.Step != b.Step {
		return cmp.Compare(a.Step, b.Step)
	}
	return cmp.Compare(a.Wall, b.Wall)
}

// stream is one span's part in an interleaved scan. It decodes nothing until
// its first point is due, so that a track of many spans holds few buffers.
type stream struct {
	rest   Span
	order  int
	next   Point
	points []Point
	cursor Cursor
}

type streams []*stream

func (s streams) Len() int      { return len(s) }
func (s streams) Swap(i, j int) { s[i], s[j] = s[j], s[i] }
func (s streams) Less(i, j int) bool {
	return cmp.Or(Compare(s[i].next, s[j].next), s[i].order-s[j].order) < 0
}
func (s *streams) Push(x any) { *s = append(*s, x.(*stream)) }
func (s *streams) Pop() any {
	last := len(*s) - 1
	(*s)[last] = nil
	*s = (*s)[:last]
	return nil
}

func (t Track) scanInterleaved(visit func([]Point) error) (err error) {
	var cursor Cursor
	open := make(streams, len(t.Spans))
	for i, span := range t.Spans {
		open[i] = &stream{rest: span, order: i}
		if open[i].next, err = cursor.At(span.Column, span.From); err != nil {
			return err
		}
	}
	heap.Init(&open)
	batch := make([]Point, 0, ChunkSize)
	for len(open) > 0 {
		s := open[0]
		batch = append(batch, s.next)
		if s.points == nil && s.rest.Len() == 1 {
			heap.Pop(&open)
		} else if more, err := s.advance(); err != nil {
			return err
		} else if more {
			heap.Fix(&open, 0)
		} else {
			heap.Pop(&open)
		}
		if len(batch) == cap(batch) || len(open) == 0 {
			if err := visit(batch); err != nil {
				return err
			}
			batch = batch[:0]
		}
	}
	return nil
}

func (s *stream) advance() (more bool, err error) {
	if s.points == nil {
		s.rest.From++ // the first point was read ahead
	}
	if len(s.points) == 0 {
		if s.rest.Len() == 0 {
			return false, nil
		}
		if s.points, err = s.cursor.take(&s.rest); err != nil {
			return false, err
		}
	}
	s.next, s.points = s.points[0], s.points[1:]
	return true, nil
}
