package format

import (
	"fmt"
	"unicode/utf8"
)

// EscapeInvalid spells out the bytes that are not UTF-8, so that tags and folders named in another encoding stay apart.
func EscapeInvalid(name string) string {
	if utf8.ValidString(name) {
		return name
	}
	var out []byte
	for len(name) > 0 {
		r, size := utf8.DecodeRuneInString(name)
		if r == utf8.RuneError && size == 1 {
			out = fmt.Appendf(out, `\x%02x`, name[0])
		} else {
			out = append(out, name[:size]...)
		}
		name = name[size:]
	}
	return string(out)
}
