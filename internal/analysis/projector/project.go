package projector

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"tbgo/internal/analysis/projector/reduce"
	"tbgo/internal/util/memlimit"
)

const (
	principalComponents = 10
	maxNeighbours       = 1000
)

// Selection picks the points to project.
type Selection struct {
	Rows     []int `json:"rows"`     // empty for all
	Spherize bool  `json:"spherize"` // centre the points and scale each to length 1
}

// Positions is three little-endian float32 values a point.
type Positions []byte

// Components is a view of three principal components.
type Components struct {
	Positions Positions `json:"positions"`
	Explained []float64 `json:"explained"` // each component's share of the variance
}

// Axis runs from the centroid of some points to the centroid of others.
// An empty end stands for the centroid of all.
type Axis struct {
	From []int `json:"from"`
	To   []int `json:"to"`
}

type analysis struct {
	Selection
	reduce.Components
}

// FloatBytes encodes values in little-endian order.
func FloatBytes(values []float32) []byte {
	data := make([]byte, 0, 4*len(values))
	for _, v := range values {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(v))
	}
	return data
}

// positionsOf takes up to three columns; a column that does not exist is zero.
func positionsOf(m reduce.Matrix, columns ...int) Positions {
	picked := reduce.NewMatrix(m.Rows, 3)
	for axis, column := range columns[:min(len(columns), 3)] {
		for i := 0; i < m.Rows && column >= 0 && column < m.Cols; i++ {
			picked.Row(i)[axis] = m.Row(i)[column]
		}
	}
	return FloatBytes(picked.Data)
}

func (d *Dataset) check(rows ...int) error {
	if len(rows) > d.Points {
		return fmt.Errorf("%d points were named, of %d", len(rows), d.Points)
	}
	for _, row := range rows {
		if row < 0 || row >= d.Points {
			return fmt.Errorf("there is no point %d among %d", row, d.Points)
		}
	}
	return nil
}

// copyOf returns a matrix of its own for some rows. The work on it may make so many more copies.
func (d *Dataset) copyOf(ctx context.Context, rows []int, moreCopies int) (reduce.Matrix, error) {
	if err := d.check(rows...); err != nil {
		return reduce.Matrix{}, err
	}
	bytes := int64(1+moreCopies) * 4 * int64(len(rows)) * int64(d.Dims)
	if err := memlimit.Reserve(ctx, bytes, fmt.Sprintf("working on %d points at once", len(rows))); err != nil {
		return reduce.Matrix{}, err
	}
	return d.matrix.Pick(rows), nil
}

// PCA places the selected points by the given components, counted from 0.
func (d *Dataset) PCA(ctx context.Context, s Selection, components []int) (Components, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.latest == nil || d.latest.Spherize != s.Spherize || !slices.Equal(d.latest.Rows, s.Rows) {
		if err := d.check(s.Rows...); err != nil {
			return Components{}, err
		}
		found, err := reduce.PCA(ctx, d.matrix.View(s.Rows, s.Spherize), principalComponents)
		if err != nil {
			return Components{}, err
		}
		d.latest = &analysis{s, found}
	}
	return Components{positionsOf(d.latest.Scores, components...), d.latest.Explained}, nil
}

// Along places the selected points on axes between groups of points.
func (d *Dataset) Along(s Selection, axes []Axis) (Positions, error) {
	if len(axes) > 3 {
		return nil, errors.New("a picture has at most 3 axes")
	}
	if err := d.check(s.Rows...); err != nil {
		return nil, err
	}
	all := d.matrix.View(nil, s.Spherize)
	var directions [][]float64
	for _, axis := range axes {
		if err := errors.Join(d.check(axis.From...), d.check(axis.To...)); err != nil {
			return nil, err
		}
		direction := all.Centroid(axis.To)
		floats.Sub(direction, all.Centroid(axis.From))
		if length := floats.Norm(direction, 2); length > 0 {
			floats.Scale(1/length, direction)
		}
		directions = append(directions, direction)
	}
	placed := all.Along(directions)
	if len(s.Rows) > 0 {
		placed = placed.Pick(s.Rows)
	}
	return positionsOf(placed, 0, 1, 2), nil
}

// Neighbours returns the points nearest to one, in the embedding's own space.
// Given rows, it looks only among those.
func (d *Dataset) Neighbours(ctx context.Context, point, count int, metric reduce.Metric, rows []int) ([]reduce.Neighbour, error) {
	if err := errors.Join(d.check(point), d.check(rows...), checkMetric(metric)); err != nil {
		return nil, err
	}
	if count < 1 || count > maxNeighbours {
		return nil, fmt.Errorf("%d neighbours is not between 1 and %d", count, maxNeighbours)
	}
	if len(rows) == 0 {
		return reduce.Nearest(d.matrix, point, count, metric), nil
	}
	if !slices.Contains(rows, point) {
		rows = append(slices.Clip(rows), point)
	}
	among, err := d.copyOf(ctx, rows, 0)
	if err != nil {
		return nil, err
	}
	found := reduce.Nearest(among, slices.Index(rows, point), count, metric)
	for i := range found {
		found[i].Index = rows[found[i].Index]
	}
	return found, nil
}

func checkMetric(metric reduce.Metric) error {
	if metric != reduce.Cosine && metric != reduce.Euclidean {
		return fmt.Errorf("the metric is %q or %q, not %q", reduce.Cosine, reduce.Euclidean, metric)
	}
	return nil
}
