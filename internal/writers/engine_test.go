package writers_test

import (
	"go/scanner"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestTheEngineNamesNoWriter(t *testing.T) {
	named := regexp.MustCompile(`(?i)trainer|lightning|wandb|w&b|hydra|keras|mlflow|trackio|optuna|ultralytics|mmengine|detectron|megatron|cleanrl|baselines|` +
		`peft|(?-i:^Ray$|Timm|Zoo([^m]|$)|GRPO|DPO)`)
	for _, pattern := range strings.Fields("logs runs results results/* analysis/changes analysis/hparams analysis/metrics workspace export/archive") {
		files, _ := filepath.Glob("../" + pattern + "/*.go")
		if len(files) == 0 {
			t.Errorf("%s has no source", pattern)
		}
		for _, file := range files {
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			var code scanner.Scanner // It passes over comments, which may give examples.
			set := token.NewFileSet()
			code.Init(set.AddFile(file, -1, len(text)), text, nil, 0)
			for at, kind, word := code.Scan(); kind != token.EOF && !strings.HasSuffix(file, "_test.go"); at, kind, word = code.Scan() {
				if named.MatchString(word) {
					t.Errorf("%s names a writer, in %s; give Writer a field for this", set.Position(at), word)
				}
			}
		}
	}
}
