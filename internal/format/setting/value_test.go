package setting

import "testing"

func TestAPrintedIDStaysText(t *testing.T) {
	for word, want := range map[string]Value{
		"007": "007", "0412": "0412", "1234e56": "1234e56", "12345e6": "12345e6", "adam": "adam", "True": true,
		"7": 7.0, "0": 0.0, "0.07": 0.07, "-0.5": -0.5, "1e5": 1e5, "100e3": 1e5, "1e-05": 1e-5, "1.50": 1.5, "1024": 1024.0,
	} {
		if got := Printed(word); got != want {
			t.Errorf("%s is read as %#v, want %#v", word, got, want)
		}
	}
}
