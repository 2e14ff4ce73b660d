package index

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestACommitToMLflowChangesOnlyItsOwnRuns(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mlflow.db")
	if err := os.WriteFile(path, readSample(t, "mlflow-sqlite/mlflow.db"), 0o600); err != nil {
		t.Fatal(err)
	}
	commit := func(sql string) []byte {
		const script = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])"
		if out, err := exec.Command("python3", "-c", script, path, sql).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	contents := func(f *File) string {
		lines := strings.Split(allPoints(t, f), "\n")
		for _, log := range f.Logs {
			lines = append(lines, fmt.Sprint(log.Place, log.Start, log.Latest, log.Facts.About, log.Facts.Process))
		}
		slices.Sort(lines)
		return strings.Join(lines, "\n")
	}

	const first, everyRun = " from runs where name = 'first'", -1
	followed := updateAs(t, path, nil, commit("insert into tags select 'team', 'vision', run_uuid from runs"))
	for _, step := range []struct {
		sql     string
		changes int
	}{
		{"insert into metrics select 'late', 0.5, 1900000000000, run_uuid, 1, 0" + first, 1},
		{"update runs set status = 'FAILED' where name = 'first'", 1},
		{"delete from tags where key = 'team' and run_uuid = (select run_uuid" + first + ")", 1},
		{"insert into runs (run_uuid, name, experiment_id) select 'b', 'new', experiment_id" + first, 1},
		{"delete from runs where name = 'new'; insert into runs (run_uuid, name, experiment_id) select 'c', 'newer', experiment_id" + first, everyRun},
		{"update runs set experiment_id = 0 where name = 'first'", everyRun},
	} {
		data, earlier := commit(step.sql), followed
		followed = updateAs(t, path, earlier, data)
		if got, want := contents(followed), contents(updateAs(t, path, nil, data)); got != want {
			t.Fatalf("after %q, following gives\n%s\nbut reading at once\n%s", step.sql, got, want)
		}
		changed := slices.DeleteFunc(slices.Clone(followed.Logs), func(log *Log) bool { return slices.Contains(earlier.Logs, log) })
		if step.changes != everyRun && len(changed) != step.changes {
			t.Errorf("%q made %d new logs, not %d", step.sql, len(changed), step.changes)
		}
	}
}
