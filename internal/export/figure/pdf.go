package figure

import (
	"image/color"
	"io"
	"math"
	"time"

	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// pdfCanvas stands in for vg's own PDF canvas, on the same writer. That one has only Western European letters, where
// papers need Greek ones, and it darkens what is translucent.
type pdfCanvas struct {
	doc    *fpdf.Fpdf
	height float64
}

func (f *Figure) writePDF(out io.Writer) error {
	size := fpdf.SizeType{Wd: f.Width * pointsPerPixel, Ht: f.Height * pointsPerPixel}
	doc := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: size})
	// The same figure gives the same bytes, so that a paper's repository sees only real changes.
	doc.SetCatalogSort(true)
	doc.SetCreationDate(time.Unix(0, 0).UTC())
	doc.SetModificationDate(time.Unix(0, 0).UTC())
	doc.AddPage()
	doc.SetLineJoinStyle("round")
	f.paintOn(pdfCanvas{doc, size.Ht}, pointsPerPixel, spelled)
	return doc.Output(out)
}

// xy turns y round, since the writer counts it from the top.
func (c pdfCanvas) xy(p vg.Point) (x, y float64) { return p.X.Points(), c.height - p.Y.Points() }

func (c pdfCanvas) SetLineWidth(width vg.Length) { c.doc.SetLineWidth(width.Points()) }
func (c pdfCanvas) Rotate(radians float64)       { c.doc.TransformRotate(radians*180/math.Pi, 0, c.height) }
func (c pdfCanvas) Translate(by vg.Point)        { c.doc.TransformTranslate(by.X.Points(), -by.Y.Points()) }
func (c pdfCanvas) Push()                        { c.doc.TransformBegin() }
func (c pdfCanvas) Pop()                         { c.doc.TransformEnd() }
func (c pdfCanvas) Stroke(path vg.Path)          { c.trace(path, "D") }
func (c pdfCanvas) Fill(path vg.Path)            { c.trace(path, "F") }

func (c pdfCanvas) SetLineDash(pattern []vg.Length, offset vg.Length) {
	var points []float64
	for _, part := range pattern {
		points = append(points, part.Points())
	}
	c.doc.SetDashPattern(points, offset.Points())
}

func (c pdfCanvas) SetColor(of color.Color) {
	ink := color.NRGBAModel.Convert(of).(color.NRGBA)
	c.doc.SetDrawColor(int(ink.R), int(ink.G), int(ink.B))
	c.doc.SetFillColor(int(ink.R), int(ink.G), int(ink.B))
	c.doc.SetTextColor(int(ink.R), int(ink.G), int(ink.B))
	c.doc.SetAlpha(float64(ink.A)/255, "Normal")
}

func (c pdfCanvas) trace(path vg.Path, style string) {
	for _, part := range path {
		x, y := c.xy(part.Pos)
		switch part.Type {
		case vg.MoveComp:
			c.doc.MoveTo(x, y)
		case vg.LineComp:
			c.doc.LineTo(x, y)
		case vg.ArcComp:
			c.doc.ArcTo(x, y, part.Radius.Points(), part.Radius.Points(), 0, part.Start*180/math.Pi, (part.Start+part.Angle)*180/math.Pi)
		}
	}
	c.doc.DrawPath(style)
}

func (c pdfCanvas) FillString(face font.Face, at vg.Point, text string) {
	c.doc.AddUTF8FontFromBytes(face.Name(), "", fontFiles[face.Font.Weight]) // It adds each once.
	c.doc.SetFont(face.Name(), "", face.Font.Size.Points())
	x, y := c.xy(at)
	c.doc.Text(x, y, text)
}
