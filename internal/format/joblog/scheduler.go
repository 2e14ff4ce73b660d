package joblog

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"tbgo/internal/writers"
)

var (
	slurmStop     = regexp.MustCompile(`\*\*\* (JOB|STEP) (\d+)\S* ON (\S+) (?:CANCELLED AT \S+ ?|FAILED )([^*]*)`)
	slurmOOM      = regexp.MustCompile(`Detected \d+ oom[-_]kill events?.*?StepId=(\d+)\S*|Detected \d+ oom[-_]kill event|Exceeded (?:job|step) memory limit|\S+ exceeded (?:virtual )?memory limit \(.*?\)|tasks? [\d,-]+: Out Of Memory`)
	jobOverMemory = regexp.MustCompile(`^(Exceeded job|(\d+|\S+\.batch) exceeded( virtual)?) memory limit`)
	pbsStop       = regexp.MustCompile(`PBS: job killed: (\w+).*`)
	echoedID      = regexp.MustCompile(`(?i)(?:(?:^|[^_a-z]|(slurm[_ ]))job|(array[_ ]task))[_ ]?id\b[ :=]+(\d+(?:_\d+)?)\b`)
	resuming      = regexp.MustCompile(`(?i)resum(ing|ed) |restor(ing|ed) |load(ing|ed) .*(checkpoint|ckpt)`)
)

// readStops finds the lines with which Slurm and PBS end a job, and returns the lines of the last attempt.
func (d *Digest) readStops(lines []line, opening string) []line {
	var stops []*Ending
	first, stopped := 0, ""
	for i, l := range lines {
		if stop := d.stopIn(l); stop != nil {
			// Several jobs may append to one file, which is then the last one's.
			if stopped != "" && stopped != d.Job {
				first, stops = stops[len(stops)-1].line+1, nil
			}
			stop.Offset, stop.line, stopped = l.offset, i, d.Job
			stops = append(stops, stop)
		}
	}
	var strongest *Ending
	for i, stop := range stops {
		if strongest == nil || stopRank(stop) > stopRank(strongest) || stopRank(stop) == stopRank(strongest) && strings.HasPrefix(strongest.Text, "STEP") {
			strongest = stop
		}
		next := len(lines)
		if i+1 < len(stops) {
			next = stops[i+1].line
		}
		if !isFinal(strongest) && startsAgain(strongest.Outcome, lines[first:stop.line], lines[stop.line+1:next], opening) {
			d.Restarts, strongest, first = d.Restarts+1, nil, stop.line+1
		}
	}
	d.Stop = cmp.Or(strongest, d.Stop)
	return lines[first:]
}

func (d *Digest) readEchoedIDs(lines []line) {
	const firstLines = 60
	for _, l := range lines[:min(len(lines), firstLines)] {
		if !containsAny(l.text, "ID", "id", "Id") || !containsAny(l.text, "ob", "OB", "ask", "ASK") {
			continue
		}
		for _, m := range echoedID.FindAllStringSubmatch(clipped(l.text), -1) {
			switch ofSlurm, isTask, id := m[1] != "", m[2] != "", m[3]; {
			case isTask:
				d.EchoedTask = cmp.Or(d.EchoedTask, quote(id))
			case ofSlurm || len(id) >= DistinctID: // A script may have a job_id of its own.
				d.EchoedJob = cmp.Or(d.EchoedJob, quote(id))
			}
		}
	}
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

func (d *Digest) stopIn(l line) *Ending {
	switch l.says {
	case writers.TimedOut:
		return l.ending(TimedOut)
	case writers.Preempted:
		return l.ending(Preempted)
	}
	text := l.text
	// These lines can start in the middle of another.
	if !strings.Contains(text, ": ") || !containsAny(text, "*** ", "oom", "emory", "PBS: ") {
		return nil
	}
	text = lineEnd(text)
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
		d.Job = cmp.Or(quote(m[1]), d.Job)
		return &Ending{Outcome: OutOfMemory, Text: quote(m[0])}
	}
	if m := pbsStop.FindStringSubmatch(text); m != nil {
		limits := map[string]Outcome{"walltime": TimedOut, "cput": TimedOut, "mem": OutOfMemory, "vmem": OutOfMemory, "pvmem": OutOfMemory, "swap": OutOfMemory, "node": NodeFailure}
		return &Ending{Outcome: cmp.Or(limits[m[1]], Failed), Text: quote(m[0])}
	}
	return nil
}

// isFinal is true if Slurm killed the whole job for the memory that it polled. What follows was in a buffer.
func isFinal(stop *Ending) bool { return jobOverMemory.MatchString(stop.Text) }

// countStarts counts the attempts that show, by a launcher's line, or by the opening line's coming again after training.
func countStarts(lines []line, opening string) (starts int) {
	from := 0
	for i, l := range lines {
		if l.says == writers.Started || l.text == opening && !isTrainingLine(opening) {
			if starts == 0 || l.says == writers.Started || trainingLines(nil, lines[from:i]) > 0 {
				starts++
			}
			from = i
		}
	}
	return starts
}

// startsAgain tells a new attempt from a program that goes on for a moment after its signal, or flushes its buffer.
func startsAgain(stop Outcome, before, after []line, opening string) bool {
	const graceLines = 20
	training := trainingLines(before, after)
	if slices.ContainsFunc(after, func(l line) bool { return l.says == writers.Started }) {
		return true
	}
	requeued := stop.Requeues()
	// Unless some training shows before the stop, a line about resuming may be the same attempt's, out of its buffer.
	mayResume := requeued || trainingLines(nil, before) > 0
	introduces := func(l line) bool { return l.text == opening || mayResume && resuming.MatchString(clipped(l.text)) }
	if len(before) > 0 && (training > 0 || requeued) && slices.ContainsFunc(after[:min(len(after), 200)], introduces) {
		return true
	}
	earlier, later := lastCount(before), firstCount(after)
	wentBack := training > 0 && later.Total == earlier.Total && later.Done < earlier.Done
	return wentBack || requeued && (training >= graceLines || lastCount(after).Reached())
}
