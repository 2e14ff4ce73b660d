package reduce

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
)

// vec is a position in the picture. A flat layout leaves z at zero.
type vec struct{ x, y, z float32 }

func (a vec) plus(b vec) vec      { return vec{x: a.x + b.x, y: a.y + b.y, z: a.z + b.z} }
func (a vec) minus(b vec) vec     { return vec{x: a.x - b.x, y: a.y - b.y, z: a.z - b.z} }
func (a vec) times(s float32) vec { return vec{x: a.x * s, y: a.y * s, z: a.z * s} }
func (a vec) square() float32     { return a.x*a.x + a.y*a.y + a.z*a.z }

// optimizer moves points toward a better picture.
type optimizer interface {
	// start takes each point's neighbours and its place by PCA, which it may rescale.
	start(neighbours []shortlist, points []vec)
	iterate(points []vec, iteration int)
}

// Options are the settings that t-SNE and UMAP share.
type Options struct {
	Dims   int // 2 or 3
	Metric Metric
	Seed   uint64
}

// Layout is a t-SNE or UMAP in progress. It works only inside Step, so its
// caller pauses or cancels it by not calling. It is not safe for concurrent use.
type Layout struct {
	dims             int
	rng              *rand.Rand
	search           *neighbourSearch // nil once the optimizer has started
	optimizer        optimizer
	points           []vec
	iteration, total int
}

// Progress says how far a Layout has come.
type Progress struct {
	Searching bool `json:"searching"` // Done counts points whose neighbours are known, not iterations
	Done      int  `json:"done"`
	Total     int  `json:"total"`
}

// Finished reports whether further steps would change nothing.
func (p Progress) Finished() bool { return !p.Searching && p.Done >= p.Total }

func newLayout(ctx context.Context, m Matrix, options Options, neighbours, iterations int, o optimizer) (*Layout, error) {
	if options.Dims != 2 && options.Dims != 3 {
		return nil, fmt.Errorf("a layout has 2 or 3 dimensions, not %d", options.Dims)
	}
	if m.Rows < 4 {
		return nil, errors.New("t-SNE and UMAP need at least 4 points")
	}
	l := &Layout{dims: options.Dims, rng: random(options.Seed), optimizer: o, total: iterations}
	l.search = newNeighbourSearch(m, neighbours, options.Metric)
	components, err := PCA(ctx, l.search.points.View(nil, false), options.Dims)
	if err != nil {
		return nil, err
	}
	l.points = make([]vec, m.Rows)
	for i := range l.points {
		var p [3]float32
		copy(p[:], components.Scores.Row(i))
		l.points[i] = vec{x: p[0], y: p[1], z: p[2]}
	}
	l.shake(0.01) // separates duplicates, and gives the seed its say
	return l, nil
}

// Step does a short piece of the work.
func (l *Layout) Step() {
	switch {
	case l.search != nil:
		l.search.step()
		if l.search.done() {
			l.optimizer.start(l.search.found, l.points)
			l.search = nil
		}
	case l.iteration < l.total:
		l.optimizer.iterate(l.points, l.iteration)
		l.iteration++
	}
}

// Progress reports the work done.
func (l *Layout) Progress() Progress {
	if l.search != nil {
		return Progress{Searching: true, Done: len(l.search.found), Total: len(l.points)}
	}
	return Progress{Done: l.iteration, Total: l.total}
}

// Points returns the current picture, in three columns.
func (l *Layout) Points() Matrix {
	out := NewMatrix(len(l.points), 3)
	for i, p := range l.points {
		out.Data[3*i], out.Data[3*i+1], out.Data[3*i+2] = p.x, p.y, p.z
	}
	return out
}

// Perturb jolts a t-SNE out of a local minimum and gives it time to settle.
// It does nothing to a UMAP, whose steps shrink to zero.
func (l *Layout) Perturb() {
	if _, ok := l.optimizer.(*tsne); ok {
		l.shake(0.15)
		l.total = max(l.total, l.iteration+tsneSettling)
	}
}

// shake adds noise in proportion to the picture's size.
func (l *Layout) shake(amount float32) {
	size := amount * radius(l.points)
	noise := func() float32 { return size * float32(l.rng.NormFloat64()) }
	for i := range l.points {
		l.points[i].x += noise()
		l.points[i].y += noise()
		if l.dims == 3 {
			l.points[i].z += noise()
		}
	}
}

// radius is the points' root-mean-square distance from the origin, or 1 if that is zero.
func radius(points []vec) float32 {
	var sum float64
	for _, p := range points {
		sum += float64(p.square())
	}
	if sum == 0 {
		return 1
	}
	return float32(math.Sqrt(sum / float64(len(points))))
}

func resize(points []vec, to float32) {
	scale := to / radius(points)
	for i, p := range points {
		points[i] = p.times(scale)
	}
}
