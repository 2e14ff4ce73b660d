package jobs

import (
	"cmp"
	"fmt"
	"slices"

	"tbgo/internal/format/joblog"
	"tbgo/internal/jobs/usage"
	"tbgo/internal/util/words"
)

// A job may hold several runs, in turn or side by side. Each has its own outcome, and the job's row shows the worst.

// mayRunBeside is true of two runs that overlap in time, and of those without clocks.
func (t *training) mayRunBeside(other *training) bool {
	return other != t && (t.start == 0 || other.start == 0 || other.start < t.latest && t.start < other.latest)
}

// neighbours returns the job's runs that ended nearest to one, which spares a sweep the comparing of all with all.
func (d *dossier) neighbours(t *training) []*training {
	const most = 64
	at, _ := slices.BinarySearchFunc(d.trainings, t.latest, func(other *training, at float64) int { return cmp.Compare(other.latest, at) })
	return d.trainings[max(at-most, 0):min(at+most, len(d.trainings))]
}

// member is a run with what is known of it apart from its job's outcome.
type member struct {
	*training
	own verdict
	// beside is set if it ran beside another. It stopped early if one of those went on, and behind if that came further too.
	beside, early, behind bool
}

func (s *survey) membersOf(d *dossier) (members []member) {
	writtenBy := map[*usage.Record]int{}
	for _, t := range d.trainings {
		for _, record := range t.records {
			writtenBy[record]++
		}
	}
	for _, t := range d.trainings {
		if t.job() != d {
			continue
		}
		m := member{training: t, own: s.judgeAlone(t)}
		if len(d.trainings) > 1 {
			m.own = s.withCause(t, m.withCommand(writtenBy))
		}
		for _, other := range d.neighbours(t) {
			if t.mayRunBeside(other) {
				wentOn := other.latest > t.latest+1+3*t.health.UsualGap()
				m.beside, m.early = true, m.early || wentOn
				m.behind = m.behind || wentOn && !t.plan.Reached && (t.plan.Short || other.health.Last.Step > t.health.Last.Step+t.health.Stride)
			}
		}
		members = append(members, m)
	}
	return members
}

// withCommand adds the exit status of the latest `tbgo run` that wrote this run and no other.
func (m member) withCommand(writtenBy map[*usage.Record]int) verdict {
	for _, record := range slices.Backward(m.records) {
		if ending := endingOf(record); record.Wrapped && writtenBy[record] == 1 && ending.outcome != "" && !m.own.outcome.Bad() {
			return ending
		} else if record.Wrapped {
			break
		}
	}
	return m.own
}

func isCrash(outcome joblog.Outcome) bool {
	return outcome == joblog.Failed || outcome == joblog.OutOfMemory
}

// blame gives an error that ended one of the job's processes to the one run that broke off while the others went on.
func blame(members []member, crash verdict) {
	var brokenOff []int
	for i, m := range members {
		if isCrash(m.own.outcome) || m.behind && (!m.own.outcome.Ended() || m.own.doubtful) {
			brokenOff = append(brokenOff, i)
		}
	}
	if len(brokenOff) == 1 && crash.fatal && members[brokenOff[0]].own.file == nil && members[brokenOff[0]].own.outcome != joblog.Running {
		members[brokenOff[0]].own = crash
	}
}

// settleRuns gives each run its outcome. v is the verdict on the job, and note an error that did not decide it.
func (s *survey) settleRuns(d *dossier, row *Job, v, note verdict) {
	whole := v
	if whole.outcome, whole.reason = row.Outcome, row.Reason; row.quotes && len(row.Files) > 0 {
		whole.file = cmp.Or(v.file, row.Files[0].output)
	}
	members := s.membersOf(d)
	if row.Outcome != joblog.Running && (row.Outcome != joblog.Unknown || d.scheduled != nil) {
		for i := range members {
			if members[i].own.outcome == joblog.Running { // It only logged a moment ago.
				members[i].own = verdict{outcome: joblog.Unknown, reason: "It stopped logging, and nothing says why"}
			}
		}
	}
	if crash := note; len(members) > 1 {
		if v.fatal && isCrash(v.outcome) {
			crash = v
		}
		blame(members, crash)
	}
	anyCrashed := slices.ContainsFunc(members, func(m member) bool { return isCrash(m.own.outcome) })
	earlyCrash := slices.ContainsFunc(members, func(m member) bool { return m.early && isCrash(m.own.outcome) })
	for _, m := range members {
		if !m.beside {
			m.settled = s.settleInTurn(d, m, whole, note)
			continue
		}
		m.settled = s.settleBeside(m, whole, anyCrashed, earlyCrash)
		if m.training != d.lastTraining() && m.start > 0 && !m.own.outcome.Ended() {
			s.noteStallIn(d, row, m.training)
		}
	}
	if len(members) > 1 {
		s.showWorst(d, row, members)
	}
}

