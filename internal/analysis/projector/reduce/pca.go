package reduce

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

const (
	// Beyond this many dimensions, iterating is cheaper than forming the covariance.
	widestCovariance = 256
	maxLanczosSteps  = 300
	// Sums are split a fixed number of ways, so that rounding is the same on any machine.
	sumParts = 16
)

var errNoEigenvectors = errors.New("PCA did not converge")

// Components is the result of a principal component analysis.
type Components struct {
	Scores    Matrix    // a row a point, a column a component
	Explained []float64 // each component's share of the total variance
}

// PCA finds up to count principal components from every point and dimension.
// Each component's largest loading is positive.
func PCA(ctx context.Context, m View, count int) (Components, error) {
	count = min(count, m.Cols)
	solve := byCovariance
	if m.Cols > widestCovariance {
		solve = byLanczos
	}
	axes, explained, err := solve(ctx, m, count)
	if err != nil {
		return Components{}, err
	}
	for _, axis := range axes {
		if floats.Max(axis) < -floats.Min(axis) {
			floats.Scale(-1, axis)
		}
	}
	return Components{Scores: m.Along(axes), Explained: explained}, nil
}

// sumOverRows adds up what each share of the rows writes into its own vector.
func sumOverRows(rows, size int, add func(sum []float64, from, to int)) []float64 {
	chunk := rows/sumParts + 1
	parts := make([][]float64, sumParts)
	inParallel(rows, chunk, func(from, to int) {
		parts[from/chunk] = make([]float64, size)
		add(parts[from/chunk], from, to)
	})
	total := make([]float64, size)
	for _, part := range parts {
		if part != nil {
			floats.Add(total, part)
		}
	}
	return total
}

func byCovariance(ctx context.Context, m View, count int) ([][]float64, []float64, error) {
	const block = 256
	d := m.Cols
	sums := sumOverRows(m.Rows, d*d, func(sum []float64, from, to int) {
		columns, row := NewMatrix(d, block), make([]float32, d)
		for ; from < to && ctx.Err() == nil; from += block {
			n := min(block, to-from)
			for i := range n {
				m.read(from+i, row)
				for j, v := range row {
					columns.Data[j*block+i] = v
				}
			}
			for a := range d {
				for b := a; b < d; b++ {
					sum[a*d+b] += float64(dot(columns.Row(a)[:n], columns.Row(b)[:n]))
				}
			}
		}
	})
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	covariance := mat.NewSymDense(d, sums)
	axes, variances, err := largestEigen(covariance, count)
	return axes, shares(variances, mat.Trace(covariance)), err
}

// byLanczos grows an orthonormal Krylov basis until the leading eigenvectors in it stop moving.
func byLanczos(ctx context.Context, m View, count int) ([][]float64, []float64, error) {
	row, rng := make([]float32, m.Cols), random(1)
	var total float64
	for i := range m.Rows {
		m.read(i, row)
		total += float64(dot(row, row))
	}
	steps := min(m.Cols, maxLanczosSteps)
	small := mat.NewSymDense(steps, nil)
	var basis [][]float64
	next := make([]float64, m.Cols)
	for size := 1; ; size++ {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		if floats.Norm(next, 2) <= 1e-9*total { // the start, or an exhausted subspace
			for j := range next {
				next[j] = rng.NormFloat64()
			}
			orthogonalize(next, basis)
		}
		floats.Scale(1/floats.Norm(next, 2), next)
		basis = append(basis, next)
		next = timesCovariance(m, next)
		for i, q := range basis {
			small.SetSym(i, size-1, floats.Dot(q, next))
		}
		orthogonalize(next, basis)
		if size < steps && (size < 2*count || size%10 != 0) {
			continue
		}
		weights, variances, err := largestEigen(small.SliceSym(0, size), count)
		if err != nil {
			return nil, nil, err
		}
		residual := floats.Norm(next, 2)
		moving := slices.ContainsFunc(weights, func(w []float64) bool {
			return math.Abs(w[size-1])*residual > 1e-6*variances[0]
		})
		if !moving || size == steps {
			return combine(weights, basis), shares(variances, total), nil
		}
	}
}

func timesCovariance(centred View, vector []float64) []float64 {
	narrow := make([]float32, len(vector))
	for j, v := range vector {
		narrow[j] = float32(v)
	}
	return sumOverRows(centred.Rows, centred.Cols, func(sum []float64, from, to int) {
		part, row := make([]float32, len(sum)), make([]float32, len(sum))
		for i := from; i < to; i++ {
			centred.read(i, row)
			gonum.Implementation{}.Saxpy(len(row), dot(row, narrow), row, 1, part, 1)
		}
		for j, v := range part {
			sum[j] = float64(v)
		}
	})
}

func orthogonalize(vector []float64, basis [][]float64) {
	for range 2 { // the second pass removes the first one's rounding
		for _, q := range basis {
			floats.AddScaled(vector, -floats.Dot(q, vector), q)
		}
	}
}

func combine(weights, basis [][]float64) [][]float64 {
	axes := make([][]float64, len(weights))
	for k, weight := range weights {
		axes[k] = make([]float64, len(basis[0]))
		for i, q := range basis {
			floats.AddScaled(axes[k], weight[i], q)
		}
	}
	return axes
}

func largestEigen(matrix mat.Symmetric, count int) (vectors [][]float64, values []float64, err error) {
	var eigen mat.EigenSym
	if !eigen.Factorize(matrix, true) {
		return nil, nil, errNoEigenvectors
	}
	var columns mat.Dense
	eigen.VectorsTo(&columns)
	rising := eigen.Values(nil)
	for k := len(rising) - 1; k >= len(rising)-count; k-- {
		vectors = append(vectors, mat.Col(nil, k, &columns))
		values = append(values, max(rising[k], 0))
	}
	return vectors, values, nil
}

func shares(variances []float64, total float64) []float64 {
	if total > 0 {
		floats.Scale(1/total, variances)
	}
	return variances
}
