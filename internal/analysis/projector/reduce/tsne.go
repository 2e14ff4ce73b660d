package reduce

import (
	"context"
	"fmt"
	"math"
)

const (
	tsneIterations   = 1000
	tsneEarly        = 250 // iterations with exaggerated attraction
	tsneExaggeration = 12
	tsneSettling     = 300
)

// TSNEOptions configures NewTSNE.
type TSNEOptions struct {
	Options
	Perplexity   float64
	LearningRate float64 // 0 picks one from the number of points
	// Classes gives each point's class, negative if it has none. Supervision, from
	// 0 to 1, is how much of the attraction between different classes is removed.
	Classes     []int
	Supervision float64
}

// NewTSNE starts a Barnes-Hut t-SNE from the points' principal components.
func NewTSNE(ctx context.Context, m Matrix, options TSNEOptions) (*Layout, error) {
	switch {
	case options.Perplexity < 1 || options.Perplexity > 200:
		return nil, fmt.Errorf("perplexity %g is not between 1 and 200", options.Perplexity)
	case options.LearningRate < 0 || options.LearningRate > 1e5:
		return nil, fmt.Errorf("learning rate %g is not between 0 and 100000", options.LearningRate)
	case options.Supervision < 0 || options.Supervision > 1:
		return nil, fmt.Errorf("supervision %g is not between 0 and 1", options.Supervision)
	case options.Supervision > 0 && len(options.Classes) != m.Rows:
		return nil, fmt.Errorf("%d classes were given for %d points", len(options.Classes), m.Rows)
	}
	options.Perplexity = max(1, min(options.Perplexity, float64(m.Rows-1)/3))
	if options.LearningRate == 0 {
		options.LearningRate = max(float64(m.Rows)/tsneExaggeration/4, 50)
	}
	return newLayout(ctx, m, options.Options, int(3*options.Perplexity)+1, tsneIterations, &tsne{TSNEOptions: options})
}

type tsne struct {
	TSNEOptions
	affinities                [][]link
	tree                      tree
	pull, push, motion, gains []vec
	similarity                []float32
}

func (t *tsne) start(neighbours []shortlist, points []vec) {
	inParallel(len(neighbours), 128, func(from, to int) {
		for _, list := range neighbours[from:to] {
			calibrate(list, t.Perplexity)
		}
	})
	t.affinities = symmetrize(neighbours, func(ab, ba float32) float32 { return ab + ba })
	var total float64
	for i, row := range t.affinities {
		for k, l := range row {
			if t.Supervision > 0 && t.Classes[i] >= 0 && t.Classes[l.to] >= 0 && t.Classes[i] != t.Classes[l.to] {
				row[k].weight *= float32(max(1-t.Supervision, 1e-4))
			}
			total += float64(row[k].weight)
		}
	}
	for _, row := range t.affinities {
		for k := range row {
			row[k].weight /= float32(total)
		}
	}
	n := len(points)
	t.pull, t.push, t.motion, t.gains = make([]vec, n), make([]vec, n), make([]vec, n), make([]vec, n)
	t.similarity = make([]float32, n)
	resize(points, 1e-4)
}

// calibrate replaces squared distances with Gaussian probabilities of the given perplexity.
func calibrate(list shortlist, perplexity float64) {
	nearest, span := list[0].Distance, max(list[len(list)-1].Distance-list[0].Distance, 1e-30)
	var sum float64
	precision := 1.0
	bisect(func(beta float64) float64 {
		var weighted float64
		sum, precision = 0, beta/span
		for _, n := range list {
			x := (n.Distance - nearest) * precision
			p := math.Exp(-x)
			sum, weighted = sum+p, weighted+p*x
		}
		return math.Log(sum) + weighted/sum - math.Log(perplexity)
	})
	for k, n := range list {
		list[k].Distance = math.Exp(-(n.Distance-nearest)*precision) / sum
	}
}

func (t *tsne) iterate(points []vec, iteration int) {
	exaggeration, momentum := float32(1), float32(0.8)
	if iteration < tsneEarly {
		exaggeration, momentum = tsneExaggeration, 0.5
	}
	if iteration == 0 || iteration == tsneEarly {
		for i := range points {
			t.motion[i], t.gains[i] = vec{}, vec{x: 1, y: 1, z: 1}
		}
	}
	t.tree.build(points)
	inParallel(len(points), 128, func(from, to int) {
		for _, i := range t.tree.order[from:to] { // nearby points walk the same cells
			var pull vec
			for _, l := range t.affinities[i] {
				d := points[i].minus(points[l.to])
				pull = pull.plus(d.times(l.weight / (1 + d.square())))
			}
			t.pull[i] = pull
			t.push[i], t.similarity[i] = t.tree.repulsion(points[i])
		}
	})
	var total float64
	for _, s := range t.similarity {
		total += float64(s)
	}
	rate, pushScale := float32(4*t.LearningRate), float32(1/max(total, 1e-12))
	descend := func(gradient float32, motion, gain *float32) {
		if gradient**motion < 0 {
			*gain += 0.2
		} else {
			*gain = max(*gain*0.8, 0.01)
		}
		*motion = momentum**motion - rate**gain*gradient
	}
	for i := range points {
		gradient := t.pull[i].times(exaggeration).minus(t.push[i].times(pushScale))
		motion, gain := &t.motion[i], &t.gains[i]
		descend(gradient.x, &motion.x, &gain.x)
		descend(gradient.y, &motion.y, &gain.y)
		descend(gradient.z, &motion.z, &gain.z)
		points[i] = points[i].plus(*motion)
	}
}
