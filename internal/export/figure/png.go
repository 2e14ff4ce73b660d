package figure

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
	"strconv"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"
)

// maxPixels bounds the memory of a PNG; a larger one is drawn at a lower scale.
const maxPixels = 32 << 20

// PNG returns the figure with scale pixels to each of its own.
func (f *Figure) PNG(scale float64) []byte { return encodePNG(f.raster(scale)) }

// SmallPNG is PNG in 256 colours, for a notebook.
func (f *Figure) SmallPNG(scale float64) []byte { return encodePNG(paletted(f.raster(scale))) }

func (f *Figure) raster(scale float64) *image.RGBA {
	scale = min(scale, math.Sqrt(maxPixels/(f.Width*f.Height)))
	picture := image.NewRGBA(image.Rect(0, 0, int(math.Ceil(f.Width*scale)), int(math.Ceil(f.Height*scale))))
	draw.Draw(picture, picture.Rect, image.White, image.Point{}, draw.Src)
	group{shapes: f.shapes}.paint(canvas{picture: picture, raster: new(vector.Rasterizer), scale: scale, clip: box{right: f.Width, bottom: f.Height}})
	return picture
}

func encodePNG(picture image.Image) []byte {
	var out bytes.Buffer
	_ = png.Encode(&out, picture) // It fails only if its writer does.
	return out.Bytes()
}

// canvas is a picture, with the place of a group's shapes on it.
type canvas struct {
	picture *image.RGBA
	raster  *vector.Rasterizer
	scale   float64
	origin  point
	clip    box // from the origin
}

func (g group) paint(c canvas) {
	c.origin = point{c.origin.x + g.offset.x, c.origin.y + g.offset.y}
	c.clip = box{left: c.clip.left - g.offset.x, top: c.clip.top - g.offset.y, right: c.clip.right - g.offset.x, bottom: c.clip.bottom - g.offset.y}
	if g.clip != nil {
		c.clip = *g.clip
	}
	for _, s := range g.shapes {
		s.paint(c)
	}
}

// fill paints polygons as one shape, so that where they overlap is no darker.
func (c canvas) fill(polygons [][]point, hex string, alpha float64) {
	pixel := func(p point) point { return point{(c.origin.x + p.x) * c.scale, (c.origin.y + p.y) * c.scale} }
	var area image.Rectangle
	for i := range polygons {
		polygons[i] = clipped(polygons[i], c.clip)
		for _, p := range polygons[i] {
			p = pixel(p)
			area = area.Union(image.Rect(int(p.x), int(p.y), int(p.x)+1, int(p.y)+1))
		}
	}
	if area = area.Intersect(c.picture.Rect); area.Empty() {
		return
	}
	c.raster.Reset(area.Dx(), area.Dy())
	for _, polygon := range polygons {
		pen := c.raster.MoveTo
		for _, p := range polygon {
			p = pixel(p)
			pen(float32(p.x-float64(area.Min.X)), float32(p.y-float64(area.Min.Y)))
			pen = c.raster.LineTo
		}
		c.raster.ClosePath()
	}
	rgb, _ := strconv.ParseUint(hex[1:], 16, 32)
	paint := color.NRGBA{R: uint8(rgb >> 16), G: uint8(rgb >> 8), B: uint8(rgb), A: 255}
	if alpha > 0 {
		paint.A = uint8(255 * alpha)
	}
	c.raster.Draw(c.picture, area, image.NewUniform(paint), image.Point{})
}

// clipped cuts a polygon to a box, one side at a time.
func clipped(polygon []point, b box) []point {
	for side := range 4 {
		inside := func(p point) float64 {
			return [...]float64{p.x - b.left, p.y - b.top, b.right - p.x, b.bottom - p.y}[side]
		}
		crosses := false
		for _, p := range polygon {
			crosses = crosses || inside(p) < 0
		}
		if !crosses {
			continue
		}
		var kept []point
		from := polygon[len(polygon)-1]
		for _, to := range polygon {
			if a, z := inside(from), inside(to); (a < 0) != (z < 0) {
				kept = append(kept, between(from, to, a/(a-z)))
			}
			if inside(to) >= 0 {
				kept = append(kept, to)
			}
			from = to
		}
		polygon = kept
	}
	return polygon
}

