package printed_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"tbgo/internal/format"
	"tbgo/internal/format/printed"
	"tbgo/internal/source"
	"tbgo/internal/store/index"
	"tbgo/internal/store/series"
)

const logPath = "/logs/train.log"

type memoryFile struct {
	*bytes.Reader
	read *int
}

func (f memoryFile) Info() source.Info {
	return source.Info{Size: f.Size(), ModTime: time.Unix(1.75e9, 0)}
}
func (memoryFile) Close() error { return nil }

func (f memoryFile) ReadAt(into []byte, at int64) (int, error) {
	*f.read += len(into)
	return f.Reader.ReadAt(into, at)
}

func update(t testing.TB, f printed.Format, previous *index.File, text []byte) (_ *index.File, read int) {
	t.Helper()
	job := index.Job{Store: series.NewStore(1 << 30), Formats: []format.Log{f}, Path: logPath, File: memoryFile{bytes.NewReader(text), &read}}
	_, err := job.Prepare(previous)
	if err == nil {
		previous, err = job.Run(nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	return previous, read
}

// curves spells each as "tag step=value ...;", after its place if that is not the folder.
func curves(t testing.TB, file *index.File, withWalls bool) string {
	t.Helper()
	var text strings.Builder
	for _, log := range file.Logs {
		if log.Place != "." {
			fmt.Fprintf(&text, "[%s] ", log.Place)
		}
		for _, entry := range log.Entries {
			points, err := entry.Column.Whole().Track().Points()
			if err != nil {
				t.Fatal(err)
			}
			text.WriteString(entry.Tag)
			for _, p := range points {
				if fmt.Fprintf(&text, " %d=%g", p.Step, p.Value); withWalls {
					fmt.Fprintf(&text, "@%.1f", format.TimeOrNaN(p.Wall))
				}
			}
			text.WriteString("; ")
		}
	}
	return strings.TrimSpace(text.String())
}

func tqdm(title string, done, total int, postfix string) string {
	return fmt.Sprintf("\r%s%3d%%|██▍   | %d/%d [00:01<00:02,  3.10it/s%s]", title, 100*done/total, done, total, postfix)
}

// wipe is what tqdm.write puts before its text.
const wipe = "\r        \r"

var shapes = []struct{ name, text, want string }{
	{"a leading count", "250 val 3.91\n251 train 3.5\n252 train 3.4\n500 val 3.2\n", "train 251=3.5 252=3.4; val 250=3.91 500=3.2;"},
	{"XGBoost", "[0]\ttrain-rmse:0.52\teval-rmse:0.6\n[1]\ttrain-rmse:0.4\teval-rmse:0.5\n", "eval-rmse 0=0.6 1=0.5; train-rmse 0=0.52 1=0.4;"},
	{"behind a prefix", "\x1b[36m(main pid=7)\x1b[0m step:4 - critic/score/mean:0.4 - actor/pg_loss:-0.1\n(main pid=7) step:5 - critic/score/mean:0.5 - actor/pg_loss:nan\n",
		"actor/pg_loss 4=-0.1 5=NaN; critic/score/mean 4=0.4 5=0.5;"},
	{"values under their epoch", "momentum: 0.9\nloss_ce: 2.0\nEpoch 1/2\ntrain Loss: 0.9\nAcc: 93.1%\nBest Acc: 93.1%\nEpoch 2/2\ntrain Loss: 0.8\nAcc: 90.0%\nBest Acc: 93.1%\n",
		"Acc 1=93.1 2=90; train/Loss 1=0.9 2=0.8;"},
	{"a setting with a curve's name", "loss_ce: 2.0\niter: 1 loss_ce: 0.9\niter: 2 loss_ce: 0.8\n", "loss_ce 1=0.9 2=0.8;"},
	{"meters", "Epoch: [0][0/4]\tLoss 0.91 (0.95)\nEpoch: [0][2/4]\tLoss 0.8 (0.9)\nTest: [0/9]\tPrec@1 31.2 (31.2)\n * Prec@1 30.5\nEpoch: [1][0/4]\tLoss 0.7 (0.7)\n",
		"Loss 0=0.91 2=0.8 4=0.7; test/Prec@1 2=30.5; test/Prec@1 (batch) 2=31.2;"},
	{"Keras", "Epoch 1/2\n\r1/2 [====>.....] - ETA: 0s - loss: 0.9\b\b\r2/2 [==========] - ETA: 0s - loss: 0.8\b\b\r2/2 [==========] - 1s 5ms/step - loss: 0.75 - val_loss: 0.7\n" +
		"Epoch 2/2\n\r1/2 ━━━━━━━━ 0s 5ms/step - loss: 0.6\r2/2 ━━━━━━━━ 1s 5ms/step - loss: 0.5 - val_loss: 0.4\n", "loss 1=0.9 2=0.75 3=0.6 4=0.5; val_loss 2=0.7 4=0.4;"},
	{"Lightning", tqdm("Epoch 0: ", 1, 2, "") + tqdm("Epoch 0: ", 1, 2, ", v_num=0, loss=0.9") + tqdm("Epoch 0: ", 2, 2, ", loss=0.8") + "\n" + tqdm("Validation: ", 3, 3, "") +
		tqdm("Epoch 0: ", 2, 2, ", loss=0.8, val_loss=0.7") + tqdm("Epoch 1: ", 0, 2, ", loss=0.8, val_loss=0.7") + tqdm("Epoch 1: ", 1, 2, ", loss=0.6, val_loss=0.7") + "\n",
		"loss 1=0.9 2=0.8 3=0.6; val_loss 2=0.7;"},
	{"the Trainer", "  Total optimization steps = 30\n" + tqdm("", 10, 30, "") + "{'loss': 2.5, 'epoch': 0.5}\n" + tqdm("", 20, 30, "") + "\r   \r{'loss': 2.0, 'epoch': 1.0}\n" +
		tqdm("", 3, 4, "") + "{'eval_loss': 2.2, 'epoch': 1.0}\n" + tqdm("", 30, 30, "") + "{'loss': '1.5', 'epoch': '2'}\n", "epoch 10=0.5 20=1 30=2; eval_loss 20=2.2; loss 10=2.5 20=2 30=1.5;"},
	{"the Trainer evaluates before it logs a loss", tqdm("", 10, 30, "") + "\n" + tqdm("", 3, 4, "") + "\x1b[A\r  \r{'eval_loss': 2.2, 'epoch': 1.0}\n" +
		tqdm("", 10, 30, "") + tqdm("", 15, 30, "") + "{'loss': 2.0, 'epoch': 1.5}\n" + tqdm("", 20, 30, "") + "\n" + tqdm("", 3, 4, "") + "\x1b[A\r  \r{'eval_loss': 2.1, 'epoch': 2.0}\n",
		"epoch 10=1 15=1.5 20=2; eval_loss 10=2.2 20=2.1; loss 15=2;"},
	{"the Trainer's lines wait in a buffer", "  Num examples = 8,000\n  Num Epochs = 2\n  Total train batch size (w. parallel, distributed & accumulation) = 8\n  Total optimization steps = 2,000\n" +
		tqdm("", 1000, 2000, "") + "{'loss': 2.5, 'epoch': 0.4}\n{'loss': 2.0, 'epoch': 0.8}\n" + tqdm("", 2000, 2000, "") + "{'loss': 1.5, 'epoch': 1.2}\n{'loss': 1.0, 'epoch': 2.0}\n",
		"epoch 400=0.4 800=0.8 1200=1.2 2000=2; loss 400=2.5 800=2 1200=1.5 2000=1;"},
	{"the Trainer's wipes record the steps of lines in a buffer", tqdm("", 9, 40, "") + wipe + tqdm("", 10, 40, "") + tqdm("", 20, 40, "") + wipe + tqdm("", 20, 40, "") + tqdm("", 25, 40, "") +
		"{'loss': 2.5, 'epoch': 0.25}\n{'loss': 2.0, 'epoch': 0.5}\n\n" + tqdm("", 0, 4, "") + "\x1b[A" + wipe + "\n" + wipe + "\x1b[A" + tqdm("", 25, 40, "") + wipe + tqdm("", 30, 40, "") + wipe + tqdm("", 40, 40, "") +
		"\n{'eval_loss': 2.2, 'epoch': 0.62}\n{'loss': 1.5, 'epoch': 0.75}\n{'loss': 1.0, 'epoch': 1.0}\n", "epoch 10=0.25 20=0.5 25=0.62 30=0.75 40=1; eval_loss 25=2.2; loss 10=2.5 20=2 30=1.5 40=1;"},
	{"a callback writes among the Trainer's lines", tqdm("", 9, 40, "") + wipe + tqdm("", 10, 40, "") + wipe + tqdm("", 13, 40, "") + wipe + tqdm("", 20, 40, "") + tqdm("", 40, 40, "") +
		"\n{'loss': 2.5, 'epoch': 0.25}\nhello\n{'loss': 2.0, 'epoch': 0.5}\n", "epoch 10=0.25 20=0.5; loss 10=2.5 20=2;"},
	{"the Trainer is faster than its bar", tqdm("", 7, 40, "") + wipe + "{'loss': 2.5, 'epoch': 0.25}\n" + tqdm("", 10, 40, "") + wipe + "{'loss': 2.0, 'epoch': 0.5}\n" + tqdm("", 20, 40, ""),
		"epoch 10=0.25 20=0.5; loss 10=2.5 20=2;"},
	{"the Trainer's lines all come at its end", tqdm("", 40, 40, "") + "\n{'loss': 2.5, 'epoch': 0.5}\n{'loss': 2.0, 'epoch': 1.5}\n{'train_runtime': 9.5, 'epoch': 2.0}\n",
		"epoch 10=0.5 30=1.5; loss 10=2.5 30=2;"},
	{"settings between trainings", "lr=0.1 batch_size=16\nepoch 1 loss 0.9\nepoch 2 loss 0.8\nlr=0.01 batch_size=32\nepoch 1 loss 0.7\nepoch 2 loss 0.6\nlr=0.001 batch_size=64\n",
		"loss 1=0.9 2=0.8; [train #2] loss 1=0.7 2=0.6;"},
	{"settings with the names of a curve and a counter", "dropout: 0.1\nlr=0.1 batch=16\nstep 1 loss 0.9 lr 0.1\nstep 2 loss 0.8 lr 0.05\ndropout: 0.2\nlr=0.01 batch=32\nstep 1 loss 0.7\nstep 2 loss 0.6\n",
		"loss 1=0.9 2=0.8; lr 1=0.1 2=0.05; [train #2] loss 1=0.7 2=0.6;"},
	{"a remark between trainings", "epoch 1 loss 0.9\nepoch 2 loss 0.8\nUsing a factor: 21.5\nepoch 1 loss 0.7\nepoch 2 loss 0.6\nsparsity: 0.5\n",
		"loss 1=0.9 2=0.8; [train #2] loss 1=0.7 2=0.6; sparsity 2=0.5;"},
	{"a rate on a line of its own", "lr: 0.1\nepoch 1 loss 0.9\nlr: 0.1\nepoch 2 loss 0.8\nlr: 0.05\nece: 0.25\nlr: 0.2\nepoch 1 loss 0.7\nepoch 2 loss 0.6\n",
		"ece 2=0.25; loss 1=0.9 2=0.8; lr 1=0.1 2=0.05; [train #2] loss 1=0.7 2=0.6;"},
	{"the Trainer's first loss, long after an evaluation", tqdm("", 10, 30, "") + "\n" + tqdm("", 3, 4, "") + "\x1b[A{'eval_loss': 2.2, 'epoch': 1.0}\n" +
		tqdm("", 20, 30, "") + "{'eval_loss': 2.1, 'epoch': 2.0}\n" + strings.Repeat("Saving\n", 20) + tqdm("", 25, 30, "") + "{'loss': 2.0, 'epoch': 2.5}\n",
		"epoch 10=1 20=2 25=2.5; eval_loss 10=2.2 20=2.1; loss 25=2;"},
	{"boxes", strings.Repeat("-", 20) + "\n| rollout/ |  |\n|    ep_rew_mean | 21.5 |\n| time/ | |\n|    total_timesteps | 2048 |\n-----\n-----\n| rollout/ | |\n|    ep_rew_mean | 30 |\n| time/ | |\n|    total_timesteps | 4096 |\n-----\n",
		"rollout/ep_rew_mean 2048=21.5 4096=30;"},
	{"a table", "epoch     train_loss  accuracy  time\n0         0.9         0.5       00:12\n1         0.7         0.6       00:11\n", "accuracy 0=0.5 1=0.6; train_loss 0=0.9 1=0.7;"},
	{"torchtune", "Step 1 | loss:1.5 lr:2e-05 \nStep 2 | loss:1.25 lr:4e-05 \n", "loss 1=1.5 2=1.25; lr 1=2e-05 2=4e-05;"},
	{"torchtitan's ranks", "[rank0]:[titan] 2025-01-05 10:00:00,100 - root - INFO - step:  1  loss:  8.1  tps: 1,234\n[rank1]:[titan] 2025-01-05 10:00:00,100 - root - INFO - step:  1  loss:  8.2  tps: 1,200\n" +
		"[rank0]:[titan] 2025-01-05 10:00:09,100 - root - INFO - step: 10  loss:  7.1  tps: 1,300\n", "loss 1=8.1 10=7.1; tps 1=1234 10=1300;"},
	{"mmengine", "01/05 10:00:00 - mmengine - INFO - Epoch(train)  [1][ 50/100]  eta: 0:10:00  loss: 0.9\n01/05 10:00:09 - mmengine - INFO - Epoch(train)  [1][100/100]  eta: 0:09:00  loss: 0.8\n" +
		"01/05 10:00:19 - mmengine - INFO - Epoch(val) [1][25/25]  coco/bbox_mAP: 0.31\n01/05 10:00:29 - mmengine - INFO - Epoch(train)  [2][ 50/100]  loss: 0.7\n", "train/loss 50=0.9 100=0.8 150=0.7; val/coco/bbox_mAP 100=0.31;"},
	{"timm", "Train: 0 [   0/10 (  0%)]  Loss: 6.9 (6.9)\nTrain: 0 [   5/10 ( 50%)]  Loss: 6.5 (6.7)\nTrain: 1 [   0/10 (  0%)]  Loss: 6.1 (6.1)\n", "train/Loss 0=6.9 5=6.5 10=6.1;"},
	{"two trainings", "epoch 1 loss 0.9\nepoch 2 loss 0.8\nepoch 1 loss 0.7\nepoch 2 loss 0.6\n", "loss 1=0.9 2=0.8; [train #2] loss 1=0.7 2=0.6;"},
	{"a requeue", "step 1 loss 0.9\nstep 2 loss 0.8\nslurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2026-01-05T10:00:00 DUE TO PREEMPTION ***\nstep 1 loss 0.7\n", "loss 1=0.9 2=0.8 1=0.7;"},
	{"settings that a restart prints again", "step 1 loss 0.9\nstep 2 loss 0.8\nadafactor=False,\nadam_beta1=0.9,\nlearning_rate=0.001,\nstep 3 loss 0.7\n", "loss 1=0.9 2=0.8 3=0.7;"},
	{"a closing summary", "step 1 loss 0.9\nstep 2 loss 0.8\nstep 3 loss 0.7\nstep 4 loss 0.6\nstep 2 loss 0.8\nstep 4 loss 0.6\n", "loss 1=0.9 2=0.8 3=0.7 4=0.6;"},
	{"checkpoints that are evaluated afterwards", "step 1 loss 0.9 AUC 0.5\nstep 2 loss 0.8 AUC 0.6\nstep 3 loss 0.7 AUC 0.7\nstep 2 AUC 0.55\nstep 3 AUC 0.65\n",
		"AUC 1=0.5 2=0.6 3=0.7; loss 1=0.9 2=0.8 3=0.7; [train #2] AUC 2=0.55 3=0.65;"},
	{"two names for the step", "step=1, lr=0.5\niteration 1/5 | lm loss: 9.5\nstep=2, lr=0.25\niteration 2/5 | lm loss: 8.5\n", "lm loss 1=9.5 2=8.5; lr 1=0.5 2=0.25;"},
	{"a number that is cut short", "step 1 loss 0.875\nstep 2 loss 0.625\nstep 3 loss 0.5", "loss 1=0.875 2=0.625;"},
	{"a last line without an end", "step 1 loss 0.875\r\nstep 2 loss 0.625\r\nstep 3 loss 0.375", "loss 1=0.875 2=0.625 3=0.375;"},
	{"a name before its counter", "Loss on train for epoch 1: 0.9\nlr: [0.1]\nLoss on validation for epoch 1: 0.7\nBest loss at epoch 1: 0.7\nLoss on train for epoch 2: 0.8\nLoss on validation for epoch 2: 0.6\n",
		"lr 1=0.1; train/Loss 1=0.9 2=0.8; val/Loss 1=0.7 2=0.6;"},
	{"a mean at a step", "Average loss at step 100: 2.5\nTime for step 100: 3.5\nAverage loss at step 200: 2.25\n", "Average loss 100=2.5 200=2.25;"},
	{"a quotient with its result", "epoch 1 accuracy = 45/50 = 0.9 Recall=9.5/19=0.5\nepoch 2 accuracy = 40/50 = 0.8 Recall=4.75/19=0.25\n", "Recall 1=0.5 2=0.25; accuracy 1=0.9 2=0.8;"},
	{"a solver", "iter 1 residual 0.5 error 0.1\niter 2 residual 0.05 error 0.01\niter 3 residual 0.005 error 0.001\n", ""},
	{"a server", "2026-01-05 10:00:00 INFO step=4 wait_ms=0 load=0.5\n2026-01-05 10:00:01 INFO step=5 wait_ms=3 load=0.7\n", ""},
	{"an installation", "Downloading torch-2.1.0.whl (670.2 MB)\n ━━━━━━━━ 1.2/670.2 MB 3.1 MB/s eta 0:00:09\n ━━━━━━━━ 670.2/670.2 MB 3.3 MB/s eta 0:00:00\n", ""},
}

func TestShapesOfPrintedLogs(t *testing.T) {
	for _, shape := range shapes {
		file, _ := update(t, printed.Format{}, nil, []byte(shape.text))
		if got := curves(t, file, false); got != shape.want || file.IsLog() != (got != "") {
			t.Errorf("%s gives\n%s\nwant\n%s", shape.name, got, shape.want)
		}
	}
}

func TestStepsThatNothingRecordsAreCalledEstimates(t *testing.T) {
	file, _ := update(t, printed.Format{}, nil, []byte(tqdm("", 20, 40, "")+"{'loss': 2.5, 'epoch': 0.5}\n{'loss': 2.0, 'epoch': 1.0}\n"+tqdm("", 21, 40, "")))
	if got := curves(t, file, false); got != "epoch 10=0.5 20=1; loss 10=2.5 20=2;" || len(file.Problems) != 1 || !strings.Contains(file.Problems[0].Cause, "estimates") {
		t.Errorf("got %s, %v", got, file.Problems)
	}
}

func TestStepsThatOnlyNumberTheLinesSaySo(t *testing.T) {
	file, _ := update(t, printed.Format{}, nil, []byte("{'loss': 2.5, 'epoch': 0.5}\n{'loss': 2.0, 'epoch': 1.0}\n{'loss': 1.5, 'epoch': 1.5}\n"))
	if len(file.Problems) != 1 || !strings.Contains(file.Problems[0].Cause, "only number the lines") {
		t.Errorf("got %v", file.Problems)
	}
}

func TestALinesOwnTimeIsItsClock(t *testing.T) {
	for prefix, want := range map[string]string{"2026-01-05T10:00:0%d.5Z ": "loss 1=0.5@1767607201.5 2=0.5@1767607202.5;", "[176760720%d] ": "loss 1=0.5@1767607201.0 2=0.5@1767607202.0;", "pid %d: ": "loss 1=0.5@NaN 2=0.5@NaN;"} {
		file, _ := update(t, printed.Format{}, nil, fmt.Appendf(nil, prefix+"step 1 loss 0.5\n"+prefix+"step 2 loss 0.5\n", 1, 2))
		if got := curves(t, file, true); got != want {
			t.Errorf("%s gives %s", prefix, got)
		}
	}
}

func TestPatternsReadSilenceAndLocate(t *testing.T) {
	text := []byte("sweep 3 gave -1.5\nstep 1 loss 0.5\nstep 2 loss 0.25\nsweep 4 gave -2.5\n")
	f := printed.Format{Chosen: new(printed.Chosen)}
	before, _ := update(t, f, nil, text)
	f.Chosen.Set(map[string][]string{"/logs": {`sweep (?P<step>\d+) gave (?P<energy>\S+)`, `loss`}, "/other": {`(?P<all>\d)`}})
	if after, _ := update(t, f, before, text); curves(t, after, false) != "energy 3=-1.5 4=-2.5;" {
		t.Errorf("got %s", curves(t, after, false))
	}
	at, err := f.Locate(t.Context(), format.Input{File: memoryFile{bytes.NewReader(text), new(int)}, Path: logPath}, printed.Point{Place: ".", Tag: "energy", Step: 4})
	if want := bytes.Index(text, []byte("sweep 4")); err != nil || at != int64(want) {
		t.Errorf("the point is at %d, want %d: %v", at, want, err)
	}
	if printed.Check([]string{`(\d+)`}) == nil || printed.Check([]string{`(?P<a>`}) == nil {
		t.Error("a faulty pattern is accepted")
	}
}

// bars returns a job's output: three states of a bar for each step, and a line for each epoch.
func bars(size int) []byte {
	var text bytes.Buffer
	random := rand.New(rand.NewPCG(1, 2))
	for epoch := 0; text.Len() < size; epoch++ {
		for step := range 3000 {
			text.WriteString(tqdm(fmt.Sprintf("Epoch %d: ", epoch), step/3+1, 1000, fmt.Sprintf(", loss=%.4f, lr=0.001", random.Float64())))
		}
		fmt.Fprintf(&text, "\nEpoch %d val_loss: %.4f\n", epoch, random.Float64())
	}
	return text.Bytes()
}

func TestOnlyNewBytesAreRead(t *testing.T) {
	const added = 1000
	text := bars(2 << 20)
	before, _ := update(t, printed.Format{}, nil, text[:len(text)-added])
	followed, read := update(t, printed.Format{}, before, text)
	if whole, _ := update(t, printed.Format{}, nil, text); read > 8*added || curves(t, followed, true) != curves(t, whole, true) {
		t.Errorf("it read %d bytes, or other curves", read)
	}
}

func FuzzPrintedLog(f *testing.F) {
	for _, shape := range shapes {
		for cut := 0; cut < len(shape.text); cut += 23 {
			f.Add([]byte(shape.text), uint16(cut))
		}
	}
	f.Fuzz(func(t *testing.T, text []byte, cut uint16) {
		whole, _ := update(t, printed.Format{}, nil, text)
		// A file that is cut after a line is read on from there.
		end := bytes.LastIndexByte(text[:int(cut)%(len(text)+1)], '\n') + 1
		before, _ := update(t, printed.Format{}, nil, text[:end])
		if followed, _ := update(t, printed.Format{}, before, text); curves(t, followed, true) != curves(t, whole, true) {
			t.Fatalf("followed from %d, %q gives\n%s\nbut at once\n%s", end, text, curves(t, followed, true), curves(t, whole, true))
		}
	})
}

func BenchmarkBars(b *testing.B) {
	text := bars(100e6)
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		update(b, printed.Format{}, nil, text)
	}
}
