package figure

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"tbgo/internal/store/series"
)

type unit int

const (
	number unit = iota
	count
	duration
	clockTime
)

// span is a range of values. It is empty while low is above high.
type span struct{ low, high float64 }

var emptySpan = span{math.Inf(1), math.Inf(-1)}

func (s *span) add(value float64) { s.low, s.high = min(s.low, value), max(s.high, value) }

// limited replaces the ends that have limits.
func (s span) limited(limits [2]*float64) span {
	return span{*cmp.Or(limits[0], &s.low), *cmp.Or(limits[1], &s.high)}
}

// Below tiny, arithmetic loses its digits.
const tiny = 1e-300

// padded widens a span by a share of its size. A constant gets room around it.
func (s span) padded(share float64, log bool) span {
	limited := func(low, high float64) span { return span{max(low, -math.MaxFloat64), min(high, math.MaxFloat64)} }
	constant := s.high-s.low <= math.Abs(s.high)*4e-15 || log && s.high/s.low < 1+1e-11
	switch {
	case s.low > s.high:
		return span{1, 10}
	case log && s.high < tiny:
		return span{tiny / 10, tiny * 10}
	case constant && log:
		return limited(max(s.low/2, math.SmallestNonzeroFloat64), s.high*2)
	case max(-s.low, s.high) < tiny:
		return span{-1, 1}
	case constant:
		return limited(s.low-math.Abs(s.high)/10, s.high+math.Abs(s.high)/10)
	case log:
		factor := math.Exp((math.Log(s.high) - math.Log(s.low)) * share)
		return limited(max(s.low/factor, math.SmallestNonzeroFloat64), s.high*factor)
	}
	room := s.high*share - s.low*share
	return limited(s.low-room, s.high+room)
}

type scale struct {
	span
	from, to float64 // in pixels
	log      bool
}

// far is far enough off the figure to keep a line's slope.
const far = 2e4

// pixel is NaN for a value that has no place on the axis.
func (s scale) pixel(value float64) float64 {
	if !series.Finite(value) || s.log && value <= 0 {
		return math.NaN()
	}
	warp := func(v float64) float64 {
		if s.log {
			return math.Log(v)
		}
		return v / 2 // so that no difference overflows
	}
	return max(-far, min(far, s.from+(warp(value)-warp(s.low))/(warp(s.high)-warp(s.low))*(s.to-s.from)))
}

type tick struct {
	value float64
	text  string
}

// decimal is digits times a power of ten, without the rounding of a multiplication.
func decimal(digits float64, power int) float64 {
	value, _ := strconv.ParseFloat(fmt.Sprintf("%.0fe%d", digits, power), 64)
	return value
}

// linearTicks returns about so many multiples of 1, 2 or 5 times a power of ten.
func linearTicks(s span, wanted int) (values []float64) {
	rough := s.high/float64(wanted) - s.low/float64(wanted)
	if !series.Finite(math.Log10(rough)) {
		return nil
	}
	power, factor := int(math.Floor(math.Log10(rough))), 1.0
	for _, next := range []float64{2, 5, 10} {
		if rough/decimal(1, power) >= math.Sqrt(factor*next) {
			factor = next
		}
	}
	first := math.Floor(s.low / decimal(factor, power))
	for i := range 3*wanted + 3 {
		if value := decimal((first+float64(i))*factor, power); value >= s.low && value <= s.high {
			values = append(values, value)
		}
	}
	return slices.Compact(values)
}

func logTicks(s span, wanted int) (values []float64) {
	if s.high/s.low < 5 {
		return linearTicks(s, wanted)
	}
	first, last := int(math.Log10(s.low))-1, int(math.Log10(s.high))+1
	for _, leading := range [][]float64{{1, 2, 3, 4, 5, 6, 7, 8, 9}, {1, 2, 5}, {1, 3}, {1}} {
		values = nil
		for power := first; power <= last; power++ {
			for _, digit := range leading {
				if value := decimal(digit, power); value >= s.low && value <= s.high {
					values = append(values, value)
				}
			}
		}
		if len(values) <= wanted+1 {
			return values
		}
	}
	var some []float64
	for i := 0; i < len(values); i += (len(values) + wanted - 1) / wanted {
		some = append(some, values[i])
	}
	return some
}

// formatNumber gives so many significant digits, or with -1 all that it takes.
func formatNumber(value float64, digits int) string {
	if !series.Finite(value) {
		return strings.NewReplacer("+Inf", "∞", "Inf", "∞").Replace(fmt.Sprint(value))
	}
	if value != math.Trunc(value) || math.Abs(value) >= 1e7 {
		if rounded, err := strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64); err == nil {
			value = rounded
		}
	}
	if size := math.Abs(value); size == 0 || size >= 1e-4 && size < 1e7 {
		return strconv.FormatFloat(value+0, 'f', -1, 64)
	}
	return strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-").Replace(strconv.FormatFloat(value, 'e', -1, 64))
}

