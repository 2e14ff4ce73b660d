package watch

import (
	"slices"
	"sync/atomic"

	"tbgo/internal/format/tfevent"
	"tbgo/internal/store/index"
	"tbgo/internal/store/series"
)

// Series is all that a run logged under one tag, of one kind. Scalars are read
// as points, through Merged; every other kind as Blobs.
type Series struct {
	Tag  string
	Kind tfevent.Kind
	Meta *tfevent.Meta
	// Samples is the most images, clips or meshes at one step.
	Samples int

	parts  []part
	merged atomic.Pointer[Merged]
}

func newSeries(kind tfevent.Kind, parts []part) *Series {
	s := &Series{Tag: parts[0].entry.Tag, Kind: kind, parts: parts}
	for _, p := range parts {
		if s.Meta == nil && p.entry.Kind == kind {
			s.Meta = p.entry.Meta
		}
		s.Samples = max(s.Samples, p.entry.Samples)
	}
	if s.Meta == nil {
		s.Meta = parts[0].entry.Meta
	}
	return s
}

// Join merges series of one kind as if their files shared a folder. Nil ones are left out; so may be the result.
func Join(all ...*Series) *Series {
	all = slices.DeleteFunc(slices.Clone(all), func(s *Series) bool { return s == nil })
	switch len(all) {
	case 0:
		return nil
	case 1:
		return all[0]
	}
	var parts []part
	for _, s := range all {
		parts = append(parts, s.parts...)
	}
	return newSeries(all[0].Kind, parts)
}

// Written returns every point, superseded or not, file by file in the order of writing.
func (s *Series) Written() series.Track {
	spans := make([]series.Span, len(s.parts))
	for i, p := range s.parts {
		spans[i] = series.Span{Column: &p.entry.Column, To: p.entry.Column.Len()}
	}
	return series.Track{Spans: spans}
}

// Newest returns the point that was written last.
func (s *Series) Newest() series.Point {
	newest := s.parts[0].entry.Column.Last()
	for _, p := range s.parts[1:] {
		if last := p.entry.Column.Last(); last.Wall >= newest.Wall {
			newest = last
		}
	}
	return newest
}

// Merged tells which points count. It is worked out once.
func (s *Series) Merged() (*Merged, error) {
	if merged := s.merged.Load(); merged != nil {
		return merged, nil
	}
	merged, err := merge(s.parts)
	if err == nil {
		s.merged.Store(merged)
	}
	return merged, err
}

// Scan hands the points that count to visit, by step and then wall time, as series.Track.Scan does.
func (s *Series) Scan(visit func([]series.Point) error) error {
	merged, err := s.Merged()
	if err != nil {
		return err
	}
	return merged.Counted.Scan(visit)
}

// Points returns the points that count, by step and then wall time.
func (s *Series) Points() ([]series.Point, error) {
	merged, err := s.Merged()
	if err != nil {
		return nil, err
	}
	return merged.Counted.Points()
}

func (s *Series) pathOf(column *series.Column) string {
	for _, p := range s.parts {
		if &p.entry.Column == column {
			return p.path
		}
	}
	return ""
}

func (s *Series) appendBlobs(blobs []Blob, track series.Track) ([]Blob, error) {
	var cursor series.Cursor
	for _, span := range track.Spans {
		path := s.pathOf(span.Column)
		for i := span.From; i < span.To; i++ {
			point, err := cursor.At(span.Column, i)
			if err != nil {
				return nil, err
			}
			ref := index.RefOf(point.Value)
			blobs = append(blobs, Blob{Step: point.Step, Wall: point.Wall, Samples: ref.Samples(), Path: path, Ref: ref, tag: s.Tag})
		}
	}
	return blobs, nil
}
