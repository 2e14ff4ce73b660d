package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	et "tbgo/internal/format/tfevent/eventtest"
)

// savedRun logs ten evaluations, of which the fourth has the lowest val/loss and the seventh the highest val/acc.
// It writes the files in their order, a week ago.
func savedRun(t *testing.T, dir string, first, stride int64, config, files string) {
	began := time.Now().Add(-7 * 24 * time.Hour)
	var events []byte
	for i := range int64(10) {
		step, wall := first+i*stride, float64(began.Unix()+i)
		events = slices.Concat(events, et.Scalar("val/loss", step, wall, float32((i-3)*(i-3)+1)), et.Scalar("val/acc", step, wall, 1/float32((i-6)*(i-6)+2)))
	}
	contents := map[string][]byte{et.FileName: events, "config.json": []byte(config)}
	for i, name := range append(strings.Fields(files), et.FileName, "config.json") {
		et.Write(t, filepath.Join(dir, name), contents[name])
		if err := os.Chtimes(filepath.Join(dir, name), time.Time{}, began.Add(time.Duration(i)*time.Second)); err != nil {
			t.Fatal(err)
		}
	}
}

func numbered(pattern string, from, to, stride int) (names string) {
	for number := from; number <= to; number += stride {
		names += fmt.Sprintf(pattern+" ", number)
	}
	return names
}

func TestDuSparesNothingThatMayBeNeeded(t *testing.T) {
	const finished = `{"lr": 0.1, "max_steps": 100}`
	steps := numbered("step_%d.pt", 10, 100, 10)
	for about, c := range map[string]struct {
		first, stride       int64
		config, files, kept string
		other, link         string
	}{
		"the best and the last":            {10, 10, finished, steps, "step_40.pt step_100.pt", "", ""},
		"a last that may be torn":          {10, 10, `{"lr": 0.1}`, steps, "step_40.pt step_90.pt step_100.pt", "", ""},
		"a longer, earlier training's":     {10, 10, finished, "step_150.pt step_200.pt " + steps, "step_150.pt step_200.pt step_40.pt step_100.pt", "", ""},
		"a shorter, later training's last": {10, 10, finished, steps + "step_25.pt", "step_40.pt step_100.pt step_25.pt", "", ""},
		"another model's":                  {10, 10, finished, "teacher_step_20.pt " + steps, "teacher_step_20.pt step_40.pt step_100.pt", "", ""},
		"the training's own best":          {10, 10, `{"max_steps": 100, "checkpoint": {"monitor": "val/acc", "mode": "max"}}`, steps, "step_40.pt step_70.pt step_100.pt", "", ""},
		"epochs that may count from 1":     {0, 1, `{"max_steps": 9}`, "epoch_1.pt epoch_3.pt epoch_4.pt epoch_6.pt epoch_8.pt", "epoch_3.pt epoch_4.pt epoch_8.pt", "", ""},
		"a link's target":                  {10, 10, finished, steps, "step_20.pt step_40.pt step_100.pt", "", "release/paper.pt"},
		"one that a list names":            {10, 10, finished, steps, "step_20.pt step_30.pt step_40.pt step_100.pt", `{"ensemble": ["a/step_20.pt", "a/step_30.pt"]}`, ""},
		"one named without its folder":     {10, 10, finished, steps, "step_20.pt step_40.pt step_100.pt", `{"resume": "step_20.pt"}`, ""},
		"one named without its ending":     {10, 10, finished, steps, "step_20.pt step_40.pt step_100.pt", `{"resume": "a/step_20"}`, ""},
		"the shards beside an index":       {10, 10, finished, "ckpt-10.index ckpt-10.data-0-of-1 ckpt-40.index ckpt-40.data-0-of-1 ckpt-100.data-0-of-1 ckpt-100.index", "ckpt-40.index ckpt-40.data-0-of-1 ckpt-100.data-0-of-1 ckpt-100.index", "", ""},
		"one whose file is named":          {10, 10, finished, numbered("checkpoint-%d/w.bin", 10, 100, 10), "checkpoint-20 checkpoint-40 checkpoint-100", `{"init": "a/checkpoint-20/w.bin"}`, ""},
	} {
		dir := filepath.Join(threeRuns(t), "logs")
		savedRun(t, filepath.Join(dir, "a"), c.first, c.stride, c.config, c.files)
		if c.other != "" {
			savedRun(t, filepath.Join(dir, "b"), 1, 1, c.other, "")
		}
		if link := filepath.Join(dir, c.link); c.link != "" {
			if os.Mkdir(filepath.Dir(link), 0o700) != nil || os.Symlink("../a/step_20.pt", link) != nil {
				t.Fatal("no link")
			}
		}
		if _, err := printedBy(t, "best", dir, "--by", "val/loss", "--save"); err != nil {
			t.Fatal(err)
		}
		spare, err := printedBy(t, "du", dir, "--spare")
		var kept []string
		for _, file := range strings.Fields(c.files) {
			if name, _, _ := strings.Cut(file, "/"); !slices.Contains(spare, filepath.Join(dir, "a", name)) {
				kept = append(kept, name)
			}
		}
		if got := strings.Join(kept, " "); got != c.kept || err != nil {
			t.Errorf("%s: kept %s, %v", about, got, err)
		}
	}
}

