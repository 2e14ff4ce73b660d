package results_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	et "tbgo/internal/format/tfevent/eventtest"
	"tbgo/internal/logs"
	"tbgo/internal/results"
	"tbgo/internal/runs"
	"tbgo/internal/runs/runstest"
)

type files = map[string][]byte

// curve has a point every hundred steps, from step 100.
func curve(tag string, values ...float64) (records []byte) {
	for i, value := range values {
		records = append(records, et.Scalar(tag, int64(100*(i+1)), et.Epoch+float64(i), float32(value))...)
	}
	return records
}

func load(t testing.TB, all files) *runs.Table { return runstest.Load(t, runstest.Write(t, all)) }

func rank(t testing.TB, table *runs.Table, query results.Query) []*results.Ranking {
	t.Helper()
	rankings, err := results.Rank(t.Context(), table, query)
	if err != nil {
		t.Fatal(err)
	}
	return rankings
}

// brief gives each set's objective and its rows in order, and then the runs that it leaves out.
func brief(rankings []*results.Ranking) string {
	var sets []string
	for _, r := range rankings {
		text := "none:"
		if o := r.Objective; o != nil {
			text = fmt.Sprintf("%s %s %s %s:", o.Tag, o.Goal, o.At, o.Source)
		}
		for _, row := range r.Rows {
			text += " " + strings.Join(row.Runs, "+")
		}
		for _, left := range r.LeftOut {
			text += " -" + left.Run
		}
		sets = append(sets, text)
	}
	return strings.Join(sets, "; ")
}

func expect[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("\n got %v\nwant %v", got, want)
	}
}

func lightningCheckpoint(callback string) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	member, _ := archive.Create("archive/data.pkl")
	_, _ = member.Write([]byte("\x80\x02}X\x10\x00\x00\x00" + callback + "q\x01."))
	_ = archive.Close()
	return out.Bytes()
}

const yolo = "epoch,train/box_loss,train/cls_loss,metrics/mAP50-95(B),val/box_loss\n"

