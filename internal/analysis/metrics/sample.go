package metrics

import (
	"math"
	"slices"

	"tbgo/internal/store/series"
)

// Sample shortens a track to at most limit points, keeping its ends, and the
// extremes of each stretch. A limit of 0 keeps everything.
func Sample(track series.Track, limit int) ([]series.Point, error) {
	total := track.Len()
	if limit <= 0 || total <= limit {
		return track.Points()
	}
	first, last, err := track.Ends()
	if err != nil || limit < 4 {
		return []series.Point{first, last}[max(2-limit, 0):], err
	}
	kept := append(make([]series.Point, 0, limit), first)
	stretches, index := (limit-2)/2, 0
	stretch, end := 0, 1
	var picks extremes
	err = track.Scan(func(points []series.Point) error {
		for _, p := range points {
			if index == end {
				kept = picks.flush(kept)
				stretch++
				end = 1 + stretch*(total-2)/stretches
			}
			if index > 0 && index < total-1 {
				picks.add(index, p)
			}
			index++
		}
		return nil
	})
	return append(kept, last), err
}

// extremes keeps a stretch's lowest and highest point. A NaN takes the place of the lowest.
type extremes struct {
	low, high     series.Point
	lowAt, highAt int
}

func (e *extremes) add(index int, p series.Point) {
	if e.lowAt == 0 || p.Value < e.low.Value || math.IsNaN(p.Value) && !math.IsNaN(e.low.Value) {
		e.low, e.lowAt = p, index
	}
	if e.highAt == 0 || p.Value >= e.high.Value || math.IsNaN(e.high.Value) {
		e.high, e.highAt = p, index
	}
}

func (e *extremes) flush(out []series.Point) []series.Point {
	pair := []series.Point{e.low, e.high}
	switch {
	case e.lowAt == 0:
		pair = nil
	case e.lowAt == e.highAt:
		pair = pair[:1]
	case e.lowAt > e.highAt:
		slices.Reverse(pair)
	}
	*e = extremes{}
	return append(out, pair...)
}
