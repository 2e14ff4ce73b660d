package jobs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tbgo/internal/format/joblog"
	"tbgo/internal/format/tfevent/eventtest"
	"tbgo/internal/jobs/health"
)

func traceback(exception string) string {
	return "Traceback (most recent call last):\n  File \"train.py\", line 9, in <module>\n    main()\n" + exception + "\n"
}

func submitit(level, text string) string {
	return "submitit " + level + " (2026-01-01 10:00:00,000) - " + text + "\n"
}

func stepLines(from, to, total int) (text string) {
	for step := from; step <= to; step++ {
		text += fmt.Sprintf("step %d/%d loss 0.5\n", step, total)
	}
	return text
}

func TestWhatAnOutputAloneSays(t *testing.T) {
	const stop = "slurmstepd: error: *** JOB 50000 ON n1 CANCELLED AT 2026-01-01T00:00:00"
	some := stepLines(1, 5, 100)
	ranked := func(text string) string {
		return "[rank1]: " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n[rank1]: ") + "\n"
	}
	for name, c := range map[string]struct {
		text    string
		outcome joblog.Outcome
		reason  string
	}{
		"silence":             {some, joblog.Unknown, ""},
		"an echo":             {some + "Training complete\n", joblog.Unknown, "Training complete"},
		"the last step":       {stepLines(98, 100, 100), joblog.Finished, ""},
		"a crash at the end":  {stepLines(98, 100, 100) + traceback("KeyError: 'test'"), joblog.Failed, "KeyError: 'test'"},
		"a tracker's summary": {some + traceback("AssertionError") + "wandb: Run summary:\nwandb: loss 0.5\nwandb: step 5\n", joblog.Failed, "AssertionError"},
		"a caught error":      {some + traceback("OSError: busy") + stepLines(6, 100, 100), joblog.Finished, ""},
		"a finaliser":         {stepLines(98, 100, 100) + "Exception ignored in: <function f>\n" + traceback("TypeError: x"), joblog.Finished, ""},
		"harmless noise":      {"E0000 Unable to register cuFFT factory\nerror_rate 0.1\nNCCL INFO Abort COMPLETE\n", joblog.Unknown, ""},
		"torchrun": {
			some + ranked(traceback("torch.OutOfMemoryError: CUDA out of memory.")) + traceback("torch.distributed.elastic.multiprocessing.errors.ChildFailedError:"),
			joblog.OutOfMemory, "CUDA out of memory",
		},
		"a usage error":            {"usage: train.py [-h]\ntrain.py: error: unrecognized arguments: --lr\n", joblog.Failed, "unrecognized"},
		"a segmentation fault":     {some + "/var/spool/slurm_script: line 4:  812 Segmentation fault      python train.py\n", joblog.Failed, "Segmentation"},
		"a signal's traceback":     {some + stop + " DUE TO TIME LIMIT ***\n" + traceback("SignalException: got signal: 15"), joblog.TimedOut, "TIME LIMIT"},
		"a newer Slurm's cancel":   {some + "[2026-01-01T00:00:00.000] error: *** JOB 50000 ON n1 CANCELLED AT 2026-01-01T00:00:00 DUE to SIGNAL Terminated ***\n", joblog.Cancelled, ""},
		"the kernel":               {some + "slurmstepd: error: Detected 1 oom_kill event in StepId=50000.batch. Some of the step tasks have been OOM Killed.\n", joblog.OutOfMemory, "oom_kill"},
		"a requeue":                {some + stop + " DUE TO JOB REQUEUE ***\n", joblog.Unknown, "requeued"},
		"an earlier job's limit":   {strings.Replace(stop, "50000", "49000", 1) + " DUE TO TIME LIMIT ***\n" + stop + " ***\n", joblog.Cancelled, "JOB 50000"},
		"PBS":                      {some + "=>> PBS: job killed: walltime 3620 exceeded limit 3600\n", joblog.TimedOut, "walltime"},
		"PBS's status":             {some + "   Exit Status:        0\n", joblog.Finished, ""},
		"LSF":                      {"Subject: Job 50000: <a> Exited\nTERM_MEMLIMIT: job killed after reaching LSF memory usage limit.\nExited with exit code 130.\n" + some, joblog.OutOfMemory, "TERM_MEMLIMIT"},
		"Windows line ends":        {strings.ReplaceAll(some+traceback("ValueError: x"), "\n", "\r\n"), joblog.Failed, "ValueError: x"},
		"Lightning's last bar":     {"`Trainer.fit` stopped: `max_epochs=5` reached.\nEpoch 4/4  ━━━━ 20/20 0:00:00 v_num:\n    7.000\n", joblog.Finished, ""},
		"a second fit":             {"`Trainer.fit` stopped: `max_epochs=5` reached.\nEpoch 1:  45%|##  | 9/20 [00:01<00:01, 9it/s]", joblog.Unknown, ""},
		"a Trainer that saves":     {"{'train_runtime': 2.3, 'train_loss': 3.5, 'epoch': 3.0}\n100%|##| 60/60 [00:01<00:00]\nWriting model shards: 100%|##| 1/1 [00:00<00:00]\n", joblog.Finished, ""},
		"a Trainer's last line":    {"{'train_runtime': 2.3, 'train_loss': 3.5, 'epoch': 3.0}\n", joblog.Finished, ""},
		"seff's success":           {some + "Job ID: 50000\nState: COMPLETED (exit code 0)\n", joblog.Finished, ""},
		"seff after a crash":       {traceback("KeyError: 'x'") + "Job ID: 50000\nState: COMPLETED (exit code 0)\n", joblog.Failed, "KeyError"},
		"seff's time limit":        {some + "State: TIMEOUT (exit code 0)\n", joblog.TimedOut, ""},
		"Java":                     {"Exception in thread \"main\" java.lang.NullPointerException\n\tat Main.main(Main.java:3)\n", joblog.Failed, "NullPointer"},
		"MPI":                      {"MPI_ABORT was invoked on rank 0 in communicator MPI_COMM_WORLD\nwith errorcode 1.\n", joblog.Failed, "MPI_ABORT"},
		"Fortran":                  {"forrtl: severe (174): SIGSEGV, segmentation fault occurred\n", joblog.Failed, "severe"},
		"GNU time after a kill":    {some + "Command terminated by signal 9\n\tCommand being timed: \"python train.py\"\n\tExit status: 0\n", joblog.Failed, "signal 9"},
		"GNU time's success":       {"\tCommand being timed: \"tar xf data.tar\"\n\tExit status: 0\n", joblog.Unknown, ""},
		"a status before training": {"Exit Status: 1\n" + some, joblog.Unknown, ""},
		"an echoed status":         {"Exit status: 0\n", joblog.Unknown, ""},
		"LSF's words elsewhere":    {"TERM_PROGRAM: tmux\nSuccessfully completed.\n", joblog.Unknown, ""},
		"LSF's success":            {"Subject: Job 50000: <a> Done\nSuccessfully completed.\nThe output (if any) follows:\nTERM_PROGRAM: tmux\n" + some, joblog.Finished, ""},
		"DeepSpeed":                {some + "[ERROR] [launch.py:321:sigkill_handler] [" + strings.Repeat("'--flag', ", 99) + "] exits with return code = -9\n", joblog.Failed, "return code = -9"},
		"DeepSpeed's cause":        {some + traceback("KeyError: 'x'") + "[ERROR] ['python'] exits with return code = 1\n", joblog.Failed, "KeyError"},
		"submitit's success":       {submitit("INFO", "Starting with JobEnvironment()") + some + submitit("INFO", "Job completed successfully"), joblog.Finished, ""},
		"submitit's time limit":    {some + submitit("WARNING", "Caught signal SIGUSR2 on n1: this job is timed-out.") + traceback("UncompletedJobError: x"), joblog.TimedOut, ""},
		"submitit's requeue":       {submitit("WARNING", "x: this job is timed-out.") + submitit("INFO", "Starting with JobEnvironment()") + submitit("INFO", "Job completed successfully"), joblog.Finished, ""},
		"Slurm's failure":          {some + "slurmstepd: error: *** JOB 50000 ON n1 FAILED (non-zero exit code or other failure mode) ***\n", joblog.Failed, "non-zero"},
		"a buffer after a kill":    {"start\nslurmstepd: error: Job 50000 exceeded memory limit (9 > 8), being killed\nResuming from x\n" + some + stop + " ***\n", joblog.OutOfMemory, "memory limit"},
		"a long file":              {strings.Repeat(some, 5000) + traceback("ValueError: x"), joblog.Failed, "ValueError: x"},
	} {
		l := newLab(t)
		l.write("output.txt", c.text, morning-3600)
		report, err := l.monitor.SurveyFile(t.Context(), filepath.Join(l.dir, "output.txt"))
		must(t, err)
		if got := report.Jobs[0]; got.Outcome != c.outcome || !strings.Contains(got.Reason, c.reason) {
			t.Errorf("%s: got %s (%s)", name, got.Outcome, got.Reason)
		}
	}
}

