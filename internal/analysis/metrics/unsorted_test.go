package metrics

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func curveOf(rows []Row) curve {
	return func(visit func([]Row) error) error {
		for batch := range slices.Chunk(slices.Clone(rows), 7) {
			if err := visit(batch); err != nil {
				return err
			}
		}
		return nil
	}
}

func TestUnsortedRowsReduceAsTheyWouldSorted(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	rows := make([]Row, 5000)
	for i := range rows {
		rows[i] = Row{X: random.Float64() * 120, Y: random.Float64(), Raw: random.Float64(), Low: random.Float64(), High: random.Float64()}
		if i%500 == 0 {
			rows[i].Raw = math.Inf(1)
		}
	}
	cols := newColumns(10, 110, 20, false)
	got, err := reduceUnsorted(t.Context(), curveOf(rows), cols, true)
	slices.SortFunc(rows, func(a, b Row) int { return cmp.Compare(a.X, b.X) })
	sorted := newReducer(cols, true)
	if err := errors.Join(err, sorted.add(rows)); err != nil {
		t.Fatal(err)
	}
	if want := sorted.result(); !slices.Equal(got, want) {
		t.Errorf("got %d rows, want %d", len(got), len(want))
	}
}

func TestAJoinInterpolatesAcrossBatches(t *testing.T) {
	var every, third []Row
	for step := range int64(100) {
		every = append(every, Row{Step: step})
		if step%3 == 2 {
			third = append(third, Row{Step: step, Y: float64(3 * step)})
		}
	}
	rows, err := curveOf(every).joined([]curve{curveOf(third)}, func(row *Row, values []float64) bool {
		row.Y = values[0]
		return true
	}).rows()
	wrong := func(row Row) bool { return math.Abs(row.Y-float64(3*row.Step)) > 1e-9 }
	if err != nil || len(rows) != 97 || slices.ContainsFunc(rows, wrong) {
		t.Errorf("got %v, %v", rows, err)
	}
}
