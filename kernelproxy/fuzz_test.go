package kernelproxy

import (
	"bufio"
	"bytes"
	"strings"
	"testing"
)

func FuzzFramesStayWithinTheLimit(f *testing.F) {
	f.Add([]byte("\x01\x02ab\x00\x01c\x04\x07\x04PING\x00\x00\x02\x00\x00\x00\x00\x00\x00\x00\x01d"))
	f.Add([]byte("\x02\xff\xff\xff\xff\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, data []byte) {
		const limit, longHeader = 100, 9
		w := &wire{in: bufio.NewReader(bytes.NewReader(data)), greeted: true, limit: limit}
		var passed []byte
		for w.fill() == nil {
			if w.ready.Len() > limit+longHeader {
				t.Fatalf("a frame of %d bytes was let through", w.ready.Len())
			}
			passed = append(passed, w.ready.Next(w.ready.Len())...)
		}
		if !bytes.HasPrefix(data, passed) {
			t.Fatalf("%q became %q", data, passed)
		}
	})
}

func FuzzOtherCellsStayAsTheyAre(f *testing.F) {
	f.Add("# a note\n%load_ext tbgo\n %tbgo --logdir $HOME\nx <- 1")
	f.Add("x = '''\n%tbgo\n'''")
	f.Fuzz(func(t *testing.T, code string) {
		arguments, rest, found := splitCell(code)
		if !found && (len(arguments) > 0 || rest != "" && rest != code) {
			t.Fatalf("%q became %q and %q", code, arguments, rest)
		}
		if rest != "" && strings.Count(rest, "\n") != strings.Count(code, "\n") {
			t.Fatalf("the line numbers of %q moved", code)
		}
	})
}
