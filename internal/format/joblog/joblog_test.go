package joblog

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tbgo/internal/source"
)

func TestIDsInNames(t *testing.T) {
	for file, want := range map[string]string{
		"slurm-7.out": "7", "slurm-48213_02.out": "48213_2", "resnet-50-48213.err": "48213", "2026-01-31_48213.out": "48213", "48213_0_log.out": "48213",
		"train.o48213": "48213", "48213[3].pbs01.OU": "48213_3", "nohup.out": "",
		"output.48213": "48213", "fit.err.48213.2": "48213_2", "res_48213.txt": "48213", "slurm-7.txt": "7", "48213.o": "48213", "seed_1.out": "",
	} {
		if name, isOutput := ParseName(file); !isOutput || name.Job != want {
			t.Errorf("%s gives %q, %v", file, name.Job, isOutput)
		}
	}
}

func opened(t testing.TB, text string) source.File {
	path := filepath.Join(t.TempDir(), "a.out")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := source.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { file.Close() })
	return file
}

func TestAPageFoldsProgressBars(t *testing.T) {
	page, err := ReadPage(opened(t, "\x1b[31mred\x1b[0m\n 10%|# | 1/10 [a]\n 20%|# | 2/10 [b]\r 30%|# | 3/10 [c]\nend"), 0)
	if err != nil || len(page.Lines) != 3 || page.Lines[0].Text != "red" || page.Lines[1].Text != " 30%|# | 3/10 [c]" {
		t.Errorf("got %+v, %v", page, err)
	}
}

func TestASearchCrossesBlocksBothWays(t *testing.T) {
	const at = searchBlock - 3
	file := opened(t, strings.Repeat(".", at)+"Needle"+strings.Repeat(".", searchBlock-3))
	for from, backwards := range map[int64]bool{0: false, file.Info().Size: true} {
		if match, err := Search(t.Context(), file, "needle", from, backwards); err != nil || match != (Match{Found: true, Offset: at}) {
			t.Errorf("from %d: %+v, %v", from, match, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("step 1/2 loss 3\nTraceback (most recent call last):\n  File \"a\", line 1, in <module>\nValueError:\nx: *** JOB 1 ON n CANCELLED AT t ***\n")
	f.Fuzz(func(t *testing.T, text string) {
		digest, err := Read(opened(t, text))
		if err != nil || digest.Failure != nil && digest.Failure.Offset >= int64(len(text)) {
			t.Errorf("got %+v, %v", digest, err)
		}
	})
}

func TestNamesOfOtherFiles(t *testing.T) {
	for _, file := range []string{"100234.txt", "result_500.txt", "main.o", "out.20260131", "events.out.tfevents.1798200000", "model.ckpt.50000"} {
		if _, isOutput := ParseName(file); isOutput {
			t.Errorf("%s counts as a job's output", file)
		}
	}
}

func TestCountsInProgressBars(t *testing.T) {
	for text, want := range map[string]Count{
		"Epoch 2/4  ━━━╸   10/20 0:00:00": {Done: 3, Total: 5, Unit: Epochs},
		"Epoch 2/4": {Done: 2, Total: 4, Unit: Epochs},
		" 50%|##  | 30/60 [02:00<02:00,  4.00s/it]": {Done: 30, Total: 60, Unit: Items, Rate: 0.25},
	} {
		if got := countIn(text); got != want {
			t.Errorf("%q gives %+v", text, got)
		}
	}
}
