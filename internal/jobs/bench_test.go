package jobs

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// BenchmarkArray lists 5,000 tasks, each with a run and 20 KB of output. Ten outputs have 100 MB.
func BenchmarkArray(b *testing.B) {
	const tasks = 5000
	l := newLab(b)
	steps := stepLines(1, 800, 1000)
	for task := range tasks {
		name, text := fmt.Sprintf("logs/slurm-50000_%d.out", task), fmt.Sprintf("Logging to runs/task%d\n", task)+steps
		if task%500 == 0 {
			text += strings.Repeat(steps, 100<<20/len(steps))
		}
		if task%10 == 0 {
			text += traceback("ValueError: x")
		}
		l.write(name, text, morning-3600)
		l.train(fmt.Sprintf("runs/task%d", task), 100, morning-3600)
	}
	if info, err := os.Stat(filepath.Join(l.dir, "logs/slurm-50000_0.out")); err != nil || info.Size() < 100e6 {
		b.Fatal("the large output is missing")
	}
	for b.Loop() {
		equal(b, l.survey(".").Summary, "500 failed, 4,500 unknown")
	}
}
