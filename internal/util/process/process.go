// Package process identifies local processes, across the reuse of their ids.
package process

import (
	"context"
	"errors"
	"time"
)

// ErrEnded is the cause of a context that Process.Bound cancelled.
var ErrEnded = errors.New("the process has ended")

const pollInterval = 500 * time.Millisecond

// Process is one process's life on this host.
type Process struct {
	PID   int    `json:"pid"`
	Birth string `json:"birth"`
}

// Find returns the running process with this id.
func Find(pid int) (Process, bool) {
	birth, ok := birthOf(pid)
	return Process{pid, birth}, ok
}

// Alive reports whether the process still runs.
func (p Process) Alive() bool {
	now, ok := Find(p.PID)
	return ok && now == p
}

// Bound returns a context that ends, with ErrEnded, when the process does.
func (p Process) Bound(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(parent)
	go func() {
		for ticks := time.Tick(pollInterval); p.Alive(); {
			select {
			case <-ticks:
			case <-ctx.Done():
				return
			}
		}
		cancel(ErrEnded)
	}()
	return ctx, func() { cancel(nil) }
}
