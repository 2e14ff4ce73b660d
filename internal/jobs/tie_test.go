package jobs

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tbgo/internal/format/joblog"
)

func TestOnlyAPathThatAJobSaysItWritesTiesARun(t *testing.T) {
	for printed, tied := range map[string]bool{
		"Logging to runs/x": true, "Namespace(output_dir='runs/x')": true, "Experiment directory: runs/x": true, "tensorboard --logdir runs/x": true,
		"  save ......... runs/x": true, `"log_path": "./runs/x/",`: true, "Saving model checkpoint to runs/x/last.pt": true, "Results saved to runs/x": true,
		"baseline_dir=runs/x": false, "Comparing with runs/x": false, "baseline_log_dir: runs/x": false, "INFO logging config: baseline=runs/x": false,
	} {
		l := newLab(t)
		l.train("runs/x", 100, morning-5000)
		l.write("slurm-50000.out", printed+"\n"+traceback("ValueError: x"), morning-3600)
		report := l.survey(".")
		equal(t, fmt.Sprint(printed, report.States["runs/x"].Outcome == joblog.Failed), fmt.Sprint(printed, tied))
		if !tied {
			equal(t, fmt.Sprint(rowAt(t, report, "run:runs/x").Candidates), "[50000]")
		}
	}
}

func TestARunThatLogsOnAfterAJobTakesNoOutcomeFromIt(t *testing.T) {
	l := newLab(t)
	l.train("runs/x", 100, morning-3000)
	l.write("slurm-50000.out", "Logging to runs/x\n", morning-3600)
	l.answers = map[string]string{"sacct": accounted("50000", "FAILED", "1:0", 3700, 3600, "/scratch/lab", "a")}
	equal(t, l.survey(".").States["runs/x"].Outcome, joblog.Unknown)
}

func TestARelativePathIsReadFromTheJobsOwnFolder(t *testing.T) {
	for _, hasRun := range []bool{true, false} {
		l := newLab(t)
		l.train("runs/x", 100, morning-3600)
		if l.write("../sibling/slurm-50000.out", "Logging to runs/x\n", morning-100); hasRun {
			l.train("../sibling/runs/x", 10, morning-100)
		}
		equal(t, l.survey(".").States["runs/x"].Job, "")
		l.now += 60
		const dir = "/scratch/lab/../sibling"
		rows := accounted("50000", "REQUEUED", "0:0", 9000, 800, dir, "a") + accounted("50000", "FAILED", "1:0", 700, 100, dir, "a")
		l.answers = map[string]string{"sacct": strings.ReplaceAll(rows, "node01", "node02")}
		equal(t, l.survey(".").States["runs/x"].Job, "")
	}
}

func TestAnMLflowRunBesideAFailedJobIsNotCalledFinished(t *testing.T) {
	for state, want := range map[string]joblog.Outcome{"FAILED": joblog.Unknown, "COMPLETED": joblog.Finished} {
		l := newLab(t)
		const id = "0123456789abcdef0123456789abcdef"
		const meta = "artifact_uri: a\nexperiment_id: '0'\nrun_id: %s\nrun_uuid: %[1]s\nstart_time: %d000\nend_time: %d000\nstatus: 3\n"
		l.write("mlruns/0/"+id+"/meta.yaml", fmt.Sprintf(meta, id, morning-900, morning-601), morning-601)
		l.write("mlruns/0/"+id+"/metrics/loss", fmt.Sprintf("%d000 0.5 1\n", morning-700), morning-700)
		l.answers = map[string]string{"sacct": accounted("50000", state, "1:0", 910, 600, "/scratch/lab", "a")}
		row := rowAt(t, l.survey("."), "run:"+l.snapshot(".").Parts[0].Name)
		equal(t, fmt.Sprint(row.Outcome, row.Candidates), fmt.Sprint(want, []string{"50000"}))
	}
}

