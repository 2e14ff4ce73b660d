package metrics

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"

	"tbgo/internal/store/series"
	"tbgo/internal/util/memlimit"
)

// maxGroupWork bounds grid points times members. Beyond it the grid keeps only
// the places where, in each pixel column, some member starts, ends or peaks.
const maxGroupWork = 16 << 20

// groupPointBytes is what a held point takes, with its share of the grid and of the work of reducing.
const groupPointBytes = 48

// maxGroupPoints is how many points of one group are held at once. Beyond it,
// each member is first reduced to its extremes on a fine grid.
func maxGroupPoints() int { return int(min(4<<20, memlimit.Shared()/2/groupPointBytes)) }

// group replaces the plans of grouped runs with one for each group, quantity and label.
func (p *planner) group(ctx context.Context) {
	type key struct {
		group, label string
		quantity     int
	}
	members := map[key][]*plan{}
	for _, line := range p.plans {
		if line.group != "" {
			k := key{group: line.group, label: line.Label, quantity: line.Quantity}
			members[k] = append(members[k], line)
		}
	}
	var plans []*plan
	for _, line := range p.plans {
		all := members[key{group: line.group, label: line.Label, quantity: line.Quantity}]
		if line.group == "" {
			plans = append(plans, line)
		} else if all[0] == line {
			plans = append(plans, p.aggregate(ctx, all))
		}
	}
	p.plans = plans
}

func (p *planner) aggregate(ctx context.Context, members []*plan) *plan {
	first := members[0]
	line := &plan{Identity: Identity{Run: first.group, Quantity: first.Quantity, Label: first.Label, Members: len(members), Banded: true, Arrival: first.Arrival}}
	total := 0
	for _, member := range members {
		total, line.Count = total+member.Count, max(line.Count, member.Count)
		line.Smoothed = line.Smoothed || member.Smoothed
	}
	line.SmoothedBand = line.Smoothed
	limit := maxGroupPoints()
	if total > limit {
		p.note("The group %s has over %d points, so each run was reduced to its extremes before they were combined.", line.Run, limit)
	}
	line.workBytes = groupPointBytes * int64(min(total, limit))
	line.curve = func(visit func([]Row) error) error {
		loaded := make([]member, len(members))
		line.Diverged = nil
		for i, each := range members {
			m, err := p.load(ctx, each, total > limit, limit/len(members))
			if err != nil {
				return err
			}
			if at := slices.IndexFunc(m.raw, func(value float64) bool { return !series.Finite(value) }); at >= 0 {
				line.Diverged = append(line.Diverged, m.x[at])
			}
			loaded[i] = m
		}
		return p.combine(ctx, loaded, line, visit)
	}
	line.extent = func() (low, high float64, err error) {
		low, high = math.Inf(1), math.Inf(-1)
		for _, member := range members {
			from, to, err := member.xRange()
			if err != nil {
				return 0, 0, err
			}
			low, high = min(low, from), max(high, to)
		}
		return low, high, nil
	}
	return line
}

// member is one run's curve, sorted by x.
type member struct{ x, y, raw []float64 }

func (m member) Len() int           { return len(m.x) }
func (m member) Less(i, j int) bool { return m.x[i] < m.x[j] }

func (m member) Swap(i, j int) {
	m.x[i], m.x[j] = m.x[j], m.x[i]
	m.y[i], m.y[j] = m.y[j], m.y[i]
	m.raw[i], m.raw[j] = m.raw[j], m.raw[i]
}

// load holds a member's rows or, if reduced is set, about room of them.
func (p *planner) load(ctx context.Context, line *plan, reduced bool, room int) (m member, err error) {
	add := func(rows []Row) error {
		for i := range rows {
			m.x, m.y, m.raw = append(m.x, rows[i].X), append(m.y, rows[i].Y), append(m.raw, rows[i].Raw)
		}
		return ctx.Err()
	}
	withRoom := func(size int) member {
		return member{x: make([]float64, 0, size), y: make([]float64, 0, size), raw: make([]float64, 0, size)}
	}
	if reduced {
		rows, err := line.reduce(ctx, p.Spec, min(max(room/6, 1), 2*MaxWidth))
		if err != nil {
			return m, err
		}
		m = withRoom(len(rows))
		err = add(rows)
		return m, err
	}
	m = withRoom(line.Count)
	if err = line.curve(add); err == nil && !slices.IsSorted(m.x) {
		sort.Stable(m)
	}
	return m, err
}

