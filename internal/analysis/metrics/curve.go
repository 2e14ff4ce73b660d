package metrics

import (
	"math"
	"sync"

	"tbgo/internal/format"
	"tbgo/internal/store/series"
)

// Row is one point of a line.
type Row struct {
	X float64
	// Y is what is drawn: Raw after smoothing.
	Y, Raw float64
	Step   int64
	Wall   float64 // NaN if the format has no clock
	// Low, High and N describe the runs or writers behind a line with a band.
	Low, High float64
	N         int
	// RawLow and RawHigh are the band before smoothing, if the line has a SmoothedBand.
	RawLow, RawHigh float64
}

// WallOrZero is for places that cannot hold NaN.
func (r *Row) WallOrZero() float64 {
	if !series.Finite(r.Wall) {
		return 0
	}
	return r.Wall
}

// curve hands its rows to visit in batches, which visit may change. It can be run again.
type curve func(visit func([]Row) error) error

var batchPool = sync.Pool{New: func() any { return new([series.ChunkSize]Row) }}

func rowOf(p series.Point) Row {
	return Row{X: float64(p.Step), Y: p.Value, Raw: p.Value, Step: p.Step, Wall: format.TimeOrNaN(p.Wall)}
}

func trackCurve(track series.Track) curve {
	return func(visit func([]Row) error) error {
		batch := batchPool.Get().(*[series.ChunkSize]Row)
		defer batchPool.Put(batch)
		return track.Scan(func(points []series.Point) error {
			rows := batch[:len(points)]
			for i, p := range points {
				rows[i] = rowOf(p)
			}
			return visit(rows)
		})
	}
}

// through passes each batch through a filter that start makes afresh for every run of the curve.
func (c curve) through(start func() (func([]Row) []Row, error)) curve {
	return func(visit func([]Row) error) error {
		filter, err := start()
		if err != nil {
			return err
		}
		return c(func(rows []Row) error { return visit(filter(rows)) })
	}
}

// each passes the rows through a function that may change them.
func (c curve) each(change func(*Row)) curve {
	return c.through(func() (func([]Row) []Row, error) {
		return func(rows []Row) []Row {
			for i := range rows {
				change(&rows[i])
			}
			return rows
		}, nil
	})
}

func (c curve) rows() (all []Row, err error) {
	err = c(func(rows []Row) error {
		all = append(all, rows...)
		return nil
	})
	return all, err
}

// inOrderOfArrival numbers the rows, for a tag that is always logged at one step.
func (c curve) inOrderOfArrival() curve {
	return c.through(func() (func([]Row) []Row, error) {
		next := 0.0
		return func(rows []Row) []Row {
			for i := range rows {
				rows[i].X = next
				next++
			}
			return rows
		}, nil
	})
}

// meanOfWriters joins the rows of one step into their mean, with their range as its band.
func (c curve) meanOfWriters() curve {
	return func(visit func([]Row) error) error {
		var open Row
		out := make([]Row, 0, series.ChunkSize)
		finish := func() {
			if open.N > 0 {
				open.Raw /= float64(open.N)
				open.Y = open.Raw
				out = append(out, open)
			}
		}
		err := c(func(rows []Row) error {
			out = out[:0]
			for _, row := range rows {
				if open.N == 0 || row.Step != open.Step {
					finish()
					open = row
					open.Low, open.High, open.N = row.Raw, row.Raw, 1
					continue
				}
				open.Raw, open.N = open.Raw+row.Raw, open.N+1
				open.Low, open.High = min(open.Low, row.Raw), max(open.High, row.Raw)
			}
			return visit(out)
		})
		if err != nil {
			return err
		}
		out = out[:0]
		finish()
		return visit(out)
	}
}

// table holds a function's values at rising positions.
type table struct {
	at, values []float64
}

// reader interpolates a table linearly. It is quick for positions that rise.
type reader struct {
	table
	next int
}

// value reports false outside the table's range.
func (r *reader) value(x float64) (float64, bool) {
	for r.next > 0 && r.at[r.next-1] > x {
		r.next--
	}
	for r.next < len(r.at) && r.at[r.next] <= x {
		r.next++
	}
	before := r.next - 1
	switch {
	case before >= 0 && r.at[before] == x:
		return r.values[before], true
	case before < 0 || r.next == len(r.at):
		return math.NaN(), false
	}
	share := (x - r.at[before]) / (r.at[r.next] - r.at[before])
	return r.values[before] + share*(r.values[r.next]-r.values[before]), true
}
