package reduce

// A cell stands for its points when its side is under this share of its distance.
const openingAngle = 0.5

// tree is a Barnes-Hut quadtree or octree, stored in depth-first order so that
// walking it needs no stack.
type tree struct {
	cells   []cell
	order   []int32 // points, with each cell's together
	scratch []int32
}

type cell struct {
	centre vec
	mass   float32
	reach  float32 // the squared distance within which the cell must be opened
	next   int32   // the first cell that is not a descendant
}

func (t *tree) build(points []vec) {
	if t.order == nil {
		t.order, t.scratch = make([]int32, len(points)), make([]int32, len(points))
		for i := range t.order {
			t.order[i] = int32(i)
		}
	}
	t.cells = t.cells[:0]
	t.split(points, t.order)
}

func (t *tree) split(points []vec, members []int32) {
	low, high, sum := points[members[0]], points[members[0]], vec{}
	for _, i := range members {
		p := points[i]
		low = vec{x: min(low.x, p.x), y: min(low.y, p.y), z: min(low.z, p.z)}
		high = vec{x: max(high.x, p.x), y: max(high.y, p.y), z: max(high.z, p.z)}
		sum = sum.plus(p)
	}
	at, mass, size := len(t.cells), float32(len(members)), high.minus(low)
	t.cells = append(t.cells, cell{centre: sum.times(1 / mass), mass: mass})
	if len(members) > 1 {
		if ends, ok := t.partition(points, members, low.plus(high).times(0.5)); ok {
			side := max(size.x, size.y, size.z)
			t.cells[at].reach = side * side / (openingAngle * openingAngle)
			start := 0
			for _, end := range ends {
				if end > start {
					t.split(points, members[start:end])
				}
				start = end
			}
		}
	}
	t.cells[at].next = int32(len(t.cells))
}

// partition sorts members by their octant around middle and returns where each
// octant ends. It fails if the points are too close to tell apart.
func (t *tree) partition(points []vec, members []int32, middle vec) (ends [8]int, ok bool) {
	octant := func(i int32) (o int) {
		if points[i].x > middle.x {
			o |= 1
		}
		if points[i].y > middle.y {
			o |= 2
		}
		if points[i].z > middle.z {
			o |= 4
		}
		return o
	}
	var counts [8]int
	for _, i := range members {
		counts[octant(i)]++
	}
	if counts[octant(members[0])] == len(members) {
		return ends, false
	}
	for o := 1; o < 8; o++ {
		ends[o] = ends[o-1] + counts[o-1]
	}
	for _, i := range members {
		o := octant(i)
		t.scratch[ends[o]] = i
		ends[o]++
	}
	copy(members, t.scratch)
	return ends, true
}

// repulsion returns the unnormalised force on one of the tree's points, and its
// summed similarity to the others.
func (t *tree) repulsion(p vec) (force vec, similarity float32) {
	cells := t.cells
	for at := 0; at < len(cells); {
		c := &cells[at]
		d := p.minus(c.centre)
		square := d.square()
		if square < c.reach {
			at++
			continue
		}
		at = int(c.next)
		if square == 0 {
			similarity += c.mass - 1 // the point itself, and its duplicates
			continue
		}
		q := 1 / (1 + square)
		similarity += c.mass * q
		force = force.plus(d.times(c.mass * q * q))
	}
	return force, similarity
}
