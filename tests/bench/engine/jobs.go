package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	et "tbgo/internal/format/tfevent/eventtest"
)

const arrayTasks = 5000

// writeNight gives each task a run and 20 KB of output. Ten outputs have 100 MB, and every tenth task fails.
func writeNight(dir string) {
	var steps strings.Builder
	for step := range 800 {
		fmt.Fprintf(&steps, "step %d/1000 loss 0.5123\n", step)
	}
	morning := time.Now().Add(-time.Hour)
	for task := range arrayTasks {
		text := fmt.Sprintf("Logging to runs/task%d\n", task) + steps.String()
		if task%500 == 0 {
			text += strings.Repeat(steps.String(), 100<<20/steps.Len())
		}
		if task%10 == 0 {
			text += "Traceback (most recent call last):\n  File \"train.py\", line 9, in <module>\n    main()\nValueError: x\n"
		}
		output := filepath.Join(dir, fmt.Sprintf("logs/slurm-50000_%d.out", task))
		et.Write(fatal{}, output, []byte(text))
		must(0, os.Chtimes(output, morning, morning))
		et.Write(fatal{}, filepath.Join(dir, fmt.Sprintf("runs/task%d", task), et.FileName), et.Points("loss", 0, 100, 0))
	}
}

// listJobs times `tbgo jobs` from its start to its end, without a cache of indexes or a scheduler.
func listJobs(tbgo, dir string) {
	night := once(dir, "night", writeNight)
	home, remove := scratchDir()
	defer remove()
	var took, used []time.Duration
	for range 5 {
		command := exec.Command(tbgo, "jobs", night, "--no_cache")
		command.Env = append(os.Environ(), "XDG_STATE_HOME="+home, "TBGO_NO_SCHEDULER=1")
		began := time.Now()
		listed := string(must(command.Output()))
		took, used = append(took, time.Since(began)), append(used, command.ProcessState.UserTime()+command.ProcessState.SystemTime())
		if summary, _, _ := strings.Cut(listed, "\n"); summary != "500 failed, 4,500 unknown" {
			panic("the summary is " + summary)
		}
	}
	slices.Sort(took)
	slices.Sort(used)
	fmt.Printf("%d tasks: listed in %.2f s, with %.2f s of CPU (medians of five)\n", arrayTasks, took[2].Seconds(), used[2].Seconds())
}
