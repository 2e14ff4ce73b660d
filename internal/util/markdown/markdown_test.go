package markdown

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

var examples = map[string]string{
	"<s> the <unk> sat </s><pad>":                   "<p>&lt;s&gt; the &lt;unk&gt; sat &lt;/s&gt;&lt;pad&gt;</p>",
	"<think>\n1 < 2\n</think>":                      "<p>&lt;think&gt;\n1 &lt; 2\n&lt;/think&gt;</p>",
	"<think>\n**yes**\n# Plan":                      "<p>&lt;think&gt;\n<strong>yes</strong></p>\n<h1>Plan</h1>",
	"if a<b and c>d":                                "<p>if a&lt;b and c&gt;d</p>",
	"<p> *one* <i> <ctrl:99> <img> </b>":            "<p>&lt;p&gt; <em>one</em> &lt;i&gt; &lt;ctrl:99&gt; &lt;img&gt; &lt;/b&gt;</p>",
	"[user]: hello":                                 "<p>[user]: hello</p>",
	"<pre>\n*a*\n\nb<i and c>d\n</pre>\n\n<b>x</b>": "<pre>\n*a*\n\nb&lt;i and c&gt;d\n</pre>\n<p><b>x</b></p>",
	"a <script>alert(1)</script>":                   "<p>a &lt;script&gt;alert(1)&lt;/script&gt;</p>",
	"<|im_start|> `<b>` ~~old~~<BR/>":               "<p>&lt;|im_start|&gt; <code>&lt;b&gt;</code> <del>old</del><br/></p>",
	"![plot](http://example.invalid/x)":             "<p><em>[image]</em></p>",
	`<p onclick="f()">a</p>`:                        "<p>a</p>",
	"[run](javascript:f()) <!-- note -->":           "<p>run &lt;!-- note --&gt;</p>",
}

func TestHTML(t *testing.T) {
	for text, want := range examples {
		if got := HTML(text); got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func FuzzOnlyInertMarkupIsLeft(f *testing.F) {
	for text := range examples {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for tokens := html.NewTokenizer(strings.NewReader(HTML(text))); tokens.Next() != html.ErrorToken; {
			token := tokens.Token()
			if token.Type != html.TextToken && token.Data != "a" && !slices.Contains(elements, token.Data) {
				t.Fatalf("%q left %s", text, token)
			}
			for _, attribute := range token.Attr {
				if !slices.Contains([]string{"align", "start", "href", "rel", "target"}, attribute.Key) {
					t.Fatalf("%q left %s", text, token)
				}
			}
		}
	})
}
