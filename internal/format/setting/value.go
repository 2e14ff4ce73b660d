// Package setting holds the values of a run's settings, which TensorBoard calls hyperparameters.
package setting

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unique"

	"tbgo/internal/util/csvsafe"
)

// Value is a hyperparameter's value: a finite float64, a string or a bool. Lists, None, non-finite
// numbers and integers that a float64 would round are strings. Nil stands for a missing value.
type Value = any

// None is how Lightning and Ray spell a null in their summaries.
const None = "None"

// MaxText is the length in bytes at which a value's text is cut.
const MaxText = 4096

// Number spells out a number that is not finite.
func Number(value float64) Value {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return Format(value)
	}
	return value
}

// Text makes a text valid UTF-8, and cuts a long one. That ends in a checksum, so that different texts stay different.
func Text(value string) string {
	if len(value) > MaxText {
		return fmt.Sprintf("%s… (%08x)", strings.ToValidUTF8(value[:MaxText], ""), crc32.ChecksumIEEE([]byte(value)))
	}
	return strings.ToValidUTF8(value, "\ufffd")
}

// Name returns a name as it is kept. It lets the trials of a sweep share their names' text.
func Name(name string) string { return unique.Make(Text(name)).Value() }

// Decimal is the pattern of a number.
const Decimal = `[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?`

var decimalPattern = regexp.MustCompile(`^` + Decimal + `$`)

// IsDecimal reports whether a word is a number.
func IsDecimal(word string) bool { return decimalPattern.MatchString(word) }

// Literal reads unquoted text as a number or a boolean, if it spells one.
func Literal(word string) Value {
	switch word {
	case "true", "True", "TRUE":
		return true
	case "false", "False", "FALSE":
		return false
	}
	if decimalPattern.MatchString(word) {
		value, err := strconv.ParseFloat(word, 64)
		if rounded := math.Abs(value) >= 1<<53 && !strings.ContainsAny(word, ".eE"); err == nil && !rounded {
			return value
		}
	}
	return Text(word)
}

// Format prints a value: integers without a fraction, and a missing one as "".
func Format(value Value) string {
	switch value := value.(type) {
	case float64:
		return string(csvsafe.AppendNumber(nil, value))
	case bool:
		return strconv.FormatBool(value)
	case string:
		return value
	}
	return ""
}

// Compare orders values: numbers, then booleans, then text.
func Compare(a, b Value) int {
	x, aIsNumber := a.(float64)
	if y, bIsNumber := b.(float64); aIsNumber && bIsNumber {
		return cmp.Compare(x, y)
	}
	if order := rank(a) - rank(b); order != 0 {
		return order
	}
	return strings.Compare(Format(a), Format(b))
}

func rank(value Value) int {
	switch value.(type) {
	case float64:
		return 0
	case bool:
		return 1
	}
	return 2
}

// TypeOf returns "number", "bool" or "string".
func TypeOf(value Value) string { return [...]string{"number", "bool", "string"}[rank(value)] }