func TestOtherProjectsJobsAreListedApart(t *testing.T) {
	l := newLab(t)
	l.write("runs/note", "", morning)
	above := filepath.Dir(l.dir)
	other := accounted("50001", "FAILED", "1:0", 900, 800, above, "other")
	const record = `{"version":1,"host":"n2","pids":[7],"wrapped":true,"start":1,"end":2,"exit":0,"dir":%q,"logs":[%q]}`
	l.record("1", fmt.Sprintf(record, l.dir, above+"/other/runs/metrics.csv"))
	l.answers = map[string]string{"sacct": accounted("50000", "TIMEOUT", "0:0", 900, 800, l.dir, "ours") + other}
	report := l.survey("runs")
	equal(t, fmt.Sprint(report.Summary, len(report.Others), len(report.For(false).Others)), "1 timed out2 0")

	// Before its first job, only the repository tells where a project ends.
	must(t, os.Mkdir(filepath.Join(l.dir, ".git"), 0o700))
	fresh := newLab(t)
	fresh.dir, fresh.answers = l.dir, map[string]string{"sacct": other}
	report = fresh.survey("runs")
	equal(t, fmt.Sprint(report.Summary, len(report.Others)), "No jobs1")
}

func TestARankInAnOutputsNameIsNoArrayTask(t *testing.T) {
	l := newLab(t)
	l.write("out-50000_0.err", traceback("ValueError: x"), morning-800)
	l.answers = map[string]string{"sacct": accounted("50000", "COMPLETED", "0:0", 900, 800, l.dir, "a")}
	equal(t, l.survey(".").Summary, "1 failed")
}

func TestTheJobsOfAProjectBesideTheLogsAreNotOffered(t *testing.T) {
	l := newLab(t)
	l.train("mine/a", 50, morning)
	l.write("other/slurm-50001.out", "slurmstepd-node01: error: *** JOB 50001 ON node01 CANCELLED AT 2026-01-01T00:00:00 DUE TO TIME LIMIT ***\n", morning+3600)
	equal(t, len(l.survey("mine").Jobs), 2)

	l.write("other/runs/b/note", "", morning)
	l.write("other/slurm-50002.out", "Logging to runs/b\n", morning)
	fresh := newLab(t)
	fresh.dir = l.dir
	equal(t, len(fresh.survey("mine").Jobs), 1)
}

func TestATrainingThatIsOnlyPrintedOutsideTheLogsIsNamed(t *testing.T) {
	l := newLab(t)
	l.write("runs/note", "", morning)
	l.write("slurm/job-50000.out", stepLines(1, 10, 10), morning)
	l.write("slurm/job-50001.out", "Namespace(lr=0.02, max_steps=400, loss='l2')\nresuming from step_400.pt\n", morning)
	l.answers = map[string]string{"sacct": accounted("50000", "COMPLETED", "0:0", 900, 800, l.dir, "ours") + accounted("50001", "COMPLETED", "0:0", 700, 600, l.dir, "ours")}
	report := l.survey("runs")
	equal(t, fmt.Sprint(report.Notes), "["+l.dir+"/slurm/job-50000.out prints a training that is no run here; add its folder to count it]")
	equal(t, len(report.For(false).Notes), 0)
}

func TestWithoutGitASiblingProjectsJobsAreListedApart(t *testing.T) {
	for name, c := range map[string]struct {
		files      []string
		output     string
		text       string
		dir        string
		wantListed bool
	}{
		"its folder is named like one for outputs": {[]string{"mine/train.py", "slurm-demo/train.py"}, "slurm-demo/slurm-50001.out", "", "", false},
		"it logs elsewhere":                        {nil, "logs/t-50001.out", "Logging to other/runs/b\n", "", false},
		"it logs below itself":                     {[]string{"mine/train.py"}, "other/slurm-50001.out", "Logging to runs/b\n", "/scratch/lab/other", false},
		"it lies above the project":                {[]string{"mine/train.py", "../plot.py"}, "slurm-50001.out", "", "", false},
		"it was started above the project":         {[]string{"mine/train.py"}, "", "", "/scratch/lab", false},
		"it was started beside the project":        {[]string{"mine/train.py", "other/train.py"}, "", "", "/scratch/lab/other", false},
		"one project holds both":                   {[]string{"pyproject.toml", "mine/train.py", "slurm/submit.py"}, "slurm/t-50001.out", "Logging to other/runs/b\n", "", true},
		"it names the logs":                        {[]string{"mine/train.py"}, "slurm-50001.out", "Logging to mine/runs\n", "", true},
		"nothing tells":                            {nil, "logs/t-50001.out", "", "", true},
	} {
		l := newLab(t)
		l.train("mine/runs/a", 50, morning-9000)
		l.train("other/runs/b", 50, morning-800)
		for _, file := range c.files {
			l.write(file, "", morning)
		}
		if c.output != "" {
			l.write(c.output, c.text+traceback("ValueError: x"), morning-800)
		}
		if strings.HasSuffix(c.dir, "other") { // It ran beside the run, on its node.
			l.answers = map[string]string{"sacct": accounted("50001", "FAILED", "1:0", 9900, 800, c.dir, "a")}
		} else if c.dir != "" {
			l.answers = map[string]string{"sacct": accounted("50001", "FAILED", "1:0", 900, 800, c.dir, "a")}
		}
		equal(t, fmt.Sprint(name, strings.Contains(l.survey("mine/runs").Summary, "failed")), fmt.Sprint(name, c.wantListed))
	}
}