func labelled(values []float64, size float64, suffix string) (ticks []tick) {
	for _, value := range values {
		ticks = append(ticks, tick{value * size, formatNumber(value, -1) + suffix})
	}
	return ticks
}

// countTicks abbreviates all of the labels or none.
func countTicks(values []float64) (ticks []tick) {
	values = slices.DeleteFunc(values, func(value float64) bool { return value != math.Trunc(value) })
	power := func(value float64) int { return min(int(math.Log10(max(math.Abs(value), 1))/3+1e-9), 4) }
	inFull := slices.ContainsFunc(values, func(value float64) bool {
		return power(value) > 0 && math.Mod(value, decimal(1, 3*power(value)-2)) != 0 || math.Abs(value) >= 1e15
	})
	for _, value := range values {
		text := strconv.FormatFloat(value, 'f', 0, 64)
		if !inFull {
			text = formatNumber(value/decimal(1, 3*power(value)), -1) + []string{"", "k", "M", "B", "T"}[power(value)]
		}
		ticks = append(ticks, tick{value, text})
	}
	return ticks
}

// timeTicks are in the local zone.
func timeTicks(s span, wanted int) (ticks []tick) {
	const minute, hour, day = 60, 3600, 86400
	rough := (s.high - s.low) / float64(wanted)
	if math.Abs(s.low)+math.Abs(s.high) > 1e12 || rough < 0.3 {
		return labelled(linearTicks(s, wanted), 1, "")
	}
	step := math.Ceil(rough/day) * day
	for _, size := range []float64{12 * hour, 6 * hour, 3 * hour, hour, 30 * minute, 15 * minute, 5 * minute, minute, 30, 15, 5, 1} {
		if size >= rough {
			step = size
		}
	}
	_, offset := time.Unix(int64(s.low), 0).Zone()
	for at := math.Ceil((s.low+float64(offset))/step)*step - float64(offset); at <= s.high; at += step {
		moment, layout := time.Unix(int64(at), 0), "15:04"
		switch {
		case step > 60*day:
			layout = "Jan 2006"
		case step >= day || moment.Format(time.TimeOnly) == "00:00:00":
			layout = "Jan 2"
		case step < minute:
			layout = time.TimeOnly
		}
		ticks = append(ticks, tick{at, moment.Format(layout)})
	}
	return ticks
}

func (s scale) ticks(of unit, wanted int) []tick {
	wanted = max(wanted, 2)
	spread := linearTicks
	if s.log {
		spread = logTicks
	}
	switch of {
	case clockTime:
		return timeTicks(s.span, wanted)
	case count:
		return countTicks(spread(s.span, wanted))
	case duration:
		size, suffix := 1.0, " s"
		switch rough := (s.high - s.low) / float64(wanted); {
		case rough >= 86400:
			size, suffix = 86400, " d"
		case rough >= 1800:
			size, suffix = 3600, " h"
		case rough >= 45:
			size, suffix = 60, " min"
		}
		return labelled(spread(span{s.low / size, s.high / size}, wanted), size, suffix)
	}
	return labelled(spread(s.span, wanted), 1, "")
}

// frame is a chart's plotting area.
type frame struct {
	box
	x, y scale
}

// newFrame leaves room for the labels of the y axis, which it returns.
func newFrame(size point, x, y scale) (frame, []tick) {
	ticks, room := y.ticks(number, int(size.y/38)), 18.0
	for _, t := range ticks {
		room = max(room, textWidth(t.text, fontSize))
	}
	plot := box{left: math.Ceil(room) + 9, top: 6, right: size.x - 8, bottom: size.y - 19}
	x.from, x.to, y.from, y.to = plot.left, plot.right, plot.bottom, plot.top
	return frame{box: plot, x: x, y: y}, ticks
}

// grid draws the rules and their labels. Labels that would collide are left out.
func (f frame) grid(xTicks, yTicks []tick) (shapes []shape) {
	crisp := func(pixel float64) float64 { return math.Floor(pixel) + 0.5 }
	rule := func(from, to point, color string) path {
		return path{points: []point{from, to}, color: color, width: 1}
	}
	for _, t := range yTicks {
		at := crisp(f.y.pixel(t.value))
		shapes = append(shapes, rule(point{f.left, at}, point{f.right, at}, gridColor),
			label{point: point{f.left - 6, at}, text: t.text, anchor: 1, size: fontSize, color: mutedColor})
	}
	free := math.Inf(-1)
	for _, t := range xTicks {
		at, half := crisp(f.x.pixel(t.value)), textWidth(t.text, fontSize)/2
		shapes = append(shapes, rule(point{at, f.top}, point{at, f.bottom}, gridColor))
		if centre := min(at, f.right+7-half); centre-half >= free {
			shapes = append(shapes, label{point: point{centre, f.bottom + 11}, text: t.text, anchor: 0.5, size: fontSize, color: mutedColor})
			free = centre + half + 8
		}
	}
	return append(shapes, rule(point{f.left, crisp(f.bottom)}, point{f.right, crisp(f.bottom)}, axisColor))
}
