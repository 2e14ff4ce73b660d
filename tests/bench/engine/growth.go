package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	et "tbgo/internal/format/tfevent/eventtest"
)

// growth measures two kinds of directory at two sizes each. Their logs are kept in dir for the next time.
func growth(tbgo, dir string) {
	for _, count := range []int{100_000, 1_000_000} {
		measureGrowth(tbgo, once(dir, fmt.Sprint("links", count), func(logdir string) { writeLinks(logdir, count) }), nil)
	}
	for _, count := range []int{30, 300} {
		logdir := filepath.Join(dir, fmt.Sprint("requeues", count))
		for attempt := range count {
			et.Write(fatal{}, attemptFile(logdir, attempt), stepOfManyTags(2*attempt), stepOfManyTags(2*attempt+1))
		}
		measureGrowth(tbgo, logdir, func(n int) { et.Append(fatal{}, attemptFile(logdir, count-1), stepOfManyTags(2*count+n)) })
	}
}

// measureGrowth loads a directory. If there is an appendStep, it then does that once a second under an open chart.
func measureGrowth(tbgo, logdir string, appendStep func(int)) {
	home, remove := scratchDir()
	defer remove()
	v := start(tbgo+" --no_cache", logdir, home)
	defer v.stop()
	fmt.Printf("%-14s loaded %.2f s, peak %d MB", filepath.Base(logdir), v.ready().Seconds(), v.usage().peakMB)
	defer fmt.Println()
	if appendStep == nil {
		return
	}
	const seconds = 10
	var before time.Duration
	for n := range 2 + seconds {
		if n == 2 {
			before = v.usage().cpu
		}
		appendStep(n)
		time.Sleep(time.Second)
		v.call("board.state", object{})
		v.call("metrics.chart", object{"runs": firstRun, "quantities": []object{{"tag": "tag0"}}})
	}
	fmt.Printf(", an append a second takes %.0f%% of a core", 100*(v.usage().cpu-before).Seconds()/seconds)
}

func writeLinks(logdir string, count int) {
	et.Write(fatal{}, firstFile(logdir), et.Points("loss", 0, 10, 0))
	et.Write(fatal{}, filepath.Join(logdir, "data", "original.jpg"))
	for n := range count {
		must(0, os.Symlink("original.jpg", filepath.Join(logdir, "data", fmt.Sprint(n, ".jpg"))))
	}
}

func attemptFile(logdir string, attempt int) string {
	return filepath.Join(logdir, "run00000", fmt.Sprintf("events.out.tfevents.%d.node01.%d.0", int(et.Epoch)+2*attempt, attempt))
}

func stepOfManyTags(step int) (records []byte) {
	for tag := range 5000 {
		records = append(records, et.Scalar(fmt.Sprint("tag", tag), int64(step), et.Epoch+float64(step), float32(step))...)
	}
	return records
}
