package figure

import (
	"fmt"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

// em is the size at which glyphs are read, before they are scaled.
const em = fixed.Int26_6(1024 << 6)

// typeface has about the widths of Helvetica, which an SVG asks for.
var typeface = sync.OnceValue(func() *sfnt.Font {
	parsed, err := sfnt.Parse(goregular.TTF)
	if err != nil {
		panic(err)
	}
	return parsed
})

func glyphOf(buffer *sfnt.Buffer, r rune) (glyph sfnt.GlyphIndex, advance float64) {
	glyph, _ = typeface().GlyphIndex(buffer, r)
	if glyph == 0 {
		return 0, 1 // Most of what it lacks is square.
	}
	width, _ := typeface().GlyphAdvance(buffer, glyph, em, font.HintingNone)
	return glyph, float64(width) / float64(em)
}

func textWidth(text string, size float64) (width float64) {
	var buffer sfnt.Buffer
	for _, r := range text {
		_, advance := glyphOf(&buffer, r)
		width += advance * size
	}
	return width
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

// spelled replaces what the typeface lacks with code points, so that a PNG's names can still be told apart.
func spelled(text string) string {
	var buffer sfnt.Buffer
	var out strings.Builder
	for _, r := range printable(text) {
		if glyph, _ := glyphOf(&buffer, r); glyph == 0 {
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
