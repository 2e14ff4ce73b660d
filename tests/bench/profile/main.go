// Command profile measures how quickly large profiles open and draw. Run it with `make bench-profile`.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/klauspost/compress/gzip"

	"tbgo/internal/analysis/profile"
	"tbgo/internal/format/trace/tracetest"
	"tbgo/internal/source"
)

func main() {
	keep := flag.String("dir", "", "write the traces here and keep them, for timing other tools")
	toWrite, toMeasure := flag.String("write", "", "only write this trace"), flag.String("measure", "", "only measure this trace")
	flag.Parse()
	switch {
	case *toWrite != "":
		write(*toWrite)
	case *toMeasure != "":
		measure(*toMeasure)
	default:
		runAll(*keep)
	}
}

func runAll(dir string) {
	if dir == "" {
		dir = must(os.MkdirTemp("", "tbgo-bench"))
		defer os.RemoveAll(dir)
	}
	for _, file := range []string{"large.pt.trace.json", "large.pt.trace.json.gz", "large.xplane.pb"} {
		// Each step has a process of its own, so that peak memory is that of reading alone.
		for _, step := range []string{"-write", "-measure"} {
			child := exec.Command(must(os.Executable()), step, filepath.Join(dir, file))
			child.Stdout, child.Stderr = os.Stdout, os.Stderr
			check(child.Run())
		}
	}
}

func write(path string) {
	file := must(os.Create(path))
	defer func() { check(file.Close()) }()
	torch := tracetest.Torch{Steps: 200, Ops: 4200, Load: 50_000, AllReduce: 10_000}
	switch filepath.Ext(path) {
	case ".json":
		check(torch.Write(file))
	case ".gz":
		zip := gzip.NewWriter(file)
		check(torch.Write(zip))
		check(zip.Close())
	default:
		must(file.Write(largeXSpace()))
	}
}

// largeXSpace is 100 steps of 10,000 operations, each with a launch and a kernel.
func largeXSpace() []byte {
	host, gpu := tracetest.Line{Name: "python"}, tracetest.Line{Name: "Stream #1(Compute)"}
	now := 0
	for step := range 100 {
		host.Events = append(host.Events,
			tracetest.Event{Name: "train", Start: now, Duration: 150_000, Stats: map[string]any{"step_num": step, "_r": 1}},
			tracetest.Event{Name: "IteratorGetNextOp::DoCompute", Start: now, Duration: 50_000})
		now += 50_000
		for op := range 10_000 {
			name, id := fmt.Sprintf("model/layer_%d/MatMul:MatMul", op%2000), len(gpu.Events)+1
			host.Events = append(host.Events,
				tracetest.Event{Name: name, Start: now, Duration: 8},
				tracetest.Event{Name: "cuLaunchKernel", Start: now + 1, Duration: 2, Stats: map[string]any{"correlation_id": id}})
			gpu.Events = append(gpu.Events, tracetest.Event{Name: fmt.Sprint("sgemm_", op%50), Start: now + 3, Duration: 6, Stats: map[string]any{
				"correlation_id": id, "tf_op": name, "kernel_details": "regs:32 static_shared:0 dynamic_shared:0 grid:8,1,1 block:256,1,1 occ_pct:50",
			}})
			now += 10
		}
	}
	return tracetest.XSpace(tracetest.Plane{Name: "/host:CPU", Lines: []tracetest.Line{host}}, tracetest.Plane{Name: "/device:GPU:0", Lines: []tracetest.Line{gpu}})
}

func measure(path string) {
	ctx := context.Background()
	began := time.Now()
	var store profile.Store
	info, _ := source.Stat(path) // Loading reports the error.
	spec := profile.FindFile(path, info)[0]
	capture := must(store.Open(spec).Wait(ctx))
	overview := must(capture.Overview(""))
	opened := time.Since(began)
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	peakMB := usage.Maxrss / 1000
	if runtime.GOOS == "darwin" {
		peakMB /= 1000
	}

	timeline := must(store.Timeline(ctx, spec, ""))
	layout := timeline.Layout()
	window := profile.Window{}
	for id := range layout.Tracks {
		window.Tracks = append(window.Tracks, id)
	}
	random := rand.New(rand.NewPCG(1, 1))
	var answers []time.Duration
	for i := range 200 {
		width := max(1, layout.Duration>>(i%20))
		window.Start = random.Int64N(layout.Duration - width + 1)
		window.End = window.Start + width
		began = time.Now()
		must(json.Marshal(must(timeline.Viewport(window, 1400))))
		answers = append(answers, time.Since(began))
	}
	slices.Sort(answers)
	fmt.Printf("%s: %d MB, %d events; opened in %.1f s (%.1f s of CPU), peak %d MB; viewport median %v, slowest %v\n",
		filepath.Base(path), spec.Files()[0].Size/1e6, overview.Events, opened.Seconds(),
		float64(usage.Utime.Nano()+usage.Stime.Nano())/1e9, peakMB, answers[len(answers)/2].Round(time.Microsecond), answers[len(answers)-1].Round(time.Microsecond))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
