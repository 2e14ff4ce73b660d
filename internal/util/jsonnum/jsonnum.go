// Package jsonnum writes numbers that JSON lacks as TensorBoard does: as the
// strings "NaN", "Infinity" and "-Infinity".
package jsonnum

import (
	"bytes"
	"math"
	"strconv"
)

// Float is a float64 that survives JSON whatever its value.
type Float float64

// MarshalJSON implements json.Marshaler.
func (f Float) MarshalJSON() ([]byte, error) { return Append(nil, float64(f)), nil }

// UnmarshalJSON implements json.Unmarshaler.
func (f *Float) UnmarshalJSON(text []byte) error {
	value, err := strconv.ParseFloat(string(bytes.Trim(text, `"`)), 64)
	*f = Float(value)
	return err
}

// Append appends the shortest JSON that reads back as exactly the value, and as a float.
func Append(out []byte, value float64) []byte {
	switch size := math.Abs(value); {
	case math.IsNaN(value):
		return append(out, `"NaN"`...)
	case math.IsInf(value, 1):
		return append(out, `"Infinity"`...)
	case math.IsInf(value, -1):
		return append(out, `"-Infinity"`...)
	case size != 0 && (size < 1e-5 || size >= 1e16):
		return strconv.AppendFloat(out, value, 'e', -1, 64)
	case value == math.Trunc(value):
		return strconv.AppendFloat(out, value, 'f', 1, 64)
	}
	return strconv.AppendFloat(out, value, 'f', -1, 64)
}
