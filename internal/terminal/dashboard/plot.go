package dashboard

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"tbgo/internal/analysis/metrics"
	"tbgo/internal/store/series"
)

// pen tells a line from the others: by its colour, or by its letter where there are no colours or no fine dots.
type pen struct {
	color  style
	letter rune
}

var pens = []pen{{"36", '*'}, {"33", 'o'}, {"35", '+'}, {"32", 'x'}, {"34", '#'}, {"31", '@'}}

// hasDots reports whether lines are drawn in Braille, whose dots only colours tell apart.
func (s screen) hasDots() bool { return s.color && !s.ascii }

func (s screen) markOf(pen int) string {
	if s.hasDots() {
		return pens[pen].color.on("●")
	}
	return pens[pen].color.on(string(pens[pen].letter))
}

// span is the range of an axis.
type span struct{ low, high float64 }

// share is how far along a value lies. Halves cannot overflow.
func (s span) share(value float64) float64 {
	if s.high/2 <= s.low/2 {
		return 0.5
	}
	return (value/2 - s.low/2) / (s.high/2 - s.low/2)
}

func (s span) at(share float64) float64 { return s.low*(1-share) + s.high*share }

func (s *span) include(value float64) { s.low, s.high = min(s.low, value), max(s.high, value) }

type cell struct {
	sign  rune
	style style
}

// plot turns a drawing into characters.
type plot struct {
	screen
	*drawing
	logY bool
	// notPositive and notFinite are set once such a value was met.
	notPositive, notFinite bool

	x, y span
	grid [][]cell
}

// height returns where on the y axis a value lies, which is not finite if it has no place.
func (p *plot) height(value float64) float64 {
	if p.logY {
		return math.Log10(value)
	}
	return value
}

// eachStretch visits each line's points and the stretches between neighbours, cut to the x axis. A point is a stretch of no length.
func (p *plot) eachStretch(line metrics.Line, visit func(x0, y0, x1, y1 float64)) {
	lastX, lastY := math.NaN(), math.NaN()
	for _, row := range line.Rows {
		x, y := row.X, p.height(row.Y)
		if series.Finite(y) && x >= p.x.low && x <= p.x.high {
			visit(x, y, x, y)
		}
		if from, to := max(lastX, p.x.low), min(x, p.x.high); series.Finite(y) && series.Finite(lastY) && from <= to {
			if lastX == x {
				visit(x, lastY, x, y)
			} else {
				across, up := span{lastX, x}, span{lastY, y}
				visit(from, up.at(across.share(from)), to, up.at(across.share(to)))
			}
		}
		lastX, lastY = x, y
	}
}

// render returns rows lines, the last of which is the x axis.
func (p *plot) render(rows int) []string {
	places := p.places()
	if len(places) == 0 || rows < 3 {
		return exactly(max(rows, 0), nil)
	}
	p.x, p.y = span{places[0], places[len(places)-1]}, span{math.Inf(1), math.Inf(-1)}
	if zoom := p.spec.Range; zoom != nil {
		p.x = span{zoom[0], zoom[1]}
	}
	for _, line := range p.lines {
		p.eachStretch(line, func(_, y0, _, y1 float64) { p.y.include(y0); p.y.include(y1) })
	}
	labels, labelWidth := p.yLabels(rows-1), 0
	for _, label := range labels {
		labelWidth = max(labelWidth, len(label))
	}
	width := p.columns - labelWidth - 2
	for range rows - 1 {
		p.grid = append(p.grid, slices.Repeat([]cell{{sign: ' '}}, width))
	}
	p.paint()
	var lines []string
	for i, row := range p.grid {
		axis := p.sign(" │", " |")
		if labels[i] != "" {
			axis = p.sign(" ┤", " +")
		}
		lines = append(lines, padLeft(labels[i], labelWidth)+faint.on(axis)+spell(row))
	}
	return append(lines, padLeft("", labelWidth)+faint.on(p.sign(" └", " +"))+p.xAxis(width))
}