func TestAnErrorInItsOwnFileCountsUnlessTrainingWentOn(t *testing.T) {
	for crashed, want := range map[float64]joblog.Outcome{morning - 3600: joblog.Failed, morning - 4000: joblog.Finished} {
		l := newLab(t)
		l.train("runs/a", 100, morning-3600)
		l.write("out/t-50000.out", "Logging to runs/a\n"+stepLines(1, 100, 100), morning-3600)
		l.write("err/t-50000.err", traceback("OSError: busy"), crashed)
		equal(t, rowAt(t, l.survey("runs"), "50000").Outcome, want)
	}
}

func TestARunStartedAgainIsNotItsOldJobs(t *testing.T) {
	l := newLab(t)
	l.train("runs/a", 100, morning-5)
	l.write("slurm-50000.out", "Logging to runs/a\n"+traceback("ValueError: x"), morning-3600)
	report := l.survey(".")
	equal(t, rowAt(t, report, "50000").Outcome, joblog.Failed)
	equal(t, report.States["runs/a"].Outcome, joblog.Running)
}

func TestSuccessStatedAtTheStartIsNoEvidence(t *testing.T) {
	l := newLab(t)
	// It is the hparams plugin's session_end_info, with STATUS_SUCCESS.
	success := func(wall float64) []byte {
		return eventtest.Record(0, wall, eventtest.Summary("_hparams_/session_end_info", eventtest.Plugin("hparams", eventtest.Field(4, eventtest.Int(1, 1)))))
	}
	l.train("killed", 100, morning-60, eventtest.HParams(morning-2000, "lr", 0.1), success(morning-2000))
	l.train("whole", 100, morning-60, eventtest.HParams(morning-2000, "lr", 0.1))
	eventtest.Append(t, filepath.Join(l.dir, "whole/events.out.tfevents.1798200000.node01"), success(morning-60))
	quick := [][]byte{eventtest.HParams(morning-60, "lr", 0.1), success(morning - 60), eventtest.Scalar("hp_metric", 0, morning-60, -1), eventtest.Scalar("loss", 49, morning-59.5, 1)}
	l.train("killed at once", 0, 0, quick...)
	l.train("add_hparams", 0, 0, quick[0], quick[1], quick[3])
	equal(t, l.survey(".").States["killed"].Outcome, joblog.Running)
	l.now += 3600
	report := l.survey(".")
	equal(t, report.States["killed"].Outcome, joblog.Unknown)
	equal(t, report.States["killed at once"].Outcome, joblog.Unknown)
	equal(t, report.States["add_hparams"].Outcome, joblog.Finished)
	equal(t, report.States["whole"].Outcome, joblog.Finished)
}

