package figure

import (
	"bytes"
	"fmt"
	"html"
	"math"
	"strings"
)

type svgWriter struct {
	bytes.Buffer
	clips int
}

func (w *svgWriter) printf(format string, args ...any) { fmt.Fprintf(w, format, args...) }

func round(value float64) float64 { return math.Round(value*100) / 100 }

// SVG returns the figure as a document whose text stays text.
func (f *Figure) SVG() []byte {
	w := new(svgWriter)
	w.printf(`<svg xmlns="http://www.w3.org/2000/svg" width="%[1]g" height="%[2]g" viewBox="0 0 %[1]g %[2]g" `+
		`font-family="Helvetica, Arial, sans-serif" stroke-linejoin="round">`+"\n", f.Width, f.Height)
	rectangle(box{right: f.Width, bottom: f.Height}, surfaceColor).writeSVG(w)
	for _, s := range f.shapes {
		s.writeSVG(w)
	}
	w.printf("</svg>\n")
	return w.Bytes()
}

func (w *svgWriter) closeTag(alpha float64) {
	if alpha > 0 {
		w.printf(` opacity="%g"`, alpha)
	}
	w.printf("/>\n")
}

func (p path) writeSVG(w *svgWriter) {
	w.printf(`<path d="`)
	for _, stretch := range stretches(p.points) {
		command := 'M'
		for _, at := range stretch {
			w.printf("%c%g %g", command, round(at.x), round(at.y))
			command = 'L'
		}
	}
	if p.width == 0 {
		w.printf(`" fill="%s"`, p.color)
	} else {
		w.printf(`" fill="none" stroke="%s" stroke-width="%g"`, p.color, p.width)
	}
	if p.dash != nil {
		w.printf(` stroke-dasharray="%s"`, strings.Trim(fmt.Sprint(p.dash), "[]"))
	}
	w.closeTag(p.alpha)
}

func (d dot) writeSVG(w *svgWriter) {
	w.printf(`<circle cx="%g" cy="%g" r="%g" fill="%s"`, round(d.x), round(d.y), d.radius, d.color)
	w.closeTag(d.alpha)
}

// baseline is how far below a label's middle its letters stand, in sizes.
const baseline = 0.35

func (l label) writeSVG(w *svgWriter) {
	anchor := [...]string{"start", "middle", "end"}[int(2*l.anchor)]
	w.printf(`<text x="%g" y="%g" text-anchor="%s" font-size="%g" fill="%s"`, round(l.x), round(l.y+baseline*l.size), anchor, l.size, l.color)
	if l.bold {
		w.printf(` font-weight="600"`)
	}
	if l.upright {
		w.printf(` transform="rotate(-90 %g %g)"`, round(l.x), round(l.y))
	}
	w.printf(">%s</text>\n", html.EscapeString(printable(l.text)))
}

func (g group) writeSVG(w *svgWriter) {
	w.printf(`<g transform="translate(%g %g)">`, g.offset.x, g.offset.y)
	if b := g.clip; b != nil {
		w.clips++
		w.printf(`<clipPath id="plot%[1]d"><rect x="%[2]g" y="%[3]g" width="%[4]g" height="%[5]g"/></clipPath><g clip-path="url(#plot%[1]d)">`,
			w.clips, b.left, b.top, b.right-b.left, b.bottom-b.top)
	}
	for _, s := range g.shapes {
		s.writeSVG(w)
	}
	if g.clip != nil {
		w.printf("</g>")
	}
	w.printf("</g>\n")
}