func between(a, b point, share float64) point {
	return point{a.x + share*(b.x-a.x), a.y + share*(b.y-a.y)}
}

func (p path) paint(c canvas) {
	if p.width == 0 {
		c.fill(stretches(p.points), p.color, p.alpha)
		return
	}
	var quads [][]point
	for _, stretch := range stretches(p.points) {
		dash, used := 0, 0.0
		for i := 1; i < len(stretch); i++ {
			from, to := stretch[i-1], stretch[i]
			length := math.Hypot(to.x-from.x, to.y-from.y)
			for done := 0.0; done < length; {
				piece, inked := length-done, dash%2 == 0
				if p.dash != nil {
					if used += piece; used >= p.dash[dash] {
						piece, used, dash = piece-(used-p.dash[dash]), 0, (dash+1)%len(p.dash)
					}
				}
				if inked {
					// Pieces reach a little past their ends, which closes the joints.
					reach := p.width / 4
					a, z := between(from, to, (done-reach)/length), between(from, to, (done+piece+reach)/length)
					dx, dy := (to.y-from.y)/length*p.width/2, (from.x-to.x)/length*p.width/2
					quads = append(quads, []point{{a.x + dx, a.y + dy}, {z.x + dx, z.y + dy}, {z.x - dx, z.y - dy}, {a.x - dx, a.y - dy}})
				}
				done += max(piece, 1e-6)
			}
		}
	}
	c.fill(quads, p.color, p.alpha)
}

func (d dot) paint(c canvas) {
	outline := make([]point, 20)
	for i := range outline {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(len(outline)))
		outline[i] = point{d.x + d.radius*cos, d.y + d.radius*sin}
	}
	c.fill([][]point{outline}, d.color, d.alpha)
}

func (l label) paint(c canvas) {
	text := spelled(l.text)
	// Spelled-out letters are squeezed into the room that the layout gave them.
	width := textWidth(printable(l.text), l.size)
	squeeze := width / max(textWidth(text, l.size), 1e-9)
	shifts := []float64{0}
	if l.bold {
		shifts = []float64{-0.02 * l.size, 0.02 * l.size}
	}
	var buffer sfnt.Buffer
	var contours [][]point
	for _, shift := range shifts {
		pen := shift - l.anchor*width
		place := func(p fixed.Point26_6) point {
			x, y := pen+float64(p.X)/float64(em)*l.size*squeeze, (baseline+float64(p.Y)/float64(em))*l.size
			if l.upright {
				return point{l.x + y, l.y - x}
			}
			return point{l.x + x, l.y + y}
		}
		for _, r := range text {
			glyph, advance := glyphOf(&buffer, r)
			segments, _ := typeface().LoadGlyph(&buffer, glyph, em, nil)
			contours = appendContours(contours, segments, place)
			pen += advance * l.size * squeeze
		}
	}
	c.fill(contours, l.color, 0)
}

// appendContours flattens a TrueType glyph, whose curves are all quadratic.
func appendContours(contours [][]point, segments sfnt.Segments, place func(fixed.Point26_6) point) [][]point {
	for _, segment := range segments {
		if segment.Op == sfnt.SegmentOpMoveTo {
			contours = append(contours, nil)
		}
		contour, next := &contours[len(contours)-1], place(segment.Args[0])
		if segment.Op != sfnt.SegmentOpQuadTo {
			*contour = append(*contour, next)
			continue
		}
		from, to := (*contour)[len(*contour)-1], place(segment.Args[1])
		for _, share := range []float64{0.25, 0.5, 0.75, 1} {
			*contour = append(*contour, between(between(from, next, share), between(next, to, share), share))
		}
	}
	return contours
}
