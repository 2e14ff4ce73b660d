// Package jobs says what became of a board's jobs and runs. It gathers the scheduler's answers, output files and
// resource records, ties jobs to runs, and is the only place that decides an outcome. docs/jobs.md states the rules.
package jobs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"tbgo/internal/format/joblog"
	"tbgo/internal/jobs/health"
	"tbgo/internal/logs"
	"tbgo/internal/util/words"
)

// Job is one row: a job, or a run whose job is not known. Times are Unix seconds.
type Job struct {
	ID *string `json:"job"`
	// Output is relative to the board's directory.
	Output  *string        `json:"output"`
	Runs    []string       `json:"runs"`
	Outcome joblog.Outcome `json:"outcome"`
	Reason  string         `json:"reason"`
	// Evidence says where the outcome comes from, and Note quotes an error that did not decide it.
	Evidence string `json:"evidence,omitempty"`
	Note     string `json:"note,omitempty"`
	// Key names the row in requests.
	Key      string  `json:"key"`
	Name     string  `json:"name,omitempty"`
	Array    string  `json:"array,omitempty"`
	Node     string  `json:"node,omitempty"`
	Attempts int     `json:"attempts,omitempty"`
	Submit   float64 `json:"submit,omitempty"`
	Start    float64 `json:"start,omitempty"`
	// End is the last sign of life, if nothing recorded the end itself.
	End float64 `json:"end,omitempty"`
	// Deadline is when its time limit ends a running job.
	Deadline float64 `json:"deadline,omitempty"`
	Progress
	Findings []health.Finding `json:"findings,omitempty"`
	// Apart are those of its runs whose outcome is not the row's.
	Apart []RunOutcome `json:"apart,omitempty"`
	// TiedBy holds the evidence for each of Runs. Candidates are the keys of the jobs that may have written a run without one.
	TiedBy     []string `json:"tied_by,omitempty"`
	Candidates []string `json:"candidates,omitempty"`
	// Usage is the verdict on tbgo's samples, and Efficiency accounting's figures.
	Usage      string   `json:"usage,omitempty"`
	UsageWarns bool     `json:"usage_warns,omitempty"`
	Efficiency string   `json:"efficiency,omitempty"`
	Command    []string `json:"command,omitempty"`
	Commit     string   `json:"commit,omitempty"`
	Exit       *int     `json:"exit,omitempty"`
	// Files are its output files, the most telling first.
	Files []File `json:"files,omitempty"`
	// Trouble is set if the row deserves a look.
	Trouble bool `json:"trouble,omitempty"`

	// quotes is set if Reason may come from the job's output.
	quotes bool
	// recorded is set if a scheduler or an exit status gave the outcome, which later output cannot change.
	recorded bool
	// isRun is set for a run whose job is not known.
	isRun bool
}

// RunOutcome is what became of one of a job's runs.
type RunOutcome struct {
	Run     string         `json:"run"`
	Outcome joblog.Outcome `json:"outcome"`
}

// File is an output file.
type File struct {
	Name string `json:"name"`
	// Failure is the offset of the lines that ended the job, or -1.
	Failure int64 `json:"failure"`

	output *output
}

// When is the latest time that is known of the job, or 0.
func (j *Job) When() float64 { return cmp.Or(j.End, j.Start, j.Submit) }

// Title names the row for people.
func (j *Job) Title() string {
	switch {
	case j.ID != nil:
		return strings.TrimSpace(*j.ID + " " + j.Name)
	case j.isRun:
		return j.Runs[0]
	case j.Output != nil:
		return *j.Output
	}
	return j.Name
}

// Listing is the jobs as they are shown.
type Listing struct {
	Summary string `json:"summary"`
	// Jobs are sorted with trouble first.
	Jobs []*Job `json:"jobs"`
	// Others are the jobs of other projects nearby. Only the owner gets them, and nothing counts them.
	Others []*Job `json:"others,omitempty"`
	// Arrays holds the summary of each array.
	Arrays map[string]string `json:"arrays"`
	// Notes say which evidence could not be had.
	Notes []string `json:"notes"`
}

// Report is all that is known at one moment. It is immutable.
type Report struct {
	// Listing is the owner's.
	Listing
	// States and Samples go by the names of the snapshot's parts, as the rows' Runs and the findings do.
	States  map[string]State
	Samples map[string]*logs.Samples
	// Repeats are the parts that were read from the output of a job which has a run of its own.
	Repeats map[string]bool
	// Unread is the one of Notes that names the trainings which were printed outside the board, or "".
	Unread string
	// HasTab is set if there is something to say about jobs.
	HasTab bool
	// Snapshot is the one that was judged.
	Snapshot *logs.Snapshot
	// News are the latest changes, the oldest first. Only a Tracker's reports have them.
	News []Event

	// Complete is false while the scheduler has yet to answer.
	Complete bool

	// waited is how long the survey waited for the scheduler.
	waited time.Duration
}