func TestTheObjectiveComesFromRecordsThenWritersThenNames(t *testing.T) {
	both := func(loss, accuracy float64) []byte {
		return slices.Concat(curve("train/loss", 3, 2), curve("eval/loss", 9, loss), curve("eval/accuracy", 0.125, accuracy))
	}
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"a score before a loss": {files{"a/": both(1, 0.5), "b/": both(2, 0.75)}, "eval/accuracy max best guessed: b a"},
		"PyTorch Tabular's monitor": {
			files{"a/": both(1, 0.5), "a/hparams.yaml": []byte("checkpoints: eval/loss\ncheckpoints_mode: min")}, "eval/loss min best recorded: a",
		},
		"a folder of checkpoints is no monitor": {files{"a/": both(1, 0.5), "a/hparams.yaml": []byte("checkpoints: eval/loss")}, "eval/accuracy max best guessed: a"},
		"a total before its terms": {
			files{"a/": slices.Concat(curve("val/loss_box", 1), curve("val/total_loss", 3), curve("val/loss_cls", 2))}, "val/total_loss min best guessed: a",
		},
		"the Trainer's setting": {
			files{"a/": both(1, 0.5), "b/": both(2, 0.75), "config.yaml": []byte("metric_for_best_model: loss")}, "eval/loss min best recorded: a b",
		},
		"the Trainer's state": {
			files{"a/trainer_state.json": []byte(`{"best_metric": 0.25, "best_model_checkpoint": "a/checkpoint-2", "global_step": 3, "log_history": [
				{"step": 1, "eval_gap": 0.5, "eval_loss": 3}, {"step": 2, "eval_gap": 0.25, "eval_loss": 2}, {"step": 3, "eval_gap": 0.4, "eval_loss": 1}]}`)},
			"eval_gap min best recorded: a",
		},
		"Lightning's checkpoint": {
			files{"version_0/": both(1, 0.5), "version_0/checkpoints/last.ckpt": lightningCheckpoint("ModelCheckpoint{'monitor': 'eval/loss', 'mode': 'min', 'every_n_epochs': 1}")},
			"eval/loss min best recorded: version_0",
		},
		"a callback that watches the step": {
			files{"version_0/": both(1, 0.5), "version_0/checkpoints/last.ckpt": lightningCheckpoint("ModelCheckpoint{'monitor': 'step', 'mode': 'max'}")},
			"eval/accuracy max best guessed: version_0",
		},
		"timm's setting": {
			files{"a/summary.csv": []byte("epoch,train_loss,eval_loss,eval_top1,eval_top5\n0,3,2,10,30\n1,2,1,20,50\n"), "a/args.yaml": []byte("eval_metric: top5")},
			"eval_top5 max best recorded: a",
		},
		"a sweep's goal": {
			files{"a/": curve("val/gap", 2, 1), "b/": curve("val/gap", 2, 3), "config.yaml": []byte("metric: {name: val/gap, goal: maximize}")}, "val/gap max best recorded: b a",
		},
		"a detector that finds nothing": {
			files{"a/results.csv": []byte(yolo + "1,2,2,0,0.9\n2,1,1,0,0.8\n"), "b/results.csv": []byte(yolo + "1,3,3,0.2,1.5\n2,2,2,0.3,1.2\n")},
			"metrics/mAP50-95(B) max best convention: b a",
		},
		"rewards, and not their loss": {
			files{"a/": slices.Concat(curve("loss", -1, -2), curve("reward", 1, 2), curve("reward_std", 1, 1)), "b/": slices.Concat(curve("loss", 1, 2), curve("reward", 9, 3), curve("reward_std", 2, 2))},
			"reward max tail convention: b a",
		},
		"a run that has not been evaluated": {
			files{"a/": slices.Concat(curve("rollout/ep_rew_mean", 1, 2), curve("eval/mean_reward", 1, 2)), "0/": curve("rollout/ep_rew_mean", 5)},
			"eval/mean_reward max best convention: a -0",
		},
		"a run with no validation yet": {files{"a/": both(1, 0.5), "b/": curve("train/loss", 0.1), "c/": curve("train/loss", 0.2)}, "eval/accuracy max best guessed: a -b -c"},
		"only a test":                  {files{"a/": slices.Concat(curve("train/loss", 2, 1), curve("test/acc", 0.5, 0.6))}, "none:"},
		"a GAN":                        {files{"a/": slices.Concat(curve("loss_d", 2, 1), curve("loss_g", 1, 2))}, "none:"},
		"only training":                {files{"a/": curve("loss", 0, 3), "b/": curve("loss", 3, 2)}, "loss min tail guessed: b a"},
		"measures of their own": {
			files{"a/": curve("val/acc", 1), "b/": curve("val/acc", 2), "c/": curve("val/bleu", 3)}, "val/acc max best guessed: b a; val/bleu max best guessed: c",
		},
		"different data": {
			files{"env=x,lr=1/": curve("val/acc", 1), "env=y,lr=1/": curve("val/acc", 3), "env=x,lr=2/": curve("val/acc", 2)},
			"val/acc max best guessed: env=x,lr=2 env=x,lr=1; val/acc max best guessed: env=y,lr=1",
		},
		"the same data in another job's scratch folder": {
			files{"a/": curve("val/acc", 1), "a/args.yaml": []byte("data_dir: /tmp/17/birds"), "b/": curve("val/acc", 2), "b/args.yaml": []byte("data_dir: /tmp/18/birds")},
			"val/acc max best guessed: b a",
		},
		"data that only the path names": {
			files{"mnist/a/": curve("val/acc", 2), "cifar10/a/": curve("val/acc", 1)}, "val/acc max best guessed: cifar10/a; val/acc max best guessed: mnist/a",
		},
	} {
		t.Run(name, func(t *testing.T) { expect(t, brief(rank(t, load(t, c.files), results.Query{})), c.want) })
	}
}

// study has two methods with three seeds. One seed timed out and was run again, and a fourth went NaN.
func study() files {
	all := files{}
	add := func(job int, method string, seed int, values ...float64) {
		all[fmt.Sprintf("job%d/", job)] = slices.Concat(curve("val/acc", values...), et.Scalar("test/acc", 300, et.Epoch+9, float32(values[len(values)-1])))
		all[fmt.Sprintf("job%d/config.yaml", job)] = fmt.Appendf(nil, "method: %s\nseed: %d\nmax_steps: 300", method, seed)
	}
	for seed, shift := range []float64{0, 0.01, 0.03} {
		add(10+seed, "base", seed, 0.5, 0.6, 0.7+shift)
		add(20+seed, "ours", seed, 0.5, 0.6, 0.8+1.2*shift)
	}
	all["job19/"], all["job19/config.yaml"] = curve("val/acc", 0.5), all["job22/config.yaml"]
	all["job23/"], all["job23/config.yaml"] = slices.Concat(curve("val/acc", 0.99, 0.1), curve("loss", 1, math.NaN())), []byte("method: ours\nseed: 3\nmax_steps: 300")
	return all
}

