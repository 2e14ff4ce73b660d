// Package textfile turns a file's bytes into UTF-8. A byte-order mark is dropped, and may announce UTF-16.
// Bytes that are not UTF-8 pass through, so that each costs only itself.
package textfile

import (
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader decodes a stream.
func NewReader(file io.Reader) io.Reader {
	return transform.NewReader(file, unicode.BOMOverride(transform.Nop))
}

// Decode decodes a whole file.
func Decode(data []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // The decoders replace what they cannot read.
	return text
}
