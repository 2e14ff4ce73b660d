package profile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"

	"tbgo/internal/format/trace"
)

// Timeline shows the traces of one or more hosts on one clock. Times are nanoseconds.
type Timeline struct {
	lanes     []lane
	hosts     []*host
	unaligned bool
}

// lane is one track of one host.
type lane struct {
	*trace.Track
	host   *host
	index  int32 // in its trace
	offset int64 // of its trace's time zero
}

func (l lane) label(span *trace.Span) *trace.Label { return l.host.trace.Label(span) }

func newTimeline(hosts []*host) *Timeline {
	var epochs []int64
	for _, h := range hosts {
		if h.trace != nil {
			epochs = append(epochs, h.trace.Epoch)
		}
	}
	// Hosts without a clock, or with clocks that cannot be right, all start at zero.
	aligned := len(epochs) > 0 && slices.Min(epochs) > 0 && slices.Max(epochs)-slices.Min(epochs) < int64(10*time.Minute)
	t := &Timeline{hosts: hosts, unaligned: !aligned && len(epochs) > 1}
	for _, h := range hosts {
		if h.trace == nil {
			continue
		}
		var offset int64
		if aligned {
			offset = h.trace.Epoch - slices.Min(epochs)
		}
		for i, track := range h.trace.Tracks {
			t.lanes = append(t.lanes, lane{Track: track, host: h, index: int32(i), offset: offset})
		}
	}
	return t
}

// Layout is what a timeline holds, without its spans.
type Layout struct {
	Duration int64       `json:"duration"`
	Tracks   []TrackInfo `json:"tracks"`
	Steps    []Step      `json:"steps"`
	// Omitted lists the hosts that do not fit in memory with the rest; each can be shown alone.
	Omitted []string `json:"omitted"`
	// Unaligned is set if the hosts share no clock, so that each starts at zero.
	Unaligned bool `json:"unaligned,omitempty"`
}

// TrackInfo describes one thread or stream. Its position in Layout.Tracks is its id.
type TrackInfo struct {
	Process string `json:"process"`
	Name    string `json:"name"`
	Rows    int    `json:"rows"`
	Events  int    `json:"events"`
}

// Layout lists the tracks, and the steps of the first host that has any.
func (t *Timeline) Layout() Layout {
	layout := Layout{Tracks: []TrackInfo{}, Steps: []Step{}, Omitted: []string{}, Unaligned: t.unaligned}
	for _, l := range t.lanes {
		info := TrackInfo{Process: l.Process, Name: l.Name, Rows: len(l.Rows), Events: len(l.Spans)}
		if len(t.hosts) > 1 {
			info.Process = l.host.report.Host + " · " + l.Process
		}
		layout.Tracks = append(layout.Tracks, info)
		layout.Duration = max(layout.Duration, l.offset+l.host.trace.Duration)
		if len(layout.Steps) > 0 {
			continue
		}
		for _, step := range l.host.report.Steps {
			if step.End > step.Start {
				step.Start, step.End = step.Start+l.offset, step.End+l.offset
				layout.Steps = append(layout.Steps, step)
			}
		}
	}
	for _, h := range t.hosts {
		if h.dropped {
			layout.Omitted = append(layout.Omitted, h.report.Host)
		}
	}
	return layout
}

// Window is a stretch of time on some tracks.
type Window struct {
	Start  int64 `json:"start"`
	End    int64 `json:"end"`
	Tracks []int `json:"tracks"`
}

func (t *Timeline) check(w Window) error {
	const farthest = 1 << 61
	if w.End <= w.Start || w.Start < -farthest || w.End > farthest {
		return errors.New("the window must end after it starts, and lie near the capture")
	}
	if len(w.Tracks) > len(t.lanes) || slices.ContainsFunc(w.Tracks, func(id int) bool { return id < 0 || id >= len(t.lanes) }) {
		return fmt.Errorf("the timeline has only tracks 0 to %d", len(t.lanes)-1)
	}
	return nil
}

// Viewport is what to draw. Every event in the window is in exactly one box.
type Viewport struct {
	Names  []string    `json:"names"`
	Tracks []TrackView `json:"tracks"`
	// Matches tells, for each of Names, whether a search finds it. Names may be shortened, so the page cannot tell.
	Matches []bool `json:"matches,omitempty"`

	labels []*trace.Label // of Names
}

// Mark fills in Matches.
func (v *Viewport) Mark(query string) {
	query = strings.ToLower(query)
	for i := 0; i < len(v.labels) && query != ""; i++ {
		v.Matches = append(v.Matches, matchesLabel(v.labels[i], query))
	}
}

// TrackView holds a track's rows. A row is a flat list of boxes, five numbers
// each: start, duration, index into Names, number of events, and the span that stands for them.
type TrackView struct {
	Track int       `json:"track"`
	Rows  [][]int64 `json:"rows"`
}

const (
	maxPixels = 8192
	// boxPixels is the width below which neighbouring spans are merged.
	boxPixels = 3
	// maxBoxName keeps C++ template names from swelling every answer; details have the whole name.
	maxBoxName = 200
)

// Viewport merges the window's spans for a drawing that many pixels wide.
// Its cost follows the number of pixels and not the number of events.
func (t *Timeline) Viewport(w Window, pixels int) (Viewport, error) {
	if err := t.check(w); err != nil {
		return Viewport{}, err
	}
	grain := max(1, (w.End-w.Start)/int64(min(max(pixels, boxPixels), maxPixels))*boxPixels)
	view := Viewport{Names: []string{}, Tracks: []TrackView{}}
	names := map[*trace.Label]int64{}
	for _, id := range w.Tracks {
		l := t.lanes[id]
		rows := make([][]int64, len(l.Rows))
		for depth, row := range l.Rows {
			rows[depth] = []int64{}
			l.eachBox(row, w.Start-l.offset, w.End-l.offset, grain, func(start, end int64, count int, index int32) {
				label := l.label(&l.Spans[index])
				name, known := names[label]
				if !known {
					name, view.labels = int64(len(view.Names)), append(view.labels, label)
					names[label], view.Names = name, append(view.Names, fmt.Sprintf("%.*s", maxBoxName, label.Name))
				}
				rows[depth] = append(rows[depth], start+l.offset, end-start, name, int64(count), int64(index))
			})
		}
		view.Tracks = append(view.Tracks, TrackView{id, rows})
	}
	return view, nil
}

