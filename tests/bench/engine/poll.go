package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"tbgo/internal/format/tfevent/eventtest"
)

// poll measures, with notifications off, the worst delays among 200 quiet runs and 100,000 checkpoint files.
func poll(command string) {
	home, remove := scratchDir()
	defer remove()
	dir := filepath.Join(home, "logs")
	log := func(run string) string { return filepath.Join(dir, run, eventtest.FileName) }
	var runs []string
	for i := range 200 {
		runs = append(runs, fmt.Sprintf("run%03d", i))
		eventtest.Write(fatal{}, log(runs[i]), eventtest.Points("done", 0, 1, 0))
		for file := range 500 {
			eventtest.Write(fatal{}, filepath.Join(dir, runs[i], fmt.Sprint("checkpoint-", file/10), fmt.Sprint(file, ".pt")))
		}
	}
	yesterday := time.Now().AddDate(0, 0, -1)
	must(0, filepath.WalkDir(dir, func(path string, _ os.DirEntry, _ error) error { return os.Chtimes(path, yesterday, yesterday) }))
	v := start(command, dir, home, "TBGO_POLL_ONLY=1")
	defer v.stop()
	v.loaded(runs)

	var woken, growing, appeared time.Duration
	for i := range 10 {
		eventtest.Append(fatal{}, log(runs[i]), eventtest.Points("loss", 0, 1, 0))
		woken = max(woken, v.delayOf(runs[i], "loss", 0))
		eventtest.Append(fatal{}, log(runs[i]), eventtest.Points("loss", 1, 2, 0))
		growing = max(growing, v.delayOf(runs[i], "loss", 1))
		fresh := runs[100+i] + "/eval"
		eventtest.Write(fatal{}, log(fresh), eventtest.Points("loss", 0, 1, 0))
		appeared = max(appeared, v.delayOf(fresh, "loss", 0))
	}
	busy := v.usage().cpu
	time.Sleep(20 * time.Second)
	fmt.Printf("polling only, worst of 10: a growing file %.2f s, a quiet file %.2f s, a new run %.2f s; idle %.1f%%\n",
		growing.Seconds(), woken.Seconds(), appeared.Seconds(), (v.usage().cpu-busy).Seconds()*5)
}
