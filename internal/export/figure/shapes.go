// Package figure draws charts as SVG, PDF and PNG, for `tbgo plot` and for the
// pictures in notebooks. They look like the page's figures (server/web/src/chart).
package figure

import "math"

// The colours of paper.
const (
	surfaceColor = "#ffffff"
	gridColor    = "#e6e8ec"
	axisColor    = "#8a919c"
	textColor    = "#111418"
	mutedColor   = "#3d434d"
)

const fontSize = 10.5

// A point with a NaN lifts the pen.
type point struct{ x, y float64 }

var gap = point{math.NaN(), math.NaN()}

func (p point) missing() bool { return math.IsNaN(p.x + p.y) }

type box struct{ left, top, right, bottom float64 }

// shape is a path, dot, label or group.
type shape interface {
	paint(sheet)
}

// path is filled unless it has a width. An alpha of 0 is opaque.
type path struct {
	points       []point
	color        string
	alpha, width float64
	dash         []float64
}

type dot struct {
	point
	color         string
	radius, alpha float64
}

// label is centred on its y. Its anchor is the share of its width that lies before its x.
type label struct {
	point
	text, color   string
	size, anchor  float64
	bold, upright bool
}

// group moves its shapes, and may clip them.
type group struct {
	offset point
	clip   *box
	shapes []shape
}

func rectangle(b box, color string) path {
	return path{points: []point{{b.left, b.top}, {b.right, b.top}, {b.right, b.bottom}, {b.left, b.bottom}}, color: color}
}

// stretches returns the runs of points between gaps.
func stretches(points []point) (all [][]point) {
	for start, end := 0, 0; end <= len(points); end++ {
		if end == len(points) || points[end].missing() {
			if end > start {
				all = append(all, points[start:end])
			}
			start = end + 1
		}
	}
	return all
}

// Figure is a finished drawing.
type Figure struct {
	// Width and Height are in pixels, of which 96 make an inch.
	Width, Height float64
	// Legend names the legend's entries, as Options.Legend knows them.
	Legend []string
	// Caption says how the curves were made, even if the figure hides it.
	Caption string
	// zoom is the pixels to a unit of the shapes, which are laid out for text of fontSize.
	zoom   float64
	shapes []shape
}
