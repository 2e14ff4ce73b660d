package metrics

import (
	"cmp"
	"context"
	"slices"

	"tbgo/internal/store/series"
)

// xRange runs the curve to find its lowest and highest x.
func (c curve) xRange() (low, high float64, err error) {
	span := newExtent()
	err = c(func(rows []Row) error {
		for i := range rows {
			span.add(0, rows[i].X, rows[i].X)
		}
		return nil
	})
	return span.low, span.high, err
}

// pick is a row that a column keeps, with its place in the curve from 1.
type pick struct {
	order int
	row   Row
}

// reduceUnsorted gives what a reducer would of the rows sorted by x, without holding them.
func reduceUnsorted(ctx context.Context, c curve, cols columns, banded bool) ([]Row, error) {
	kept := make([]*[keeps]pick, cols.width+2)
	order := 0
	err := c(func(rows []Row) error {
		for i := range rows {
			column := cols.of(rows[i].X) + 1
			if kept[column] == nil {
				kept[column] = new([keeps]pick)
			}
			order++
			offerUnsorted(kept[column], pick{order: order, row: rows[i]}, banded)
		}
		return ctx.Err()
	})
	var out []Row
	for _, picks := range kept {
		if picks == nil {
			continue
		}
		slices.SortFunc(picks[:], func(a, b pick) int { return cmp.Or(cmp.Compare(a.row.X, b.row.X), a.order-b.order) })
		last := 0
		for _, each := range picks {
			if each.order != 0 && each.order != last {
				out, last = append(out, each.row), each.order
			}
		}
	}
	return out, err
}

func offerUnsorted(picks *[keeps]pick, next pick, banded bool) {
	offer := func(slot int, better bool) {
		if better || picks[slot].order == 0 {
			picks[slot] = next
		}
	}
	row := &next.row
	offer(keepFirst, row.X < picks[keepFirst].row.X)
	offer(keepLast, row.X >= picks[keepLast].row.X)
	switch {
	case series.Finite(row.Raw):
		offer(keepLowY, row.Y < picks[keepLowY].row.Y)
		offer(keepHighY, row.Y > picks[keepHighY].row.Y)
		offer(keepLowRaw, row.Raw < picks[keepLowRaw].row.Raw)
		offer(keepHighRaw, row.Raw > picks[keepHighRaw].row.Raw)
		if banded {
			offer(keepLowBand, row.Low < picks[keepLowBand].row.Low)
			offer(keepHighBand, row.High > picks[keepHighBand].row.High)
		}
	case row.Raw > 0:
		offer(keepPlusInf, row.X < picks[keepPlusInf].row.X)
	case row.Raw < 0:
		offer(keepMinusInf, row.X < picks[keepMinusInf].row.X)
	default:
		offer(keepNaN, row.X < picks[keepNaN].row.X)
	}
}
