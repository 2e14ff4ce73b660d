package dashboard

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	tea "charm.land/bubbletea/v2"

	"tbgo/internal/analysis/metrics"
	"tbgo/internal/runs"
	"tbgo/internal/store/series"
	"tbgo/internal/workspace"
)

const (
	smoothingWeight = 0.9
	// The screen has as many charts as get this much room.
	chartColumns, chartRows = 64, 16
)

// chart is what the user has asked of the chart, and what was last drawn.
type chart struct {
	filter string
	// cards are those of the charted runs, and at is the first that is shown. Once the user has picked one, id holds it.
	cards []workspace.Card
	at    int
	id    string

	logY, smooth, full bool
	zoom               *[2]float64
	cursor             *float64

	// drawn are the cards on the screen, from the one at at. They share the zoom and the cursor, which stops at the first one's points.
	drawn drawings
	busy  bool
}

type drawings []*drawing

// drawing is a card's lines at one moment.
type drawing struct {
	table *runs.Table
	// asked spells the request, to tell whether another is needed.
	asked string
	title string
	spec  metrics.Spec
	// titles follow the spec's runs.
	titles []string
	cursor *float64

	lines []metrics.Line
	// readings follow the lines: the point nearest the cursor, or else the last.
	readings []metrics.Row
	notes    []string
}

// charted returns the chosen runs and the current one. While none is chosen, the best run stands beside the current one.
func (m *model) charted() (charted []*workspace.Run) {
	names := append(slices.Clone(m.list.chosen), m.list.current().key)
	if ranking := m.ranking(names[0]); len(m.list.chosen) == 0 && ranking != nil && len(ranking.Rows) > 0 && len(ranking.Rows[0].Runs) > 0 {
		names = append(names, ranking.Rows[0].Runs[0])
	}
	for _, name := range names {
		if run := runNamed(m.workspace, name); run != nil && !slices.Contains(charted, run) && len(charted) < len(pens) {
			charted = append(charted, run)
		}
	}
	return charted
}

// requestChart returns the command that draws what is asked for, unless that is drawn or another is under way.
func (m *model) requestChart() tea.Cmd {
	c, w, charted := &m.chart, m.workspace, m.charted()
	for _, run := range w.Runs {
		run.Selected = slices.Contains(charted, run)
	}
	w.View.TagFilter = c.filter
	if c.cards = w.Cards(); len(c.cards) == 0 {
		return nil
	}
	wanted := c.id
	if ranking := m.ranking(charted[0].Name); wanted == "" && ranking != nil && ranking.Objective != nil {
		wanted = "scalars:" + ranking.Objective.Tag
	}
	c.at = max(slices.IndexFunc(c.cards, func(card workspace.Card) bool { return card.ID == wanted }), 0)
	axis := w.Spec(c.cards[c.at]).X
	if len(c.drawn) > 0 && c.drawn[0].spec.X != axis {
		c.zoom, c.cursor = nil, nil
	}
	across, down := m.chartGrid()
	var next drawings
	for i := range min(across*down, len(c.cards)) {
		card := c.cards[(c.at+i)%len(c.cards)]
		d := &drawing{table: w.Table, title: fmt.Sprintf("%s (%d/%d)", card.Title, (c.at+i)%len(c.cards)+1, len(c.cards)), spec: *w.Spec(card)}
		d.spec.Runs, d.spec.Width, d.spec.Smoothing = nil, min(2*m.columns/across, metrics.MaxWidth), metrics.Smoothing{}
		for _, run := range charted {
			d.spec.Runs, d.titles = append(d.spec.Runs, runs.Spec{Name: run.Name, Mode: run.Mode}), append(d.titles, run.Title)
		}
		if c.smooth {
			d.spec.Smoothing = metrics.Smoothing{Kind: "ema", Weight: smoothingWeight}
		}
		d.asked = fmt.Sprint(d.title, d.spec, c.zoom, *cmp.Or(c.cursor, new(math.NaN())))
		if d.spec.X == axis {
			d.spec.Range, d.cursor = c.zoom, c.cursor
		}
		next = append(next, d)
	}
	if c.busy || slices.EqualFunc(c.drawn, next, func(a, b *drawing) bool { return a.table == b.table && a.asked == b.asked }) {
		return nil
	}
	c.busy = true
	return func() tea.Msg {
		for _, d := range next {
			if err := d.read(m.ctx); err != nil {
				d.lines, d.notes = nil, []string{err.Error()}
			}
		}
		return next
	}
}

