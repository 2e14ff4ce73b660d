package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	et "tbgo/internal/format/tfevent/eventtest"
)

// threeRuns has one that went NaN, and whose loss the Trainer logged as 0.
func threeRuns(t *testing.T) string {
	dir := t.TempDir()
	t.Setenv("XDG_STATE_HOME", filepath.Join(dir, ".state"))
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("TBGO_NO_SCHEDULER", "1")
	for _, run := range []struct {
		name, lr   string
		loss, norm float32
	}{{"a", "0.1", 0.5, 3}, {"b", "0.01", 0.25, 2}, {"c", "10", 0, float32(math.NaN())}} {
		et.Write(t, filepath.Join(dir, run.name, et.FileName),
			et.Scalar("loss", 0, et.Epoch, 2), et.Scalar("grad_norm", 0, et.Epoch, 1), et.Scalar("loss", 1, et.Epoch+1, run.loss), et.Scalar("grad_norm", 1, et.Epoch+1, run.norm))
		et.Write(t, filepath.Join(dir, run.name, "config.json"), []byte(`{"batch": 8, "lr": `+run.lr+`}`))
	}
	return dir
}

// printedBy returns a command's lines, with single spaces.
func printedBy(t *testing.T, args ...string) (lines []string, err error) {
	out, err := os.Create(filepath.Join(t.TempDir(), "stdout"))
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close()
	original := os.Stdout
	os.Stdout = out
	_, err = dispatch(t.Context(), args)
	os.Stdout = original
	text, _ := os.ReadFile(out.Name())
	for line := range strings.Lines(string(text)) {
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return lines, err
}

func TestLsSortsAndShowsWhatDiffers(t *testing.T) {
	dir := threeRuns(t)
	for flags, want := range map[string]string{"--sort loss": "bac", "--sort loss --reverse": "abc", "--sort lr --reverse": "cab", "--reverse": "cba"} {
		lines, err := printedBy(t, append([]string{"ls", dir}, strings.Fields(flags)...)...)
		if err != nil || len(lines) != 4 || lines[1][:1]+lines[2][:1]+lines[3][:1] != want {
			t.Errorf("%s: got %q, %v", flags, lines, err)
		}
	}
	if lines, _ := printedBy(t, "ls", dir, "--settings"); !strings.HasSuffix(lines[2], "d lr=0.01") {
		t.Errorf("got %q", lines)
	}
	lines, _ := printedBy(t, "ls", dir, "--tags", ".")
	if !strings.Contains(lines[1], "grad_norm 3 - -") {
		t.Errorf("a gradient norm has no best: got %q", lines)
	}
	if _, err := printedBy(t, "ls", dir, "--sort", "los"); err == nil || !strings.Contains(err.Error(), `"los"`) {
		t.Errorf("got %v", err)
	}
}

func TestDiffSetsTwoRunsSideBySide(t *testing.T) {
	dir := threeRuns(t)
	lines, err := printedBy(t, "diff", filepath.Join(dir, "a"), filepath.Join(dir, "b"))
	want := "SETTING A B|lr 0.1 0.01|Equal settings: 1; --all lists them.||" +
		"Not compared: commit, command, host, GPU, CUDA, Python, packages, uncommitted patch, which neither recorded.|loss differs from step 1.||" +
		"LAST VALUE A B B - A BETTER|loss 0.5 0.25 -0.25 B|grad_norm 3 2 -1"
	if got := strings.Join(lines, "|"); err != nil || !strings.HasSuffix(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	lines, err = printedBy(t, "diff", "a", "c", "--logdir", dir)
	if got := strings.Join(lines, "|"); err != nil || !strings.Contains(got, "grad_norm is NaN at step 1") || !strings.Contains(got, "loss 0.5 0 -0.5 A") {
		t.Errorf("got %q, %v", got, err)
	}
	et.Write(t, filepath.Join(dir, "trial (x7k2)", et.FileName), et.Scalar("loss", 0, et.Epoch, 2))
	if _, err := printedBy(t, "diff", "a", "x7k2", "--logdir", dir); err != nil {
		t.Error(err)
	}
	for want, args := range map[string][]string{"holds 4 runs": {dir, dir}, "no run has this name": {"a", "z", "--logdir", dir}} {
		if _, err := printedBy(t, append([]string{"diff"}, args...)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestExportsOfAViewApplyItsAliases(t *testing.T) {
	dir := threeRuns(t)
	et.Write(t, filepath.Join(dir, "d", et.FileName), et.Scalar("Loss/train", 0, et.Epoch, 7))
	et.Write(t, filepath.Join(dir, "d", "config.json"), []byte(`{"batch": 8, "lr": 1}`))
	et.Write(t, filepath.Join(dir, ".state", "tbgo", "views.json"),
		[]byte(`{"version": 1, "entries": {"view/v": {"time": 1, "value": {"settings": {"tagFilter": "^loss$", "aliases": "{\"loss\": [\"Loss/train\"]}"}}}}}`))
	for flag, want := range map[string]string{"--format=csv": "d,loss,0,", "--wide": "d,0,", "--hparams": "d,8,1,7"} {
		lines, err := printedBy(t, "export", dir, "--view", "v", flag)
		if err != nil || !strings.HasPrefix(lines[len(lines)-1], want) || strings.Contains(strings.Join(lines, ""), "Loss/train") {
			t.Errorf("%s: got %q, %v", flag, lines, err)
		}
	}
}

func TestAJobThatOnlyPrintsIsASeedByItsPrintedArguments(t *testing.T) {
	dir := filepath.Join(threeRuns(t), "study")
	for _, name := range []string{"runs/adam/seed0", "runs/adam/seed1", "retry/adam/seed0"} {
		et.Write(t, filepath.Join(dir, name, et.FileName), et.Scalar("val/acc", 10, et.Epoch, 0.125), et.Scalar("val/acc", 20, et.Epoch+1, 0.25))
		et.Write(t, filepath.Join(dir, name, "config.json"), fmt.Appendf(nil, `{"method": "adam", "seed": %s, "out": %q, "note": "a, (b"}`, name[len(name)-1:], name))
	}
	for job, method := range []string{"adam", "sgd", "sgd"} {
		const text = "INFO Namespace(method='%s', seed=%d, out='runs/%[1]s/seed%[2]d', note='a, (b', resume=None)\nstep 10 %[3]s 0.5\nstep 20 %[3]s 0.%d\n"
		tag := map[string]string{"adam": "val/acc", "sgd": "val_acc"}[method] // A mean takes one spelling.
		et.Write(t, filepath.Join(dir, fmt.Sprintf("slurm/study-4821%d.out", job)), fmt.Appendf(nil, text, method, job+2, tag, 55+10*job))
	}
	lines, err := printedBy(t, "table", dir, "--rows", "method", "--metric", "val/acc", "--format", "json")
	var cells []struct {
		Row  struct{ Method string }
		Runs []string
	}
	err = cmp.Or(err, json.Unmarshal([]byte(strings.Join(lines, "")), &cells))
	if got := fmt.Sprint(cells); err != nil || got != "[{{adam} [slurm/study-48210 runs/adam/seed0 runs/adam/seed1]} {{sgd} [slurm/study-48212 slurm/study-48211]}]" {
		t.Errorf("got %s, %v", got, err)
	}
	if lines, err = printedBy(t, "best", dir); err != nil || !strings.Contains(strings.Join(lines, "|"), "|runs/adam 0.") {
		t.Errorf("got %q, %v", lines, err)
	}
}
