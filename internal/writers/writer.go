// Package writers holds what is known of the programs that write logs: trainers, trackers and launchers.
// Each has one file, which is mostly data, and whose samples writers_test.go holds it to.
package writers

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// Writer describes one program. What is not known of it is zero.
type Writer struct {
	Name string
	// Logs says in the manual which of its files are read.
	Logs string
	// Signs recognise its runs. Any one of them will do.
	Signs []Sign

	// StepColumns name its tables' column of steps.
	StepColumns []string
	// PlanColumn holds the planned steps, in a table that has one of its StepColumns.
	PlanColumn string
	// StepsAreEpochs is set if it logs once an epoch, at the epoch's number.
	StepsAreEpochs bool
	// Cooldown adds to its PlannedEpochs.
	Cooldown Cooldown
	// Patience is the setting that says after how many epochs without a better objective it stops.
	Patience string
	// StopsSilently is set if its logs do not show that early stopping ended a training.
	StopsSilently bool
	// OwnCounter matches the tags that count steps of their own, and so say nothing of the run's.
	OwnCounter *regexp.Regexp
	// EpochTags give the epoch. PlannedSteps and PlannedEpochs are the settings that give the length of a training.
	EpochTags, PlannedSteps, PlannedEpochs []string
	// CommandLine is the file of settings whose planned steps, where they are given, overrule those of any other.
	CommandLine string
	// EndMark matches what it prints once training is over.
	EndMark *regexp.Regexp

	// Monitors are the settings in which it records what it judges a training by.
	Monitors []Monitor
	// Objectives are what its trainings are judged by where nothing is recorded. The first that a run has counts.
	Objectives []Objective
	// Checkpoints are the names that it gives those whose number is not the logged one.
	Checkpoints []CheckpointName
	// ModelFiles show that its output folder itself holds the model, as it was saved after training. That is the best one if the
	// setting LoadsBest is true, and otherwise the last.
	ModelFiles []string
	LoadsBest  string
	// IsLastModel recognises by its path the file in which it saves the model after training.
	IsLastModel func(file string) bool
	// CallbacksIn is the folder beside its logs whose checkpoints hold the states of its callbacks.
	CallbacksIn string

	// Placeholder is a point that it logs only so that a viewer lists the run.
	Placeholder *Placeholder
	// LossMayRise is set if its losses follow a moving target, as in reinforcement learning.
	LossMayRise bool
	// ZeroForNaN lists the losses for which it logs 0 in place of NaN.
	ZeroForNaN []MaskedLoss

	// SettingsTexts are the texts under which it logs its settings, the most telling first.
	SettingsTexts []SettingsText
	// SettingsFiles hold its settings, and ResultFiles its final results.
	SettingsFiles, ResultFiles []string
	// CheckpointSettings is the one file of settings in a checkpoint that is the run's.
	CheckpointSettings string
	// SettingsFolder holds the settings of the folder that it lies in, and the command's Arguments. IsSettingsFolder recognises
	// such a folder by its path, where its name varies.
	SettingsFolder, Arguments string
	IsSettingsFolder          func(dir string) bool
	// Origin says where it keeps what a run was started with.
	Origin Origin
	// Sets are its settings whose lists have no order.
	Sets []string
	// Incidental are its settings that say only where or when a run was made.
	Incidental []string

	// Subfolders are those that it writes side by side for one training, the one with the training's steps first.
	Subfolders []string
	// EventFolder lies in its output folder, and has a folder of event files for each start.
	EventFolder string
	// EventTag returns the tag under which its event files have one of the names in its other log.
	EventTag func(name string) string
	// UsualFolders are those in the working directory that it logs to by default.
	UsualFolders []string
	// CheckpointFolder matches a folder that holds one checkpoint.
	CheckpointFolder *regexp.Regexp
	// GivenFolder matches a folder that it names by itself, and that therefore says nothing of the experiment.
	// With RoundsInFolder, the settings in that name are not to be read.
	GivenFolder    *regexp.Regexp
	RoundsInFolder bool

	// Samples are taken from what it writes.
	Samples Samples
}

// Cooldown is a setting with further Epochs, which count if the setting Schedule has one of the values With.
type Cooldown struct {
	Epochs, Schedule string
	With             []string
}

