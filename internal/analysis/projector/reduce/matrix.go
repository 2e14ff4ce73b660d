// Package reduce projects points of many dimensions onto two or three, and finds
// their neighbours. Results depend on the input and the seed, never on the
// number of CPUs.
package reduce

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/blas/gonum"
)

// Matrix holds one point a row.
type Matrix struct {
	Rows, Cols int
	Data       []float32
}

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, cols int) Matrix {
	return Matrix{Rows: rows, Cols: cols, Data: make([]float32, rows*cols)}
}

// Row returns a point, sharing the matrix's memory.
func (m Matrix) Row(i int) []float32 { return m.Data[i*m.Cols : (i+1)*m.Cols] }

// Pick copies the given rows.
func (m Matrix) Pick(rows []int) Matrix {
	picked := NewMatrix(len(rows), m.Cols)
	for i, row := range rows {
		copy(picked.Row(i), m.Row(row))
	}
	return picked
}

// Mean returns the centroid of all rows.
func (m Matrix) Mean() []float64 {
	mean := make([]float64, m.Cols)
	for i := range m.Rows {
		for j, v := range m.Row(i) {
			mean[j] += float64(v)
		}
	}
	for j := range mean {
		mean[j] /= float64(max(m.Rows, 1))
	}
	return mean
}

// centre moves the centroid to the origin and makes the largest value
// 1, so that float32 products neither cancel nor overflow.
func (m Matrix) centre() {
	mean := m.Mean()
	scale := 1 / m.spread(mean)
	for i := range m.Rows {
		row := m.Row(i)
		for j, v := range row {
			row[j] = float32((float64(v) - mean[j]) * scale)
		}
	}
}

// spread is the furthest that any value lies from its column's mean, or 1 if none differs.
func (m Matrix) spread(mean []float64) float64 {
	var largest float64
	for i := range m.Rows {
		for j, v := range m.Row(i) {
			if d := math.Abs(float64(v) - mean[j]); d > largest {
				largest = d
			}
		}
	}
	if largest == 0 {
		return 1
	}
	return largest
}

// Spherize centres the points, and puts each at distance 1 from the origin.
func (m Matrix) Spherize() {
	m.centre()
	m.normalize()
}

func (m Matrix) normalize() {
	for i := range m.Rows {
		row := m.Row(i)
		var squares float64
		for _, v := range row {
			squares += float64(v) * float64(v)
		}
		if length := math.Sqrt(squares); length > 0 {
			for j, v := range row {
				row[j] = float32(float64(v) / length)
			}
		}
	}
}

// Sample returns k of the numbers below n, in rising order.
func Sample(n, k int, seed uint64) []int {
	rows := random(seed).Perm(n)[:min(n, k)]
	slices.Sort(rows)
	return rows
}

func random(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0x7462676f)) }

func dot(a, b []float32) float32 { return gonum.Implementation{}.Sdot(len(a), a, 1, b, 1) }

// inParallel calls work on each run of chunk numbers below n, on the CPUs that the job may use.
func inParallel(n, chunk int, work func(from, to int)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for from := 0; from < n; from += chunk {
		group.Go(func() error {
			work(from, min(from+chunk, n))
			return nil
		})
	}
	_ = group.Wait() // The work cannot fail.
}
