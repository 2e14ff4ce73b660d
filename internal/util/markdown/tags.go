package markdown

import (
	"bytes"
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// People log HTML such as <br> and <pre>, but also code and a language model's tokens. A tag counts as markup
// only if it is well formed, is of a rendered element, and has its partner. Anything else is shown as text.

const (
	imagePlaceholder = "<em>[image]</em>"
	// An attribute needs a value here, so that "a<b and c>d" is no tag.
	tagSyntax = `(?i)^<(/?)([a-z][a-z0-9]*)(?:\s+(?:[a-z-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+)|open))*\s*/?>`
)

var (
	wellFormedTag = regexp.MustCompile(tagSyntax)
	blockElements = []string{"p", "pre", "blockquote", "div", "h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "li", "table", "thead", "tbody", "tr", "th", "td", "details", "summary"}
	closedKey     = parser.NewContextKey()
)

// markupBlocks starts a block of HTML only at a block element that the text closes. After any other tag, Markdown goes on.
type markupBlocks struct{ parser.BlockParser }

func (b markupBlocks) Open(parent ast.Node, reader text.Reader, context parser.Context) (ast.Node, parser.State) {
	closed := context.ComputeIfAbsent(closedKey, func() any {
		lower := bytes.ToLower(reader.Source())
		return slices.DeleteFunc(slices.Clone(blockElements), func(name string) bool { return !bytes.Contains(lower, []byte("</"+name+">")) })
	}).([]string)
	line, _ := reader.PeekLine()
	if tag := wellFormedTag.FindSubmatch(bytes.TrimLeft(line, " ")); tag == nil || !slices.Contains(closed, strings.ToLower(string(tag[2]))) {
		return nil, parser.NoChildren
	}
	return b.BlockParser.Open(parent, reader, context)
}

// keepOnlyMarkup replaces a document's raw HTML by the same with every "<" escaped that starts no markup.
func keepOnlyMarkup(document ast.Node, source []byte) {
	var nodes []ast.Node
	var pieces [][]string                                                               // of each node; every piece but the first starts at a "<"
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // the visitor never fails
		if raw, found := rawOf(node, source); found && entering {
			nodes, pieces = append(nodes, node), append(pieces, strings.Split(raw, "<"))
			return ast.WalkSkipChildren, nil
		}
		return ast.WalkContinue, nil
	})
	open := map[string][]*string{}
	for _, own := range pieces {
		for i := 1; i < len(own); i++ {
			tag := wellFormedTag.FindStringSubmatch("<" + own[i])
			if own[i] = "&lt;" + own[i]; tag == nil {
				continue
			}
			name, closes := strings.ToLower(tag[2]), tag[1] != ""
			switch waiting := open[name]; {
			case name == "img" && len(tag[0]) > len("<img>") && !closes:
				own[i] = imagePlaceholder + own[i][len("&lt;")+len(tag[0])-1:]
			case name == "br" || name == "hr":
				asMarkup(&own[i])
			case name != "a" && !slices.Contains(elements, name):
			case !closes:
				open[name] = append(waiting, &own[i])
			case len(waiting) > 0:
				asMarkup(&own[i])
				asMarkup(waiting[len(waiting)-1])
				open[name] = waiting[:len(waiting)-1]
			}
		}
	}
	for i, node := range nodes {
		markup := ast.NewString([]byte(strings.Join(pieces[i], "")))
		markup.SetCode(true) // written as it is
		node.Parent().ReplaceChild(node.Parent(), node, markup)
	}
}

func asMarkup(piece *string) { *piece = "<" + strings.TrimPrefix(*piece, "&lt;") }

// rawOf returns the HTML that a node stands for, if it is not to be rendered as goldmark would.
func rawOf(node ast.Node, source []byte) (raw string, found bool) {
	switch node := node.(type) {
	case *ast.RawHTML:
		return string(node.Segments.Value(source)), true
	case *ast.HTMLBlock:
		if raw = string(node.Lines().Value(source)); node.HasClosure() {
			raw += string(node.ClosureLine.Value(source))
		}
		return raw, true
	case *ast.Image:
		return imagePlaceholder, true
	case *ast.AutoLink: // such as the token <ctrl:99>
		label := string(node.Label(source))
		return html.EscapeString("<" + label + ">"), node.AutoLinkType == ast.AutoLinkURL && !strings.HasPrefix(label, "http")
	}
	return "", false
}
