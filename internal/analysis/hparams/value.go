package hparams

import (
	"cmp"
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

// Values maps hyperparameters' names to their values. Those that this package returns are shared, and must not be changed.
type Values = map[string]Value

// none is how Lightning and Ray spell a null in their summaries.
const none = "None"

// maxText is the length in bytes at which a value's text is cut.
const maxText = 4096

func number(value float64) Value {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return Format(value)
	}
	return value
}

func text(value string) string {
	if len(value) > maxText {
		return strings.ToValidUTF8(value[:maxText], "") + "…"
	}
	return strings.ToValidUTF8(value, "\ufffd")
}

// intern lets the trials of a sweep share their names' text.
func intern(name string) string { return unique.Make(text(name)).Value() }

const decimal = `[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?`

var decimalPattern = regexp.MustCompile(`^` + decimal + `$`)

// literal reads unquoted text as a number or a boolean, if it spells one.
func literal(word string) Value {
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
	return text(word)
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
