package markdown

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

var examples = map[string]string{
	"<s> the <unk> sat </s><pad>":         "<p>&lt;s&gt; the &lt;unk&gt; sat &lt;/s&gt;&lt;pad&gt;</p>",
	"<think>\n1 < 2\n</think>":            "&lt;think&gt;\n1 &lt; 2\n&lt;/think&gt;",
	"a <script>alert(1)</script>":         "<p>a &lt;script&gt;alert(1)&lt;/script&gt;</p>",
	"<|im_start|> `<b>` ~~old~~<BR/>":     "<p>&lt;|im_start|&gt; <code>&lt;b&gt;</code> <del>old</del><br/></p>",
	"![plot](http://example.invalid/x)":   "<p><em>[image]</em></p>",
	`<p onclick="f()">a</p>`:              "<p>a</p>",
	"[run](javascript:f()) <!-- note -->": "<p>run </p>",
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
