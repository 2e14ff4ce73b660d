package jobs

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"tbgo/internal/format/joblog"
)

// lastTraining returns the one that logged last, or nil.
func (d *dossier) lastTraining() *training {
	if len(d.trainings) == 0 {
		return nil
	}
	return d.trainings[len(d.trainings)-1]
}

// end returns the job's last sign of life, and whether it is known to have ended then.
func (d *dossier) end() (at float64, ended bool) {
	if job := d.scheduled; job != nil && job.Outcome != joblog.Unknown {
		return job.End, job.Outcome.Ended() && job.End > 0
	}
	if job := d.archived; job != nil && job.End > 0 {
		return job.End, job.Outcome.Ended()
	}
	for _, file := range d.outputs {
		at = max(at, file.modified())
		if digest := d.currentDigest(file); digest != nil {
			ended = ended || digest.Stop != nil || digest.Exit != nil || len(d.outputs) == 1 && digest.Failure != nil && !digest.Failure.Weak
		}
	}
	for _, record := range d.records {
		at, ended = max(at, cmp.Or(record.End, seconds(record.Written))), record.Wrapped && record.End > 0
	}
	return at, ended
}

// recordedEnd returns when a scheduler says that the job was over, or 0.
func (d *dossier) recordedEnd() float64 {
	end, ended := d.end()
	stated := d.scheduled != nil && d.scheduled.Outcome.Ended() || d.archived != nil && d.archived.Submit > 0 || slices.ContainsFunc(d.outputs, func(file *output) bool {
		digest := d.currentDigest(file)
		return digest != nil && (digest.Exit != nil || digest.Stop != nil && !digest.Stop.Weak && digest.Stop.Outcome != joblog.OutOfMemory)
	})
	if !ended || !stated {
		return 0
	}
	return end
}

// lastSign orders the jobs of one run. One that is still in the queue comes last.
func (d *dossier) lastSign() float64 {
	const future = 1 << 50
	if job := d.scheduled; job != nil && (job.Outcome == joblog.Running || job.Outcome == joblog.Pending) {
		return future
	}
	at, _ := d.end()
	return at
}

func (d *dossier) node() string {
	if d.scheduled != nil {
		return d.scheduled.Nodes
	}
	if d.archived != nil && d.archived.Node != "" {
		return d.archived.Node
	}
	for _, file := range d.outputs {
		if file.digest != nil && file.digest.Node != "" {
			return file.digest.Node
		}
	}
	if len(d.records) > 0 {
		return d.lastRecord().Host
	}
	return ""
}

func (d *dossier) deadline() (at float64) {
	if job := d.scheduled; job != nil && job.Limit > 0 && job.Start > 0 {
		return job.Start + job.Limit
	}
	for _, record := range d.records {
		at = max(at, record.Deadline)
	}
	return at
}

// count returns how far the output says that the job has come.
func (d *dossier) count() (count joblog.Count) {
	for _, file := range d.outputs {
		if file.digest != nil && file.digest.Count.Total > 0 && (count.Total == 0 || count.Unit == joblog.Items) {
			count = file.digest.Count
		}
	}
	return count
}

func (s *survey) rowOf(d *dossier) *Job {
	v, note := s.judge(d)
	row := &Job{
		Key: d.key, Name: d.title(), Runs: []string{}, Outcome: v.outcome, Reason: v.reason, Evidence: v.evidence, Note: note.reason,
		Node: d.node(), Attempts: 1, Efficiency: d.efficiency(), recorded: v.recorded, quotes: v.file != nil || d.archived != nil,
	}
	if d.row = row; d.id != "" {
		row.ID = &d.id
		if array, _, isTask := strings.Cut(d.id, "_"); isTask && !d.isGuessedTask() {
			row.Array = array
		}
	}
	_, row.Exit = d.exitOfCommand()
	row.addFiles(d.outputs, cmp.Or(v, note))
	row.End, _ = d.end()
	for _, file := range d.outputs {
		if file.digest != nil {
			row.Attempts = max(row.Attempts, file.digest.Restarts+1)
		}
		if d.startedAgainAfter(file) {
			row.Attempts = max(row.Attempts, file.digest.Restarts+2)
		}
	}
	if job := d.scheduled; job != nil {
		row.Submit, row.Start, row.Attempts = job.Submit, job.Start, max(row.Attempts, job.Attempts)
	} else if job := d.archived; job != nil {
		row.Submit, row.Start, row.Attempts = job.Submit, job.Start, max(row.Attempts, job.Attempts)
		row.Efficiency, row.Usage, row.Commit, row.Exit = job.Efficiency, job.Usage, job.Commit, job.Exit
	} else if len(d.records) > 0 {
		row.Start = d.records[0].Start
	}
	if row.Outcome == joblog.Running || row.Outcome == joblog.Pending {
		row.End = 0
	}
	if row.Outcome == joblog.Running {
		row.Deadline = d.deadline()
	}
	s.addLastTraining(d, row)
	s.settleRuns(d, row, v, note)
	d.addRuns(row)
	row.Trouble = row.Trouble || row.Outcome.Bad() || len(row.Findings) > 0 || row.StepAtLimit != nil
	return row
}

