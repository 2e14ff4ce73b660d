package figure

import (
	"cmp"
	"image"
	"image/color"
	"maps"
	"slices"
)

// paletted keeps the 256 commonest colours that are unlike each other.
// Lines and paper are solid, so they keep theirs; the shades at their edges take the nearest.
func paletted(picture *image.RGBA) *image.Paletted {
	at := func(i int) color.RGBA {
		return color.RGBA{R: picture.Pix[4*i], G: picture.Pix[4*i+1], B: picture.Pix[4*i+2], A: 255}
	}
	out := image.NewPaletted(picture.Rect, nil)
	counts := map[color.RGBA]int{}
	for i := range out.Pix {
		counts[at(i)]++
	}
	commonest := slices.SortedFunc(maps.Keys(counts), func(a, b color.RGBA) int {
		return cmp.Or(counts[b]-counts[a], cmp.Compare(a.R, b.R), cmp.Compare(a.G, b.G), cmp.Compare(a.B, b.B))
	})
	families := map[[3]uint8]bool{}
	for _, c := range commonest {
		if family := [3]uint8{c.R >> 4, c.G >> 4, c.B >> 4}; !families[family] && len(out.Palette) < 256 {
			out.Palette, families[family] = append(out.Palette, c), true
		}
	}
	nearest := map[color.RGBA]uint8{}
	for _, c := range commonest {
		nearest[c] = uint8(out.Palette.Index(c))
	}
	for i := range out.Pix {
		out.Pix[i] = nearest[at(i)]
	}
	return out
}
