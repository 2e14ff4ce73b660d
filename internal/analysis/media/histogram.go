package media

import (
	"fmt"
	"math"
	"slices"

	"tbgo/internal/format"
)

// Histogram is a list of buckets from left to right.
type Histogram []format.Bucket

// checkedHistogram refuses counts that are none.
func checkedHistogram(h Histogram) (Histogram, error) {
	if at := slices.IndexFunc(h, func(b format.Bucket) bool { return !(b.Count >= 0) || math.IsInf(b.Count, 1) }); at >= 0 {
		return nil, fmt.Errorf("the histogram's bucket %d has the count %v", at, h[at].Count)
	}
	return h, nil
}

func (h Histogram) trimmed() Histogram {
	for len(h) > 0 && h[0].Count == 0 {
		h = h[1:]
	}
	for len(h) > 0 && h[len(h)-1].Count == 0 {
		h = h[:len(h)-1]
	}
	return h
}

// Total is the number of values.
func (h Histogram) Total() (total float64) {
	for _, b := range h {
		total += b.Count
	}
	return total
}

// BasisPoints are the percentiles of a distribution, in hundredths of a percent: the
// extremes, the median, and a normal distribution's half, one and one and a half deviations.
var BasisPoints = [...]float64{0, 668, 1587, 3085, 5000, 6915, 8413, 9332, 10000}

// Percentiles interpolates at BasisPoints, as TensorBoard does.
func (h Histogram) Percentiles() (out [len(BasisPoints)]float64) {
	if len(h) == 0 {
		return out
	}
	least, most, total := h[0].Left, h[len(h)-1].Right, h.Total()
	at, before := 0, 0.0
	for i, point := range BasisPoints {
		wanted := point / 10000 * total
		for at < len(h) && before+h[at].Count <= wanted {
			before += h[at].Count
			at++
		}
		if at == len(h) {
			out[i] = most
			continue
		}
		low, high := least, min(h[at].Right, most)
		if before > 0 {
			low = max(h[at-1].Right, least)
		}
		share := (wanted - before) / h[at].Count
		out[i] = low
		if share > 0 && low != high {
			out[i] = low*(1-share) + high*share
		}
	}
	return out
}

// divergence says how a histogram's values were not finite: "infinite", "NaN", or "" if they all were.
// Writers give such a tensor edges that are not finite, and TensorFlow gives it no counts either.
func (h Histogram) divergence() string {
	infinite := func(b format.Bucket) bool { return math.IsInf(b.Left, 0) || math.IsInf(b.Right, 0) }
	counted := h.trimmed()
	switch {
	case slices.ContainsFunc(counted, infinite), len(counted) == 0 && slices.ContainsFunc(h, infinite):
		return "infinite"
	case slices.ContainsFunc(h, hasNaNEdge):
		return "NaN"
	}
	return ""
}

func hasNaNEdge(b format.Bucket) bool { return math.IsNaN(b.Left) || math.IsNaN(b.Right) }

// drawable returns a copy with infinite edges clamped, or nil if no value is known to lie anywhere on an axis.
func (h Histogram) drawable() Histogram {
	placed := func(b format.Bucket) bool { return b.Count > 0 && !math.IsInf(b.Left, 0) && !math.IsInf(b.Right, 0) }
	if slices.ContainsFunc(h, hasNaNEdge) || !slices.ContainsFunc(h, placed) {
		return nil
	}
	h = slices.Clone(h.trimmed())
	for i, b := range h {
		h[i].Left, h[i].Right = finite(min(b.Left, b.Right)), finite(max(b.Left, b.Right))
	}
	return h
}

func finite(value float64) float64 { return max(-math.MaxFloat64, min(value, math.MaxFloat64)) }

// Rebin shares the counts among equal bins, by overlap. What lies outside is left out.
func (h Histogram) Rebin(span Span, bins int) []float32 {
	counts := make([]float64, bins)
	// Halves, so that a span from -1e308 to 1e308 does not overflow.
	place := func(value float64) float64 { return (value/2 - span[0]/2) / (span[1]/2 - span[0]/2) * float64(bins) }
	for _, b := range h {
		if b.Count == 0 || b.Right < span[0] || b.Left > span[1] {
			continue
		}
		left, right := max(b.Left, span[0]), min(b.Right, span[1])
		count := b.Count
		if width := b.Right/2 - b.Left/2; width > 0 {
			count *= (right/2 - left/2) / width
		}
		from, to := place(left), place(right)
		if !(to > from) {
			counts[max(0, min(int(from), bins-1))] += count
			continue
		}
		for bin := int(from); bin < bins && float64(bin) < to; bin++ {
			counts[bin] += count * (min(to, float64(bin+1)) - max(from, float64(bin))) / (to - from)
		}
	}
	out := make([]float32, bins)
	for i, count := range counts {
		out[i] = float32(min(count, math.MaxFloat32))
	}
	return out
}
