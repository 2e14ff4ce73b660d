package shellwords

import (
	"slices"
	"testing"
)

func TestSplit(t *testing.T) {
	for line, want := range map[string][]string{
		`--tags "loss\d+" --runs 'a\.b'`:  {"--tags", `loss\d+`, "--runs", `a\.b`},
		`--runs #2 --height 3`:            {"--runs", "#2", "--height", "3"},
		`logs  # the user's own`:          {"logs"},
		`a\ b "" "q\"\\\$" x'y z'"w" '#'`: {"a b", "", `q"\\$`, "xy zw", "#"},
	} {
		if got, err := Split(line); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v", line, got, err)
		}
		for _, word := range want {
			if got, _ := Split(Quote(word)); !slices.Equal(got, []string{word}) {
				t.Errorf("%q came back as %q", word, got)
			}
		}
	}
	for _, line := range []string{`a"b`, `'a`, `a\`} {
		if _, err := Split(line); err == nil {
			t.Errorf("%s gave no error", line)
		}
	}
}