func TestOnlyARecordMakesNumbersInANameAnArray(t *testing.T) {
	const cancelled = "slurmstepd: error: *** JOB %d ON n1 CANCELLED AT now ***\n"
	for name, c := range map[string]struct{ stem, text, script, sacct, want string }{
		"a name alone":        {stem: "train-260-", want: "[- -] 0"},
		"a long number":       {stem: "train-50000_", want: "[50000_15 50000_16] 0"},
		"Slurm's own name":    {stem: "slurm-260_", want: "[260_15 260_16] 1"},
		"Slurm's line":        {stem: "train-260-", text: fmt.Sprintf(cancelled, 15), want: "[15 16] 0"},
		"two settings":        {stem: "train-260-", text: fmt.Sprintf(cancelled, 48213), want: "[- 48213] 0"},
		"an echoed id":        {stem: "train-50000-", text: "SLURM_JOB_ID=15\n", want: "[15 16] 0"},
		"an echoed task":      {stem: "train-260-", text: "SLURM_ARRAY_JOB_ID=260\nSLURM_ARRAY_TASK_ID=15\n", want: "[260_15 260_16] 1"},
		"its own job_id":      {stem: "sweep_48213_", text: "Namespace(job_id=15, lr=0.1)\n", script: "#SBATCH -o logs/sweep_%A_%a.out\n", want: "[48213_15 48213_16] 1"},
		"a short echoed id":   {stem: "train-48213-", text: "Job ID: 15\n", want: "[48213_15 48213_16] 0"},
		"a script":            {stem: "train-260-", script: "#SBATCH --output=logs/train-260-%j.out\n", want: "[15 16] 0"},
		"a job's name":        {stem: "train-260-", script: "#SBATCH -o logs/%x-%j.out\n", want: "[15 16] 0"},
		"an array's script":   {stem: "train-260-", script: "#SBATCH -J train\n#SBATCH -o \"logs/%x-%A-%a.out\"\n#SBATCH -e %x-%j.out\n", want: "[260_15 260_16] 1"},
		"a line that is off":  {stem: "train-260-", script: "##SBATCH --output=logs/train-%A-%a.out\n", want: "[- -] 0"},
		"accounting":          {stem: "train-260-", sacct: accounted("15", "FAILED", "1:0", 900, 800, "/w", "a") + accounted("260", "FAILED", "1:0", 3000, 2000, "/w", "a"), want: "[15 16] 0"},
		"accounting's arrays": {stem: "train-260-", sacct: accounted("260_15", "FAILED", "1:0", 900, 800, "/w", "a"), want: "[260_15 260_16] 1"},
	} {
		l := newLab(t)
		l.write("logs/"+c.stem+"15.out", c.text+"hello\n", morning-800)
		l.write("logs/"+c.stem+"16.out", "hello\n", morning-800)
		l.write("scripts/fit.sh", "#!/bin/sh\n"+c.script, morning)
		l.answers = map[string]string{"sacct": c.sacct}
		report := l.survey("logs")
		var ids []string
		for _, job := range report.Jobs {
			ids = append(ids, *cmp.Or(job.ID, new("-")))
		}
		slices.Sort(ids)
		equal(t, fmt.Sprint(name, ids, " ", len(report.Arrays)), name+c.want)
	}
}