func queued(name string, start float64, limit string) string {
	return fmt.Sprintf("50000|50000|RUNNING|None|%.0f|%.0[1]f|N/A|%s|0|node01|node01|cpu=1|/scratch/lab|/scratch/lab/slurm-50000.out|/scratch/lab/slurm-50000.out|%s\n", start, limit, name)
}

func TestAForecastAStallAndTheirNews(t *testing.T) {
	l := newLab(t)
	l.train("runs/a", 100, morning)
	l.write("slurm-50000.out", stepLines(99, 100, 1660), morning)
	l.answers = map[string]string{"squeue": queued("a", morning-1000, "2:00:00")}
	var news newsdesk
	report := l.survey(".")
	equal(t, rowAt(t, report, "50000").Forecast, "6%, 10 s/step, 4 h 20 left; the time limit comes first, at about step 720")
	equal(t, len(news.read(report, l.monitor.Now())), 0)

	for range 2 {
		l.now += 1200
		report = l.survey(".")
		equal(t, report.States["runs/a"].Findings[0].Kind, health.Stall)
		events := news.read(report, l.monitor.Now())
		equal(t, len(events), 1)
		equal(t, events[0].Text(true), "runs/a: Stalled at step 100: nothing logged for 20 min, after a point every 10 s")
	}
}