func (s *survey) addLastTraining(d *dossier, row *Job) {
	last := d.lastTraining()
	if last == nil || last.job() != d {
		if count := d.count(); count.Total > 0 && count.Unit == joblog.Steps {
			row.Progress = Progress{Step: &count.Done, Total: count.Total, TotalFrom: "the job's output"}
		}
	} else {
		if d.scheduled == nil && row.Outcome != joblog.Running {
			if row.End = max(row.End, last.latest); d.archived == nil && len(d.records) == 0 && last.wasCopied() {
				row.End = last.latest
			}
		}
		if d.scheduled == nil && len(last.jobs) == 1 && last.start > 0 {
			// A server's samples begin only when it finds the process.
			first := cmp.Or(d.trainings[0].start, last.start)
			row.Start = min(cmp.Or(row.Start, first), first)
		}
		s.noteStallIn(d, row, last)
		row.Progress, row.Node = s.progressOf(last, row, d.count()), cmp.Or(row.Node, last.host())
		s.addTrackerOutput(last, row)
	}
}

// noteStallIn looks for a silence while the job was alive.
func (s *survey) noteStallIn(d *dossier, row *Job, t *training) {
	// A new attempt needs time to load before it logs again.
	switch _, gone := s.writerAlive(t); {
	case row.Start > t.latest, gone && row.Outcome == joblog.Running:
	case row.Outcome == joblog.Running:
		t.noteStall(seconds(s.now))
	case row.Outcome == joblog.TimedOut, row.Outcome == joblog.Cancelled && d.scheduled != nil:
		t.noteStall(row.End)
	}
}

func (d *dossier) addRuns(row *Job) {
	for _, t := range slices.Backward(d.trainings) {
		for _, run := range t.runs {
			row.Runs, row.TiedBy = append(row.Runs, run.Name), append(row.TiedBy, d.tiedBy[t])
		}
		if t.job() == d {
			row.Findings = append(row.Findings, t.findings...)
			if t.settled.outcome != row.Outcome {
				row.Apart = append(row.Apart, RunOutcome{Run: t.runs[0].Name, Outcome: t.settled.outcome})
			}
		}
	}
}

// addFiles puts the file that a verdict quotes first, and errors after other output.
func (j *Job) addFiles(outputs []*output, v verdict) {
	for _, file := range outputs {
		shown := File{Name: file.shown, Failure: -1, output: file}
		if file == v.file && v.outcome != joblog.Finished {
			shown.Failure = v.offset
		}
		j.Files = append(j.Files, shown)
	}
	order := func(file File) int {
		if file.Failure >= 0 {
			return 0
		} else if strings.HasPrefix(strings.ToLower(path.Ext(file.Name)), ".e") || strings.HasSuffix(file.Name, "err") {
			return 2
		}
		return 1
	}
	if slices.SortStableFunc(j.Files, func(a, b File) int { return order(a) - order(b) }); len(j.Files) == 0 {
		return
	}
	// A console inside a tracker's log is no file.
	if at := slices.IndexFunc(j.Files, func(file File) bool { return file.output.console == nil }); at >= 0 {
		j.Output = new(j.Files[at].Name)
	}
}
