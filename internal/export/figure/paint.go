package figure

import (
	"image/color"
	"math"
	"strconv"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// canvas is the part of vg.Canvas that figures use.
type canvas interface {
	SetLineWidth(vg.Length)
	SetLineDash(pattern []vg.Length, offset vg.Length)
	SetColor(color.Color)
	Rotate(radians float64)
	Translate(vg.Point)
	Push()
	Pop()
	Stroke(vg.Path)
	Fill(vg.Path)
	FillString(font.Face, vg.Point, string)
}

// sheet is a canvas, with the place of a group's shapes on it.
type sheet struct {
	canvas
	origin vg.Point
	// unit is the canvas's length for one of the shapes'.
	unit float64
	clip draw.Canvas
	// spell prepares text for the font that will show it.
	spell func(string) string
}

// paintOn draws the figure on a canvas that has perPixel lengths to a pixel.
func (f *Figure) paintOn(c canvas, perPixel float64, spell func(string) string) {
	s := sheet{canvas: c, origin: vg.Point{Y: vg.Length(f.Height * perPixel)}, unit: perPixel * f.zoom, spell: spell}
	whole := box{right: f.Width / f.zoom, bottom: f.Height / f.zoom}
	group{clip: &whole, shapes: append([]shape{rectangle(whole, surfaceColor)}, f.shapes...)}.paint(s)
}

func (s sheet) length(of float64) vg.Length { return vg.Length(of * s.unit) }

// at turns y round, since a canvas counts it from the bottom.
func (s sheet) at(p point) vg.Point {
	return s.origin.Add(vg.Point{X: s.length(p.x), Y: -s.length(p.y)})
}

func (s sheet) ink(hex string, alpha float64) {
	rgb, _ := strconv.ParseUint(hex[1:], 16, 32)
	ink := color.NRGBA{R: uint8(rgb >> 16), G: uint8(rgb >> 8), B: uint8(rgb), A: 255}
	if alpha > 0 {
		ink.A = uint8(255 * alpha)
	}
	s.SetColor(ink)
}

func (g group) paint(s sheet) {
	s.origin = s.at(g.offset)
	if b := g.clip; b != nil {
		s.clip.Rectangle = vg.Rectangle{Min: s.at(point{b.left, b.bottom}), Max: s.at(point{b.right, b.top})}
	}
	for _, inner := range g.shapes {
		inner.paint(s)
	}
}

func (p path) paint(s sheet) {
	var outline vg.Path
	for _, stretch := range stretches(p.points) {
		points := make([]vg.Point, len(stretch))
		for i, at := range stretch {
			points[i] = s.at(at)
		}
		if p.width == 0 {
			outline = appendLines(outline, s.clip.ClipPolygonXY(points))
		} else {
			outline = appendLines(outline, s.clip.ClipLinesXY(points)...)
		}
	}
	if len(outline) == 0 {
		return
	}
	s.ink(p.color, p.alpha)
	if p.width == 0 {
		s.Fill(outline)
		return
	}
	var dash []vg.Length
	for _, part := range p.dash {
		dash = append(dash, s.length(part))
	}
	s.SetLineDash(dash, 0)
	s.SetLineWidth(s.length(p.width))
	s.Stroke(outline)
}

func appendLines(outline vg.Path, lines ...[]vg.Point) vg.Path {
	for _, points := range lines {
		for i, at := range points {
			if i == 0 {
				outline.Move(at)
			} else {
				outline.Line(at)
			}
		}
	}
	return outline
}

func (d dot) paint(s sheet) {
	centre, radius := s.at(d.point), s.length(d.radius)
	if !s.clip.Contains(centre) {
		return
	}
	var circle vg.Path
	circle.Move(centre.Add(vg.Point{X: radius}))
	circle.Arc(centre, radius, 0, 2*math.Pi)
	s.ink(d.color, d.alpha)
	s.Fill(circle)
}

// baseline is how far below a label's middle its letters stand, in sizes.
const baseline = 0.35

func (l label) paint(s sheet) {
	text, face := s.spell(l.text), typeface(l.bold, l.size*s.unit)
	room, width := widthIn(face, printable(l.text)), widthIn(face, text)
	if width > room { // Spelled-out letters take no more room than the layout gave them.
		face.Font.Size, width = face.Font.Size*room/width, room
	}
	start := vg.Point{X: -vg.Length(l.anchor) * width, Y: -baseline * face.Font.Size}
	s.ink(l.color, 0)
	if !l.upright {
		s.FillString(face, s.at(l.point).Add(start), text)
		return
	}
	s.Push()
	s.Translate(s.at(l.point))
	s.Rotate(math.Pi / 2)
	s.FillString(face, start, text)
	s.Pop()
}
