package figure

import (
	"fmt"
	"strings"
	"sync"
	"unicode"

	"codeberg.org/go-fonts/liberation/liberationsansbold"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	xfont "golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// fontFiles have the widths of Helvetica and Arial, which an SVG asks for.
var fontFiles = map[xfont.Weight][]byte{xfont.WeightNormal: liberationsansregular.TTF, xfont.WeightBold: liberationsansbold.TTF}

var fonts = sync.OnceValue(func() map[xfont.Weight]*opentype.Font {
	parsed := map[xfont.Weight]*opentype.Font{}
	for weight, file := range fontFiles {
		var err error
		if parsed[weight], err = opentype.Parse(file); err != nil {
			panic(err)
		}
	}
	return parsed
})

func typeface(bold bool, size float64) font.Face {
	weight := xfont.WeightNormal
	if bold {
		weight = xfont.WeightBold
	}
	return font.Face{Font: font.Font{Typeface: "LiberationSans", Weight: weight, Size: vg.Length(size)}, Face: fonts()[weight]}
}

func hasLetter(letter rune) bool {
	index, _ := fonts()[xfont.WeightNormal].GlyphIndex(nil, letter)
	return index != 0
}

// widthIn takes what the typeface lacks to be square, as most of it is.
func widthIn(face font.Face, text string) vg.Length {
	return face.Width(strings.Map(func(letter rune) rune {
		if hasLetter(letter) {
			return letter
		}
		return '—'
	}, text))
}

func textWidth(text string, size float64) float64 {
	return float64(widthIn(typeface(false, size), text))
}

// printable leaves out what XML cannot hold.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == 0xfffe || r == 0xffff {
			return ' '
		}
		return r
	}, text)
}

// spelled replaces what the typeface lacks with code points, so that names in a PNG or PDF can still be told apart.
func spelled(text string) string {
	var out strings.Builder
	for _, r := range printable(text) {
		if !hasLetter(r) {
			fmt.Fprintf(&out, "[%X]", r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// fitText shortens text from its start, since names differ at their ends.
func fitText(text string, width, size float64) string {
	runes := []rune(text)
	kept := runes[max(len(runes)-200, 0):]
	if len(kept) == len(runes) && textWidth(text, size) <= width {
		return text
	}
	for len(kept) > 1 && textWidth("…"+string(kept), size) > width {
		kept = kept[1:]
	}
	return "…" + string(kept)
}

// wrap breaks text at spaces.
func wrap(text string, width, size float64) (rows []string) {
	for word := range strings.FieldsSeq(text) {
		if last := len(rows) - 1; last >= 0 && textWidth(rows[last]+" "+word, size) <= width {
			rows[last] += " " + word
		} else {
			rows = append(rows, fitText(word, width, size))
		}
	}
	return rows
}
