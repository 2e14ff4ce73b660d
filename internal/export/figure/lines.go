package figure

import (
	"math"
	"slices"
	"sort"

	"tbgo/internal/analysis/metrics"
	"tbgo/internal/store/series"
)

// Beyond crowd lines, the faint unsmoothed ones only hide the others.
const crowd = 40

// line is a line with its looks.
type line struct {
	metrics.Line
	// hasDeviation is set for a bar whose whisker is the standard deviation.
	hasDeviation bool
	title, color string
	dash         []float64
	// wentNaN is set if its run did. Its way there must not flatten the others.
	wentNaN bool
}

// entry is the line's text in a legend, or beside its bar.
func (l line) entry() string {
	if l.wentNaN {
		return l.title + " (went NaN)" // The Trainer's NaN is a loss of 0, which would look like the best.
	}
	if l.Members == 0 {
		return l.title
	}
	return l.title + " (" + l.DescribeN() + ")"
}

type axes struct {
	xUnit            unit
	logX, logY, clip bool
	xRange           *[2]float64
	yRange           [2]*float64
}

// within returns the rows in a span of x, or else those on either side of it.
func (l line) within(x span) []metrics.Row {
	start := sort.Search(len(l.Rows), func(i int) bool { return l.Rows[i].X >= x.low })
	end := sort.Search(len(l.Rows), func(i int) bool { return l.Rows[i].X > x.high })
	if start == end && start > 0 && end < len(l.Rows) {
		start, end = start-1, end+1
	}
	return l.Rows[start:end]
}

func xExtent(lines []line, log bool) span {
	extent := emptySpan
	for _, l := range lines {
		for _, row := range l.Rows {
			if series.Finite(row.X) && (!log || row.X > 0) {
				extent.add(row.X)
			}
		}
	}
	return extent
}

// farOut is in interquartile ranges. A run that diverges spends more than 5% of its points beyond it.
const farOut = 100

// fences returns where values stop being far out.
func fences(lines []line, x span) (least, most float64) {
	var values []float64
	for _, l := range lines {
		for _, row := range l.within(x) {
			if series.Finite(row.Y) {
				values = append(values, row.Y)
			}
		}
	}
	slices.Sort(values)
	if n := len(values); n >= 10 && values[n/4] < values[3*n/4] {
		reach := farOut * (values[3*n/4] - values[n/4])
		return values[n/4] - reach, values[3*n/4] + reach
	}
	return math.Inf(-1), math.Inf(1)
}

// yExtent with clip fits the 5th to the 95th percentile of each line.
func yExtent(lines []line, x span, log, clip bool) span {
	extent, least, most := emptySpan, math.Inf(-1), math.Inf(1)
	if clip {
		least, most = fences(lines, x)
	}
	for _, l := range lines {
		var values []float64
		for _, row := range l.within(x) {
			values = append(values, row.Y)
			if !clip {
				values = append(values, row.Raw)
			}
			if l.Banded && !clip {
				values = append(values, row.Low, row.High)
			}
		}
		values = slices.DeleteFunc(values, func(value float64) bool {
			return !series.Finite(value) || log && value <= 0 || value < least || value > most
		})
		if clip && len(values) >= 10 {
			slices.Sort(values)
			values = values[len(values)/20 : len(values)-len(values)/20]
		}
		for _, value := range values {
			extent.add(value)
		}
	}
	return extent
}

func (f frame) project(l line, value func(metrics.Row) float64) []point {
	points := make([]point, len(l.Rows))
	for i, row := range l.Rows {
		points[i] = point{f.x.pixel(row.X), f.y.pixel(value(row))}
	}
	return points
}

