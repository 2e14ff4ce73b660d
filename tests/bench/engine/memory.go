package main

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// allowedMB is a quarter above the limit that tbgo is given.
const (
	memoryFlags = " --max_memory 256MB --no_cache"
	allowedMB   = 320
)

// memory runs the named loads, or all of them. Their logs are kept in dir for the next time.
func memory(tbgo, dir string, names []string) {
	if len(names) == 0 {
		// Linux counts a parent's peak towards its child's, so the report runs before this process has written large logs.
		names = append([]string{"report"}, slices.Sorted(maps.Keys(loads))...)
	}
	for _, name := range names {
		if name == "report" {
			measureReport(tbgo, once(dir, "trials", writeTrials))
		} else {
			measureLoad(tbgo, dir, name)
		}
	}
}

// once returns a folder below dir, which write has filled now or earlier.
func once(dir, name string, write func(logdir string)) string {
	logdir := filepath.Join(dir, name)
	if _, err := os.Stat(filepath.Join(logdir, ".finished")); err != nil {
		must(0, os.MkdirAll(logdir, 0o750))
		write(logdir)
		must(0, os.WriteFile(filepath.Join(logdir, ".finished"), nil, 0o600))
	}
	return logdir
}

func measureLoad(tbgo, dir, name string) {
	load := loads[name]
	logdir := once(dir, load.logs, load.write)
	home, remove := scratchDir()
	defer remove()
	v := start(tbgo+memoryFlags, logdir, home)
	removeGroup, err := confine(v.process.Process.Pid, allowedMB<<20)
	defer removeGroup()
	defer v.stop()
	method := "in a cgroup"
	if err != nil {
		method = "without a cgroup"
	}
	v.ready()
	began := time.Now()
	var clients sync.WaitGroup
	for _, r := range load.requests {
		clients.Go(func() {
			if status, answer := v.call(r.method, r.params); status != http.StatusOK {
				fmt.Printf("  %s: %d %s\n", r.method, status, answer)
			}
		})
		if load.inTurn {
			clients.Wait()
		}
	}
	clients.Wait()
	if peak := v.usage().peakMB; peak > 0 {
		fmt.Printf("%-12s peak %d MB of %d, %.1f s, %s\n", name, peak, allowedMB, time.Since(began).Seconds(), method)
	} else {
		fmt.Printf("%-12s KILLED %s\n", name, method)
	}
}

func measureReport(tbgo, logdir string) {
	home, remove := scratchDir()
	defer remove()
	words := append(strings.Fields("report"+memoryFlags), logdir, "-o", filepath.Join(home, "report.html"))
	command, began := exec.Command(tbgo, words...), time.Now()
	command.Env, command.Stderr = append(os.Environ(), "XDG_STATE_HOME="+home), os.Stderr
	must(0, command.Run())
	peak := command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10
	fmt.Printf("%-12s peak %d MB of %d, %.1f s\n", "report", peak, allowedMB, time.Since(began).Seconds())
}
