package markdown

import (
	"strings"
	"testing"
)

func TestCostlyTextIsShownAsItIs(t *testing.T) {
	for name, text := range map[string]string{
		"a wide header above plain lines": strings.Repeat("|a", 3000) + "\n" + strings.Repeat("|-", 3000) + "\n" + strings.Repeat("x\n", 2000),
		"links that never close":          strings.Repeat("[a](b", 50_000),
		"quotes within quotes":            strings.Repeat(">", 100_000),
	} {
		if !strings.HasPrefix(HTML(text), "<pre>") {
			t.Errorf("%s was rendered", name)
		}
	}
	table := "|a|b|\n|-|-|\n" + strings.Repeat("|`learning_rate`|*0.1*|\n", 5000)
	if !strings.HasPrefix(HTML(table), "<table>") {
		t.Error("a long table was not rendered")
	}
}
