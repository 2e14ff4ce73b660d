// Package runstest gives tests the table of runs of some folders.
package runstest

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"tbgo/internal/format/tfevent/eventtest"
	"tbgo/internal/jobs"
	"tbgo/internal/labels"
	"tbgo/internal/logs"
	"tbgo/internal/runs"
	"tbgo/internal/watch"
)

// Write puts files into a new folder, by their paths. One that ends in a slash is a folder's event file.
func Write(t testing.TB, files map[string][]byte) logs.Root {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		if strings.HasSuffix(name, "/") {
			name += eventtest.FileName
		}
		eventtest.Write(t, filepath.Join(dir, name), content)
	}
	return logs.Root{Path: dir}
}

// Load reads folders once, and judges their runs without a scheduler.
func Load(t testing.TB, roots ...logs.Root) *runs.Table {
	t.Helper()
	library := watch.NewLibrary(watch.Options{Once: true})
	t.Cleanup(library.Close)
	snapshot, err := library.Open(roots...).Loaded(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	monitor := jobs.NewMonitor(t.TempDir(), nil)
	monitor.Slurm.Run = NoScheduler
	report := monitor.Survey(t.Context(), snapshot)
	return runs.Resolve(runs.Inputs{Logs: snapshot, Jobs: report, Callbacks: runs.ReadCallbacks(report, nil, monitor.Now())}, nil)
}

// NoScheduler runs Slurm's commands as a machine without them does.
func NoScheduler(context.Context, string, ...string) (string, error) { return "", exec.ErrNotFound }

// Storing returns the table once the user has stored some values.
func Storing(table *runs.Table, changes labels.Values) *runs.Table {
	return table.With(func(in *runs.Inputs) { in.Stored = labels.With(in.Stored, changes) })
}

// Joining returns the table once the user has joined some runs.
func Joining(table *runs.Table, names ...string) *runs.Table {
	var all []*runs.Run
	for _, name := range names {
		all = append(all, table.Run(name))
	}
	return Storing(table, table.ChooseJoin(all))
}
