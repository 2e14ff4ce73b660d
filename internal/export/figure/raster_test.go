package figure

import (
	"image/color"
	"math"
	"testing"

	"gonum.org/v1/plot/vg"
)

func TestALongLineLiesWhereTheLibraryDrawsIt(t *testing.T) {
	var wave vg.Path
	wave.Move(vg.Point{Y: 30})
	for x := 1.0; x < 2*longestLibraryStroke; x++ {
		if at := (vg.Point{X: vg.Length(x), Y: vg.Length(30 + 20*math.Sin(x/25))}); x > 150 && x <= 170 {
			wave.Move(at) // a gap
		} else {
			wave.Line(at)
		}
	}
	own, library := newRasterCanvas(2*longestLibraryStroke, 100), newRasterCanvas(2*longestLibraryStroke, 100)
	for _, c := range []canvas{own, library.Canvas} {
		c.SetColor(color.NRGBA{B: 255, A: 128})
		c.SetLineWidth(4)
		c.Stroke(wave)
	}
	var inked, differing int
	for i, want := range library.picture().Pix {
		if want < 200 {
			inked++
		}
		if math.Abs(float64(own.picture().Pix[i])-float64(want)) > 100 {
			differing++
		}
	}
	if inked < 2000 || differing > inked/100 {
		t.Errorf("of %d inked channels, %d differ", inked, differing)
	}
}
