package setting

import (
	"fmt"
	"maps"
	"slices"
	"testing"
)

// There are more lists of names than places to share them in, so some meet in one.
func TestValuesHoldWhatTheirMapHeld(t *testing.T) {
	for i := range 4 * len(sharedNames) {
		want := Map{fmt.Sprint("own", i/2): float64(i), "lr": 0.1, "a": "x"}
		got := Of(want)
		if !maps.Equal(got.Map(), want) || !slices.IsSorted(got.Names()) || got.Get(fmt.Sprint("own", i/2)) != float64(i) {
			t.Fatalf("got %v, want %v", got, want)
		}
		if _, has := got.Lookup("b"); has {
			t.Fatal("a missing setting was found")
		}
	}
}
