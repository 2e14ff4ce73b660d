// Package csvsafe writes CSV cells that a spreadsheet shows and never runs.
package csvsafe

import (
	"math"
	"strconv"
	"strings"
)

// Text guards text that would start a formula with an apostrophe. It does not quote.
func Text(text string) string {
	if text != "" && strings.IndexByte("=+-@\t\r", text[0]) >= 0 {
		return "'" + text
	}
	return text
}

// AppendText appends a guarded cell, quoted if it needs to be.
func AppendText(out []byte, text string) []byte {
	if text = Text(text); !strings.ContainsAny(text, "\",;\t\r\n") {
		return append(out, text...)
	}
	return append(append(append(out, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}

// AppendNumber appends the shortest text that reads back as exactly the value; nan, inf and -inf are spelled as Python does.
func AppendNumber(out []byte, value float64) []byte {
	switch size := math.Abs(value); {
	case math.IsNaN(value):
		return append(out, "nan"...)
	case math.IsInf(value, 1):
		return append(out, "inf"...)
	case math.IsInf(value, -1):
		return append(out, "-inf"...)
	case size != 0 && (size < 1e-5 || size >= 1e16):
		return strconv.AppendFloat(out, value, 'e', -1, 64)
	}
	return strconv.AppendFloat(out, value, 'f', -1, 64)
}
