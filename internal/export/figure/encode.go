package figure

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"io"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgsvg"

	"tbgo/internal/util/memlimit"
)

const (
	pixelsPerInch  = 96
	pointsPerPixel = 72.0 / pixelsPerInch
	// printScale gives about 300 dots an inch.
	printScale = 3
	// maxPixels bounds the memory of a PNG; a larger one is drawn at a lower scale.
	maxPixels = 32 << 20
)

// MediaTypes has the formats of Write, by their files' endings.
var MediaTypes = map[string]string{"svg": "image/svg+xml", "pdf": "application/pdf", "png": "image/png"}

// Write writes the figure in one of MediaTypes.
func (f *Figure) Write(ctx context.Context, out io.Writer, format string) error {
	switch format {
	case "svg":
		_, err := out.Write(f.SVG())
		return err
	case "pdf":
		return f.writePDF(out)
	case "png":
		const bytesPerPixel = 8 // The canvas copies the picture that it is given.
		if err := memlimit.Reserve(ctx, int64(bytesPerPixel*min(f.Width*f.Height*printScale*printScale, maxPixels)), "A PNG of this size"); err != nil {
			return err
		}
		return png.Encode(out, f.raster(printScale))
	}
	return fmt.Errorf("a figure is an SVG, a PDF or a PNG, and not %q", format)
}

// SVG returns the figure as a document whose text stays text.
func (f *Figure) SVG() []byte {
	c := vgsvg.New(vg.Length(f.Width), vg.Length(f.Height))
	f.paintOn(c, 1, printable)
	var drawn bytes.Buffer
	_, _ = c.WriteTo(&drawn) // It fails only if its writer does.

	// The library measures in points and names one font. Readers who lack it have others of the same widths.
	body := drawn.Bytes()[bytes.Index(drawn.Bytes(), []byte("<g ")):]
	body = bytes.ReplaceAll(body, []byte(`style="font-family:Liberation Sans;font-variant:none;`), []byte(`style="`))
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%.6[1]g" height="%.6[2]g" viewBox="0 0 %.6[1]g %.6[2]g" `+
		`font-family="Helvetica, Arial, Liberation Sans, sans-serif" stroke-linejoin="round">`+"\n%[3]s", f.Width, f.Height, body)
}

// SmallPNG returns the figure in 256 colours, for a notebook, with scale pixels to each of its own.
func (f *Figure) SmallPNG(scale float64) []byte {
	var out bytes.Buffer
	_ = png.Encode(&out, paletted(f.raster(scale))) // It fails only if its writer does.
	return out.Bytes()
}

func (f *Figure) raster(scale float64) *image.RGBA {
	scale = min(scale, math.Sqrt(maxPixels/(f.Width*f.Height)))
	c := newRasterCanvas(f.Width*scale, f.Height*scale)
	f.paintOn(c, scale, spelled)
	return c.picture()
}