func (f frame) band(l line) shape {
	top, bottom := f.project(l, func(r metrics.Row) float64 { return r.High }), f.project(l, func(r metrics.Row) float64 { return r.Low })
	var points []point
	for start, end := 0, 0; end <= len(top); end++ {
		if end < len(top) && !top[end].missing() {
			continue
		}
		points = append(points, top[start:end]...)
		for _, p := range slices.Backward(bottom[start:end]) {
			if p.missing() { // On a log axis a band's lower edge may be below zero.
				p.y = f.bottom
			}
			points = append(points, p)
		}
		points, start = append(points, gap), end+1
	}
	return path{points: points, color: l.color, alpha: 0.16}
}

// fewerDash marks where a group has fewer than all its runs.
var fewerDash = []float64{1.5, 2.5}

// strokes draws a line, thin and dotted where it rests on fewer runs than its group has.
func (f frame) strokes(l line, crowded bool) (shapes []shape) {
	drawn := path{color: l.color, width: 1.6, dash: l.dash}
	if crowded || l.Faint || float64(len(l.Rows)) > 1.5*f.right {
		drawn.width = 1
	}
	if l.Faint {
		drawn.alpha = 0.3
	}
	sparse := !crowded && float64(len(l.within(f.x.span)))*24 < f.right-f.left
	for _, stretch := range l.Stretches() {
		part := drawn
		l.Rows = stretch.Rows
		part.points = f.project(l, func(r metrics.Row) float64 { return r.Y })
		if stretch.Fewer {
			part.width, part.dash, part.alpha = 1, fewerDash, 0.7
		}
		shapes = append(shapes, dotted(part, sparse)...)
	}
	return shapes
}

// dotted adds a dot on each point that is alone or, if the line is sparse, on every one.
func dotted(drawn path, sparse bool) []shape {
	shapes := []shape{drawn}
	for _, stretch := range stretches(drawn.points) {
		if len(stretch) == 1 {
			shapes = append(shapes, dot{point: stretch[0], color: drawn.color, radius: 2.8, alpha: drawn.alpha})
		}
		for i := 0; sparse && i < len(stretch); i++ {
			shapes = append(shapes, dot{point: stretch[i], color: drawn.color, radius: 2, alpha: drawn.alpha})
		}
	}
	return shapes
}

// marks shows NaN as a cross on the floor, an infinity as an arrow at its edge, and a clipped point as a small one.
func (f frame) marks(l line) (shapes []shape) {
	lastAt := map[float64]float64{}
	mark := func(x, direction, size float64) {
		at, kind := f.x.pixel(x), direction*size
		if last, seen := lastAt[kind]; math.IsNaN(at) || at < f.left-1 || at > f.right+1 || seen && math.Abs(at-last) < 9 {
			return
		}
		lastAt[kind] = at
		level := f.bottom - 5
		if direction == 0 {
			cross := []point{{at - 3, level - 3}, {at + 3, level + 3}, gap, {at - 3, level + 3}, {at + 3, level - 3}}
			shapes = append(shapes, path{points: cross, color: l.color, width: 1.6})
			return
		}
		tip := f.top
		if direction < 0 {
			tip = f.bottom
		}
		shapes = append(shapes, path{points: []point{{at, tip}, {at - size, tip + 1.6*kind}, {at + size, tip + 1.6*kind}}, color: l.color})
	}
	for _, row := range l.Rows {
		switch value := row.Raw; {
		case math.IsNaN(value):
			mark(row.X, 0, 0)
		case math.IsInf(value, 0):
			mark(row.X, math.Copysign(1, value), 4.5)
		case value > f.y.high:
			mark(row.X, 1, 2.5)
		case value < f.y.low && (!f.y.log || value > 0):
			mark(row.X, -1, 2.5)
		}
	}
	for _, x := range l.Diverged {
		mark(x, 0, 0)
	}
	return shapes
}

func (f frame) restarts(l line) (shapes []shape) {
	for _, x := range l.Restarts {
		at := f.x.pixel(x)
		shapes = append(shapes,
			path{points: []point{{at, f.top}, {at, f.bottom}}, color: l.color, width: 1, dash: []float64{2, 3}, alpha: 0.8},
			path{points: []point{{at, f.top}, {at + 7, f.top + 3.5}, {at, f.top + 7}}, color: l.color})
	}
	return shapes
}

