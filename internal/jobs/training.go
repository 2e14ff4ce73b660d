package jobs

import (
	"cmp"
	"path"
	"slices"

	"tbgo/internal/format/joblog"
	"tbgo/internal/jobs/health"
	"tbgo/internal/jobs/usage"
	"tbgo/internal/logs"
)

// Choice is what the user has said about a run.
type Choice struct {
	// Job is a row's key, or "". Any other text, such as the page's "none", chooses none of the jobs.
	Job   string
	Total int64
}

// Choices go by runs' names.
type Choices map[string]Choice

// training is a logs.Bundle, with the evidence about it.
type training struct {
	// runs start with the one that counts the steps.
	runs   []*logs.Part
	health *health.Health
	// place is the name of their folder, and realPath its path.
	place, realPath string
	start, latest   float64
	findings        []health.Finding
	choice          Choice
	records         []*usage.Record
	plan            health.Plan
	// leftBehind is set if its process has begun another run since it last logged, as a sweep does.
	leftBehind bool

	// jobs are those tied to it, the latest last. Without any, candidates are those that could be.
	jobs, candidates []*dossier
	// finisher is the job under which it reached its planned step, if that is not the latest.
	finisher *dossier
	// namedBy are the jobs whose output names its folder, without saying that they write there.
	namedBy []*dossier
	// settled is its outcome, if it has a job.
	settled verdict
	// session is the interactive job in which it runs, or nil.
	session *dossier
	row     *Job
}

func (s *survey) trainingsOf(records []*usage.Record, choices Choices) (all []*training) {
	processes := indexRecords(records)
	s.memo.examine(s.snapshot.Parts)
	for _, bundle := range s.snapshot.Bundles() {
		lead, home := bundle.Lead(), bundle.Members[0]
		t := &training{runs: []*logs.Part{lead.Part}, health: s.memo.healthOf(lead.Part), place: path.Clean(bundle.Name), realPath: home.RealPlace()}
		if home.Split == logs.Subfolder {
			t.realPath = path.Dir(t.realPath)
		}
		for _, member := range bundle.Members {
			run, status := member.Part, member.Status()
			if run != lead.Part {
				t.runs = append(t.runs, run)
			}
			t.start, t.latest = min(cmp.Or(t.start, status.Start), cmp.Or(status.Start, t.start)), max(t.latest, status.Latest, lastWriteWithoutClock(run))
			t.findings = append(t.findings, s.memo.healthOf(run).Findings...)
			t.choice = Choice{Job: cmp.Or(t.choice.Job, choices[run.Name].Job), Total: cmp.Or(t.choice.Total, choices[run.Name].Total)}
			for _, record := range processes.of(run) {
				if !slices.Contains(t.records, record) {
					t.records = append(t.records, record)
				}
			}
		}
		all = append(all, t)
	}
	return all
}

// lastWriteWithoutClock returns when a run's files last changed, if its records have no times, and otherwise 0.
func lastWriteWithoutClock(run *logs.Part) float64 {
	if run.Start() > 0 {
		return 0
	}
	return lastWrite(run)
}

func lastWrite(run *logs.Part) float64 { return max(seconds(run.LastWrite()), 0) }

// wasCopied reports whether the files are much younger than their records, so that the times of those around them say nothing.
func (t *training) wasCopied() bool { return lastWrite(t.runs[0]) > t.latest+t.health.Patience() }

func (t *training) names() []string {
	names := make([]string, len(t.runs))
	for i, run := range t.runs {
		names[i] = run.Name
	}
	return names
}

// job returns the latest job, unless the run went on after it.
func (t *training) job() *dossier {
	if len(t.jobs) == 0 || t.finisher != nil {
		return t.finisher
	}
	last := t.jobs[len(t.jobs)-1]
	if t.choice.Job != last.key && t.wentOnAfter(last) {
		return nil
	}
	return last
}

// wentOnAfter reports whether the run logged after a job was over. Logging on after a mere error shows that the job outlived it.
func (t *training) wentOnAfter(d *dossier) bool {
	end, ended := d.end()
	return ended && (t.lastStart() > end+clockSlack || t.start > 0 && t.health.Last.Wall > end+clockSlack && d.recordedEnd() > 0)
}

// lastStart returns when its newest file was begun.
func (t *training) lastStart() (start float64) {
	for _, log := range t.runs[0].Logs {
		if !log.Clockless {
			start = max(start, log.Start)
		}
	}
	return start
}

func (t *training) readPlan(snapshot *logs.Snapshot) {
	var printed joblog.Count
	if d := t.job(); d != nil && d.lastTraining() == t {
		printed = d.count()
	} else if d != nil && slices.ContainsFunc(d.neighbours(t), t.mayRunBeside) {
		for _, file := range d.outputs {
			if file.digest != nil {
				printed.Total = cmp.Or(printed.Total, file.digest.Total)
			}
		}
	}
	t.plan = t.health.Plan(t.choice.Total, plannedSettings(snapshot, t.runs), printed)
}