func TestANotebooksJobSaysNothingOfItsRuns(t *testing.T) {
	l := newLab(t)
	l.train("runs/a", 100, morning-3000)
	l.answers = map[string]string{"squeue": queued("spawner-jupyterhub", morning-5000, "8:00:00")}
	report := l.survey(".")
	equal(t, report.Summary, "1 run with no known job")
	equal(t, len(report.Jobs[0].Findings), 0)
}

func TestJobsOfOneNameStayApartAndDataIsNoJob(t *testing.T) {
	l := newLab(t)
	l.write("fit.o801", stepLines(1, 5, 100), morning-3600)
	l.write("fit.e801", "=>> PBS: job killed: walltime 3620 exceeded limit 3600\n", morning-3600)
	l.write("fit.o802", "Exit Status: 0\n", morning-3600)
	l.write("output.50001", stepLines(1, 5, 100), morning-3600)
	l.write("errors.50001", traceback("ValueError: x"), morning-3600)
	l.write("output_50002.txt", traceback("ValueError: x"), morning-3600)
	l.write("output_10000.txt", "Once upon a time\n", morning-3600)
	equal(t, l.survey(".").Summary, "1 finished, 2 failed, 1 timed out")
}

func TestACopyOfAJobThatTimedOutShowsNoStall(t *testing.T) {
	for written, want := range map[float64]int{morning - 7200: 1, morning: 0} {
		l := newLab(t)
		l.train("runs/a", 100, morning-7200)
		l.touch("runs/a/events.out.tfevents.1798200000.node01", written)
		l.write("slurm-50000.out", "Logging to runs/a\nslurmstepd: error: *** JOB 50000 ON n1 CANCELLED AT now DUE TO TIME LIMIT ***\n", morning)
		equal(t, len(rowAt(t, l.survey("."), "50000").Findings), want)
	}
}

func TestOfASweepInOneProcessOnlyTheLatestRunCanStall(t *testing.T) {
	l := newLab(t)
	l.train("first", 100, morning-5000)
	l.train("second", 100, morning-3000)
	snapshot, held := l.snapshot("."), map[string]int{}
	for _, log := range logsOf(snapshot) {
		held[log] = 7
	}
	report := l.monitor.survey(t.Context(), snapshot, new(finder), new(memo), held)
	first, second := report.States["first"], report.States["second"]
	equal(t, fmt.Sprint(first.Outcome, " ", len(first.Findings), " ", second.Outcome, " ", len(second.Findings)), "unknown 0 running 1")
}