// combine evaluates the group at every x that a member has. A member is
// interpolated between its points, and counts only from its first to its last.
func (p *planner) combine(ctx context.Context, members []member, line *plan, visit func([]Row) error) error {
	grid := p.grid(members)
	ys, raws := make([]reader, len(members)), make([]reader, len(members))
	for i, m := range members {
		if line.Count == 1 && len(m.x) == 1 { // final scores compare, whatever their steps
			m.x, grid = grid[len(grid)-1:], grid[len(grid)-1:]
		}
		ys[i].table, raws[i].table = table{m.x, m.y}, table{m.x, m.raw}
	}
	var values []float64
	sample := func(readers []reader, x float64) []float64 {
		values = values[:0]
		for i := range readers {
			if value, _ := readers[i].value(x); series.Finite(value) {
				values = append(values, value)
			}
		}
		return values
	}
	var rows []Row
	for xs := range slices.Chunk(grid, 256) {
		rows = rows[:0]
		for _, x := range xs {
			row := p.statistics(sample(ys, x))
			row.X, row.Raw = x, row.Y
			if line.Smoothed {
				raw := p.statistics(sample(raws, x))
				row.Raw, row.RawLow, row.RawHigh = raw.Y, raw.Low, raw.High
			}
			if p.X == "" || p.X == "step" {
				row.Step = int64(x)
			}
			rows = append(rows, row)
		}
		if err := cmp.Or(ctx.Err(), visit(rows)); err != nil {
			return err
		}
	}
	return nil
}

func (p *planner) grid(members []member) (grid []float64) {
	for _, m := range members {
		if len(m.x) <= len(grid) && slices.Equal(m.x, grid[:len(m.x)]) {
			continue
		}
		grid = append(grid, m.x...)
		slices.Sort(grid)
		if grid = slices.Compact(grid); len(grid)*len(members) > maxGroupWork {
			return p.coarseGrid(members)
		}
	}
	return grid
}

func (p *planner) coarseGrid(members []member) []float64 {
	span := newExtent()
	for _, m := range members {
		if len(m.x) > 0 {
			span.add(0, m.x[0], m.x[len(m.x)-1])
		}
	}
	if p.Range != nil {
		span.low, span.high = p.Range[0], p.Range[1]
	}
	cols := newColumns(span.low, span.high, p.width(), p.LogX)
	type column struct {
		first, last, lowX, highX, low, high float64
	}
	seen := make([]*column, cols.width+2)
	for _, m := range members {
		for i, x := range m.x {
			at := cols.of(x) + 1
			if seen[at] == nil {
				seen[at] = &column{first: x, last: x, lowX: x, highX: x, low: math.Inf(1), high: math.Inf(-1)}
			}
			c := seen[at]
			c.first, c.last = min(c.first, x), max(c.last, x)
			if m.raw[i] < c.low {
				c.low, c.lowX = m.raw[i], x
			}
			if m.raw[i] > c.high {
				c.high, c.highX = m.raw[i], x
			}
		}
	}
	var grid []float64
	for _, c := range seen {
		if c != nil {
			grid = append(grid, c.first, c.lowX, c.highX, c.last)
		}
	}
	slices.Sort(grid)
	return slices.Compact(grid)
}

func mean(values []float64) float64 {
	sum := 0.0
	for _, value := range values {
		sum += value
	}
	return sum / float64(len(values))
}

// center may reorder the values.
func (s *Spec) center(values []float64) float64 {
	if s.Center != "median" || len(values) == 0 {
		return mean(values)
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func (s *Spec) statistics(values []float64) Row {
	center := s.center(values)
	row := Row{Y: center, Low: center, High: center, N: len(values)}
	switch {
	case len(values) < 2 || s.Band == "none":
	case s.Band == "minmax":
		row.Low, row.High = slices.Min(values), slices.Max(values)
	default:
		average, squares := mean(values), 0.0
		for _, value := range values {
			squares += (value - average) * (value - average)
		}
		spread := math.Sqrt(squares / float64(len(values)-1))
		if s.Band == "sem" {
			spread /= math.Sqrt(float64(len(values)))
		}
		row.Low, row.High = center-spread, center+spread
	}
	return row
}