// writersOf returns the records and the ids of the processes that write a run.
func (s *survey) writersOf(t *training) (writers []any) {
	for _, record := range t.records {
		writers = append(writers, record)
	}
	for _, log := range t.runs[0].Logs {
		if pid := s.held[log.File.RealPath]; pid != 0 {
			writers = append(writers, pid)
		}
	}
	return writers
}

func (s *survey) markLeftBehind() {
	lastBegun := map[any]float64{}
	for _, t := range s.trainings {
		for _, writer := range s.writersOf(t) {
			lastBegun[writer] = max(lastBegun[writer], t.start)
		}
	}
	for _, t := range s.trainings {
		t.leftBehind = slices.ContainsFunc(s.writersOf(t), func(writer any) bool { return lastBegun[writer] > t.latest })
	}
}

// writerAlive reports what tbgo has seen of the process that writes the run.
func (s *survey) writerAlive(t *training) (alive, gone bool) {
	alive = slices.ContainsFunc(t.runs[0].Logs, func(log *logs.Log) bool { return s.held[log.File.RealPath] != 0 })
	for _, record := range t.records {
		alive = alive || record.Alive(s.now) && !isKernel(record.Command)
		gone = gone || record.End >= t.latest
	}
	return alive && !t.leftBehind, gone && !alive
}

// isActive reports whether the run has logged as recently as its rhythm leads one to expect.
func (s *survey) isActive(t *training) bool {
	_, gone := s.writerAlive(t)
	return !gone && t.latest > 0 && seconds(s.now)-t.latest < t.health.Patience()
}

// rowOfRun returns the row that a run has if its job is not known.
func (s *survey) rowOfRun(t *training) *Job {
	v := t.doubted(s.judgeAlone(t))
	alive, _ := s.writerAlive(t)
	row := &Job{
		Key: "run:" + t.runs[0].Name, Runs: t.names(), Outcome: v.outcome, Reason: v.reason, Evidence: v.evidence, isRun: true,
		Start: t.start, End: t.latest, Node: t.host(), Commit: t.runs[0].Process().Commit,
	}
	if t.job() != nil {
		return row
	}
	s.addTrackerOutput(t, row)
	if row.Outcome == joblog.Running {
		row.End, row.Deadline = 0, cmp.Or(t.session, &dossier{}).deadline()
		for _, record := range t.records {
			if record.Alive(s.now) {
				row.Deadline = cmp.Or(row.Deadline, record.Deadline)
			}
		}
	}
	if alive && v.outcome == joblog.Running {
		t.noteStall(seconds(s.now))
	}
	for _, d := range t.candidates {
		row.Candidates = append(row.Candidates, d.key)
	}
	row.Progress, row.Findings = s.progressOf(t, row, joblog.Count{}), t.findings
	row.Trouble, t.row = row.Outcome.Bad() || len(row.Findings) > 0, row
	return row
}

// host returns the node that wrote last, as far as a log says. A Trainer's state or a CSV file names none.
func (t *training) host() string {
	host := usage.ShortHost(t.runs[0].Process().Host)
	for _, log := range slices.Backward(t.runs[0].Logs) {
		if host == "" {
			host = logs.WriterOf(log.File.Path).Host
		}
	}
	return host
}

func (t *training) noteStall(alive float64) {
	// A run that was split off may still be logging. A tracker's system samples, though, go on while training hangs.
	silent := t.runs[0].Process().Tracker != "" || alive-t.latest > t.health.Patience()
	stall := t.health.Stall(alive)
	if t.start == 0 {
		stall = t.health.StallOfTable(t.writerStart(), t.latest, alive)
	}
	if stall != nil && silent && t.ownEnd().outcome == "" {
		t.findings = append(t.findings, *stall)
	}
}

// writerStart returns when the first of the run's jobs or processes began, or 0.
func (t *training) writerStart() (start float64) {
	for _, d := range t.jobs {
		if d.scheduled != nil {
			start = cmp.Or(start, d.scheduled.FirstStart)
		} else if len(d.records) > 0 {
			start = cmp.Or(start, d.records[0].Start)
		}
	}
	if len(t.records) > 0 {
		start = cmp.Or(start, t.records[0].Start)
	}
	return start
}

// stateOf gives a run the outcome of its own row, or the one that was settled in its job.
func (t *training) stateOf(own *Job, run *logs.Part) State {
	state := State{Outcome: own.Outcome, Reason: own.Reason, Quotes: own.quotes, Planned: t.plan.Total, Estimated: t.plan.Estimated, Reached: t.plan.Reached}
	if d := t.job(); d != nil {
		state.Outcome, state.Reason, state.Quotes, state.Job = t.settled.outcome, t.settled.reason, t.settled.file != nil || d.archived != nil, d.id
	}
	state.Short = t.plan.Short && !slices.Contains([]joblog.Outcome{joblog.Pending, joblog.Running, joblog.Finished}, state.Outcome)
	for _, finding := range t.findings {
		if finding.Run == run.Name {
			state.Findings = append(state.Findings, finding)
		}
	}
	return state
}
