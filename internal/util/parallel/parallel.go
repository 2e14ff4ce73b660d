// Package parallel runs numbered pieces of work on several goroutines.
package parallel

import (
	"fmt"

	"golang.org/x/sync/errgroup"
)

// Each calls do for the numbers from 0 to count, at most limit at a time, and returns the first error.
// A panic becomes an error, since no request is on these goroutines' stacks to contain it.
func Each(count, limit int, do func(int) error) error {
	var group errgroup.Group
	group.SetLimit(limit)
	for i := range count {
		group.Go(func() (err error) {
			defer func() {
				if cause := recover(); cause != nil {
					err = fmt.Errorf("internal error: %v", cause)
				}
			}()
			return do(i)
		})
	}
	return group.Wait()
}