func TestASweepDeclaresItsMetricAboveItsTrials(t *testing.T) {
	dir, _ := filepath.Abs("../../tests/testdata/hparams-sweep")
	r := rank(t, runstest.Load(t, logs.Root{Path: dir}), results.Query{})[0]
	expect(t, fmt.Sprint(r.Objective.Tag, " ", r.Objective.Source, len(r.Rows), r.LeftOut), "accuracy recorded18 []")
}

func TestAMeanTakesOneSoundRunForEachSeed(t *testing.T) {
	all := study()
	r := rank(t, load(t, all), results.Query{})
	expect(t, brief(r), "val/acc max best guessed: job22+job21+job20 job12+job11+job10 -job19 -job23")
	expect(t, r[0].Answer.Sentence, "Best: method=ours, val/acc 0.82 ± 0.02 over 3 seeds, higher than method=base by 0.103 (0.095 to 0.110).")
	expect(t, r[0].LeftOut[0].Reason, "job22 has the same seed, and counts in its place")

	delete(all, "job22/")
	delete(all, "job22/config.yaml")
	r = rank(t, load(t, all), results.Query{})
	expect(t, r[0].LeftOut[0].Reason, "stopped at step 100 of 300, and other seeds are complete")
	expect(t, r[0].Rows[1].Behind.Paired, false)
}

func TestTheObjectiveDoesNotDependOnTheRunsThatAreAskedFor(t *testing.T) {
	table := load(t, files{"a/": curve("val/acc", 1), "b/": curve("loss", 2, 1)})
	r := rank(t, table, results.Query{Runs: []string{"b"}})
	expect(t, fmt.Sprint(brief(r), r[0].Runs, r[0].Of), "val/acc max best guessed: -b1 2")
}

func TestAChoiceBelongsToTheDirectoryHoweverItIsReached(t *testing.T) {
	both := func(loss, accuracy float64) []byte {
		return slices.Concat(curve("val/loss", loss), curve("val/acc", accuracy))
	}
	root, links := runstest.Write(t, files{"a/": both(1, 1), "b/": both(2, 2)}), t.TempDir()
	if err := os.Symlink(root.Path, filepath.Join(links, "project")); err != nil {
		t.Fatal(err)
	}
	direct, linked := runstest.Load(t, root), runstest.Load(t, logs.Root{Path: links})
	choose := func(table *runs.Table, choice results.Choice) *runs.Table {
		changes, err := results.Choose(t.Context(), table, results.Query{By: choice})
		if err != nil {
			t.Fatal(err)
		}
		return runstest.Storing(table, changes)
	}
	linked = choose(linked, results.Choice{Tag: "val/loss"})
	direct = runstest.Storing(direct, linked.Stored)
	expect(t, brief(rank(t, direct, results.Query{})), "val/loss min best chosen: a b")
	expect(t, brief(rank(t, runstest.Storing(runstest.Load(t, logs.Root{Path: root.Path + "/b"}), linked.Stored), results.Query{})), "val/loss min best chosen: .")
	expect(t, brief(rank(t, choose(direct, results.Choice{Goal: "max"}), results.Query{})), "val/loss max best chosen: b a")
	expect(t, brief(rank(t, choose(direct, results.Choice{}), results.Query{})), "val/acc max best guessed: b a")
}

func TestWhatCannotBeRankedIsRefused(t *testing.T) {
	table := load(t, files{"a/": slices.Concat(curve("val/acc", 1), curve("test/acc", 1), curve("entropy", 1))})
	for choice, want := range map[results.Choice]string{
		{Tag: "typo"}: "no run has", {Tag: "entropy"}: "low or high", {Tag: "test/acc", At: "best"}: "is a test", {Goal: "up"}: "min or max",
	} {
		if _, err := results.Rank(t.Context(), table, results.Query{By: choice}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gave %v", choice, err)
		}
	}
}

