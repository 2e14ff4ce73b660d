package figure

import (
	"cmp"
	"fmt"
	"slices"

	"tbgo/internal/results"
	"tbgo/internal/store/series"
)

// labelledBar is the least height of a bar that has its name beside it.
const labelledBar = 13

// onePointEach reports whether bars would compare the lines better.
func onePointEach(lines []line) bool {
	return len(lines) > 0 && !slices.ContainsFunc(lines, func(l line) bool { return !l.Faint && l.Count != 1 })
}

func drawBars(all []line, size point) []shape {
	lines := slices.DeleteFunc(slices.Clone(all), func(l line) bool { return l.Faint })
	slices.SortStableFunc(lines, func(a, b line) int { return cmp.Compare(b.Rows[0].Y, a.Rows[0].Y) })
	values := barSpan(lines)
	// Runs that went NaN are left out, if they would leave the others under a quarter of the length.
	sound := barSpan(slices.DeleteFunc(slices.Clone(lines), func(l line) bool { return l.wentNaN }))
	if length := sound.high - sound.low; length > 0 && 4*length < values.high-values.low {
		values = sound
	}
	if values.high-values.low < tiny {
		values.high = 1
	}
	if float64(len(lines))*labelledBar <= size.y-21 {
		return labelledBars(lines, values, size)
	}
	f, ticks := newFrame(size, scale{}, scale{span: span{values.low, values.padded(0.04, false).high}})
	text := fmt.Sprintf("%d runs, highest first", len(lines))
	shapes := append(f.grid(nil, ticks), label{point: point{(f.left + f.right) / 2, f.bottom + 11}, text: text, anchor: 0.5, size: fontSize, color: mutedColor})
	pitch := (f.right - f.left) / float64(len(lines))
	for i, l := range lines {
		left := f.left + pitch*float64(i)
		shapes = append(shapes, bar(box{left: left + pitch*0.12, top: f.y.pixel(values.nearest(l.Rows[0].Y)), right: left + pitch*0.88, bottom: f.y.pixel(0)}, l, values))
	}
	return shapes
}

// valueTexts have the fewest digits that tell the values apart, or those that a deviation bears out.
func valueTexts(lines []line) []string {
	for digits := 4; ; digits++ {
		texts, clash := make([]string, len(lines)), false
		for i, l := range lines {
			texts[i] = formatNumber(l.Rows[0].Y, digits)
			if deviation := l.Rows[0].High - l.Rows[0].Y; l.hasDeviation && deviation > 0 {
				texts[i] = results.Spell(l.Rows[0].Y, deviation)
				continue
			}
			clash = clash || i > 0 && texts[i] == texts[i-1] && l.Rows[0].Y < lines[i-1].Rows[0].Y
		}
		if !clash || digits == 17 {
			return texts
		}
	}
}

func labelledBars(lines []line, values span, size point) []shape {
	texts := valueTexts(lines)
	var nameRoom, valueRoom float64
	for i, l := range lines {
		nameRoom, valueRoom = max(nameRoom, textWidth(l.entry(), fontSize)), max(valueRoom, textWidth(texts[i], fontSize))
	}
	f := frame{box: box{left: min(nameRoom, size.x*0.42) + 10, top: 2, right: size.x - valueRoom - 12, bottom: size.y - 19}}
	f.x = scale{span: values, from: f.left, to: f.right}
	shapes := f.grid(f.x.ticks(number, int((f.right-f.left)/70)), nil)
	pitch := min((f.bottom-f.top)/float64(len(lines)), 36)
	for i, l := range lines {
		row, y := l.Rows[0], (f.top+f.bottom)/2+pitch*(float64(i)+0.5-float64(len(lines))/2)
		end := f.x.pixel(0)
		if series.Finite(row.Y) {
			shapes = append(shapes, bar(box{left: end, top: y - pitch*0.34, right: f.x.pixel(values.nearest(row.Y)), bottom: y + pitch*0.34}, l, values))
			end = max(end, f.x.pixel(values.nearest(row.Y)))
		}
		if l.Banded && series.Finite(row.High) {
			shapes = append(shapes, path{points: []point{{f.x.pixel(row.Low), y}, {f.x.pixel(row.High), y}}, color: textColor, width: 1.2})
			end = max(end, f.x.pixel(row.High))
		}
		shapes = append(shapes,
			label{point: point{f.left - 8, y}, text: fitText(l.entry(), f.left-9, fontSize), anchor: 1, size: fontSize, color: textColor},
			label{point: point{end + 5, y}, text: texts[i], size: fontSize, color: mutedColor})
	}
	return shapes
}

func barSpan(lines []line) (values span) {
	for _, l := range lines {
		for _, value := range []float64{l.Rows[0].Y, l.Rows[0].Low, l.Rows[0].High} {
			if series.Finite(value) {
				values.add(value)
			}
		}
	}
	return values
}

func (s span) nearest(value float64) float64 { return max(s.low, min(value, s.high)) }

// bar is pale if the axis cuts it short, so that its length is not taken for its value.
func bar(b box, l line, values span) path {
	filled := rectangle(b, l.color)
	if y := l.Rows[0].Y; y < values.low || y > values.high {
		filled.alpha = 0.3
	}
	return filled
}
