// Package markdown renders text from logs as HTML that runs nothing and loads nothing.
package markdown

import (
	"bytes"
	"html"
	"regexp"
	"sync"

	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"
)

// maxRendered is the length beyond which text is shown as it is; parsing can take quadratic time.
const maxRendered = 256 << 10

var renderer = sync.OnceValue(func() goldmark.Markdown {
	table := extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))
	// Raw HTML passes on to the sanitiser, since people log <br> and <pre>.
	return goldmark.New(goldmark.WithExtensions(table, extension.Strikethrough), goldmark.WithRendererOptions(goldmarkhtml.WithUnsafe()))
})

var policy = sync.OnceValue(func() *bluemonday.Policy {
	p := bluemonday.NewPolicy()
	p.AllowElements("p", "br", "hr", "pre", "code", "blockquote", "b", "strong", "i", "em", "u", "del", "s", "sub", "sup", "span", "div",
		"h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "li", "table", "thead", "tbody", "tr", "th", "td", "details", "summary")
	p.AllowAttrs("align").Matching(regexp.MustCompile(`^(left|center|right)$`)).OnElements("th", "td")
	p.AllowAttrs("start").Matching(bluemonday.Integer).OnElements("ol")
	p.AllowAttrs("href").OnElements("a")
	p.AllowURLSchemes("http", "https", "mailto")
	p.RequireNoReferrerOnLinks(true)
	p.AddTargetBlankToFullyQualifiedLinks(true)
	return p
})

// HTML renders Markdown with tables and fenced code. Images are left out.
func HTML(text string) string {
	if text == "" {
		return ""
	}
	var out bytes.Buffer
	if len(text) > maxRendered || renderer().Convert([]byte(text), &out) != nil {
		return "<pre>" + html.EscapeString(text) + "</pre>"
	}
	return string(bytes.TrimSpace(policy().SanitizeBytes(out.Bytes())))
}