// For returns the listing as the owner may see it, or as anyone else may.
func (r *Report) For(owner bool) Listing {
	if owner {
		return r.Listing
	}
	shared := Listing{Summary: r.Summary, Arrays: r.Arrays, Jobs: make([]*Job, len(r.Jobs)), Notes: r.Notes}
	if r.Unread != "" {
		shared.Notes = r.Notes[:len(r.Notes)-1]
	}
	for i, job := range r.Jobs {
		shared.Jobs[i] = job.shared()
	}
	return shared
}

// Recounted returns the listing in order and with its summaries, after outcomes in it were settled.
func (l Listing) Recounted() Listing {
	l.Jobs = slices.Clone(l.Jobs)
	sortJobs(l.Jobs)
	l.Summary, l.Arrays = summarize(l.Jobs), summarizeArrays(l.Jobs)
	return l
}

// shared leaves out the job's output, all that is quoted from it, and its command line.
func (j *Job) shared() *Job {
	job := *j
	job.Note, job.Command, job.Files = "", nil, nil
	job.Name, _, _ = strings.Cut(j.Name, " ") // LSF names a job by its command.
	if j.quotes {
		job.Reason = ""
	}
	if slices.ContainsFunc(j.Files, func(file File) bool { return file.output.private && j.Output != nil && file.Name == *j.Output }) {
		job.Output = nil
	}
	return &job
}

// worthATab reports whether the rows say more than the list of runs does.
func (r *Report) worthATab() bool {
	return slices.ContainsFunc(r.Jobs, func(j *Job) bool { return !j.isRun || j.Outcome == joblog.Running || j.Trouble })
}

// Active reports whether any job is running or pending.
func (r *Report) Active() bool {
	return slices.ContainsFunc(r.Jobs, func(j *Job) bool { return j.Outcome == joblog.Running || j.Outcome == joblog.Pending })
}

// rank puts first what will happen again unless the user acts.
func (j *Job) rank() int {
	switch {
	case j.Outcome == joblog.Failed || j.Outcome == joblog.OutOfMemory:
		return 0
	case j.Outcome.Bad():
		return 1
	case j.Trouble:
		return 2
	case j.isRun && j.Outcome == joblog.Unknown:
		return 9
	}
	return 3 + slices.Index([]joblog.Outcome{joblog.Running, joblog.Pending, joblog.Unknown, joblog.Cancelled, joblog.Finished}, j.Outcome)
}

// sortJobs puts trouble first, and then the latest. Running jobs go by their starts, so that rows keep their places.
func sortJobs(all []*Job) {
	slices.SortFunc(all, func(a, b *Job) int {
		return cmp.Or(a.rank()-b.rank(), cmp.Compare(b.When(), a.When()), len(a.Key)-len(b.Key), strings.Compare(a.Key, b.Key))
	})
}

var summaryOrder = []joblog.Outcome{
	joblog.Running, joblog.Pending, joblog.Finished, joblog.Failed, joblog.TimedOut, joblog.OutOfMemory,
	joblog.NodeFailure, joblog.Preempted, joblog.Cancelled, joblog.Unknown,
}

func summarizeArrays(all []*Job) map[string]string {
	tasks, summaries := map[string][]*Job{}, map[string]string{}
	for _, job := range all {
		if job.Array != "" {
			tasks[job.Array] = append(tasks[job.Array], job)
		}
	}
	for array := range tasks {
		summaries[array] = summarize(tasks[array])
	}
	return summaries
}

// summarize counts outcomes. A run that may belong to one of the jobs is counted apart, or it would count twice.
func summarize(all []*Job) string {
	counts, apart := map[joblog.Outcome]int64{}, int64(0)
	for _, job := range all {
		if job.isRun && (job.Outcome == joblog.Unknown || len(job.Candidates) > 0) {
			apart++
		} else {
			counts[job.Outcome]++
		}
	}
	var parts []string
	for _, outcome := range summaryOrder {
		if count := counts[outcome]; outcome == joblog.NodeFailure && count > 1 {
			parts = append(parts, words.Count(count)+" node failures")
		} else if count > 0 {
			parts = append(parts, fmt.Sprintf("%s %s", words.Count(count), outcome))
		}
	}
	text := strings.Join(parts, ", ")
	if apart == 1 {
		text += "; 1 run with no known job"
	} else if apart > 1 {
		text += "; " + words.Count(apart) + " runs with no known job"
	}
	return cmp.Or(strings.TrimPrefix(text, "; "), "No jobs")
}
