// Package sheet reads the projector's tables of numbers and labels, as programs
// write them and as spreadsheets save them.
package sheet

import (
	"bufio"
	"bytes"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// decoded drops a byte-order mark and turns UTF-16 into UTF-8.
func decoded(r io.Reader) io.Reader {
	buffered := bufio.NewReader(r)
	head, _ := buffered.Peek(512) // a read error comes again on the next read
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	switch {
	case bytes.HasPrefix(head, []byte("\xef\xbb\xbf")):
		_, _ = buffered.Discard(3)
	case bytes.HasPrefix(head, []byte("\xff\xfe")), zeros[1] > len(head)/4:
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Reader(buffered)
	case bytes.HasPrefix(head, []byte("\xfe\xff")), zeros[0] > len(head)/4:
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder().Reader(buffered)
	}
	return buffered
}

// Text returns a file as UTF-8 with "\n" line ends. What is neither UTF-8 nor
// UTF-16 is read as Windows-1252, and guessed is then true.
func Text(data []byte) (text string, guessed bool) {
	data, _ = io.ReadAll(decoded(bytes.NewReader(data))) // the decoders replace what they cannot read
	if guessed = !utf8.Valid(data); guessed {
		data, _ = charmap.Windows1252.NewDecoder().Bytes(data)
	}
	text = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n").Replace(string(data))
	if !strings.Contains(strings.TrimSuffix(text, "\n"), "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	return strings.TrimSuffix(text, "\x1a"), guessed
}

// isSeparatorHint recognises Excel's first line, such as "sep=;".
func isSeparatorHint(line string) bool { return len(line) == 5 && strings.HasPrefix(line, "sep=") }

// number reads a cell, allowing quotes, padding, a decimal comma and a typographic minus.
func number(cell string) (float64, bool) {
	if value, err := strconv.ParseFloat(cell, 64); err == nil {
		return value, true
	}
	cell = strings.Replace(strings.Trim(cell, " \u00a0\""), ",", ".", 1)
	value, err := strconv.ParseFloat(strings.ReplaceAll(cell, "−", "-"), 64)
	return value, err == nil
}

// quoted shortens a cell for a message.
func quoted(cell string) string {
	if runes := []rune(cell); len(runes) > 40 {
		cell = string(runes[:40]) + "…"
	}
	return strconv.Quote(cell)
}
