package metrics

import (
	"errors"
	"iter"
	"math"
)

// follower reads a curve by step while another is being scanned, and interpolates it linearly. It holds one batch.
type follower struct {
	next func() ([]Row, error, bool)
	stop func()
	// rows are those of the batch that lie beyond the last step asked for, and before is the one before them.
	rows    []Row
	before  Row
	started bool
	err     error
}

var errStopped = errors.New("no more rows are wanted")

func (c curve) follow() *follower {
	f := new(follower)
	f.next, f.stop = iter.Pull2(func(yield func([]Row, error) bool) {
		err := c(func(rows []Row) error {
			if !yield(rows, nil) {
				return errStopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(nil, err)
		}
	})
	return f
}

// value reports false outside the curve's steps. The steps asked for must not fall.
func (f *follower) value(step int64) (float64, bool) {
	for more := true; more && f.err == nil; {
		for len(f.rows) > 0 && f.rows[0].Step <= step {
			f.before, f.rows, f.started = f.rows[0], f.rows[1:], true
		}
		if len(f.rows) > 0 {
			break
		}
		f.rows, f.err, more = f.next()
	}
	switch {
	case f.started && f.before.Step == step:
		return f.before.Y, true
	case !f.started || len(f.rows) == 0:
		return math.NaN(), false
	}
	after := &f.rows[0]
	share := (float64(step) - float64(f.before.Step)) / (float64(after.Step) - float64(f.before.Step))
	return f.before.Y + share*(after.Y-f.before.Y), true
}

// joined looks the other curves up at each row's step, and lets combine change the row.
// Rows outside another curve's steps, or that combine refuses, are left out. No curve's steps may fall.
func (c curve) joined(others []curve, combine func(row *Row, values []float64) bool) curve {
	return func(visit func([]Row) error) error {
		followers, values := make([]*follower, len(others)), make([]float64, len(others))
		for i, other := range others {
			followers[i] = other.follow()
			defer followers[i].stop()
		}
		return c(func(rows []Row) error {
			kept := rows[:0]
			for i := range rows {
				row, inside := &rows[i], true
				for n := 0; n < len(followers) && inside; n++ {
					values[n], inside = followers[n].value(row.Step)
				}
				if inside && combine(row, values) {
					kept = append(kept, *row)
				}
			}
			for _, f := range followers {
				if f.err != nil {
					return f.err
				}
			}
			return visit(kept)
		})
	}
}
