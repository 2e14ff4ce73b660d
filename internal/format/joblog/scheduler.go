package joblog

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

var (
	slurmStop  = regexp.MustCompile(`\*\*\* (JOB|STEP) (\d+)\S* ON (\S+) (?:CANCELLED|FAILED[^*]*?) AT \S+ ?([^*]*)`)
	slurmOOM   = regexp.MustCompile(`Detected \d+ oom[-_]kill events?.*?StepId=(\d+)\S*|Detected \d+ oom[-_]kill event|Exceeded (?:job|step) memory limit|\S+ exceeded (?:virtual )?memory limit \(.*?\)|tasks? [\d,-]+: Out Of Memory`)
	pbsStop    = regexp.MustCompile(`PBS: job killed: (\w+).*`)
	exitStatus = regexp.MustCompile(`^\s*(?:Exit[ _][Ss]tatus\s*[:=]\s*(-?\d+)|Exited with (?:exit code (\d+)|signal termination.*)\.?$)`)
	seffState  = regexp.MustCompile(`^State: ([A-Z_]+) \(exit code \d+\)$`)
	lsfSubject = regexp.MustCompile(`^Subject: Job (\d+)(?:\[(\d+)\])?:`)
	lsfHost    = regexp.MustCompile(`^Job was executed on host\(s\) <(?:\d+\*)?([^>]+)>`)
	resuming   = regexp.MustCompile(`(?i)resum(ing|ed) |restor(ing|ed) |load(ing|ed) .*(checkpoint|ckpt)`)
)

var lsfStops = map[string]Outcome{
	"TERM_RUNLIMIT": TimedOut, "TERM_CPULIMIT": TimedOut, "TERM_DEADLINE": TimedOut, "TERM_WINDOW": TimedOut,
	"TERM_MEMLIMIT": OutOfMemory, "TERM_SWAP": OutOfMemory, "TERM_PREEMPT": Preempted, "TERM_HOST": NodeFailure, "TERM_ZOMBIE": NodeFailure,
	"TERM_OWNER": Cancelled, "TERM_FORCE_OWNER": Cancelled, "TERM_ADMIN": Cancelled, "TERM_FORCE_ADMIN": Cancelled,
	"TERM_REQUEUE_OWNER": Pending, "TERM_REQUEUE_ADMIN": Pending,
}

var seffStops = map[string]Outcome{"TIMEOUT": TimedOut, "OUT_OF_MEMORY": OutOfMemory, "CANCELLED": Cancelled, "PREEMPTED": Preempted, "NODE_FAIL": NodeFailure}

// readReport reads LSF's report, which stands before or after the output, and what PBS and Slurm sites append.
func (d *Digest) readReport(lines []line) {
	for _, l := range lines {
		switch text := l.text; {
		case strings.HasPrefix(text, "Subject: Job "):
			if m := lsfSubject.FindStringSubmatch(text); m != nil {
				d.Job, d.Stop, d.Exit = quote(TaskID(m[1], m[2])), nil, nil // LSF appends to the file of an earlier job.
			}
		case strings.HasPrefix(text, "Job was executed on"):
			if m := lsfHost.FindStringSubmatch(text); m != nil {
				d.Node = quote(m[1])
			}
		case strings.HasPrefix(text, "TERM_"):
			if code, _, found := strings.Cut(text, ": "); found {
				d.Stop = &Ending{Outcome: cmp.Or(lsfStops[code], Failed), Text: quote(text), Offset: l.offset}
			}
		case strings.HasPrefix(text, "State: "):
			ending := &Ending{Text: quote(text), Offset: l.offset}
			switch m := seffState.FindStringSubmatch(text); {
			case m == nil:
			case m[1] == "COMPLETED":
				ending.Outcome, d.Exit = Finished, ending
			case m[1] == "FAILED":
				ending.Outcome, d.Exit = Failed, ending
			case seffStops[m[1]] != "":
				ending.Outcome, d.Stop = seffStops[m[1]], ending
			}
		case text == "Successfully completed.":
			d.Exit = &Ending{Outcome: Finished, Text: quote(text), Offset: l.offset}
		case strings.HasPrefix(strings.TrimLeft(text, " \t"), "Exit"):
			if m := exitStatus.FindStringSubmatch(text); m != nil {
				d.Exit = &Ending{Outcome: Failed, Text: strings.Join(strings.Fields(quote(text)), " "), Offset: l.offset}
				if m[1] == "0" {
					d.Exit.Outcome = Finished
				}
			}
		}
	}
}

