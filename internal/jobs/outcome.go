package jobs

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"syscall"
	"time"

	"tbgo/internal/format/joblog"
	"tbgo/internal/jobs/usage"
)

// freshOutput is for how many seconds an output that ends in training shows that its job runs.
const freshOutput = 300

// verdict is an outcome with its grounds. Its zero value says nothing.
type verdict struct {
	outcome          joblog.Outcome
	reason, evidence string
	// file and offset are where the reason stands, if it is quoted.
	file   *output
	offset int64
	// recorded is set if a scheduler or an exit status says so.
	recorded bool
	// fatal is set for an error that ended a process, and doubtful for a success that a crash leaves too.
	fatal, doubtful bool
}

func quoting(file *output, ending *joblog.Ending) verdict {
	return verdict{outcome: ending.Outcome, reason: ending.Text, evidence: "its output", file: file, offset: ending.Offset, fatal: ending.Outcome.Bad() && !ending.Caught && !ending.Weak}
}

// exitOfCommand returns what `tbgo run` saw of the job's latest commands.
func (d *dossier) exitOfCommand() (v verdict, status *int) {
	newest := newestStart(d.records)
	for _, record := range d.records {
		if !record.Wrapped || record.End == 0 && record.Start < newest || record.End > 0 && record.End < newest || d.scheduled != nil && record.Start < d.scheduled.Start-clockSlack {
			continue
		}
		if ending := endingOf(record); !v.outcome.Bad() && (v.outcome == "" || ending.outcome != joblog.Finished) {
			v, status = ending, record.Exit
		}
	}
	return v, status
}

func (d *dossier) hasLiveProcess(now time.Time) bool {
	return slices.ContainsFunc(d.records, func(record *usage.Record) bool { return record.Alive(now) })
}

func endingOf(record *usage.Record) verdict {
	v := verdict{outcome: joblog.Failed, evidence: "the exit status that `tbgo run` saw", recorded: true}
	signal := syscall.Signal(record.Signal)
	switch {
	case record.End == 0:
		return verdict{}
	case record.Exit != nil && *record.Exit == 0:
		v.outcome = joblog.Finished
	case record.OutOfMemory:
		v.outcome, v.reason = joblog.OutOfMemory, "The kernel killed it for lack of memory"
	case record.Exit != nil:
		v.reason = fmt.Sprintf("Exit status %d", *record.Exit)
	case record.Deadline > 0 && math.Abs(record.End-record.Deadline) < clockSlack:
		v.outcome, v.reason = joblog.TimedOut, "A signal ended it at the time limit"
	default:
		if v.reason = fmt.Sprintf("Ended by signal %d (%s)", record.Signal, signal); signal == syscall.SIGTERM || signal == syscall.SIGINT || signal == syscall.SIGHUP {
			v.outcome = joblog.Cancelled
		}
	}
	return v
}

// judge weighs the evidence. It also returns an error that did not decide the outcome.
func (s *survey) judge(d *dossier) (v, note verdict) {
	said := d.readOutputs()
	var scheduler, stated, own verdict
	if job := d.scheduled; job != nil && job.Outcome != joblog.Unknown {
		scheduler = verdict{outcome: job.Outcome, reason: job.Reason, evidence: "Slurm", recorded: true}
		// The script's own srun would have complained in the output. One that was typed in another terminal does not.
		if job.FailedLastStep != "" && len(d.outputs) == 0 {
			scheduler.outcome, scheduler.reason = joblog.Failed, job.FailedLastStep
		}
	} else if job := d.archived; job != nil && job.Outcome.Ended() {
		v = verdict{outcome: job.Outcome, reason: job.Reason, evidence: job.Evidence, recorded: job.Recorded}
		if quoted := cmp.Or(said.stop, said.failure); quoted.outcome == v.outcome {
			v.file, v.offset = quoted.file, quoted.offset
		}
		return v, said.besides(v)
	}
	if t := d.lastTraining(); t != nil && t.job() == d {
		stated, own = t.statedExit(), t.ownEnd()
	}
	command, _ := d.exitOfCommand()
	if command.outcome == joblog.Finished && d.hasLiveProcess(s.now) {
		command = verdict{} // One command's success does not end a job whose others go on.
	}
	if v = decide(said, scheduler, command, stated); v.outcome == "" {
		v = s.infer(d, said, own)
	}
	if v.outcome == joblog.Finished && said.complaint.outcome != "" && own.outcome == "" && said.done.outcome == "" && len(d.trainings) == 0 && d.count().Total == 0 {
		v = said.complaint // The script's last command hid that the program never started.
	}
	if v.outcome == joblog.Finished && v.evidence == "Slurm" || v.outcome == joblog.Running {
		v.reason = ""
	}
	return v, said.besides(v)
}

