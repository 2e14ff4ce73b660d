package profile

import (
	"context"
	"strings"

	"tbgo/internal/format/trace"
)

const (
	maxSelectionRows = 2000
	maxFlameDepth    = 128
	// flameResolution is the inverse of the smallest share that gets a frame of its own.
	flameResolution = 2000
)

// Selection sums the events in a window, each cut to the window. Times are nanoseconds.
type Selection struct {
	Events int            `json:"events"`
	Names  int            `json:"names"` // how many different ones there are; Rows has the costliest
	Rows   []SelectionRow `json:"rows"`
	Flame  *Frame         `json:"flame"`
}

// SelectionRow sums the events of one name.
type SelectionRow struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
	Total int64  `json:"total"`
	Self  int64  `json:"self"`
}

// Frame sums the events that have one name and one chain of callers.
type Frame struct {
	Name     string  `json:"name"`
	Count    int     `json:"count"`
	Total    int64   `json:"total"`
	Children []Frame `json:"children"`

	callees map[string]*Frame
}

func (f *Frame) callee(name string) *Frame {
	if f.callees == nil {
		f.callees = map[string]*Frame{}
	}
	return entry(f.callees, name, Frame{Name: name})
}

// Select summarises a window by name and as a flame graph.
func (t *Timeline) Select(ctx context.Context, w Window) (Selection, error) {
	if err := t.check(w); err != nil {
		return Selection{}, err
	}
	type caller struct {
		span  int32
		frame *Frame
		row   *SelectionRow
	}
	selection := Selection{Flame: &Frame{Name: "Selection"}}
	rows := map[string]*SelectionRow{}
	for _, id := range w.Tracks {
		if err := ctx.Err(); err != nil {
			return Selection{}, err
		}
		l := t.lanes[id]
		start, end := w.Start-l.offset, w.End-l.offset
		var stack []caller
		for i := 0; i < len(l.Spans) && l.Spans[i].Start <= end; i++ {
			span := &l.Spans[i]
			if span.End <= start && span.Start < start {
				continue
			}
			for len(stack) > 0 && stack[len(stack)-1].span != span.Parent {
				stack = stack[:len(stack)-1]
			}
			name, length := l.label(span).Name, min(span.End, end)-max(span.Start, start)
			row := entry(rows, name, SelectionRow{Name: name})
			row.Count++
			row.Total += length
			row.Self += length
			selection.Events++

			parent := selection.Flame
			if len(stack) > 0 {
				parent = stack[len(stack)-1].frame
				stack[len(stack)-1].row.Self -= length
			} else {
				parent.Count++
				parent.Total += length
			}
			frame := parent
			if len(stack) < maxFlameDepth {
				frame = parent.callee(frameName(l.label(span)))
				frame.Count++
				frame.Total += length
			}
			stack = append(stack, caller{span: int32(i), frame: frame, row: row})
		}
	}
	for _, row := range rows {
		row.Self = max(0, row.Self)
	}
	selection.Names = len(rows)
	selection.Rows = ranked(rows, func(row *SelectionRow) float64 { return float64(row.Self) }, func(row *SelectionRow) string { return row.Name })
	selection.Rows = selection.Rows[:min(len(rows), maxSelectionRows)]
	selection.Flame.settle(max(1, selection.Flame.Total/flameResolution))
	return selection, nil
}

// frameName lets PyTorch's numbered steps add up.
func frameName(label *trace.Label) string {
	if strings.HasPrefix(label.Name, "ProfilerStep#") {
		return "ProfilerStep"
	}
	return label.Name
}

// settle fills in Children, gathering those below smallest into one frame.
func (f *Frame) settle(smallest int64) {
	f.Children = []Frame{}
	small := Frame{Name: "(shorter events)", Children: []Frame{}}
	for _, child := range ranked(f.callees, func(f *Frame) float64 { return float64(f.Total) }, func(f *Frame) string { return f.Name }) {
		if child.Total < smallest {
			small.Count, small.Total = small.Count+child.Count, small.Total+child.Total
			continue
		}
		child.settle(smallest)
		f.Children = append(f.Children, child)
	}
	if small.Total > 0 {
		f.Children = append(f.Children, small)
	}
	f.callees = nil
}

func matchLabels(labels []trace.Label, query string) []bool {
	query = strings.ToLower(query)
	matches := make([]bool, len(labels))
	for i := range labels {
		matches[i] = matchesLabel(&labels[i], query)
	}
	return matches
}

func matchesLabel(label *trace.Label, lowerQuery string) bool {
	return lowerQuery != "" && (strings.Contains(strings.ToLower(label.Name), lowerQuery) || strings.EqualFold(label.Op, lowerQuery))
}