func TestALaterCommandOnTheSameNodeCannotHaveWrittenARun(t *testing.T) {
	l := newLab(t)
	l.train("a", 100, morning-5000)
	const record = `{"version":1,"host":"node01","pids":[7],"start":%d,"end":%d,"exit":0,"wrapped":true,"dir":"/elsewhere"}`
	eventtest.Write(t, filepath.Join(l.monitor.records.Dir, "1.jsonl"), fmt.Appendf(nil, record, morning-100, morning-50))
	equal(t, l.survey(".").Summary, "1 run with no known job")
}

func TestAJobIsNotFinishedWhileOneOfItsCommandsLives(t *testing.T) {
	for longer, want := range map[string]joblog.Outcome{"": joblog.Running, fmt.Sprintf(`,"end":%d,"exit":0`, morning-1): joblog.Finished} {
		l := newLab(t)
		l.write("note", "", morning)
		const record = `{"version":1,"host":"node01","pids":[7],"job":"50000","wrapped":true,"dir":%q,"start":%d%s}`
		for name, text := range map[string][]byte{
			"1.jsonl": fmt.Appendf(nil, record, l.dir, morning-900, longer),
			"2.jsonl": fmt.Appendf(nil, record, l.dir, morning-800, fmt.Sprintf(`,"end":%d,"exit":0`, morning-700)),
		} {
			file := filepath.Join(l.monitor.records.Dir, name)
			eventtest.Write(t, file, text)
			must(t, os.Chtimes(file, time.Time{}, time.Unix(morning-1, 0)))
		}
		equal(t, rowAt(t, l.survey("."), "50000").Outcome, want)
	}
}

func TestARunBeforeAnErrorDoesNotFinishWithTheNextRunOfItsJob(t *testing.T) {
	for between, want := range map[string]joblog.Outcome{"": joblog.Finished, traceback("ValueError: x"): joblog.Unknown} {
		l := newLab(t)
		l.train("runs/a", 10, morning-9000)
		l.train("runs/b", 100, morning-3600)
		l.write("slurm-50000.out", "Logging to runs/a\n"+between+"Logging to runs/b\n"+stepLines(1, 100, 100), morning-3600)
		states := l.survey(".").States
		equal(t, states["runs/a"].Job, "50000")
		equal(t, states["runs/a"].Outcome, want)
		equal(t, states["runs/b"].Outcome, joblog.Finished)
	}
}

func TestARunShortOfItsPlanDoesNotFinishWithTheNextRunOfItsJob(t *testing.T) {
	l := newLab(t)
	l.train("runs/a", 10, morning-9000)
	l.train("runs/b", 100, morning-3600)
	l.write("runs/a/config.json", `{"max_steps":100}`, morning-9100)
	l.write("slurm-50000.out", "Logging to runs/a\nLogging to runs/b\n"+stepLines(1, 100, 100), morning-3600)
	states := l.survey(".").States
	equal(t, states["runs/a"].Outcome, joblog.Unknown)
	equal(t, states["runs/a"].Planned, 100)
	equal(t, states["runs/a"].Short, true)
	equal(t, states["runs/b"].Outcome, joblog.Finished)
}

func TestARequeuesNewStartMayBeInTheOtherStream(t *testing.T) {
	const requeue = "slurmstepd: error: *** JOB 50000 ON n1 CANCELLED AT now DUE TO PREEMPTION ***\n"
	first := "start\n" + stepLines(1, 40, 100)
	for name, c := range map[string]struct {
		output string
		later  float64
		want   string
	}{
		"much later":        {stepLines(1, 100, 100), 900, "finished 2"},
		"it opens again":    {first + "start\n" + stepLines(30, 100, 100), 20, "finished 2"},
		"a moment of grace": {first, 20, "preempted 1"},
		"two ranks":         {"start\n" + first, 20, "preempted 1"},
	} {
		l := newLab(t)
		l.write("t-50000.err", requeue+traceback("SignalException: got signal: 15"), morning-9000)
		l.write("t-50000.out", c.output, morning-9000+c.later)
		row := rowAt(t, l.survey("."), "50000")
		equal(t, fmt.Sprint(name, row.Outcome, " ", row.Attempts), name+c.want)
	}
}

