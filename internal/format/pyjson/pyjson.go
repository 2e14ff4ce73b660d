// Package pyjson takes apart JSON as Python writes it, with bare NaN and Infinity, which encoding/json
// refuses. It copies nothing, since it runs for every row of a log.
package pyjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"tbgo/internal/util/decimal"
)

// The ways in which a text is no JSON.
var (
	ErrShort  = errors.New("it ends too soon")
	ErrSyntax = errors.New("it is not valid JSON")
)

func skipSpace(data []byte, at int) int {
	for at < len(data) && data[at] <= ' ' && data[at] != 0 {
		at++
	}
	return at
}

func stringEnd(data []byte, at int) (int, error) {
	for at++; at < len(data); at++ {
		switch data[at] {
		case '"':
			return at + 1, nil
		case '\\':
			at++
		}
	}
	return 0, ErrShort
}

// valueEnd only matches brackets. What is between them is checked by whoever looks into it.
func valueEnd(data []byte, at int) (end int, err error) {
	for start, depth := at, 0; at < len(data); {
		switch data[at] {
		case '"':
			if at, err = stringEnd(data, at); err != nil || depth == 0 {
				return at, err
			}
			continue
		case '{', '[':
			depth++
		case '}', ']':
			if depth == 1 {
				return at + 1, nil
			}
			depth--
			fallthrough
		case ',', ' ', '\t', '\r', '\n':
			if depth <= 0 && at == start {
				return 0, ErrSyntax
			} else if depth <= 0 {
				return at, nil
			}
		}
		at++
	}
	return 0, ErrShort
}

// Members visits an object's keys, without their quotes, and its values as they are written.
func Members(object []byte, visit func(key, value []byte)) error {
	return each(object, '{', '}', visit)
}

// Elements visits a list's values as they are written.
func Elements(list []byte, visit func(value []byte)) error {
	return each(list, '[', ']', func(_, value []byte) { visit(value) })
}

func each(data []byte, opening, closing byte, visit func(key, value []byte)) error {
	at := 0
	// expect steps over one of two signs.
	expect := func(a, b byte) (byte, error) {
		if at = skipSpace(data, at); at == len(data) {
			return 0, ErrShort
		}
		if at++; data[at-1] != a && data[at-1] != b {
			return 0, ErrSyntax
		}
		return data[at-1], nil
	}
	sign, err := expect(opening, opening)
	if at = skipSpace(data, at); err == nil && at < len(data) && data[at] == closing {
		sign, at = closing, at+1
	}
	for err == nil && sign != closing {
		var key []byte
		if opening == '{' {
			if _, err = expect('"', '"'); err != nil {
				return err
			}
			start := at
			if at, err = stringEnd(data, at-1); err != nil {
				return err
			}
			if key = data[start : at-1]; bytes.IndexByte(key, '\\') >= 0 {
				key = []byte(Text(data[start-1 : at]))
			}
			if _, err = expect(':', ':'); err != nil {
				return err
			}
		}
		start := skipSpace(data, at)
		if at, err = valueEnd(data, start); err != nil {
			return err
		}
		visit(key, data[start:at])
		sign, err = expect(',', closing)
	}
	if err == nil && skipSpace(data, at) < len(data) {
		return ErrSyntax
	}
	return err
}

// Fields returns an object's values by key, as far as it is sound.
func Fields(object []byte) map[string][]byte {
	fields := map[string][]byte{}
	_ = Members(object, func(key, value []byte) { fields[string(key)] = value })
	return fields
}

// List returns a list's values, as far as it is sound.
func List(list []byte) (values [][]byte) {
	_ = Elements(list, func(value []byte) { values = append(values, value) })
	return values
}

// Is reports whether a value starts with a sign: a quote, a brace or a bracket.
func Is(value []byte, sign byte) bool { return len(value) > 0 && value[0] == sign }

// Number reads a number, NaN or an infinity.
func Number(value []byte) (float64, bool) {
	if len(value) == 0 || value[0] > '9' && value[0] != 'N' && value[0] != 'I' || value[0] == '"' {
		return 0, false
	}
	return decimal.Parse(value)
}

// Text returns a string's content, "" for null, and any other value as it is written.
func Text(value []byte) string {
	var text string
	if string(value) != "null" && (!Is(value, '"') || json.Unmarshal(value, &text) != nil) {
		return strings.ToValidUTF8(string(value), "\ufffd")
	}
	return text
}
