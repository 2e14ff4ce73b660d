package reduce

import (
	"math"

	"gonum.org/v1/gonum/blas/gonum"
)

// View is some rows of a matrix, centred on their centroid. Each is worked out when it is
// read, since a second copy of a vocabulary's matrix may not fit in memory.
type View struct {
	Rows, Cols int

	matrix Matrix
	picked []int // nil for all
	// A row is scale times the matrix's, plus shift. The scale is a power of two, which rounds nothing,
	// and brings values near 1, so that float32 products neither vanish nor overflow.
	scale float32
	shift []float32
	// A spherized row is then multiplied by its weight, and recentre is added.
	weights, recentre []float32
}

// View returns the given rows, or all if there are none. Spherizing puts each at distance 1 from their centroid.
func (m Matrix) View(rows []int, spherize bool) View {
	v := View{Rows: m.Rows, Cols: m.Cols, matrix: m, shift: make([]float32, m.Cols)}
	if len(rows) > 0 {
		v.Rows, v.picked = len(rows), rows
	}
	mean, largest := make([]float64, m.Cols), 0.0
	for i := range v.Rows {
		for j, value := range v.stored(i) {
			mean[j] += float64(value)
			largest = max(largest, math.Abs(float64(value)))
		}
	}
	_, exponent := math.Frexp(largest)
	v.scale = float32(math.Ldexp(1, -min(max(exponent, -120), 120)))
	for j := range mean {
		v.shift[j] = float32(-mean[j] / float64(max(v.Rows, 1)) * float64(v.scale))
	}
	if spherize {
		v.spherize()
	}
	return v
}

func (v *View) spherize() {
	weights, sum, row := make([]float32, v.Rows), make([]float64, v.Cols), make([]float32, v.Cols)
	for i := range weights {
		v.read(i, row)
		if length := (gonum.Implementation{}).Snrm2(len(row), row, 1); length > 1e-30 {
			weights[i] = 1 / length
		}
		for j, value := range row {
			sum[j] += float64(value * weights[i])
		}
	}
	v.weights, v.recentre = weights, make([]float32, v.Cols)
	for j := range sum {
		v.recentre[j] = float32(-sum[j] / float64(max(v.Rows, 1)))
	}
}

func (v View) stored(i int) []float32 {
	if v.picked != nil {
		i = v.picked[i]
	}
	return v.matrix.Row(i)
}

// read writes a row into a slice of Cols numbers.
func (v View) read(i int, into []float32) {
	blas := gonum.Implementation{}
	copy(into, v.shift)
	blas.Saxpy(v.Cols, v.scale, v.stored(i), 1, into, 1)
	if v.weights != nil {
		blas.Sscal(v.Cols, v.weights[i], into, 1)
		blas.Saxpy(v.Cols, 1, v.recentre, 1, into, 1)
	}
}

// unit is the length, in the points' own space, of 1 in the view's rows.
func (v View) unit() float64 {
	if v.weights != nil {
		return 1
	}
	return 1 / float64(v.scale)
}

// Centroid returns the mean of some of the view's rows, in the view's own scale. That of none is the origin.
func (v View) Centroid(rows []int) []float64 {
	sum, row := make([]float64, v.Cols), make([]float32, v.Cols)
	for _, i := range rows {
		v.read(i, row)
		for j, value := range row {
			sum[j] += float64(value) / float64(len(rows))
		}
	}
	return sum
}

// Along returns each point's position on each of the given directions.
func (v View) Along(directions [][]float64) Matrix {
	axes, out := NewMatrix(len(directions), v.Cols), NewMatrix(v.Rows, len(directions))
	for k, direction := range directions {
		for j, value := range direction {
			axes.Row(k)[j] = float32(value)
		}
	}
	inParallel(v.Rows, 1024, func(from, to int) {
		point := make([]float32, v.Cols)
		for i := from; i < to; i++ {
			v.read(i, point)
			for k := range axes.Rows {
				out.Row(i)[k] = float32(float64(dot(point, axes.Row(k))) * v.unit())
			}
		}
	})
	return out
}