// besides returns an error in the output that a verdict does not quote.
func (s said) besides(v verdict) verdict {
	for _, note := range []verdict{s.failure, s.survived} {
		if note.outcome != "" && note.reason != v.reason {
			return note
		}
	}
	return verdict{}
}

// decide goes by records of the job's state or end, and by errors. It returns nothing if there are none.
func decide(said said, scheduler, command, stated verdict) verdict {
	switch scheduler.outcome {
	case joblog.Pending, joblog.Running:
		return scheduler
	case joblog.TimedOut, joblog.OutOfMemory, joblog.Preempted, joblog.NodeFailure, joblog.Cancelled:
		// Slurm calls a kill for memory by several names.
		if said.stop.outcome == scheduler.outcome || said.stop.outcome == joblog.OutOfMemory && scheduler.outcome == joblog.Cancelled {
			return said.stop
		}
		return scheduler
	}
	if said.stop.outcome.Ended() && (scheduler.outcome == "" || said.stop.outcome == joblog.OutOfMemory) {
		return said.stop
	}
	if said.stop.outcome == joblog.Pending && scheduler.outcome == "" {
		said.stop.outcome, said.stop.reason = joblog.Unknown, "It was requeued, and shows no new start: "+said.stop.reason
		return said.stop
	}
	if command.outcome == joblog.OutOfMemory || command.outcome == joblog.TimedOut {
		return command
	}
	// A script's last command can hide a failure, so any witness of one outweighs those of success.
	witnesses := []verdict{command, said.exit, stated, scheduler}
	failed := slices.IndexFunc(witnesses, func(v verdict) bool { return v.outcome.Ended() && v.outcome != joblog.Finished })
	if quoted := said.failure; quoted.outcome != "" {
		quoted.recorded = failed >= 0 || scheduler.outcome != ""
		if scheduler.outcome == joblog.Finished {
			quoted.evidence = "its output, although Slurm says COMPLETED"
		}
		return quoted
	}
	if failed >= 0 {
		return cmp.Or(said.complaint, witnesses[failed])
	}
	// A tracker's success says nothing of what the script did next, so it is left to infer.
	return cmp.Or(scheduler, said.exit, said.weakStop, command)
}

// infer goes by the run's progress and by signs of life.
func (s *survey) infer(d *dossier, said said, own verdict) verdict {
	now := seconds(s.now)
	if d.hasLiveProcess(s.now) {
		return verdict{outcome: joblog.Running, evidence: "its process is alive"}
	}
	if own.outcome != "" {
		return own
	}
	if t := d.lastTraining(); t != nil && t.job() == d && !said.trainerDone() {
		if alive, _ := s.writerAlive(t); alive {
			return verdict{outcome: joblog.Running, evidence: "its process is alive"}
		} else if s.isActive(t) {
			return verdict{outcome: joblog.Running, evidence: "its run logged a moment ago"}
		}
	}
	if v := cmp.Or(said.done, said.complaint); v.outcome != "" {
		return v
	}
	unknown := verdict{outcome: joblog.Unknown, reason: "Nothing says how it ended"}
	for _, file := range d.outputs {
		switch digest := d.currentDigest(file); {
		case digest == nil:
		case digest.Done != "":
			unknown.reason, unknown.file, unknown.offset = "Nothing confirms its last words: "+digest.Done, file, -1
		case digest.Training && d.archived == nil && now-file.modified() < freshOutput:
			return verdict{outcome: joblog.Running, evidence: "its output grew a moment ago"}
		}
	}
	if d.scheduled != nil {
		unknown.reason = d.scheduled.Reason
	} else if s.answer.NoAccounting && d.id != "" && unknown.file == nil {
		unknown.reason += ", and this cluster keeps no accounting"
	} else if s.answer.NoAccounting && d.id != "" {
		unknown.reason = "This cluster keeps no accounting. " + unknown.reason
	}
	return unknown
}

func (s said) trainerDone() bool { return s.done.reason != "" }
