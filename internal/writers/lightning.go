package writers

import (
	"regexp"

	"tbgo/internal/writers/vocabulary"
)

// Lightning is PyTorch Lightning.
var Lightning = &Writer{
	Name:  "Lightning",
	Logs:  "Event files, `metrics.csv`",
	Signs: []Sign{{Tags: words("hp_metric")}, {Tags: words("trainer/global_step")}},
	// With on_step, validation and test metrics count the batches that have been evaluated.
	OwnCounter:    regexp.MustCompile(`^(val|valid|validation|test)[_/].*_step(/.*)?$`),
	StepColumns:   words("trainer/global_step"),
	EpochTags:     words("epoch"),
	PlannedSteps:  words("max_steps"),
	PlannedEpochs: words("max_epochs"),
	StopsSilently: true,
	EndMark:       regexp.MustCompile("`Trainer.fit` stopped: .* reached"),
	Monitors: []Monitor{{
		Name: regexp.MustCompile(`(?i)(checkpoint|ckpt)\w*[./](init_args[./])?monitor$`), GoalKey: "mode", Prefixes: []string{""},
		Goal: func(string) vocabulary.Goal { return vocabulary.Minimize },
	}},
	// Its metrics are logged before the step is counted.
	Checkpoints:  []CheckpointName{{Pattern: regexp.MustCompile(`step=(\d+).*\.ckpt$`), Offset: -1, Anywhere: true}},
	CallbacksIn:  "checkpoints",
	UsualFolders: words("lightning_logs tb_logs csv_logs"),
	Placeholder:  &Placeholder{Tag: "hp_metric", Value: -1},
	Incidental:   words("default_root_dir dirpath"),
	GivenFolder:  regexp.MustCompile(`^(lightning_logs|tb_logs|version_\d+)$`),
	Samples: Samples{
		Runs:        []Sign{{Tags: words("hp_metric epoch train_loss val_loss_step val_loss_epoch")}},
		Folders:     words("lightning_logs version_12"),
		Checkpoints: words("epoch=10-step=44.ckpt"),
		LastLines:   []string{"`Trainer.fit` stopped: `max_epochs=10` reached."},
	},
}
