package setting

import (
	"fmt"
	"math"
	"testing"
	"unsafe"
)

func TestSharedValuesStayWhatTheyAre(t *testing.T) {
	for _, value := range []Value{0.0, math.Copysign(0, -1), 0.0, "0", false, "", nil, 0.5} {
		if got, want := fmt.Sprintf("%#v", Shared(value)), fmt.Sprintf("%#v", value); got != want {
			t.Errorf("%s became %s", want, got)
		}
	}
	first, second := Shared(fmt.Sprint("adam", 1)).(string), Shared(fmt.Sprint("adam", 1)).(string)
	if unsafe.StringData(first) != unsafe.StringData(second) {
		t.Error("a repeated text is kept twice")
	}
}
