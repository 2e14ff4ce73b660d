package figure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"tbgo/internal/analysis/metrics"
	"tbgo/internal/workspace"
)

const (
	margin, titleHeight, legendRow = 26, 30, 16
	maxLegend                      = 48
	captionSize                    = 9.5
)

var (
	dashes       = [][]float64{nil, {6, 3}, {1.5, 3}, {9, 3, 2, 3}, {3, 6}, {13, 4}, {9, 3, 2, 3, 2, 3}}
	attemptsHost = regexp.MustCompile(`(#\d+) .*`)
)

// ErrNoPoints means that no chart had anything to draw.
var ErrNoPoints = errors.New("there are no points to draw")

// Layout arranges a figure's charts. Zero values are chosen by their number.
type Layout struct {
	Columns int
	// Width and Height are one chart's, without the legend that all share.
	Width, Height int
	// Remark ends the caption.
	Remark string
}

// Draw makes a figure with one chart for each card that has points.
func Draw(ctx context.Context, w *workspace.Workspace, cards []workspace.Card, layout Layout) (*Figure, error) {
	size := point{float64(cmp.Or(layout.Width, 560)), float64(cmp.Or(layout.Height, 350))}
	if len(cards) > 1 {
		size = point{float64(cmp.Or(layout.Width, 400)), float64(cmp.Or(layout.Height, 270))}
	}
	var charts [][]shape
	var keyed []line
	var notes []string
	for _, card := range cards {
		spec, options := w.Spec(card), w.Options(card.ID)
		spec.Range, spec.Width = options.XRange, min(int(size.x), metrics.MaxWidth)
		chart, err := metrics.Draw(ctx, w.Snapshot, spec)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", card.Title, err)
		}
		notes = append(notes, chart.Notes...)
		if lines := styled(w, chart.Lines, card); len(lines) > 0 {
			shapes, remarks := drawChart(card, spec, options, lines, size, len(cards) == 1)
			charts = append(charts, shapes)
			if !onePointEach(lines) {
				keyed, notes = append(keyed, lines...), slices.Concat(describe(spec), notes, remarks)
			}
		}
	}
	if len(charts) == 0 {
		return nil, fmt.Errorf("%w%s", ErrNoPoints, strings.TrimRight(". "+strings.Join(distinct(notes), " "), ". "))
	}
	columns := min(cmp.Or(layout.Columns, int(math.Ceil(math.Sqrt(float64(len(charts)))))), len(charts))
	f := &Figure{Width: size.x * float64(columns), Height: size.y * float64((len(charts)+columns-1)/columns)}
	for i, shapes := range charts {
		f.shapes = append(f.shapes, group{offset: point{size.x * float64(i%columns), size.y * float64(i/columns)}, shapes: shapes})
	}
	f.addLegend(keyed)
	for _, row := range wrap(strings.Join(append(distinct(notes), layout.Remark), " "), f.Width-margin-12, captionSize) {
		f.shapes = append(f.shapes, label{point: point{margin, f.Height + 8}, text: row, size: captionSize, color: mutedColor})
		f.Height += 13
	}
	f.Height += 6
	return f, nil
}

func distinct(texts []string) (kept []string) {
	for _, text := range texts {
		if !slices.Contains(kept, text) {
			kept = append(kept, text)
		}
	}
	return kept
}

// styled tells runs apart by colour, and a run's tags and attempts by dashes.
func styled(w *workspace.Workspace, all []metrics.Line, card workspace.Card) (lines []line) {
	runs, groupColors := map[string]*workspace.Run{}, map[string]string{}
	for _, run := range w.Runs {
		runs[run.Name], groupColors[run.Group] = run, run.Color
	}
	variants := map[string]int{}
	for _, found := range all {
		l := line{Line: found, title: found.Run, color: groupColors[found.Run]}
		if found.Members == 0 {
			l.title, l.color = runs[found.Run].Title, runs[found.Run].Color
		}
		if len(card.Quantities) > 1 {
			l.title += " · " + card.Quantities[found.Quantity].Name()
		}
		if found.Label != "" {
			l.title += " · " + found.Label
		}
		variant := fmt.Sprint(found.Quantity, " ", attemptsHost.ReplaceAllString(found.Label, "$1"))
		if _, known := variants[variant]; !known {
			variants[variant] = len(variants)
		}
		l.dash = dashes[variants[variant]%len(dashes)]
		lines = append(lines, l)
	}
	return lines
}

func xAxis(spec *metrics.Spec, lines []line) (string, unit) {
	switch {
	case !slices.ContainsFunc(lines, func(l line) bool { return !l.Arrival }):
		return "Order of arrival", count
	case spec.X == "tag":
		return spec.XTag, number
	case spec.X == "wall":
		return "Wall time", clockTime
	case spec.X == "relative":
		return "Relative time", duration
	case spec.X == "running":
		return "Running time", duration
	}
	return "Step", count
}