// accounted is a row of sacct's. Its times count back from the morning.
func accounted(id, state, exit string, start, end int, dir, name string) string {
	return fmt.Sprintf("%s|%[1]s|%s|%s|%d|%[4]d|%d|1|10|node01|1|cpu=1||||cpu=1|%s|%s\n", id, state, exit, morning-start, morning-end, dir, name)
}

func TestAFailedStepIsNotAFailedJob(t *testing.T) {
	const complaint = "srun: error: node01: task 0: Exited with exit code 1\n"
	failed, completed := accounted("50000.0", "FAILED", "1:0", 900, 500, "", "python"), accounted("50000.1", "COMPLETED", "0:0", 499, 100, "", "python")
	for name, c := range map[string]struct {
		steps, output string
		want          joblog.Outcome
	}{
		"a shell beside it":   {accounted("50000.0", "FAILED", "130:0", 300, 100, "", "bash"), "hello\n", joblog.Finished},
		"a retry":             {failed + completed, complaint, joblog.Finished},
		"another command":     {failed + strings.Replace(completed, "python", "cp", 1), complaint, joblog.Failed},
		"no output":           {accounted("50000.0", "FAILED", "1:0", 900, 100, "", "python"), "", joblog.Failed},
		"a kill for memory":   {accounted("50000.0", "OUT_OF_MEMORY", "0:125", 900, 500, "", "python"), "hello\n", joblog.OutOfMemory},
		"a smaller next time": {accounted("50000.0", "OUT_OF_MEMORY", "0:125", 900, 500, "", "python") + completed, "hello\n", joblog.Finished},
	} {
		l := newLab(t)
		if l.write("note", "", morning); c.output != "" {
			l.write("slurm-50000.out", c.output, morning-100)
		}
		l.answers = map[string]string{"sacct": accounted("50000", "COMPLETED", "0:0", 900, 100, "/scratch/lab", "a") + c.steps}
		equal(t, name+string(rowAt(t, l.survey("."), "50000").Outcome), name+string(c.want))
	}
}

func TestAccountingIsAskedAsFarBackAsFilesWithoutClocksGo(t *testing.T) {
	const day = 24 * 3600
	for name, text := range map[string]string{"slurm-50000.out": "hello\n", "runs/a/metrics.csv": "step,loss\n1,2\n2,1\n"} {
		l, asked := newLab(t), ""
		l.write("runs/note", "", morning)
		l.write(name, text, morning-3.5*day)
		l.monitor.Slurm.Run = func(_ context.Context, name string, args ...string) (string, error) {
			if name == "sacct" {
				asked = strings.Join(args, " ")
			}
			return "", nil
		}
		l.survey("runs")
		equal(t, strings.Contains(asked, "now-5760minutes"), true)
	}
}

func TestATableWithoutTimesStalls(t *testing.T) {
	for silence, want := range map[float64]int{100: 0, 1200: 1} {
		l := newLab(t)
		l.write("runs/a/metrics.csv", "step,loss\n1,6\n2,5\n3,4\n4,3\n5,2\n6,1\n", morning-silence)
		l.write("slurm-50000.out", "Logging to runs/a\n", morning-silence)
		l.answers = map[string]string{"squeue": queued("a", morning-silence-120, "2:00:00")}
		equal(t, len(rowAt(t, l.survey("."), "50000").Findings), want)
	}
}

