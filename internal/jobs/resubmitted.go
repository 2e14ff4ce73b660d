package jobs

import (
	"slices"

	"tbgo/internal/format/joblog"
	"tbgo/internal/logs"
)

// A job is often submitted again before the first has ended, so the job that ends last need not be the one that ended the run.

// findFinisher notes the job under which a run reached its planned step, if another of its jobs was stopped later.
func (t *training) findFinisher(snapshot *logs.Snapshot) {
	if len(t.jobs) < 2 || t.choice.Job != "" {
		return
	}
	last := t.jobs[len(t.jobs)-1]
	if !last.endedBadly() || last.count().Reached() {
		return
	}
	for _, d := range slices.Backward(t.jobs[:len(t.jobs)-1]) {
		end, _ := d.end()
		// The newest file was begun by this job, or by one that ran beside it.
		began := t.lastStart()
		if began == 0 {
			began = t.latest
		}
		wroteIt := d.count().Reached() || d.readOutputs().trainerDone() || d.scheduled != nil && d.scheduled.Outcome == joblog.Finished && !d.beganTooLate(began, t.latest)
		if wroteIt && !d.endedBadly() && began <= end+sameMoment && t.health.Plan(t.choice.Total, plannedSettings(snapshot, t.runs), d.count()).Reached {
			t.finisher = d
			return
		}
	}
}

func (d *dossier) endedBadly() bool {
	if job := d.scheduled; job != nil && job.Outcome != joblog.Unknown && job.Outcome != joblog.Finished {
		return job.Outcome.Ended()
	}
	said := d.readOutputs()
	return said.stop.outcome.Ended() || said.failure.outcome != "" || said.exit.outcome.Bad() || d.archived != nil && d.archived.Outcome.Ended() && d.archived.Outcome != joblog.Finished
}

// finishedWithout reports whether a second writer took a run to its planned step, while its one known job was stopped short of that.
func (t *training) finishedWithout(d *dossier) bool {
	if !t.plan.Reached || t.lastStart() <= t.start+sameMoment || d.row.Attempts > 1 || !d.endedBadly() {
		return false
	}
	count, end := d.count(), d.recordedEnd()
	return count.Unit == joblog.Steps && count.Total > 0 && !count.Reached() && !isCrash(d.row.Outcome) || end > 0 && t.health.Last.Wall > end+sameMoment
}