// readStops finds the lines with which Slurm and PBS end a job, and returns the lines of the last attempt.
func (d *Digest) readStops(lines []line, opening string) []line {
	var stops []*Ending
	for i, l := range lines {
		if stop := d.stopIn(l.text); stop != nil {
			stop.Offset, stop.line = l.offset, i
			stops = append(stops, stop)
		}
	}
	var strongest *Ending
	first := 0
	for i, stop := range stops {
		if strongest == nil || stopRank(stop) > stopRank(strongest) || stopRank(stop) == stopRank(strongest) && strings.HasPrefix(strongest.Text, "STEP") {
			strongest = stop
		}
		next := len(lines)
		if i+1 < len(stops) {
			next = stops[i+1].line
		}
		if startsAgain(strongest.Outcome, lines[first:stop.line], lines[stop.line+1:next], opening) {
			d.Restarts, strongest, first = d.Restarts+1, nil, stop.line+1
		}
	}
	d.Stop = cmp.Or(strongest, d.Stop)
	return lines[first:]
}

// stopRank prefers the line that names a cause: Slurm follows a memory limit with a plain CANCELLED.
func stopRank(stop *Ending) int {
	switch {
	case stop.Weak:
		return 0
	case stop.Outcome == Cancelled:
		return 1
	case stop.Outcome == OutOfMemory:
		return 2
	}
	return 3
}

func (d *Digest) stopIn(text string) *Ending {
	// These lines can start in the middle of another.
	if !strings.Contains(text, ": ") || !containsAny(text, "*** ", "oom", "emory", "PBS: ") {
		return nil
	}
	text = text[max(len(text)-maxLine, 0):]
	if m := slurmStop.FindStringSubmatch(text); m != nil {
		d.Job, d.Node = quote(m[2]), quote(m[3])
		stop := &Ending{Outcome: Cancelled, Text: quote(strings.TrimPrefix(m[0], "*** "))}
		switch cause := strings.ToUpper(m[4]); {
		case strings.Contains(cause, "TIME LIMIT"):
			stop.Outcome = TimedOut
		case strings.Contains(cause, "PREEMPTION"):
			stop.Outcome = Preempted
		case strings.Contains(cause, "REQUEUE"):
			stop.Outcome = Pending
		case strings.Contains(cause, "NODE FAILURE"):
			stop.Outcome = NodeFailure
		case strings.Contains(cause, "FAILURE"), strings.Contains(m[0], " FAILED"):
			stop.Outcome, stop.Weak = Failed, true
		default:
			stop.Weak = m[1] == "STEP" // srun cancels the other tasks when one fails.
		}
		return stop
	}
	if m := slurmOOM.FindStringSubmatch(text); m != nil && containsAny(text, "slurm", "srun", "error: ") {
		d.Job = cmp.Or(d.Job, quote(m[1]))
		return &Ending{Outcome: OutOfMemory, Text: quote(m[0])}
	}
	if m := pbsStop.FindStringSubmatch(text); m != nil {
		limits := map[string]Outcome{"walltime": TimedOut, "cput": TimedOut, "mem": OutOfMemory, "vmem": OutOfMemory, "pvmem": OutOfMemory, "swap": OutOfMemory, "node": NodeFailure}
		return &Ending{Outcome: cmp.Or(limits[m[1]], Failed), Text: quote(m[0])}
	}
	return nil
}

// startsAgain tells a new attempt from a program that goes on for a moment after its signal, or flushes its buffer.
func startsAgain(stop Outcome, before, after []line, opening string) bool {
	const graceLines = 20
	training := trainingLines(before, after)
	introduces := func(l line) bool { return l.text == opening || resuming.MatchString(clipped(l.text)) }
	requeued := stop == Preempted || stop == Pending || stop == NodeFailure
	if len(before) > 0 && (training > 0 || requeued) && slices.ContainsFunc(after[:min(len(after), 200)], introduces) {
		return true
	}
	earlier, later := lastCount(before), firstCount(after)
	wentBack := training > 0 && later.Total == earlier.Total && later.Done < earlier.Done
	return wentBack || requeued && (training >= graceLines || lastCount(after).Reached())
}
