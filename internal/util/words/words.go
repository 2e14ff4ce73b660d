// Package words writes the quantities in sentences.
package words

import (
	"fmt"
	"math"
	"strconv"

	"github.com/dustin/go-humanize"
)

// Duration writes seconds as "40 s", "12 min", "4 h 20" or "3 d 5 h".
func Duration(seconds float64) string {
	minutes := int64(math.Round(seconds / 60))
	switch {
	case seconds < 10:
		return Number(math.Round(max(seconds, 0)*100)/100) + " s"
	case seconds < 100:
		return fmt.Sprintf("%.0f s", seconds)
	case minutes < 60:
		return fmt.Sprintf("%d min", minutes)
	case minutes < 48*60 && minutes%60 == 0:
		return fmt.Sprintf("%d h", minutes/60)
	case minutes < 48*60:
		return fmt.Sprintf("%d h %02d", minutes/60, minutes%60)
	}
	return fmt.Sprintf("%d d %d h", minutes/(24*60), minutes/60%24)
}

// Count writes a whole number with commas.
func Count(n int64) string { return humanize.Comma(n) }

// Number writes three significant digits.
func Number(value float64) string {
	if size := math.Abs(value); size >= 100 && size < 1e9 {
		return Count(int64(math.Round(value)))
	}
	return strconv.FormatFloat(value, 'g', 3, 64)
}

// Bytes writes a size as the page, the flags and a job's --mem do, where a KB has 1,024 bytes.
func Bytes[T int64 | float64](bytes T) string {
	size, units := float64(bytes), []string{"B", "KB", "MB", "GB", "TB"}
	for size >= 1024 && len(units) > 1 {
		size, units = size/1024, units[1:]
	}
	return Number(size) + " " + units[0]
}
