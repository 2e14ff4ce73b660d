package terminal

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"time"
)

const redrawEvery = 200 * time.Millisecond

// ShowProgress draws a bar on stderr, if that is a terminal, until stop erases it. Quick work shows none.
// Measure is called from another goroutine.
func ShowProgress(label string, measure func() (done, total int64)) (stop func()) {
	if !Is(os.Stderr) || os.Getenv("TERM") == "dumb" {
		return func() {}
	}
	stopped := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for erase := ""; ; erase = "\r\x1b[K" {
			select {
			case <-stopped:
				fmt.Fprint(os.Stderr, erase)
				return
			case <-time.After(redrawEvery):
			}
			done, total := measure()
			columns, _ := Size(os.Stderr)
			share, width := min(float64(done)/float64(max(total, 1)), 1), min(max(columns-len(label)-10, 0), 40)
			fmt.Fprintf(os.Stderr, "\r%s [%-*s] %3.0f%%\x1b[K", label, width, strings.Repeat("#", int(share*float64(width))), 100*share)
		}
	})
	return func() {
		close(stopped)
		drawing.Wait()
	}
}
