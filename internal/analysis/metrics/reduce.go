package metrics

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"tbgo/internal/store/series"
)

// columns divides the x axis into pixel columns.
type columns struct {
	from, scale float64
	width       int
	log         bool
}

func newColumns(from, to float64, width int, log bool) columns {
	if log {
		if from <= 0 {
			from = min(1, to/1e3)
		}
		from, to = math.Log(from), math.Log(to)
	}
	c := columns{from: from, scale: float64(width) / (to - from), width: width, log: log}
	if !series.Finite(c.scale) || !series.Finite(from) || c.scale < 0 {
		c.from, c.scale = 0, 0
	}
	return c
}

// of returns x's column: -1 left of the range, and width right of it.
func (c columns) of(x float64) int {
	if c.log {
		x = math.Log(x)
	}
	position := (x - c.from) * c.scale
	switch {
	case position >= float64(c.width):
		return c.width
	case position >= 0:
		return int(position)
	}
	return -1
}

// after returns an x that is not beyond the first of the next column.
func (c columns) after(column int) float64 {
	if column == c.width || c.scale == 0 {
		return math.Inf(1)
	}
	x := c.from + float64(column+1)/c.scale
	if c.log {
		x = math.Exp(x)
	}
	return x - math.Abs(x)*1e-14
}

// What a column keeps.
const (
	keepFirst = iota
	keepLast
	keepLowY
	keepHighY
	keepLowRaw
	keepHighRaw
	keepLowBand
	keepHighBand
	keepNaN
	keepPlusInf
	keepMinusInf
	keepFirstFullest
	keepLastFullest
	keepFewest
	keeps
)

var errUnsorted = errors.New("x goes backwards")

// reducer keeps, of each pixel column, the rows that decide how it looks.
type reducer struct {
	columns
	banded bool
	// grouped keeps the rows at which a group has the most members, and the fewest.
	grouped bool
	out     []Row

	column int
	edge   float64
	lastX  float64
	seen   int
	kept   [keeps]struct {
		order int // 0 if there is none
		row   Row
	}
}

func newReducer(c columns, banded bool) *reducer {
	return &reducer{columns: c, banded: banded, column: -2, edge: math.Inf(-1), lastX: math.Inf(-1)}
}

func (r *reducer) add(rows []Row) error {
	for len(rows) > 0 {
		if x := rows[0].X; x >= r.edge {
			if column := r.of(x); column != r.column {
				r.flush()
				r.column, r.edge = column, r.after(column)
			}
		}
		count, last, edge := 0, r.lastX, r.edge
		for ; count < len(rows) && (count == 0 || rows[count].X < edge); count++ {
			if rows[count].X < last {
				return errUnsorted
			}
			last = rows[count].X
		}
		r.lastX = last
		r.addToColumn(rows[:count])
		rows = rows[count:]
	}
	return nil
}

func (r *reducer) addToColumn(rows []Row) {
	offer := func(slot, index int, better func(a, b *Row) bool) {
		if kept := &r.kept[slot]; index >= 0 && (kept.order == 0 || better(&rows[index], &kept.row)) {
			kept.order, kept.row = r.seen+index+1, rows[index]
		}
	}
	never := func(_, _ *Row) bool { return false }
	offer(keepFirst, 0, never)
	offer(keepLast, len(rows)-1, func(_, _ *Row) bool { return true })

	y, raw, band := newExtent(), newExtent(), newExtent()
	for i := range rows {
		switch row := &rows[i]; {
		case series.Finite(row.Raw):
			y.add(i, row.Y, row.Y)
			raw.add(i, row.Raw, row.Raw)
			if r.banded {
				band.add(i, row.Low, row.High)
			}
		case row.Raw > 0:
			offer(keepPlusInf, i, never)
		case row.Raw < 0:
			offer(keepMinusInf, i, never)
		default:
			offer(keepNaN, i, never)
		}
	}
	offer(keepLowY, y.lowAt, func(a, b *Row) bool { return a.Y < b.Y })
	offer(keepHighY, y.highAt, func(a, b *Row) bool { return a.Y > b.Y })
	offer(keepLowRaw, raw.lowAt, func(a, b *Row) bool { return a.Raw < b.Raw })
	offer(keepHighRaw, raw.highAt, func(a, b *Row) bool { return a.Raw > b.Raw })
	offer(keepLowBand, band.lowAt, func(a, b *Row) bool { return a.Low < b.Low })
	offer(keepHighBand, band.highAt, func(a, b *Row) bool { return a.High > b.High })
	for i := 0; r.grouped && i < len(rows); i++ {
		offer(keepFirstFullest, i, func(a, b *Row) bool { return a.N > b.N })
		offer(keepLastFullest, i, func(a, b *Row) bool { return a.N >= b.N })
		offer(keepFewest, i, func(a, b *Row) bool { return a.N < b.N })
	}
	r.seen += len(rows)
}

