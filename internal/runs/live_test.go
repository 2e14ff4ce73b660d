package runs_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"tbgo/internal/format"
	"tbgo/internal/logs"
	"tbgo/internal/runs"
	"tbgo/internal/watch"
)

func TestACommitToADatabaseIsNewsOnlyOfItsOwnRun(t *testing.T) {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("../../tests/testdata/trackers/mlflow-sqlite")))
	library := watch.NewLibrary(watch.Options{})
	t.Cleanup(library.Close)
	board := library.Open(logs.Root{Path: dir})
	defer board.Watch()()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	snapshot, err := board.Loaded(ctx)
	check(t, err)
	before := runs.Resolve(runs.Inputs{Logs: snapshot}, nil)

	const changed, commit = "mlruns/toy/first", `import sqlite3, sys
sqlite3.connect(sys.argv[1]).executescript("insert into metrics select 'late', 0.5, 1, run_uuid, 1, 0 from runs where name = 'first'")`
	check(t, exec.Command("python3", "-c", commit, filepath.Join(dir, "mlflow.db")).Run())
	for snapshot.Part(changed).Find(format.Scalars, "late") == nil {
		snapshot, err = board.Next(ctx, snapshot.Version)
		check(t, err)
	}
	after := runs.Resolve(runs.Inputs{Logs: snapshot}, before)
	expect(t, "there are other runs", len(after.Runs) > 1, true)
	for _, run := range after.Runs {
		expect(t, run.Name+" is news", run.Version > before.Version, run.Name == changed)
	}
}
