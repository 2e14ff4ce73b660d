package runs

import (
	"cmp"
	"slices"

	"tbgo/internal/format/joblog"
	"tbgo/internal/jobs"
)

// Named returns jobs with the names of the table's runs, in place of those of their folders.
func (t *Table) Named(listed jobs.Listing) jobs.Listing {
	all, settled := make([]*jobs.Job, len(listed.Jobs)), false
	for i, job := range listed.Jobs {
		all[i] = t.namedJob(job)
		settled = settled || all[i].Outcome != job.Outcome
	}
	if listed.Jobs = all; settled {
		return listed.Recounted()
	}
	return listed
}

// NamedEvent is Named for one piece of news.
func (t *Table) NamedEvent(event jobs.Event) jobs.Event {
	if event.Job = t.namedJob(event.Job); event.Finding != nil {
		event.Finding = new(*event.Finding)
		event.Finding.Run = t.nameOf(event.Finding.Run)
	}
	return event
}

func (t *Table) nameOf(folder string) string {
	if run := t.byFolder[folder]; run != nil {
		return run.Name
	}
	return folder
}

func (t *Table) namedJob(whole *jobs.Job) *jobs.Job {
	job := *whole
	job.Runs, job.TiedBy, job.Findings = []string{}, nil, slices.Clone(whole.Findings)
	for i, folder := range whole.Runs {
		if name := t.nameOf(folder); !slices.Contains(job.Runs, name) {
			if job.Runs = append(job.Runs, name); i < len(whole.TiedBy) {
				job.TiedBy = append(job.TiedBy, whole.TiedBy[i])
			}
		}
	}
	// A checkpoint may have settled the outcome of its one run.
	if len(job.Runs) == 1 && job.Outcome == joblog.Unknown {
		if run := t.byFolder[whole.Runs[0]]; run != nil && run.Outcome() == joblog.Finished && slices.Contains(whole.Runs, run.Attempts[len(run.Attempts)-1].Lead().Name) {
			job.Outcome, job.Reason, job.Evidence = joblog.Finished, run.State.Reason, "its checkpoint"
		}
	}
	job.Apart = nil
	for _, apart := range whole.Apart {
		// An earlier folder of a joined run has no outcome of its own.
		if apart.Run = t.nameOf(apart.Run); len(job.Runs) > 1 && !slices.Contains(job.Apart, apart) {
			job.Apart = append(job.Apart, apart)
		}
	}
	for i := range job.Findings {
		job.Findings[i].Run = t.nameOf(job.Findings[i].Run)
	}
	return &job
}

// Unread names the trainings that jobs printed outside the table's directories, or is "". Only the owner may see it.
func (t *Table) Unread() string { return cmp.Or(t.inputs.Jobs, new(jobs.Report)).Unread }
