package format

import "math"

// A format without a clock gives its points their rows' numbers, counted from a moment that no clock shows.
// They keep the order of writing, and can be told from times wherever a point goes.
const rowEpoch = -(1 << 52)

// RowClock returns the wall of a row that has no time.
func RowClock(row int64) float64 { return float64(rowEpoch + row) }

// IsTime reports whether a point's wall is a time, and not a RowClock.
func IsTime(wall float64) bool { return !(wall < rowEpoch/2) }

// TimeOrNaN returns a point's time, or NaN if it has none.
func TimeOrNaN(wall float64) float64 {
	if !IsTime(wall) {
		return math.NaN()
	}
	return wall
}