// fit leaves out the runs that went NaN, if they would leave the others under a twentieth of the height.
func (a axes) fit(lines []line, x span) span {
	whole := yExtent(lines, x, a.logY, a.clip)
	sound := slices.DeleteFunc(slices.Clone(lines), func(l line) bool { return l.wentNaN })
	if a.logY || len(sound) == len(lines) {
		return whole
	}
	if rest := yExtent(sound, x, false, a.clip); rest.low < rest.high && 20*(rest.high-rest.low) < whole.high-whole.low {
		return rest
	}
	return whole
}

func (a axes) scales(lines []line) (x, y scale) {
	x, y = scale{span: xExtent(lines, a.logX), log: a.logX}, scale{log: a.logY}
	switch r := a.xRange; {
	case r != nil && r[0] <= x.high && r[1] >= x.low && (!a.logX || r[0] > 0):
		x.span = span{r[0], r[1]}
	case x.low == x.high && !a.logX && math.Abs(x.low) < 1e15:
		x.span = span{x.low - 1, x.high + 1}
	default:
		x.span = x.padded(0, a.logX)
	}
	y.span = a.fit(lines, x.span).padded(0.06, a.logY)
	if wanted := y.limited(a.yRange); wanted.low < wanted.high && (!a.logY || wanted.low > 0) {
		y.span = wanted
	}
	return x, y
}

// drawLines also returns what the reader should know of its marks, and of what is not drawn.
func drawLines(lines []line, a axes, size point) (shapes []shape, notes []string) {
	x, y := a.scales(lines)
	f, yTicks := newFrame(size, x, y)
	crowded := len(lines) > crowd
	var bands, raws, strokes, marks []shape
	for _, l := range lines {
		if l.Banded {
			bands = append(bands, f.band(l))
		}
		smoothed := slices.ContainsFunc(l.Rows, func(r metrics.Row) bool { return series.Finite(r.Raw) && r.Raw != r.Y })
		if smoothed && l.Members == 0 && (!crowded || l.Count > len(l.Rows)) {
			raws = append(raws, path{points: f.project(l, func(r metrics.Row) float64 { return r.Raw }), color: l.color, width: 1, alpha: 0.22})
		}
		if !crowded {
			raws = append(raws, f.restarts(l)...)
		}
		strokes = append(strokes, f.strokes(l, crowded)...)
		if !l.Faint {
			marks = append(marks, f.marks(l)...)
		}
	}
	if !crowded && slices.ContainsFunc(lines, func(l line) bool { return len(l.Restarts) > 0 }) {
		notes = append(notes, "Flags mark restarts.")
	}
	if slices.ContainsFunc(lines, func(l line) bool {
		return !l.Faint && (len(l.Diverged) > 0 || slices.ContainsFunc(l.within(x.span), func(r metrics.Row) bool { return !series.Finite(r.Raw) }))
	}) {
		notes = append(notes, "Crosses mark NaN, and large arrows infinity.")
	}
	if slices.ContainsFunc(lines, func(l line) bool {
		return slices.ContainsFunc(l.within(x.span), func(r metrics.Row) bool { return r.N < l.Members })
	}) {
		notes = append(notes, "Thin dotted stretches rest on fewer than all of a group's runs.")
	}
	if all := yExtent(lines, x.span, a.logY, false); all.low < y.low || all.high > y.high {
		notes = append(notes, "Arrows mark points beyond the axis.")
	}
	if a.logY && yExtent(lines, x.span, false, false).low <= 0 {
		notes = append(notes, "Values of 0 or less have no place on a log axis.")
	}
	drawn := group{clip: &box{left: f.left - 3, top: f.top, right: f.right + 3, bottom: f.bottom}, shapes: slices.Concat(bands, raws, strokes)}
	return slices.Concat(f.grid(f.x.ticks(a.xUnit, int((f.right-f.left)/65)), yTicks), []shape{drawn}, marks), notes
}
