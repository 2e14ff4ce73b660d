package reduce

import (
	"math"
	"slices"
)

// Metric is a way to measure distance.
type Metric string

// The metrics. Cosine distance is one minus the cosine of the angle.
const (
	Euclidean Metric = "euclidean"
	Cosine    Metric = "cosine"
)

// Neighbour is a row and its distance from another.
type Neighbour struct {
	Index    int     `json:"index"`
	Distance float64 `json:"distance"`
}

// Nearest returns the k rows closest to the given one, closest first, by comparing it with all.
func Nearest(m Matrix, row, k int, metric Metric) []Neighbour {
	distance := euclideanDistance
	if metric == Cosine {
		distance = cosineDistance
	}
	distances := make([]float64, m.Rows)
	inParallel(m.Rows, 2048, func(from, to int) {
		for i := from; i < to; i++ {
			distances[i] = distance(m.Row(row), m.Row(i))
		}
	})
	best := make(shortlist, 0, max(0, min(k, m.Rows-1)))
	for i, d := range distances {
		if i != row && cap(best) > 0 && best.admits(d) {
			best.add(Neighbour{i, d})
		}
	}
	return best
}

func euclideanDistance(a, b []float32) float64 {
	var sum float64
	for j, v := range a {
		d := float64(v) - float64(b[j])
		sum += d * d
	}
	return math.Sqrt(sum)
}

func cosineDistance(a, b []float32) float64 {
	var ab, aa, bb float64
	for j, v := range a {
		x, y := float64(v), float64(b[j])
		ab, aa, bb = ab+x*y, aa+x*x, bb+y*y
	}
	if aa == 0 || bb == 0 {
		return 1
	}
	return max(0, 1-ab/math.Sqrt(aa*bb))
}

// shortlist keeps the closest neighbours seen, in order, up to its capacity.
type shortlist []Neighbour

func (s shortlist) admits(distance float64) bool {
	return len(s) < cap(s) || distance < s[len(s)-1].Distance
}

func (s *shortlist) add(n Neighbour) {
	list := *s
	if len(list) < cap(list) {
		list = list[:len(list)+1]
	}
	i := len(list) - 1
	for ; i > 0 && list[i-1].Distance > n.Distance; i-- {
		list[i] = list[i-1]
	}
	list[i] = n
	*s = list
}

// neighbourSearch finds every row's exact neighbours a few rows at a time.
// Its distances are squared, and in units of its own.
type neighbourSearch struct {
	points  Matrix
	squares []float32
	k       int
	found   []shortlist
}

func newNeighbourSearch(m Matrix, k int, metric Metric) *neighbourSearch {
	m.Data = slices.Clone(m.Data)
	if metric == Cosine { // between unit vectors, squared distance is twice the cosine distance
		m.normalize()
	}
	s := &neighbourSearch{points: m, squares: make([]float32, m.Rows), k: min(k, m.Rows-1)}
	if metric == Cosine {
		// A row of zeros, such as padding, is at right angles to all others, and not midway between them.
		unit := 1 / m.spread(m.Mean())
		for i := range s.squares {
			if dot(m.Row(i), m.Row(i)) == 0 {
				s.squares[i] = float32(unit * unit)
			}
		}
	}
	m.centre()
	for i := range s.squares {
		s.squares[i] += dot(s.points.Row(i), s.points.Row(i))
	}
	return s
}

func (s *neighbourSearch) done() bool { return len(s.found) == s.points.Rows }

func (s *neighbourSearch) step() {
	const (
		tile       = 16      // rows compared with each candidate while it is in the cache
		operations = 1 << 28 // a step's work
	)
	first := len(s.found)
	count := min(s.points.Rows-first, max(2*tile, operations/(s.points.Rows*(s.points.Cols+32))))
	for range count {
		s.found = append(s.found, make(shortlist, 0, s.k))
	}
	inParallel(count, tile, func(from, to int) {
		for j, square := range s.squares {
			candidate := s.points.Row(j)
			for i := first + from; i < first+to; i++ {
				d := float64(max(0, s.squares[i]+square-2*dot(s.points.Row(i), candidate)))
				if i != j && s.found[i].admits(d) {
					s.found[i].add(Neighbour{j, d})
				}
			}
		}
	})
}

// link is one direction of a weighted edge between points.
type link struct {
	to     int32
	weight float32
}

// symmetrize joins the weights that two points give each other. It takes each
// weight from the Distance field.
func symmetrize(directed []shortlist, join func(ab, ba float32) float32) [][]link {
	links := make([][]link, len(directed))
	for i, list := range directed {
		for _, n := range list {
			links[i] = append(links[i], link{int32(n.Index), float32(n.Distance)})
			links[n.Index] = append(links[n.Index], link{int32(i), float32(n.Distance)})
		}
	}
	inParallel(len(links), 256, func(from, to int) {
		for i := from; i < to; i++ {
			row := links[i]
			slices.SortFunc(row, func(a, b link) int { return int(a.to - b.to) })
			merged := row[:0]
			for at := 0; at < len(row); at++ {
				next, back := row[at], float32(0)
				if at+1 < len(row) && row[at+1].to == next.to {
					at++
					back = row[at].weight
				}
				merged = append(merged, link{next.to, join(next.weight, back)})
			}
			links[i] = merged
		}
	})
	return links
}

// bisect finds the positive x at which a falling function reaches zero.
func bisect(excess func(x float64) float64) float64 {
	x, low, high := 1.0, 0.0, math.Inf(1)
	for range 100 {
		e := excess(x)
		if math.Abs(e) < 1e-5 {
			break
		}
		if e > 0 {
			low = x
		} else {
			high = x
		}
		x = min(2*x, (low+high)/2)
	}
	return x
}