func TestTheCheckpointToKeep(t *testing.T) {
	loss := curve("val/loss", 4, 1, 2, 3)
	keras := slices.Concat(et.Scalar("epoch_loss", 0, et.Epoch, 3), et.Scalar("epoch_loss", 1, et.Epoch+1, 1), et.Scalar("epoch_loss", 2, et.Epoch+2, 2))
	for name, c := range map[string]struct {
		logged      files
		saved, want string
	}{
		"a folder by step":    {files{"a/": loss}, "a/checkpoint-200/model.bin a/checkpoint-400/model.bin a/tmp-checkpoint-200/x", "a/checkpoint-200"},
		"above its logs":      {files{"a/tb/": loss}, "a/ckpt/step_200.pt a/ckpt/step_200_optimizer.pt", "a/ckpt/step_200.pt"},
		"Lightning's count":   {files{"a/": loss}, "a/checkpoints/epoch=1-step=201.ckpt a/checkpoints/last.ckpt", "a/checkpoints/epoch=1-step=201.ckpt"},
		"by a logged epoch":   {files{"a/": slices.Concat(loss, curve("epoch", 0, 1, 2, 3))}, "a/epoch_1.pth a/epoch_2.pth", "a/epoch_1.pth"},
		"Keras counts from 1": {files{"a/train/": keras, "a/validation/": keras}, "a/weights.01-3.00.h5 a/weights.02-1.00.h5", "a/weights.02-1.00.h5"},
		"ultralytics' best":   {files{"a/results.csv": []byte(yolo + "1,2,2,0.5,1\n2,1,1,0.4,1\n")}, "a/weights/best.pt a/weights/last.pt", "a/weights/best.pt"},
		"a deleted one": {
			files{"a/": loss}, "a/model_300.pt a/model_400.pt",
			"a/model_300.pt The checkpoint of step 200 was deleted or never saved. This is the best that remains, with val/loss 2.000 at step 300.",
		},
		"past the last logged loss": {files{"a/": curve("loss", 3, 2)}, "a/checkpoint-200/model.bin a/checkpoint-250/model.bin", "a/checkpoint-250"},
		"the Trainer's final model": {files{"a/runs/x/": slices.Concat(curve("train/loss", 3, 2), curve("train/epoch", 1, 2))}, "a/model.safetensors a/checkpoint-100/model.safetensors", "a"},
		"a final model that may be the best": {
			files{"a/checkpoint-2/trainer_state.json": []byte(`{"global_step": 2, "best_metric": 1, "log_history": [{"step": 1, "eval_loss": 1}, {"step": 2, "eval_loss": 2}]}`)},
			"a/adapter_model.safetensors", "a It was saved after training, and nothing records whether it is the best or the last.",
		},
		"RL Zoo's final model":        {files{"Env_1/": curve("rollout/ep_rew_mean", 1, 2)}, "Env_1/Env.zip Env_1/rl_model_100_steps.zip", "Env_1/Env.zip"},
		"only the last is left":       {files{"a/": loss}, "a/last.pt", "a/last.pt The checkpoint of step 200 was deleted or never saved. This is the last."},
		"one that is only named best": {files{"a/": loss}, "a/best_model.pt", "a/best_model.pt It is named best, but nothing records by which metric."},
		"a folder that runs share":    {files{"a/": loss, "b/": curve("val/loss", 9)}, "checkpoints/step_200.pt", "No checkpoint was found in the run's folder."},
		"pretrained weights":          {files{"a/": loss}, "a/models/resnet50-19c8e357.pth a/yolov8n.pt", "No checkpoint was found in the run's folder."},
	} {
		t.Run(name, func(t *testing.T) {
			for file := range strings.FieldsSeq(c.saved) {
				c.logged[file] = []byte("weights")
			}
			rankings := rank(t, load(t, c.logged), results.Query{Checkpoints: 1})
			best, got := rankings[0].Rows[0], ""
			if results.Measure(t.Context(), rankings); best.Checkpoint != nil {
				got = *best.Checkpoint
				expect(t, best.Kept.Checkpoint.Bytes, 7)
			}
			expect(t, strings.TrimSpace(got+" "+best.Kept.Note), c.want)
		})
	}
}

