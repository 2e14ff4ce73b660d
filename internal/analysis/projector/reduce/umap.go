package reduce

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
)

const (
	umapEpochs    = 500
	umapNegatives = 5 // random points pushed away for each pull
)

// UMAPOptions configures NewUMAP.
type UMAPOptions struct {
	Options
	Neighbours  int // counts the point itself, as umap-learn does
	MinDistance float64
}

// NewUMAP starts a UMAP from the points' principal components.
func NewUMAP(ctx context.Context, m Matrix, options UMAPOptions) (*Layout, error) {
	switch {
	case options.Neighbours < 2 || options.Neighbours > 200:
		return nil, fmt.Errorf("%d neighbours is not between 2 and 200", options.Neighbours)
	case options.MinDistance < 0 || options.MinDistance > 1:
		return nil, fmt.Errorf("minimum distance %g is not between 0 and 1", options.MinDistance)
	}
	return newLayout(ctx, m, options.Options, options.Neighbours-1, umapEpochs, &umap{UMAPOptions: options})
}

type umap struct {
	UMAPOptions
	a, b     float32 // similarity in the picture is 1 / (1 + a·d^2b)
	powers   *powers
	edges    [][]link
	previous []vec
}

func (u *umap) start(neighbours []shortlist, points []vec) {
	inParallel(len(neighbours), 128, func(from, to int) {
		for _, list := range neighbours[from:to] {
			memberships(list, u.Metric)
		}
	})
	u.edges = symmetrize(neighbours, func(ab, ba float32) float32 { return ab + ba - ab*ba })
	u.a, u.b = fitCurve(u.MinDistance)
	u.powers = newPowers(u.b)
	u.previous = make([]vec, len(points))
	resize(points, 5)
}

// memberships replaces squared distances with the strengths of a fuzzy neighbourhood.
func memberships(list shortlist, metric Metric) {
	var nearest float64
	for k := range list {
		if metric != Cosine {
			list[k].Distance = math.Sqrt(list[k].Distance)
		}
		if nearest == 0 {
			nearest = list[k].Distance
		}
	}
	span := max(list[len(list)-1].Distance, 1e-30)
	strength := func(n Neighbour, sharpness float64) float64 {
		return math.Exp(-max(0, n.Distance-nearest) / span * sharpness)
	}
	sharpness := min(1000, bisect(func(sharpness float64) float64 {
		sum := -math.Log2(float64(len(list) + 1))
		for _, n := range list {
			sum += strength(n, sharpness)
		}
		return sum
	}))
	for k, n := range list {
		list[k].Distance = strength(n, sharpness)
	}
}

// fitCurve fits the similarity to one that is flat up to minDistance and then
// decays exponentially, by least squares with Gauss-Newton steps.
func fitCurve(minDistance float64) (float32, float32) {
	a, b := 1.0, 1.0
	for range 100 {
		var aa, ab, bb, ra, rb float64
		for i := 1; i < 300; i++ {
			x := 3 * float64(i) / 299
			power := math.Pow(x, 2*b)
			y := 1 / (1 + a*power)
			residual := math.Exp(-max(0, x-minDistance)) - y
			da, db := -power*y*y, -2*a*power*math.Log(x)*y*y
			aa, ab, bb, ra, rb = aa+da*da, ab+da*db, bb+db*db, ra+da*residual, rb+db*residual
		}
		determinant := aa*bb - ab*ab
		a += 0.3 * (bb*ra - ab*rb) / determinant
		b += 0.3 * (aa*rb - ab*ra) / determinant
	}
	return float32(a), float32(b)
}

// iterate moves each point against the others' places in the last epoch, so that
// workers share nothing and a seed always gives the same picture.
func (u *umap) iterate(points []vec, epoch int) {
	copy(u.previous, points)
	rate := 1 - float32(epoch)/umapEpochs
	inParallel(len(points), 128, func(from, to int) {
		rng := rand.New(rand.NewPCG(u.Seed, uint64(epoch)<<32|uint64(from)))
		for i := from; i < to; i++ {
			p := points[i]
			for _, edge := range u.edges[i] {
				if int(float32(epoch+1)*edge.weight) == int(float32(epoch)*edge.weight) {
					continue // an edge takes part in a share of the epochs equal to its weight
				}
				for range 2 { // once as each end of the edge
					p = p.plus(u.attraction(p.minus(u.previous[edge.to])).times(rate))
				}
				for range umapNegatives {
					if other := rng.IntN(len(points)); other != i {
						p = p.plus(u.repulsion(p.minus(u.previous[other])).times(rate))
					}
				}
			}
			points[i] = p
		}
	})
}

func (u *umap) attraction(d vec) vec {
	square := d.square()
	if square < 1e-12 {
		return vec{}
	}
	power := u.powers.of(square)
	return clip(d.times(-2 * u.a * u.b * power / (square * (1 + u.a*power))))
}

func (u *umap) repulsion(d vec) vec {
	square := d.square()
	return clip(d.times(2 * u.b / ((0.001 + square) * (1 + u.a*u.powers.of(square)))))
}

// powers tabulates x^b by the leading 16 bits of x. math.Pow would take most of a UMAP's time.
type powers [1<<15 + 1]float32

func newPowers(b float32) *powers {
	var table powers
	for i := range table {
		table[i] = float32(min(math.Pow(float64(math.Float32frombits(uint32(i)<<16)), float64(b)), 1e30))
	}
	return &table
}

func (table *powers) of(x float32) float32 {
	bits := math.Float32bits(x)
	at := bits >> 16 & 0x7fff
	return table[at] + (table[at+1]-table[at])*float32(bits&0xffff)/(1<<16)
}

func clip(v vec) vec {
	if v.square() <= 16 {
		return v
	}
	return vec{x: max(-4, min(v.x, 4)), y: max(-4, min(v.y, 4)), z: max(-4, min(v.z, 4))}
}
