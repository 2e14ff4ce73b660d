package metrics

import (
	"slices"

	"tbgo/internal/store/series"
)

// ReducePoints keeps of some points, sorted by step, what a chart of that width draws. The range of steps may be nil.
func ReducePoints(points []series.Point, steps *[2]float64, width int) ([]Row, error) {
	if err := (&Spec{Range: steps, Width: width}).check(); err != nil || len(points) == 0 {
		return nil, err
	}
	if steps == nil {
		steps = &[2]float64{float64(points[0].Step), float64(points[len(points)-1].Step)}
	}
	r := newReducer(newColumns(steps[0], steps[1], width, false), false)
	rows := make([]Row, 0, series.ChunkSize)
	for batch := range slices.Chunk(points, series.ChunkSize) {
		rows = rows[:0]
		for _, p := range batch {
			rows = append(rows, rowOf(p))
		}
		if err := r.add(rows); err != nil {
			return nil, err
		}
	}
	return r.result(), nil
}