// chartGrid returns how many charts stand beside and below each other.
func (m *model) chartGrid() (across, down int) {
	count := max(len(m.chart.cards), 1)
	across = max(min(m.columns/chartColumns, count), 1)
	return across, max(min(m.chartsHeight()/chartRows, (count+across-1)/across), 1)
}

func (d *drawing) read(ctx context.Context) error {
	cursor := d.cursor
	drawn, err := metrics.Draw(ctx, d.table, &d.spec)
	if err != nil {
		return err
	}
	d.lines, d.notes = counted(drawn), drawn.Notes
	for _, line := range d.lines {
		d.readings = append(d.readings, line.End())
	}
	if cursor == nil {
		return nil
	}
	// The lines are reduced, so the points at the cursor are asked for by themselves.
	narrow := d.spec
	narrow.Range, narrow.Width = &[2]float64{*cursor, math.Nextafter(*cursor, math.Inf(1))}, 1
	if drawn, err = metrics.Draw(ctx, d.table, &narrow); err != nil {
		return err
	}
	for i, line := range counted(drawn) {
		d.readings[i] = slices.MinFunc(line.Rows, func(a, b metrics.Row) int { return cmp.Compare(math.Abs(a.X-*cursor), math.Abs(b.X-*cursor)) })
	}
	return nil
}

// counted leaves out the stretches that a restart superseded.
func counted(drawn *metrics.Chart) []metrics.Line {
	return slices.DeleteFunc(drawn.Lines, func(line metrics.Line) bool { return line.Faint || len(line.Rows) == 0 })
}

// places returns the x of every row, in order.
func (d *drawing) places() (all []float64) {
	for _, line := range d.lines {
		for _, row := range line.Rows {
			if series.Finite(row.X) {
				all = append(all, row.X)
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func (c *chart) press(key string) {
	switch key {
	case "tab", "n":
		c.turn(1)
	case "shift+tab", "p":
		c.turn(-1)
	case "y":
		c.logY = !c.logY
	case "m":
		c.smooth = !c.smooth
	case "z":
		c.full = !c.full
	case "0":
		c.zoom = nil
	}
	if len(c.drawn) == 0 || len(c.drawn[0].places()) == 0 {
		return
	}
	const shortMove, longMove = 1.0 / 80, 1.0 / 8
	if share, moves := map[string]float64{
		"left": -shortMove, "h": -shortMove, "right": shortMove, "l": shortMove, "H": -longMove, "L": longMove,
	}[key]; moves {
		c.moveCursor(share)
	} else if factor, zooms := map[string]float64{"+": 0.5, "=": 0.5, "-": 2}[key]; zooms {
		c.zoomBy(factor)
	} else if share, pans := map[string]float64{"shift+left": -0.2, "shift+right": 0.2}[key]; pans && c.zoom != nil {
		width := c.zoom[1] - c.zoom[0]
		c.centre(c.zoom[0]+width*(0.5+share), width, c.drawn[0].places())
	}
}

func (c *chart) turn(by int) {
	if count := len(c.cards); count > 0 {
		c.id, c.zoom, c.cursor = c.cards[(c.at+by+count)%count].ID, nil, nil
	}
}

func (c *chart) shown(places []float64) [2]float64 {
	return *cmp.Or(c.zoom, &[2]float64{places[0], places[len(places)-1]})
}

// moveCursor goes to the next point that lies at least a share of the width away, and takes a zoomed chart along.
func (c *chart) moveCursor(share float64) {
	places := c.drawn[0].places()
	shown := c.shown(places)
	width, target := shown[1]-shown[0], shown[1]
	if c.cursor != nil {
		target = *c.cursor + share*width
	}
	at, exact := slices.BinarySearch(places, target)
	if !exact && (share < 0 || c.cursor == nil) {
		at--
	}
	x := places[max(min(at, len(places)-1), 0)]
	if c.cursor = &x; c.zoom != nil && (x < shown[0] || x > shown[1]) {
		c.centre(x, width, places)
	}
}

// zoomBy changes the width around the cursor, or around the newest point.
func (c *chart) zoomBy(factor float64) {
	const narrowest = 2
	places := c.drawn[0].places()
	shown := c.shown(places)
	c.centre(*cmp.Or(c.cursor, &shown[1]), max((shown[1]-shown[0])*factor, narrowest), places)
}

func (c *chart) centre(x, width float64, places []float64) {
	first, last := places[0], places[len(places)-1]
	if c.zoom = nil; width < last-first {
		from := max(min(x-width/2, last-width), first)
		c.zoom = &[2]float64{from, from + width}
	}
}
