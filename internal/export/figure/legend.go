package figure

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const legendRow, maxLegend = 16, 48

// relabel applies "NAME=TEXT" to the lines, and returns the names that they had. A name may have "=" in it.
func relabel(charts []chart, labels []string) (names []string, err error) {
	listed := map[string]bool{}
	for _, c := range charts {
		for _, l := range c.lines {
			if !l.Faint && !listed[l.title] {
				names, listed[l.title] = append(names, l.title), true
			}
		}
	}
	texts := map[string]string{}
	for _, label := range labels {
		end := strings.LastIndexByte(label, '=')
		for end >= 0 && !listed[label[:end]] {
			end = strings.LastIndexByte(label[:end], '=')
		}
		if end < 0 {
			var some []string
			for _, name := range names[:min(len(names), 8)] {
				some = append(some, strconv.Quote(name))
			}
			return nil, fmt.Errorf("%q is not NAME=TEXT for an entry of the legend, which has names such as %s", label, strings.Join(some, ", "))
		}
		texts[label[:end]] = label[end+1:]
	}
	for _, c := range charts {
		for i, l := range c.lines {
			if text, given := texts[l.title]; given {
				c.lines[i].title = text
			}
		}
	}
	return names, nil
}

// legendEntries has one line for each look. A group's has the rows of all its charts, so that its n holds for each.
func legendEntries(charts []chart) (entries []line) {
	places := map[string]int{}
	for _, c := range charts {
		if onePointEach(c.lines) {
			continue
		}
		x, _ := c.axes.scales(c.lines)
		for _, l := range c.lines {
			if shown := l.within(x.span); len(shown) > 0 {
				l.Rows = shown
			}
			key := fmt.Sprint(l.title, l.color, l.dash)
			if at, listed := places[key]; listed && l.Members > 0 {
				entries[at].Rows = slices.Concat(entries[at].Rows, l.Rows)
				entries[at].Members = max(entries[at].Members, l.Members)
			} else if !listed && !l.Faint {
				places[key], entries = len(entries), append(entries, l)
			}
		}
	}
	return entries
}

func drawLegend(entries []line, width float64) (shapes []shape, height float64) {
	if len(entries) == 0 {
		return nil, 0
	}
	at := point{margin, 10}
	place := func(text string, indent float64) point {
		taken := indent + textWidth(text, fontSize)
		if at.x > margin && at.x+taken > width-6 {
			at = point{margin, at.y + legendRow}
		}
		start := at
		shapes = append(shapes, label{point: point{at.x + indent, at.y}, text: text, size: fontSize, color: textColor})
		at.x += taken + 16
		return start
	}
	for _, l := range entries[:min(len(entries), maxLegend)] {
		start := place(fitText(l.entry(), width-margin-31, fontSize), 25)
		shapes = append(shapes, path{points: []point{start, {start.x + 20, start.y}}, color: l.color, dash: l.dash, width: 2})
	}
	if len(entries) > maxLegend {
		place(fmt.Sprintf("and %d more", len(entries)-maxLegend), 0)
	}
	return shapes, at.y + 10
}