// Origin has the paths of files beside a log, of which the first that exists counts.
type Origin struct {
	Patch, Packages, Machine []string
	// These are keys in the JSON of Machine.
	GPU, GPUCount, CUDA, Python string
}

// Sign is tags and settings that a run must all have.
type Sign struct{ Tags, Settings []string }

// Placeholder is a value at step 0.
type Placeholder struct {
	Tag   string
	Value float64
}

// MaskedLoss is a loss, with the tags that show whether its 0 was NaN.
type MaskedLoss struct{ Loss, GradientNorm, HeldOutLoss string }

// SettingsText is a text that holds settings, as JSON or as a Markdown table of two columns.
type SettingsText struct {
	Tag string
	// Source names these settings for people.
	Source  string
	IsTable bool
}

// Samples are what a writer's description must account for.
type Samples struct {
	// Runs each hold a run's tags and settings.
	Runs []Sign
	// Folders are GivenFolders, and LastLines have the EndMark.
	Folders, LastLines []string
	// Checkpoints each match one of its CheckpointNames.
	Checkpoints []string
}

// All lists the writers. Where their lists conflict, the earlier one wins.
var All = []*Writer{GRPO, DPO, Trainer, Ultralytics, Timm, MMEngine, Detectron2, Lightning, Tabular, Keras, Megatron, CleanRL, StableBaselines, Ray, PyTorch, WandB, MLflow, LLaMAFactory, PEFT, LMEval, Trackio, Optuna, Hydra, Slurm}

// Wrote reports whether a run with these tags and settings shows one of the writer's signs.
func (w *Writer) Wrote(hasTag, hasSetting func(string) bool) bool {
	all := func(names []string, has func(string) bool) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return !has(name) })
	}
	return slices.ContainsFunc(w.Signs, func(sign Sign) bool { return all(sign.Tags, hasTag) && all(sign.Settings, hasSetting) })
}

// Of returns the writer that a run's tags and settings show, or nil.
func Of(hasTag, hasSetting func(string) bool) *Writer {
	if at := slices.IndexFunc(All, func(w *Writer) bool { return w.Wrote(hasTag, hasSetting) }); at >= 0 {
		return All[at]
	}
	return nil
}

// WithCallbacks returns a run's writer if its checkpoints hold the states of callbacks, or nil. Where no signs showed the writer,
// as in its table, the folder's name does.
func WithCallbacks(shown *Writer, folder string) *Writer {
	for _, w := range All {
		if w.CallbacksIn != "" && (w == shown || shown == nil && w.GivenFolder.MatchString(path.Base(folder))) {
			return w
		}
	}
	return nil
}

// Gather joins one list of all writers, without repeats or zeros.
func Gather[T comparable](list func(*Writer) []T) (all []T) {
	for _, w := range All {
		for _, item := range list(w) {
			if item != *new(T) && !slices.Contains(all, item) {
				all = append(all, item)
			}
		}
	}
	return all
}

// AnyOf returns a pattern that matches whatever one writer's does.
func AnyOf(pattern func(*Writer) *regexp.Regexp) *regexp.Regexp {
	var each []string
	for _, w := range All {
		if own := pattern(w); own != nil {
			each = append(each, "(?:"+own.String()+")")
		}
	}
	return regexp.MustCompile(strings.Join(each, "|"))
}

// PlaceholderOf returns the placeholder that a writer logs under a tag, or nil. A model may log real values under it later.
func PlaceholderOf(tag string) *Placeholder {
	for _, w := range All {
		if w.Placeholder != nil && w.Placeholder.Tag == tag {
			return w.Placeholder
		}
	}
	return nil
}

// SettingsFolders are those of all writers.
var SettingsFolders = Gather(func(w *Writer) []string { return []string{w.SettingsFolder} })

// Any reports whether something is true of some writer.
func Any(is func(*Writer) bool) bool { return slices.ContainsFunc(All, is) }

var settingsTexts = Gather(func(w *Writer) []SettingsText { return w.SettingsTexts })

// SettingsTextOf tells whether a text's tag is one under which a writer logs settings.
func SettingsTextOf(tag string) (text SettingsText, is bool) {
	tag = strings.TrimSuffix(tag, "/text_summary")
	if at := slices.IndexFunc(settingsTexts, func(known SettingsText) bool { return known.Tag == tag }); at >= 0 {
		return settingsTexts[at], true
	}
	return text, false
}

func words(list string) []string { return strings.Fields(list) }