func (l lane) eachBox(row []int32, start, end, grain int64, emit func(start, end int64, count int, index int32)) {
	span := func(i int) *trace.Span { return &l.Spans[row[i]] }
	i := sort.Search(len(row), func(i int) bool { return span(i).Start >= start })
	if i > 0 && span(i-1).End > start {
		i--
	}
	last := sort.Search(len(row), func(i int) bool { return span(i).Start > end })
	for i < last {
		first, next := span(i), i+1
		if first.Duration() < grain {
			// Boxes sit on a fixed grid, so that they do not shimmer while panning.
			limit := (first.Start/grain + 1) * grain
			stride := 1
			for next+stride < last && span(next+stride).Start < limit {
				next, stride = next+stride, 2*stride
			}
			from := next
			next += sort.Search(min(stride, last-from), func(j int) bool { return span(from+j).Start >= limit })
			if next > i+1 && span(next-1).Duration() >= grain {
				next--
			}
		}
		emit(first.Start, max(first.End, span(next-1).End), next-i, row[i])
		i = next
	}
}

// Place locates a span.
type Place struct {
	Track int    `json:"track"`
	Span  int    `json:"span"`
	Row   int    `json:"row"`
	Start int64  `json:"start"`
	End   int64  `json:"end"`
	Name  string `json:"name"`
}

func (t *Timeline) place(track, index int) Place {
	l := t.lanes[track]
	span := &l.Spans[index]
	row := slices.IndexFunc(l.Rows, func(row []int32) bool {
		_, found := slices.BinarySearch(row, int32(index))
		return found
	})
	return Place{Track: track, Span: index, Row: row, Start: span.Start + l.offset, End: span.End + l.offset, Name: l.label(span).Name}
}

// Details is everything known about one span.
type Details struct {
	Place
	Category string      `json:"category"`
	Self     int64       `json:"self"`
	Args     []trace.Arg `json:"args"`
	// Arrows lead from launches to device work: this span's own, or those of the launches inside it.
	Arrows     [][2]Place `json:"arrows"`
	MoreArrows bool       `json:"moreArrows"`
}

// Details describes a span.
func (t *Timeline) Details(track, index int) (Details, error) {
	if track < 0 || track >= len(t.lanes) || index < 0 || index >= len(t.lanes[track].Spans) {
		return Details{}, fmt.Errorf("the timeline has no span %d on track %d", index, track)
	}
	const maxArrows = 100
	l := t.lanes[track]
	span := &l.Spans[index]
	d := Details{
		Place: t.place(track, index), Category: l.label(span).Category, Self: span.Duration(),
		Args: orEmpty(l.host.trace.Args(trace.Ref{Track: l.index, Span: int32(index)})), Arrows: [][2]Place{},
	}
	for i := index; i == index || i < len(l.Spans) && int(l.Spans[i].Parent) >= index; i++ {
		if int(l.Spans[i].Parent) == index {
			d.Self = max(0, d.Self-l.Spans[i].Duration())
		}
		if d.MoreArrows {
			continue
		}
		l.host.trace.Linked(trace.Ref{Track: l.index, Span: int32(i)}, func(other trace.Ref) bool {
			if d.MoreArrows = len(d.Arrows) == maxArrows; d.MoreArrows {
				return false
			}
			arrow := [2]Place{t.place(track, i), t.place(track-int(l.index)+int(other.Track), int(other.Span))}
			if l.Device != "" {
				slices.Reverse(arrow[:])
			}
			d.Arrows = append(d.Arrows, arrow)
			return true
		})
	}
	return d, nil
}

// Match is one result of a search.
type Match struct {
	Total  int    `json:"total"`
	Number int    `json:"number"` // of this result in time order, from 1
	Place  *Place `json:"place"`  // nil if nothing matches
}

// Search finds the next span after from whose name holds the query, in any
// case, or the one before it if backward is set. It wraps around.
func (t *Timeline) Search(query string, from Place, backward bool) Match {
	compare := func(a, b Place) int {
		order := cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Track, b.Track), cmp.Compare(a.Span, b.Span))
		if backward {
			return -order
		}
		return order
	}
	var match Match
	var first, next Place
	passed := 0
	matching := map[*host][]bool{}
	for id, l := range t.lanes {
		if matching[l.host] == nil {
			matching[l.host] = matchLabels(l.host.trace.Labels, query)
		}
		wanted := matching[l.host]
		for i := range l.Spans {
			if !wanted[l.Spans[i].Label] {
				continue
			}
			here := Place{Track: id, Span: i, Start: l.Spans[i].Start + l.offset}
			match.Total++
			if match.Total == 1 || compare(here, first) < 0 {
				first = here
			}
			if compare(here, from) <= 0 {
				passed++
			} else if match.Total-passed == 1 || compare(here, next) < 0 {
				next = here
			}
		}
	}
	if match.Total == 0 {
		return match
	}
	if passed == match.Total {
		next, passed = first, 0
	}
	match.Number = passed + 1
	if backward {
		match.Number = match.Total - passed
	}
	found := t.place(next.Track, next.Span)
	match.Place = &found
	return match
}
