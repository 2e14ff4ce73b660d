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
		"lists within lists":              strings.Repeat("- ", 100_000) + "a",
		"empty lines in a deep list":      strings.Repeat("1. ", 3000) + "a" + strings.Repeat("\n", 200_000),
	} {
		if !strings.HasPrefix(HTML(text), "<pre>") {
			t.Errorf("%s was rendered", name)
		}
	}
	if !strings.HasPrefix(HTML("- a\n    - b\n        > 1. c\n\n"+strings.Repeat("-", 200)), "<ul>") {
		t.Error("a nested list was not rendered")
	}
	table := "|a|b|\n|-|-|\n" + strings.Repeat("|`learning_rate`|*0.1*|\n", 5000)
	if !strings.HasPrefix(HTML(table), "<table>") {
		t.Error("a long table was not rendered")
	}
}
