package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"tbgo/internal/format/tfevent/eventtest"
)

// warmRuns reads a generated directory into the page cache, and returns its runs.
func warmRuns(logdir string) (runs []string) {
	for _, path := range must(filepath.Glob(filepath.Join(logdir, "run*", eventtest.FileName))) {
		runs = append(runs, filepath.Base(filepath.Dir(path)))
		file := must(os.Open(path))
		must(io.Copy(io.Discard, file))
		_ = file.Close()
	}
	return runs
}

func race(name, command, logdir string) {
	runs := warmRuns(logdir)
	live := filepath.Join(logdir, "live", eventtest.FileName)
	eventtest.Write(fatal{}, live, eventtest.Points("live", 0, 1, 0))
	defer os.RemoveAll(filepath.Dir(live))
	home, remove := scratchDir()
	defer remove()

	report := medianLoad(command, logdir, runs) + ", " + firstStart(command, logdir, home, runs, live)
	v := start(command, logdir, home)
	defer v.stop()
	fmt.Printf("  %-12s %s, reopened %.3f s\n", name, report, v.loaded(runs).Seconds())
}

// medianLoad starts the viewer five times, each with an empty cache.
func medianLoad(command, logdir string, runs []string) string {
	const starts = 5
	var times []time.Duration
	var peaks []int
	for range starts {
		home, remove := scratchDir()
		v := start(command, logdir, home)
		times, peaks = append(times, v.loaded(runs)), append(peaks, v.usage().peakMB)
		v.stop()
		remove()
	}
	slices.Sort(times)
	slices.Sort(peaks)
	return fmt.Sprintf("loaded %.3f s in %d MB", times[starts/2].Seconds(), peaks[starts/2])
}

func firstStart(command, logdir, home string, runs []string, live string) string {
	v := start(command, logdir, home)
	defer v.stop()
	up := await(v.started, func() bool { return v.get("/data/environment", new(any)) })
	v.loaded(runs)
	spike := slices.ContainsFunc(v.scalars(runs[0], "group0/metric0"), func(point [3]float64) bool { return point[2] == 50 })
	time.Sleep(5 * time.Second)
	busy := v.usage().cpu
	time.Sleep(10 * time.Second)
	idle := (v.usage().cpu - busy).Seconds() / 10
	var delays []time.Duration
	for step := int64(1); step <= 5; step++ {
		time.Sleep(time.Duration(step) * 370 * time.Millisecond)
		eventtest.Append(fatal{}, live, eventtest.Points("live", step, step+1, 0))
		delays = append(delays, v.delayOf("live", "live", step))
	}
	slices.Sort(delays)
	return fmt.Sprintf("first answer %.3f s, later peak %d MB, spike kept %v, idle %.1f%%, new point %d ms",
		up.Seconds(), v.usage().peakMB, spike, 100*idle, delays[2].Milliseconds())
}

// loaded returns the time from the start until every run's last record is served and listed.
func (v *viewer) loaded(runs []string) time.Duration {
	// A sample first, since listing every tag would slow the load.
	for i := len(runs) - 1; i >= 0; i -= max(1, len(runs)/20) {
		await(v.started, func() bool { return len(v.scalars(runs[i], "done")) == 1 })
	}
	return await(v.started, func() bool {
		var tags map[string]struct{ Done *struct{} }
		return v.get("/data/plugin/scalars/tags", &tags) && !slices.ContainsFunc(runs, func(run string) bool { return tags[run].Done == nil })
	})
}
