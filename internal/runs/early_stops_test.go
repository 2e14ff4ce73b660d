package runs_test

import (
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"tbgo/internal/format/joblog"
	"tbgo/internal/logs"
	"tbgo/internal/runs"
	"tbgo/internal/runs/runstest"
	"tbgo/internal/source"
	"tbgo/internal/watch"
)

// earlyStops copies Lightning's real logs, which tests/writers/early_stopping.py wrote.
func earlyStops(t *testing.T) logs.Root {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata/early-stopping")))
	check(t, filepath.WalkDir(dir, func(path string, _ os.DirEntry, _ error) error {
		return os.Chtimes(path, time.Unix(1e9, 0), time.Unix(1e9, 0))
	}))
	return logs.Root{Path: dir}
}

func TestAnEarlyStopIsNotCutShort(t *testing.T) {
	t.Setenv("TBGO_NO_SCHEDULER", "1")
	library := watch.NewLibrary(watch.Options{})
	t.Cleanup(library.Close)
	table, err := runs.NewLive(library.Context(), t.TempDir()).Judged(t.Context(), library.Open(earlyStops(t)))
	check(t, err)
	for name, want := range map[string]joblog.Outcome{
		"latest": joblog.Finished, "table": joblog.Finished, "best": joblog.Unknown, "min-epochs": joblog.Unknown, "crashed": joblog.Unknown,
	} {
		expect(t, "the outcome of "+name, table.Run(name+"/version_0").Outcome(), want)
	}
	leftOut := table.LeftOutOfMeans(table.Runs)
	expect(t, "the runs that are left out", len(leftOut), 1)
	expect(t, "why", leftOut[table.Run("crashed/version_0")], "stopped at step 19 of 51, and other seeds are complete")
}

func TestAnotherTrainingsCheckpointRecordsNoStop(t *testing.T) {
	root := earlyStops(t)
	check(t, os.CopyFS(root.Path+"/crashed/version_0/checkpoints", os.DirFS(root.Path+"/latest/version_0/checkpoints")))
	expect(t, "the outcome", runstest.Load(t, root).Run("crashed/version_0").Outcome(), joblog.Unknown)
}

func TestTheSummaryOfJobsCountsAnEarlyStopAsFinished(t *testing.T) {
	t.Setenv("TBGO_NO_SCHEDULER", "1")
	library := watch.NewLibrary(watch.Options{})
	t.Cleanup(library.Close)
	live, board := runs.NewLive(library.Context(), t.TempDir()), library.Open(earlyStops(t))
	report, err := live.Track(board).Next(t.Context(), nil)
	check(t, err)
	table, err := live.Settled(t.Context(), board, report)
	check(t, err)
	expect(t, "the summary", table.Named(report.Listing).Summary, "2 finished; 5 runs with no known job")
}

// countingDisk counts the checkpoints that are opened.
type countingDisk struct {
	source.Local
	opened *atomic.Int64
}

func (d countingDisk) Open(path string) (source.File, error) {
	if filepath.Ext(path) == ".ckpt" {
		d.opened.Add(1)
	}
	return d.Local.Open(path)
}

func TestACheckpointThatComesLateIsReadOnce(t *testing.T) {
	t.Setenv("TBGO_NO_SCHEDULER", "1")
	root, disk, now := earlyStops(t), countingDisk{opened: new(atomic.Int64)}, time.Now()
	folder, away := root.Path+"/latest/version_0/checkpoints", t.TempDir()+"/checkpoints"
	check(t, os.Rename(folder, away))
	table, report := runs.NewLive(t.Context(), t.TempDir()).Once(t.Context(), runstest.Load(t, root).Logs)
	known := runs.ReadCallbacks(report, nil, now)
	expect(t, "the outcome without a checkpoint", table.Run("latest/version_0").Outcome(), joblog.Unknown)

	check(t, os.Rename(away, folder))
	t.Cleanup(source.Mount(root.Path, disk))
	for range 3 {
		now = now.Add(time.Hour)
		known = runs.ReadCallbacks(report, known, now)
	}
	table = table.With(func(in *runs.Inputs) { in.Callbacks = known })
	expect(t, "the outcome", table.Run("latest/version_0").Outcome(), joblog.Finished)
	expect(t, "the checkpoints that were opened", disk.opened.Load(), 1)
}

func TestSettingsMayShowEarlyStopping(t *testing.T) {
	for settings, cutShort := range map[string]bool{
		"": true,
		"early_stopping: valid_loss\nearly_stopping_patience: 3": false,
		"early_stopping: null\nearly_stopping_patience: 3":       true,
		"callbacks: [{class_path: lightning.EarlyStopping}]":     false,
		"patience: 3":              false,
		"scheduler: {patience: 3}": true,
	} {
		root := earlyStops(t)
		check(t, os.RemoveAll(root.Path+"/best/version_0/checkpoints"))
		check(t, os.WriteFile(root.Path+"/best/config.yaml", []byte(settings), 0o600))
		expect(t, "being cut short with "+settings, runstest.Load(t, root).Run("best/version_0").Unfinished() != "", cutShort)
	}
}
