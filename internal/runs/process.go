package runs

import (
	"cmp"
	"slices"

	"tbgo/internal/format"
	"tbgo/internal/source"
)

// Process is what a tracker recorded about one start of a run's program.
type Process struct {
	format.Process
	// OutputPath is the OutputFile as the user would type it, or "". The file need not exist.
	OutputPath string
	// Start and Latest are the wall times of its first and newest record, or 0.
	Start, Latest float64
}

// Processes returns one element for each log that tells of its writer, the earliest first.
func (r *Run) Processes() (processes []Process) {
	for i, log := range r.Logs {
		if log.Facts.Process == (format.Process{}) {
			continue
		}
		process := Process{Process: log.Facts.Process}
		if process.OutputFile != "" && i < len(r.FilePaths) {
			process.OutputPath = source.Join(source.Dir(r.FilePaths[i]), process.OutputFile)
		}
		if !log.Clockless {
			process.Start, process.Latest = log.Start, log.Latest
		}
		processes = append(processes, process)
	}
	slices.SortStableFunc(processes, func(a, b Process) int { return cmp.Compare(a.Start, b.Start) })
	return processes
}

// Process returns the latest of Processes, or the zero Process. Where that has no planned steps, another log's stand in.
func (r *Run) Process() (latest Process) {
	for _, process := range r.Processes() {
		process.PlannedSteps = cmp.Or(process.PlannedSteps, latest.PlannedSteps)
		latest = process
	}
	return latest
}
