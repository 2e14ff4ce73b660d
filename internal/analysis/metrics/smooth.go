package metrics

import (
	"math"

	"tbgo/internal/store/series"
)

// Active reports whether the smoothing changes anything.
func (s Smoothing) Active() bool {
	return s.Kind == "min" || s.Kind == "max" || s.Kind == "ema" && s.Weight > 0 || s.Kind == "mean" && s.Window > 1
}

// densePoints is where a curve stops being sparse. From there on, the default smoothing lags by under 1% of its length.
const densePoints = 200

// of returns the smoothing of a curve of so many points.
func (s Smoothing) of(points int) Smoothing {
	if s.OnlyDense && points < densePoints {
		return Smoothing{}
	}
	return s
}

// smoothed sets each row's Y. NaN and infinities pass through, and leave the state alone.
func (c curve) smoothed(s Smoothing) curve {
	if !s.Active() {
		return c
	}
	return c.through(func() (func([]Row) []Row, error) {
		switch s.Kind {
		case "ema":
			return debiasedAverage(s.Weight), nil
		case "mean":
			return runningMean(s.Window), nil
		case "min":
			return bestSoFar(-1), nil
		}
		return bestSoFar(1), nil
	})
}

// debiasedAverage is TensorBoard's smoothing, rearranged so that a constant stays exactly constant.
func debiasedAverage(weight float64) func([]Row) []Row {
	var average, rate float64
	power := 1.0
	return func(rows []Row) []Row {
		current := average
		for i := range rows {
			if row := &rows[i]; series.Finite(row.Raw) {
				if power > 1e-17 {
					power *= weight
					rate = (1 - weight) / (1 - power)
				}
				current += (row.Raw - current) * rate
				row.Y = current
			}
		}
		average = current
		return rows
	}
}

// runningMean averages the last window values. It never subtracts, so a huge value leaves no residue.
func runningMean(window int) func([]Row) []Row {
	var block, tails []float64 // this block's values; sums of the last block's from each index on
	var sum float64
	return func(rows []Row) []Row {
		for i := range rows {
			row := &rows[i]
			if !series.Finite(row.Raw) {
				continue
			}
			if len(block) == window {
				for n := window - 2; n >= 0; n-- {
					block[n] += block[n+1]
				}
				block, tails, sum = tails[:0], append(block, 0), 0
			}
			block, sum = append(block, row.Raw), sum+row.Raw
			if tails == nil {
				row.Y = sum / float64(len(block))
			} else {
				row.Y = (sum + tails[len(block)]) / float64(window)
			}
		}
		return rows
	}
}

func bestSoFar(sign float64) func([]Row) []Row {
	best := math.Inf(-1)
	return func(rows []Row) []Row {
		for i := range rows {
			if row := &rows[i]; series.Finite(row.Raw) {
				best = max(best, sign*row.Raw)
				row.Y = sign * best
			}
		}
		return rows
	}
}