// drawChart names the y axis only if the chart is alone; in a grid the title does.
func drawChart(card workspace.Card, spec *metrics.Spec, options workspace.CardOptions, lines []line, size point, alone bool) (shapes []shape, notes []string) {
	xTitle, xUnit := xAxis(spec, lines)
	yTitle, left := "Value", 12.0
	if len(card.Quantities) == 1 {
		yTitle = card.Quantities[0].Name()
	}
	if alone {
		left = margin
	}
	text := func(content string, at point, room float64) label {
		return label{point: at, text: fitText(content, room, 11.5), anchor: 0.5, size: 11.5, color: textColor}
	}
	plot := point{size.x - left - 8, size.y - titleHeight - 20}
	scene := group{offset: point{left, titleHeight}}
	if onePointEach(lines) {
		scene.shapes, xTitle = drawBars(lines, plot), yTitle
	} else {
		scene.shapes, notes = drawLines(lines, axes{
			xUnit: xUnit, logX: spec.LogX, logY: *options.LogY, clip: *options.ClipOutliers, xRange: options.XRange, yRange: options.YRange,
		}, plot)
		if alone {
			side := text(yTitle, point{13, titleHeight + plot.y/2 - 8}, plot.y)
			side.upright = true
			shapes = append(shapes, side)
		}
	}
	title := label{point: point{size.x / 2, 16}, text: fitText(card.Title, size.x-40, 13), anchor: 0.5, size: 13, bold: true, color: textColor}
	return append(shapes, title, scene, text(xTitle, point{left + plot.x/2 + 12, size.y - 12}, plot.x-40)), notes
}

func (f *Figure) addLegend(lines []line) {
	var entries []line
	listed := map[string]bool{}
	for _, l := range lines {
		if l.Members > 0 {
			l.title += fmt.Sprintf(" (n = %d)", l.Members)
		}
		if key := fmt.Sprint(l.title, l.color, l.dash); !l.Faint && !listed[key] {
			entries, listed[key] = append(entries, l), true
		}
	}
	if len(entries) == 0 {
		return
	}
	at := point{margin, f.Height + 10}
	place := func(text string, indent float64) point {
		width := indent + textWidth(text, fontSize)
		if at.x > margin && at.x+width > f.Width-12 {
			at = point{margin, at.y + legendRow}
		}
		start := at
		f.shapes = append(f.shapes, label{point: point{at.x + indent, at.y}, text: text, size: fontSize, color: textColor})
		at.x += width + 16
		return start
	}
	for _, l := range entries[:min(len(entries), maxLegend)] {
		start := place(fitText(l.title, f.Width-80, fontSize), 25)
		f.shapes = append(f.shapes, path{points: []point{start, {start.x + 20, start.y}}, color: l.color, dash: l.dash, width: 2})
	}
	if len(entries) > maxLegend {
		place(fmt.Sprintf("and %d more", len(entries)-maxLegend), 0)
	}
	f.Height = at.y + 10
}

// describe says how the curves were made.
func describe(spec *metrics.Spec) (sentences []string) {
	if how := spec.Smoothing; how.Active() {
		sentences = append(sentences, map[string]string{
			"ema":  fmt.Sprintf("Smoothed with weight %g.", how.Weight),
			"mean": fmt.Sprintf("Running mean of %d points.", how.Window),
			"min":  "Lowest value so far.",
			"max":  "Highest value so far.",
		}[how.Kind])
	}
	if spec.Center != "" {
		sentences = append(sentences, "Lines: "+spec.Center+" of runs.")
	}
	if band := map[string]string{"std": "standard deviation", "sem": "standard error", "minmax": "min to max"}[spec.Band]; band != "" {
		sentences = append(sentences, "Bands: "+band+".")
	}
	return sentences
}

// Main draws a view's first charts, and says in the caption what else there is.
func Main(ctx context.Context, w *workspace.Workspace, cards []workspace.Card, most int, layout Layout) (*Figure, error) {
	var shares []string
	if len(cards) > most {
		shares, cards = append(shares, fmt.Sprintf("%d of %d charts", most, len(cards))), cards[:most]
	}
	if selected := len(w.Selected()); selected < len(w.Runs) && !w.View.ChoosesRuns {
		shares = append(shares, fmt.Sprintf("%d of %d runs", selected, len(w.Runs)))
	}
	if shares != nil {
		layout.Remark = strings.TrimSpace("Showing " + strings.Join(shares, " and ") + ". " + layout.Remark)
	}
	return Draw(ctx, w, cards, layout)
}
