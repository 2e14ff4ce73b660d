package figure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"tbgo/internal/workspace"
)

const (
	margin, titleHeight    = 26, 30
	labelSize, captionSize = 11.5, 9.5
)

// smallestChart still has room for its axes.
var smallestChart = point{110, 85}

// ErrNoPoints means that no chart had anything to draw.
var ErrNoPoints = errors.New("there are no points to draw")

// Draw makes a figure with one chart for each card that has points.
func Draw(ctx context.Context, w *workspace.Workspace, cards []workspace.Card, options Options) (*Figure, error) {
	l, err := options.parse()
	if err = cmp.Or(err, w.View.Check()); err != nil {
		return nil, err
	}
	var charts []chart
	var notes []string
	for _, card := range cards {
		c, err := readChart(ctx, w, card, l, max(l.width.pixels, usualSize(len(cards)).x))
		if card.Note != "" {
			c.notes = append(c.notes, card.Note)
		}
		switch err = cmp.Or(card.Err, err); {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", card.Title, err)
		case len(c.lines) > 0:
			charts = append(charts, c)
		default:
			notes = append(notes, c.notes...)
		}
	}
	if len(charts) == 0 {
		return nil, fmt.Errorf("%w%s", ErrNoPoints, strings.TrimRight(". "+strings.Join(distinct(notes), " "), ". "))
	}
	return l.arrange(charts, notes)
}

// usualSize is one chart's, in the shapes' units.
func usualSize(charts int) point {
	if charts > 1 {
		return point{400, 270}
	}
	return point{560, 350}
}

// arrange puts the charts in a grid, above the legend and the caption that they share.
func (l layout) arrange(charts []chart, notes []string) (*Figure, error) {
	names, err := relabel(charts, l.Legend)
	if err != nil {
		return nil, err
	}
	columns := min(cmp.Or(l.columns, int(math.Ceil(math.Sqrt(float64(len(charts)))))), len(charts))
	grid := point{float64(columns), float64((len(charts) + columns - 1) / columns)}
	usual := usualSize(len(charts))
	size := point{cmp.Or(l.width.pixels/l.zoom, usual.x), cmp.Or(l.height.pixels/l.zoom, usual.y)}
	if l.width.whole {
		size.x /= grid.x
		if l.height.pixels == 0 {
			size.y = max(size.x*usual.y/usual.x, 1.5*smallestChart.y)
		}
	}

	// What the caption says does not depend on the charts' size, which may depend on the caption's.
	var said []string
	for _, c := range charts {
		_, remarks := c.draw(usual, l, len(charts) == 1)
		said = append(said, remarks...)
	}
	caption := strings.TrimSpace(strings.Join(append(distinct(append(said, notes...)), l.Remark), " "))
	foot, footHeight := l.drawFoot(charts, caption, size.x*grid.x)
	if l.height.whole {
		size.y = (size.y - footHeight) / grid.y
	}
	if size.x < smallestChart.x || size.y < smallestChart.y {
		return nil, errors.New("the charts do not fit; make the figure larger or the font smaller, or hide its caption or legend")
	}

	f := &Figure{Width: size.x * grid.x * l.zoom, Height: (size.y*grid.y + footHeight) * l.zoom, Legend: names, Caption: caption, zoom: l.zoom}
	for i, c := range charts {
		shapes, _ := c.draw(size, l, len(charts) == 1)
		f.shapes = append(f.shapes, group{offset: point{size.x * float64(i%columns), size.y * float64(i/columns)}, shapes: shapes})
	}
	f.shapes = append(f.shapes, group{offset: point{0, size.y * grid.y}, shapes: foot})
	return f, nil
}

// drawFoot draws the legend and the caption.
func (l layout) drawFoot(charts []chart, caption string, width float64) (shapes []shape, height float64) {
	if l.shows("legend") {
		shapes, height = drawLegend(legendEntries(charts), width)
	}
	if !l.shows("caption") {
		return shapes, height
	}
	for _, row := range wrap(caption, width-margin-12, captionSize) {
		shapes = append(shapes, label{point: point{margin, height + 8}, text: row, size: captionSize, color: mutedColor})
		height += 13
	}
	return shapes, height + 6
}

func distinct(texts []string) (kept []string) {
	for _, text := range texts {
		if !slices.Contains(kept, text) {
			kept = append(kept, text)
		}
	}
	return kept
}

// Main draws a view's first charts, and says in the caption what else there is.
func Main(ctx context.Context, w *workspace.Workspace, cards []workspace.Card, most int, options Options) (*Figure, error) {
	var shares []string
	if len(cards) > most {
		shares, cards = append(shares, fmt.Sprintf("%d of %d charts", most, len(cards))), cards[:most]
	}
	if selected := len(w.Selected()); selected < len(w.Runs) && !w.View.ChoosesRuns {
		shares = append(shares, fmt.Sprintf("%d of %d runs", selected, len(w.Runs)))
	}
	if shares != nil {
		options.Remark = strings.TrimSpace("Showing " + strings.Join(shares, " and ") + ". " + options.Remark)
	}
	return Draw(ctx, w, cards, options)
}
