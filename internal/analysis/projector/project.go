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

func (d *Dataset) pick(s Selection) (reduce.Matrix, error) {
	m := d.matrix
	if err := d.check(s.Rows...); err != nil {
		return m, err
	}
	if len(s.Rows) > 0 {
		m = m.Pick(s.Rows)
	}
	if s.Spherize {
		m = m.Spherized()
	}
	return m, nil
}

// PCA places the selected points by the given components, counted from 0.
func (d *Dataset) PCA(ctx context.Context, s Selection, components []int) (Components, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.latest == nil || d.latest.Spherize != s.Spherize || !slices.Equal(d.latest.Rows, s.Rows) {
		m, err := d.pick(s)
		if err != nil {
			return Components{}, err
		}
		found, err := reduce.PCA(ctx, m, principalComponents)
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
	all, _ := d.pick(Selection{Spherize: s.Spherize}) // names no rows, so cannot fail
	centroid := func(rows []int) []float64 {
		if len(rows) == 0 {
			return all.Mean()
		}
		return all.Pick(rows).Mean()
	}
	var directions [][]float64
	for _, axis := range axes {
		if err := errors.Join(d.check(axis.From...), d.check(axis.To...)); err != nil {
			return nil, err
		}
		direction := centroid(axis.To)
		floats.Sub(direction, centroid(axis.From))
		if length := floats.Norm(direction, 2); length > 0 {
			floats.Scale(1/length, direction)
		}
		directions = append(directions, direction)
	}
	placed := reduce.Along(all, directions)
	if len(s.Rows) > 0 {
		placed = placed.Pick(s.Rows)
	}
	return positionsOf(placed, 0, 1, 2), nil
}

// Neighbours returns the points nearest to one, in the embedding's own space.
// Given rows, it looks only among those.
func (d *Dataset) Neighbours(point, count int, metric reduce.Metric, rows []int) ([]reduce.Neighbour, error) {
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
	found := reduce.Nearest(d.matrix.Pick(rows), slices.Index(rows, point), count, metric)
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