func TestMemoryIsNotForecastBeyondTheTimeLimit(t *testing.T) {
	for limit, warns := range map[string]bool{"20:00": false, "1-00:00:00": true} {
		l := newLab(t)
		l.write("slurm-50000.out", "hello\n", morning)
		record := fmt.Sprintf(`{"version":1,"host":"node01","pids":[7],"job":"50000","start":%d,"memory_limit":50000}`, morning-600)
		for at := 0; at <= 600; at += 15 {
			record += fmt.Sprintf("\n"+`{"t":%d,"memory":%d}`, morning-600+at, 1000+at)
		}
		l.record("1", record)
		l.answers = map[string]string{"squeue": queued("a", morning-600, limit)}
		equal(t, rowAt(t, l.survey("."), "50000").UsageWarns, warns)
	}
}

func TestARunThatASecondJobFinishedHasNotTimedOut(t *testing.T) {
	const limit = "slurmstepd: error: *** JOB 50000 ON node01 CANCELLED AT now DUE TO TIME LIMIT ***\n"
	for name, c := range map[string]struct {
		// The first job logs up to step 25, until firstLogs, and is stopped at 1000. The second begins at 1200.
		firstLogs, secondEnds float64
		last                  int64
		says                  string
		want                  joblog.Outcome
	}{
		"the first hangs":          {1300, 1100, 40, "Logging to runs/a\n", joblog.Finished},
		"the first logs on":        {1000, 1100, 40, "Logging to runs/a\n", joblog.Finished},
		"the second ends later":    {1000, 980, 40, "Logging to runs/a\n", joblog.Finished},
		"the second is not tied":   {1300, 1100, 40, "", joblog.Finished},
		"nor is one that outlives": {1000, 980, 40, "", joblog.Finished},
		"the second stops short":   {1300, 1100, 30, "Logging to runs/a\n", joblog.TimedOut},
	} {
		for _, accounting := range []bool{false, true} {
			l := newLab(t)
			l.train("runs/a", 25, morning-c.firstLogs)
			var records [][]byte
			for step := int64(21); step <= c.last; step++ {
				records = append(records, eventtest.Scalar("loss", step, morning-1200+(1200-c.secondEnds)*float64(step-21)/float64(c.last-21), 0.5))
			}
			eventtest.Write(t, filepath.Join(l.dir, "runs/a/events.out.tfevents.1798258800.node01"), records...)
			l.write("slurm-50000.out", "Logging to runs/a\n"+stepLines(1, 25, 40)+limit, morning-1000)
			l.write("slurm-50001.out", c.says+stepLines(21, int(c.last), 40), morning-c.secondEnds)
			if accounting {
				l.answers = map[string]string{"sacct": accounted("50000", "TIMEOUT", "0:0", 2000, 1000, l.dir, "a") + accounted("50001", "COMPLETED", "0:0", 1201, int(c.secondEnds), l.dir, "a")}
			}
			report := l.survey(".")
			equal(t, fmt.Sprint(name, accounting, report.States["runs/a"].Outcome), fmt.Sprint(name, accounting, c.want))
			equal(t, rowAt(t, report, "50000").Outcome, joblog.TimedOut)
		}
	}
}

func TestAccountingThatIsOffOnlyExplainsAnUnknownOutcome(t *testing.T) {
	l := newLab(t)
	l.write("slurm-50000.out", "hello\n", morning-900)
	l.write("slurm-50001.out", traceback("ValueError: x"), morning-900)
	l.monitor.Slurm.Run = func(_ context.Context, name string, _ ...string) (string, error) {
		if name == "sacct" {
			return "", errors.New("sacct says: Slurm accounting storage is disabled")
		}
		return "", nil
	}
	report := l.survey(".")
	equal(t, len(report.Notes), 0)
	equal(t, rowAt(t, report, "50000").Reason, "Nothing says how it ended, and this cluster keeps no accounting")
	equal(t, rowAt(t, report, "50001").Reason, "ValueError: x")
}