type extent struct {
	low, high     float64
	lowAt, highAt int
}

func newExtent() extent { return extent{low: math.Inf(1), high: math.Inf(-1), lowAt: -1, highAt: -1} }

func (e *extent) add(index int, low, high float64) {
	if low < e.low {
		e.low, e.lowAt = low, index
	}
	if high > e.high {
		e.high, e.highAt = high, index
	}
}

func (r *reducer) flush() {
	for after := 0; ; {
		next := -1
		for slot := range r.kept {
			if order := r.kept[slot].order; order > after && (next < 0 || order < r.kept[next].order) {
				next = slot
			}
		}
		if next < 0 {
			break
		}
		r.out, after = append(r.out, r.kept[next].row), r.kept[next].order
	}
	for slot := range r.kept {
		r.kept[slot].order = 0
	}
}

// addTrack is add for unchanged points. It decodes only the chunks that cross
// a column's edge, so its cost follows the pixels.
func (r *reducer) addTrack(track series.Track, x func(series.Point) float64) error {
	batch := batchPool.Get().(*[series.ChunkSize]Row)
	defer batchPool.Put(batch)
	add := func(points []series.Point) error {
		for i, p := range points {
			batch[i] = rowOf(p)
		}
		for i := 0; x != nil && i < len(points); i++ {
			batch[i].X = x(points[i])
		}
		return r.add(batch[:len(points)])
	}
	var failed error
	addOutline := func(first, low, high, last series.Point) {
		if series.Compare(high, low) < 0 {
			low, high = high, low
		}
		outline := [...]series.Point{first, low, high, last}
		failed = cmp.Or(failed, add(slices.Compact(outline[:])))
	}
	var cursor series.Cursor
	err := track.Skim(func(chunk *series.Chunk) bool {
		first, last := float64(chunk.First.Step), float64(chunk.Last.Step)
		if x != nil {
			first, last = x(chunk.First), x(chunk.Last)
		}
		crossed := r.of(last) - r.of(first)
		if crossed == 0 {
			addOutline(chunk.First, chunk.Low, chunk.High, chunk.Last)
			return true
		}
		if x != nil || crossed > chunk.Len()/8 {
			return false
		}
		points, err := cursor.Decode(chunk)
		failed = cmp.Or(failed, err)
		for len(points) > 0 {
			count, low, high := r.leadingColumn(points)
			addOutline(points[0], points[low], points[high], points[count-1])
			points = points[count:]
		}
		return true
	}, add)
	return errors.Join(failed, err)
}

// leadingColumn counts the plain points, on the step axis, that share the first one's column, and finds their extremes.
func (c columns) leadingColumn(points []series.Point) (count, low, high int) {
	edge := c.after(c.of(float64(points[0].Step)))
	least, most := points[0].Value, points[0].Value
	for count = 1; count < len(points) && float64(points[count].Step) < edge; count++ {
		if value := points[count].Value; value < least {
			least, low = value, count
		} else if value > most {
			most, high = value, count
		}
	}
	return count, low, high
}

func (r *reducer) result() []Row {
	r.flush()
	return r.out
}