func TestCheckpointsMayCountFromAnotherStartThanTheLog(t *testing.T) {
	for _, c := range []struct {
		first, stride int64
		files, want   string
	}{
		{0, 1, numbered("epoch_%d.pt", 0, 9, 1), "epoch_3.pt"},
		{1, 1, numbered("epoch_%d.pt", 1, 10, 1), "epoch_4.pt"},
		{1, 1, numbered("epoch_%d.pt", 0, 10, 1), "epoch_4.pt"},
		{0, 1, numbered("epoch_%d.pt", 1, 10, 1), "epoch_4.pt"},
		{0, 1, numbered("model_%d.pt", 2, 10, 2), "model_4.pt"},
		{1, 1, numbered("epoch_%d.pt", 0, 9, 1), "epoch_3.pt"},
		{99, 100, numbered("step_%d.pt", 100, 1000, 100), "step_400.pt"},
	} {
		dir := filepath.Join(threeRuns(t), "d")
		savedRun(t, dir, c.first, c.stride, "{}", c.files)
		if got, err := printedBy(t, "best", dir, "--by", "val/loss", "--path"); err != nil || !slices.Equal(got, []string{filepath.Join(dir, c.want)}) {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func TestDuSaysWhereTheRestLies(t *testing.T) {
	dir := filepath.Join(threeRuns(t), "logs")
	savedRun(t, filepath.Join(dir, "a-long-project-name/first-try"), 10, 10, "{}", "step_100.pt")
	savedRun(t, filepath.Join(dir, "a-long-project-name/second-try"), 10, 10, "{}", "")
	et.Write(t, filepath.Join(dir, "results/old/weights.bin"), make([]byte, 2048))
	lines, err := printedBy(t, "du", dir)
	text := strings.Join(lines, "\n")
	if err != nil || !strings.Contains(text, "2 KB in results") || !strings.Contains(text, "a-long-project-name/first-try") || strings.Contains(text, "?") {
		t.Errorf("got %s, %v", text, err)
	}
}

func TestDuCountsOnlyTheTopOfAnOutputFolderAsItsModel(t *testing.T) {
	dir := filepath.Join(threeRuns(t), "d")
	trainerRun(t, dir, `"best_metric": 0.3, `, time.Hour)
	et.Write(t, filepath.Join(dir, "model.safetensors"), make([]byte, 1000))
	et.Write(t, filepath.Join(dir, "samples/all.bin"), make([]byte, 50_000))
	var uses []struct{ Logs, Checkpoints struct{ Bytes int } }
	lines, _ := printedBy(t, "du", dir, "--json")
	if err := json.Unmarshal([]byte(strings.Join(lines, "")), &uses); err != nil || len(uses) != 1 || uses[0].Logs.Bytes != 50_000 || uses[0].Checkpoints.Bytes < 5000 {
		t.Errorf("got %+v, %v", uses, err)
	}
}

func TestDuKeepsTheBestByEachDeclaredMetric(t *testing.T) {
	dir := filepath.Join(threeRuns(t), "logs")
	savedRun(t, filepath.Join(dir, "a"), 10, 10, `{"max_steps": 100}`, "step_10.pt step_40.pt step_70.pt step_100.pt")
	metric := func(tag string) []byte { return et.Field(5, et.Field(1, et.Field(2, []byte(tag)))) }
	sweep := et.Plugin("hparams", et.Field(2, metric("val/loss"), metric("val/acc")))
	et.Write(t, filepath.Join(dir, et.FileName), et.Record(0, et.Epoch, et.Summary("_hparams_/experiment", sweep)))
	if spare, err := printedBy(t, "du", dir, "--spare"); err != nil || !slices.Equal(spare, []string{filepath.Join(dir, "a/step_10.pt")}) {
		t.Errorf("got %q, %v", spare, err)
	}
}
