package figure

import (
	"image"
	"image/color"
	"math"

	"golang.org/x/image/vector"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
)

// longestLibraryStroke is the most points of a line that vgimg draws. Its time grows with the square of a noisy line's length.
const longestLibraryStroke = 200

// rasterCanvas is a picture on which a length is a dot. It draws long, solid lines itself.
type rasterCanvas struct {
	*vgimg.Canvas
	ink    color.Color
	width  float64
	dashed bool
	area   vector.Rasterizer
}

func newRasterCanvas(width, height float64) *rasterCanvas {
	return &rasterCanvas{Canvas: vgimg.NewWith(vgimg.UseDPI(72), vgimg.UseWH(vg.Length(width), vg.Length(height)))}
}

func (c *rasterCanvas) picture() *image.RGBA { return c.Image().(*image.RGBA) }

func (c *rasterCanvas) SetColor(ink color.Color) {
	c.ink = ink
	c.Canvas.SetColor(ink)
}

func (c *rasterCanvas) SetLineWidth(width vg.Length) {
	c.width = float64(width)
	c.Canvas.SetLineWidth(width)
}

func (c *rasterCanvas) SetLineDash(pattern []vg.Length, offset vg.Length) {
	c.dashed = len(pattern) > 0
	c.Canvas.SetLineDash(pattern, offset)
}

// Stroke fills a rectangle for each segment. They make one shape, so that where they overlap is no darker.
func (c *rasterCanvas) Stroke(line vg.Path) {
	if c.dashed || len(line) <= longestLibraryStroke {
		c.Canvas.Stroke(line)
		return
	}
	picture := c.picture()
	dot := func(part vg.PathComp) point {
		return point{float64(part.Pos.X), float64(picture.Rect.Dy()) - float64(part.Pos.Y)}
	}
	var bounds image.Rectangle
	for _, part := range line {
		p := dot(part)
		bounds = bounds.Union(image.Rect(int(p.x), int(p.y), int(p.x)+1, int(p.y)+1))
	}
	bounds = bounds.Inset(-int(c.width) - 1).Intersect(picture.Rect)
	c.area.Reset(bounds.Dx(), bounds.Dy())
	corner := func(x, y float64) (float32, float32) {
		return float32(x - float64(bounds.Min.X)), float32(y - float64(bounds.Min.Y))
	}
	for i := 1; i < len(line); i++ {
		from, to := dot(line[i-1]), dot(line[i])
		length := math.Hypot(to.x-from.x, to.y-from.y)
		if line[i].Type != vg.LineComp || length == 0 {
			continue
		}
		// Each reaches a little past its ends, which closes the joints.
		dx, dy := (to.x-from.x)/length*c.width/2, (to.y-from.y)/length*c.width/2
		from, to = point{from.x - dx/2, from.y - dy/2}, point{to.x + dx/2, to.y + dy/2}
		c.area.MoveTo(corner(from.x+dy, from.y-dx))
		c.area.LineTo(corner(to.x+dy, to.y-dx))
		c.area.LineTo(corner(to.x-dy, to.y+dx))
		c.area.LineTo(corner(from.x-dy, from.y+dx))
		c.area.ClosePath()
	}
	c.area.Draw(picture, bounds, image.NewUniform(c.ink), image.Point{})
}