func TestAnotherMetricIsReadAtTheSelectedStepOrAfterTraining(t *testing.T) {
	at := func(step int64, wall float64, value float32) []byte {
		return et.Scalar("test/acc", step, et.Epoch+wall, value)
	}
	for name, c := range map[string]struct {
		test []byte
		want string
	}{
		"at every evaluation":       {curve("test/acc", 1, 2, 3, 4), "2.000"},
		"before and after training": {slices.Concat(at(0, -1, 1), at(400, 9, 5)), "5.000"},
		"later, from step 0":        {at(0, 99, 6), "6.000"},
		"only of the untrained":     {at(0, -1, 1), ""},
		"at other steps":            {slices.Concat(at(150, 0.5, 1), at(400, 3, 2)), ""},
	} {
		row := rank(t, load(t, files{"a/": slices.Concat(curve("val/acc", 1, 4, 3, 2), c.test)}), results.Query{Metrics: []string{"test/acc"}})[0].Rows[0]
		if row.Others[0].Text != c.want || (c.want == "") != (row.Seeds[0].Others[0].Reason != "") {
			t.Errorf("%s: got %+v and %+v", name, row.Others, row.Seeds[0].Others)
		}
	}
}

func TestABatchsValueIsNotReadAtTheEpochOfTheSameNumber(t *testing.T) {
	var output, bars []byte
	for epoch := 1; epoch <= 3; epoch++ {
		output = fmt.Appendf(output, "Epoch %d/3 train_loss: %.3f val_loss: %.3f\n", epoch, 1/float64(epoch), 2/float64(epoch))
		for batch := 1; batch <= 10; batch++ {
			bars = fmt.Appendf(bars, "\rEpoch %d: %3d%%|###   | %d/10 [00:01<00:01,  9.80it/s, loss=%.3f]", epoch, 10*batch, batch, 9/float64(10*epoch+batch))
		}
		bars = append(bars, '\n')
	}
	table := load(t, files{"slurm-12.out": output, "slurm-12.err": bars})
	row := rank(t, table, results.Query{Metrics: []string{"train_loss", "loss"}})[0].Rows[0]
	expect(t, row.Others[0].Text+","+row.Others[1].Text, "0.3330,")
	expect(t, row.Seeds[0].Others[1].Reason, "one of loss and val_loss counts epochs, and the other batches")
}

func TestARunWithoutSettingsOrResultsMakesNoLine(t *testing.T) {
	table, err := results.Tabulate(t.Context(), load(t, files{"lr=1/": curve("val/loss", 1), "crashed/": curve("epoch", 0)}), results.TableQuery{Rows: []string{"lr"}})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, fmt.Sprint(table.RowHeads), "[[1]]")
	expect(t, strings.HasSuffix(table.Caption, "Left out: crashed (it has no val/loss)."), true)
}

func TestATableChoosesOnValidationAndSaysHow(t *testing.T) {
	all := files{}
	for _, c := range []struct {
		name      string
		val, test float64
	}{
		{"dataset=x,method=a,lr=1", 0.9, 0.5}, {"dataset=x,method=a,lr=2", 0.8, 0.7}, {"dataset=x,method=b,lr=1", 0.5, 0.25}, {"dataset=y,method=a,lr=1", 0.5, 0.75},
	} {
		for seed, shift := range []float64{-0.01, 0, 0.01} {
			all[fmt.Sprintf("%s,seed=%d/", c.name, seed)] = slices.Concat(curve("val/acc", c.val+shift), curve("test/acc", c.test+shift*c.val))
		}
	}
	table := load(t, all)
	query := results.TableQuery{Query: results.Query{Metrics: []string{"test/acc"}}, Rows: []string{"method"}, Percent: true}
	made, err := results.Tabulate(t.Context(), table, query)
	if err != nil {
		t.Fatal(err)
	}
	var cells []string
	for _, cell := range made.Cells {
		cells = append(cells, fmt.Sprint(cell.Row, cell.Col, cell.Chosen, " ", cell.Text, " ", cell.Bold))
	}
	expect(t, strings.Join(cells, "\n"), "map[method:a] map[dataset:x] map[lr:1] 50.0 ± 0.9 true\n"+
		"map[method:a] map[dataset:y] map[] 75.0 ± 0.5 false\nmap[method:b] map[dataset:x] map[] 25.0 ± 0.5 false")
	expect(t, strings.Contains(made.Caption, "the highest val/acc") && strings.Contains(made.Caption, "lr was chosen"), true)

	query.By.Tag = "test/acc"
	if _, err := results.Tabulate(t.Context(), table, query); err == nil || !strings.Contains(err.Error(), "nothing is chosen on a test") {
		t.Errorf("choosing on a test gave %v", err)
	}
}

