// Package markdown renders text from logs as HTML that runs nothing and loads nothing.
package markdown

import (
	"bytes"
	"html"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"
)

var renderer = sync.OnceValue(func() goldmark.Markdown {
	table := extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))
	// Raw HTML passes on to the sanitiser, since people log <br> and <pre>.
	return goldmark.New(goldmark.WithExtensions(table, extension.Strikethrough), goldmark.WithRendererOptions(goldmarkhtml.WithUnsafe()))
})

// elements are those that are rendered. <s> is not among them: in logs it opens a model's sentence.
var elements = []string{"p", "br", "hr", "pre", "code", "blockquote", "b", "strong", "i", "em", "u", "del", "sub", "sup", "span", "div",
	"h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "li", "table", "thead", "tbody", "tr", "th", "td", "details", "summary"}

var (
	imageTag = regexp.MustCompile(`(?i)<img\s[^<>]*>`)
	tagStart = regexp.MustCompile(`</?[^\s<>/]*`)
)

// showUnknownTags keeps tokens such as <unk> and <think> as text, which the sanitiser would drop.
func showUnknownTags(markup string) string {
	return tagStart.ReplaceAllStringFunc(imageTag.ReplaceAllString(markup, "<em>[image]</em>"), func(start string) string {
		if name := strings.ToLower(strings.TrimLeft(start, "</")); name == "a" || name == "!--" || slices.Contains(elements, name) {
			return start
		}
		return "&lt;" + start[1:]
	})
}

var policy = sync.OnceValue(func() *bluemonday.Policy {
	p := bluemonday.NewPolicy()
	p.AllowElements(elements...)
	p.AllowAttrs("align").Matching(regexp.MustCompile(`^(left|center|right)$`)).OnElements("th", "td")
	p.AllowAttrs("start").Matching(bluemonday.Integer).OnElements("ol")
	p.AllowAttrs("href").OnElements("a")
	p.AllowURLSchemes("http", "https", "mailto")
	p.RequireNoReferrerOnLinks(true)
	p.AddTargetBlankToFullyQualifiedLinks(true)
	return p
})

// HTML renders Markdown with tables and fenced code. Images become a placeholder, and unknown tags text.
func HTML(text string) string {
	if text == "" {
		return ""
	}
	var out bytes.Buffer
	if isCostly(text) || renderer().Convert([]byte(text), &out) != nil {
		return "<pre>" + html.EscapeString(text) + "</pre>"
	}
	return strings.TrimSpace(policy().Sanitize(showUnknownTags(out.String())))
}
