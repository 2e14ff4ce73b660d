package main

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strconv"
	"time"
)

// raceTBLike measures tb-like, which has flags and routes of its own. It has loaded when it has converted every run.
func raceTBLike(command, logdir string) {
	runs := warmRuns(logdir)
	home, remove := scratchDir()
	defer remove()
	once := func() (up, loaded time.Duration, peakMB int) {
		v := launch([]string{command, logdir, "--cache-dir", filepath.Join(home, "cache"), "--jobs", strconv.Itoa(runtime.NumCPU())}, home)
		defer v.stop()
		up = await(v.started, func() bool { return v.get("/api/config", new(any)) })
		loaded = await(v.started, func() bool {
			var status struct {
				Runs int `json:"num_runs"`
			}
			peakMB = max(peakMB, v.usage().nowMB) // its workers come and go
			if v.get("/api/status", &status) && status.Runs >= len(runs) {
				return true
			}
			time.Sleep(200 * time.Millisecond)
			return false
		})
		return up, loaded, peakMB
	}
	up, loaded, peakMB := once()
	_, reopened, _ := once()
	fmt.Printf("  %-12s first answer %.3f s, loaded %.3f s, peak %d MB, reopened %.3f s\n", "tb-like", up.Seconds(), loaded.Seconds(), peakMB, reopened.Seconds())
}