func TestDigitsFollowTheDeviation(t *testing.T) {
	for want, c := range map[string][2]float64{
		"98.3 ± 0.3": {98.318, 0.265}, "2.3 ± 0.1": {2.27, 0.096}, "1235 ± 56": {1234.6, 56}, "0.00 ± 0.02": {-0.001, 0.02}, "0.1235": {0.123456, 0}, "1.2e-12 ± 3e-13": {1.23e-12, 3e-13},
	} {
		expect(t, results.Spell(c[0], c[1]), want)
	}
}

func BenchmarkRank(b *testing.B) {
	all, values := files{}, make([]float64, 50)
	for i := range 5000 {
		for at := range values {
			values[at] = math.Sin(float64(i*at + 1))
		}
		name := fmt.Sprintf("sweep/%d/", i)
		all[name] = slices.Concat(curve("train/loss", values...), curve("val/loss", values...), curve("val/acc", values...), curve("test/acc", values[7]), curve("lr", values...))
		all[name+"config.yaml"] = fmt.Appendf(nil, "dataset: d%d\nlr: %d\nseed: %d\n", i%2, i/10, i/2%5)
		for key := range 30 {
			all[name+"config.yaml"] = fmt.Appendf(all[name+"config.yaml"], "option%d: text\n", key)
		}
	}
	table := load(b, all)
	for b.Loop() {
		rank(b, table, results.Query{Checkpoints: 1, UsualMetrics: true})
	}
}

func TestARunThatWentNaNDoesNotDecideTheObjective(t *testing.T) {
	rankings := rank(t, load(t, files{
		"a/metrics.csv": []byte("step,train_loss\n1,2\n2,nan\n"),
		"b/metrics.csv": []byte("step,train_loss_step\n1,2\n2,1\n"), "c/metrics.csv": []byte("step,train_loss_step\n1,2\n2,0.5\n"),
	}), results.Query{})
	expect(t, len(rankings), 1)
	expect(t, rankings[0].Rows[0].Runs[0], "c")
}

func TestTrainingLossesOverDifferentVocabulariesAreRankedApart(t *testing.T) {
	for column, want := range map[string]int{"train_loss": 2, "val_acc": 1} {
		log := []byte("step," + column + "\n1,0.5\n2,0.25\n")
		table := load(t, files{
			"a/metrics.csv": log, "a/hparams.yaml": []byte("vocab_size: 30522"), "b/metrics.csv": log, "b/hparams.yaml": []byte("vocab_size: 32000"),
		})
		expect(t, len(rank(t, table, results.Query{})), want)
	}
}

func TestOnlyAnAliasPutsTwoSpellingsInOneMean(t *testing.T) {
	both := func(sign string, value float64) []byte {
		return slices.Concat(curve("val"+sign+"acc", value), curve("test"+sign+"acc", value))
	}
	table := load(t, files{"lr=1,seed=0/": both("_", 0.125), "lr=1,seed=1/": both("/", 0.75), "lr=1,seed=2/": both("/", 0.5), "lr=2,seed=0/": both("/", 0.25)})
	rankings := rank(t, table, results.Query{})
	expect(t, brief(rankings), "val/acc max best guessed: lr=1,seed=1+lr=1,seed=2 lr=2,seed=0 -lr=1,seed=0")
	expect(t, rankings[0].LeftOut[0].Reason, "it logs val_acc and other seeds log val/acc; an alias makes them one")
	expect(t, brief(rank(t, table, results.Query{By: results.Choice{Tag: "val_acc"}})), "val_acc max best chosen: lr=2,seed=0 lr=1,seed=0 -lr=1,seed=1 -lr=1,seed=2")

	query := results.Query{Aliases: logs.Aliases{"val/acc": {"val_acc"}}, Metrics: []string{"test/acc"}}
	expect(t, brief(rank(t, table, query)), "val/acc max best guessed: lr=1,seed=1+lr=1,seed=2+lr=1,seed=0 lr=2,seed=0")
	made, err := results.Tabulate(t.Context(), table, results.TableQuery{Query: query, Rows: []string{"lr"}})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, fmt.Sprint(*made.Cells[0].Value, made.Cells[0].N, len(made.Cells[0].LeftOut)), "0.625 2 1")
}
