package writers

import (
	"regexp"
	"strings"

	"tbgo/internal/writers/vocabulary"
)

// Trainer is Hugging Face's, on which TRL's trainers build too. Its event files put train/ and eval/ before the names in its state.
var Trainer = &Writer{
	Name:        "Hugging Face Trainer",
	Logs:        "`trainer_state.json`, event files",
	ResultFiles: words("all_results.json train_results.json eval_results.json test_results.json predict_results.json"),
	Signs: []Sign{
		{Tags: words("train/loss train/epoch")},
		{Tags: words("loss epoch learning_rate grad_norm")},
		{Tags: words("loss epoch eval_runtime")},
		{Tags: words("loss epoch train_runtime")},
		{Settings: words("per_device_train_batch_size logging_strategy")},
	},
	EpochTags:     words("train/epoch epoch"),
	PlannedSteps:  words("max_steps"),
	PlannedEpochs: words("num_train_epochs"),
	EndMark:       regexp.MustCompile(`'train_runtime':`),
	Monitors:      []Monitor{{Name: regexp.MustCompile(`(^|[./])metric_for_best_model$`), GoalKey: "greater_is_better", Prefixes: []string{"eval_", ""}, Goal: TrainerGoal}},
	// logging_nan_inf_filter, which is on by default, leaves NaN out of the mean that it logs.
	ZeroForNaN: []MaskedLoss{
		{Loss: "train/loss", GradientNorm: "train/grad_norm", HeldOutLoss: "eval/loss"},
		{Loss: "loss", GradientNorm: "grad_norm", HeldOutLoss: "eval_loss"},
	},
	SettingsTexts:    []SettingsText{{Tag: "args", Source: "Trainer arguments"}, {Tag: "model_config", Source: "model's configuration"}},
	Incidental:       words("hub_model_id push_to_hub_model_id local_rank overwrite_output_dir"),
	ModelFiles:       words("model.safetensors model.safetensors.index.json pytorch_model.bin pytorch_model.bin.index.json adapter_model.safetensors adapter_model.bin"),
	LoadsBest:        "load_best_model_at_end",
	EventFolder:      "runs",
	EventTag:         trainerEventTag,
	UsualFolders:     words("trainer_output"),
	CheckpointFolder: regexp.MustCompile(`^((tmp-)?checkpoint-.+|last-checkpoint)$`),
	GivenFolder:      regexp.MustCompile(`^(runs|run-\w{5}_\d{5})$`),
	Samples: Samples{
		Runs: []Sign{
			{Tags: words("train/loss train/grad_norm train/learning_rate train/epoch eval/loss")},
			{Tags: words("loss grad_norm learning_rate epoch")},
		},
		Folders:   words("runs run-4f1c2_00003"),
		LastLines: []string{"{'train_runtime': 12.5, 'train_samples_per_second': 640.0, 'epoch': 3.0}"},
	},
}

// TrainerGoal is what the Trainer assumes if greater_is_better is not set.
func TrainerGoal(metric string) vocabulary.Goal {
	if strings.HasSuffix(metric, "loss") {
		return vocabulary.Minimize
	}
	return vocabulary.Maximize
}

func trainerEventTag(name string) string {
	for _, phase := range words("eval test") {
		if rest, has := strings.CutPrefix(name, phase+"_"); has {
			return phase + "/" + rest
		}
	}
	return "train/" + name
}