// paint draws the first line last, so that it lies on top.
func (p *plot) paint() {
	if p.cursor != nil && *p.cursor >= p.x.low && *p.cursor <= p.x.high {
		for _, row := range p.grid {
			row[p.column(*p.cursor)] = cell{[]rune(p.sign("│", "|"))[0], faint}
		}
	}
	for i, line := range slices.Backward(p.lines) {
		own := pens[p.penOf(i)]
		p.eachStretch(line, func(x0, y0, x1, y1 float64) {
			across, up := span{p.x.share(x0), p.x.share(x1)}, span{p.y.share(y0), p.y.share(y1)}
			dots := math.Ceil(max(math.Abs(across.high-across.low)*float64(2*len(p.grid[0])), math.Abs(up.high-up.low)*float64(4*len(p.grid)), 1))
			for dot := 0.0; dot <= dots; dot++ {
				p.dot(across.at(dot/dots), up.at(dot/dots), own)
			}
		})
	}
	for i, line := range p.lines {
		for _, row := range line.Rows {
			switch {
			case !(row.X >= p.x.low && row.X <= p.x.high):
			case !series.Finite(row.Raw):
				p.notFinite, p.grid[0][p.column(row.X)] = true, cell{'!', pens[p.penOf(i)].color}
			case p.logY && row.Y <= 0:
				p.notPositive = true
			}
		}
	}
}

// slot returns which of count places is nearest to a share.
func slot(share float64, count int) int {
	return max(min(int(math.Round(share*float64(count-1))), count-1), 0)
}

func (p *plot) column(x float64) int {
	if p.hasDots() {
		return slot(p.x.share(x), 2*len(p.grid[0])) / 2
	}
	return slot(p.x.share(x), len(p.grid[0]))
}

const emptyBraille = '\u2800'

// brailleDots has the bit of each dot of a character, by row and column.
var brailleDots = [4][2]rune{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}

func (p *plot) dot(across, up float64, with pen) {
	if !p.hasDots() {
		p.grid[slot(1-up, len(p.grid))][slot(across, len(p.grid[0]))] = cell{with.letter, with.color}
		return
	}
	x, y := slot(across, 2*len(p.grid[0])), slot(1-up, 4*len(p.grid))
	target := &p.grid[y/4][x/2]
	// A character has one colour, so another line's dots in it would pass for this one's.
	if target.sign < emptyBraille || target.style != with.color {
		target.sign = emptyBraille
	}
	*target = cell{target.sign | brailleDots[y%4][x%2], with.color}
}

func spell(row []cell) string {
	var text strings.Builder
	for len(row) > 0 {
		var alike []rune
		current := row[0].style
		for ; len(row) > 0 && row[0].style == current; row = row[1:] {
			alike = append(alike, row[0].sign)
		}
		text.WriteString(current.on(string(alike)))
	}
	return text.String()
}

// yLabels label the top, the bottom and about every third row, with as few digits as tell them apart.
func (p *plot) yLabels(rows int) []string {
	labels, count := make([]string, rows), max(rows/3, 1)
	switch {
	case p.y.low > p.y.high:
		return labels
	case p.y.low == p.y.high:
		labels[slot(0.5, rows)] = strconv.FormatFloat(p.value(p.y.low), 'g', 5, 64)
		return labels
	}
	for digits := 3; digits <= 17; digits++ {
		distinct := map[string]bool{}
		for i := range count + 1 {
			row := slot(float64(i)/float64(count), rows)
			labels[row] = strconv.FormatFloat(p.value(p.y.at(1-float64(row)/float64(rows-1))), 'g', digits, 64)
			distinct[labels[row]] = true
		}
		if len(distinct) > count {
			break
		}
	}
	return labels
}

func (p *plot) value(height float64) float64 {
	if p.logY {
		return math.Pow(10, height)
	}
	return height
}

// xAxis is a rule with round numbers in it, each of which is centred on its place where there is room.
func (p *plot) xAxis(width int) string {
	const cellsForALabel = 12
	row := slices.Repeat([]cell{{[]rune(p.sign("─", "-"))[0], faint}}, width)
	rough := max((p.x.high-p.x.low)*cellsForALabel/float64(width), 1)
	gap := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if gap*factor >= rough*0.8 {
			gap *= factor
			break
		}
	}
	free := 0
	for i := range width {
		x := (math.Ceil(p.x.low/gap) + float64(i)) * gap
		if x > p.x.high {
			break
		}
		label := exact(x)
		if start := max(min(p.column(x)-len(label)/2, width-len(label)), 0); start >= free && len(label) <= width {
			for j, sign := range label {
				row[start+j] = cell{sign: sign}
			}
			free = start + len(label) + 1
		}
	}
	return spell(row)
}