// settleInTurn gives a run its job's outcome, unless the job has moved on from it.
func (s *survey) settleInTurn(d *dossier, m member, whole, note verdict) verdict {
	_, gone := s.writerAlive(m.training)
	switch overtaken := d.lastTraining().start > m.latest; {
	case whole.outcome == joblog.Running && (m.own.outcome.Ended() || gone):
	case m.own.outcome == joblog.Finished && m.finishedWithout(d):
	case overtaken && (whole.outcome != joblog.Finished || note.outcome != ""): // The error that the job outlived may have ended this run.
	case m.own.outcome.Ended() && d.lastTraining() != m.training:
	case overtaken && m.plan.Short: // A sweep goes on after a trial that broke as after one that stopped early.
		return verdict{outcome: joblog.Unknown, reason: "Its job finished, but this run stopped before its planned end"}
	default:
		return whole
	}
	return m.own
}

// settleBeside gives a run its job's outcome only if it logged to the end, since `wait` hides how each process ended.
func (s *survey) settleBeside(m member, whole verdict, anyCrashed, earlyCrash bool) verdict {
	_, gone := s.writerAlive(m.training)
	stoppedTogether := !m.early && whole.outcome.Ended() && whole.outcome != joblog.Finished
	mayHaveCrashed := m.own.doubtful && m.behind && anyCrashed
	switch {
	case m.own.outcome.Bad() && stoppedTogether:
		return whole
	case m.own.outcome.Ended() && !mayHaveCrashed && (!stoppedTogether || anyCrashed && isCrash(whole.outcome)):
		return m.own
	case whole.outcome == joblog.Running && gone:
		return m.own
	case whole.outcome == joblog.Running, whole.outcome == joblog.Pending:
		return whole
	case m.early && whole.outcome == joblog.Finished && (!m.behind || m.health.UsualGap() == 0 && !m.plan.Short && !anyCrashed):
		return whole
	case m.early:
		return verdict{outcome: joblog.Unknown, reason: fmt.Sprintf("It stopped at step %s while its job went on, and nothing says why", words.Count(m.health.Last.Step))}
	case earlyCrash && isCrash(whole.outcome):
		return verdict{outcome: joblog.Unknown, reason: "It went on after another run of its job had failed, and nothing says how it ended"}
	}
	return whole
}

// retries reports whether a run is another try at an earlier one: it has its id or its command, or takes up its steps.
func (t *training) retries(earlier *training) bool {
	if t.start < earlier.latest {
		return false
	}
	sameID := slices.ContainsFunc(t.runs[0].TrackerIDs(), func(id string) bool { return slices.Contains(earlier.runs[0].TrackerIDs(), id) })
	sameCommand := len(t.records) > 0 && len(earlier.records) > 0 && t.records[0] != earlier.records[0] &&
		len(t.records[0].Command) > 0 && slices.Equal(t.records[0].Command, earlier.records[0].Command)
	first, stride := t.health.First.Step, t.health.Stride
	return sameID || sameCommand || stride > 0 && first > 2*stride && first <= earlier.health.Last.Step+stride
}

// showWorst keeps a job from reading as finished while a run of its latest attempt does not.
func (s *survey) showWorst(d *dossier, row *Job, members []member) {
	current := slices.DeleteFunc(slices.Clone(members), func(m member) bool {
		retries := func(later *training) bool { return later != m.training && later.retries(m.training) }
		ofEarlierAttempt := row.Attempts > 1 && (d.scheduled == nil && !m.beside || m.latest < row.Start)
		return ofEarlierAttempt || isCrash(m.settled.outcome) && slices.ContainsFunc(d.neighbours(m.training), retries)
	})
	at := slices.IndexFunc(current, func(m member) bool { return isCrash(m.settled.outcome) })
	if row.Trouble = at >= 0; at < 0 {
		at = slices.IndexFunc(current, func(m member) bool {
			return m.beside && m.start > 0 && m.plan.Short && m.settled.outcome == joblog.Unknown
		})
	}
	if at < 0 || row.Outcome != joblog.Finished && row.Outcome != joblog.Unknown {
		return
	}
	worst := current[at]
	v := worst.settled
	if row.Note == v.reason {
		row.Note = ""
	}
	row.Outcome, row.Reason, row.quotes = v.outcome, worst.runs[0].Name+": "+v.reason, v.file != nil
	row.Evidence, row.Progress = "one of its runs", s.progressOf(worst.training, row, joblog.Count{})
	if v.evidence != "" {
		row.Evidence += ", by " + v.evidence
	}
	if outputs := d.outputs; v.file != nil {
		if !slices.Contains(outputs, v.file) {
			outputs = append(slices.Clone(outputs), v.file)
		}
		row.Files = nil
		row.addFiles(outputs, v)
	}
}
