package media

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"tbgo/internal/format/pb"
	"tbgo/internal/format/tfevent"
)

// Bucket counts the values between two edges.
type Bucket struct{ Left, Right, Count float64 }

// Histogram is a list of buckets from left to right.
type Histogram []Bucket

const maxBuckets = 1 << 17

// DecodeHistogram reads either encoding.
func DecodeHistogram(value *pb.Value) (Histogram, error) {
	decode := tensorHistogram
	if value.GetHisto() != nil {
		decode = legacyHistogram
	}
	h, err := decode(value)
	if at := slices.IndexFunc(h, func(b Bucket) bool { return !(b.Count >= 0) || math.IsInf(b.Count, 1) }); at >= 0 {
		return nil, fmt.Errorf("the histogram's bucket %d has the count %v", at, h[at].Count)
	}
	return h, err
}

func tensorHistogram(value *pb.Value) (Histogram, error) {
	if shape := tfevent.Shape(value.GetTensor()); len(shape) != 2 || shape[1] != 3 {
		return nil, fmt.Errorf("a histogram needs a tensor of shape [k 3], and this has %v", shape)
	}
	numbers, err := tfevent.Numbers(value.GetTensor(), 3*maxBuckets)
	h := make(Histogram, len(numbers)/3)
	for i := range h {
		h[i] = Bucket{numbers[3*i], numbers[3*i+1], numbers[3*i+2]}
	}
	return h, err
}

// legacyHistogram drops the empty buckets at both ends, and moves the outer edges to the true extremes.
func legacyHistogram(value *pb.Value) (Histogram, error) {
	histo := value.GetHisto()
	limits, counts := histo.GetBucketLimit(), histo.GetBucket()
	if len(limits) != len(counts) {
		return nil, fmt.Errorf("the histogram has %d bucket limits for %d counts", len(limits), len(counts))
	}
	if len(counts) > maxBuckets {
		return nil, fmt.Errorf("the histogram has %d buckets, more than the limit of %d", len(counts), maxBuckets)
	}
	h := make(Histogram, len(counts))
	for i := range h {
		h[i] = Bucket{limits[max(i-1, 0)], limits[i], counts[i]}
	}
	if h = h.trimmed(); len(h) > 0 {
		h[0].Left, h[len(h)-1].Right = histo.GetMin(), histo.GetMax()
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
		if out[i] = low; share > 0 && low != high {
			out[i] = low*(1-share) + high*share
		}
	}
	return out
}

// drawable clamps infinite edges, and refuses those that have no place on an axis.
func (h Histogram) drawable() (Histogram, error) {
	h = h.trimmed()
	for i, b := range h {
		if math.IsNaN(b.Left) || math.IsNaN(b.Right) {
			return nil, errors.New("the histogram's edges are NaN, so its values were not all finite")
		}
		h[i].Left, h[i].Right = finite(min(b.Left, b.Right)), finite(max(b.Left, b.Right))
	}
	return h, nil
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
