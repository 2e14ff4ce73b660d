package writers

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"tbgo/internal/writers/vocabulary"
)

// SettingKind is what a setting's name says of it. This is the one rule for which settings are incidental.
type SettingKind uint8

// The kinds of settings.
const (
	// Choice is any setting that may change what is trained, as every unknown one may.
	Choice SettingKind = iota
	// Seed tells repeats of an experiment apart.
	Seed
	// Label names a run or a file of its own, and may or may not say more than the run's path does.
	Label
	// Length is how far training is to go, which a resume often extends.
	Length
	// Checkpoint says what was loaded, or whether to resume.
	Checkpoint
	// OutputFolder is where the run writes.
	OutputFolder
	// Occasion is the host, the job, the time or the step at which an attempt began.
	Occasion
)

// IsIncidental reports whether two starts of one experiment may differ in it.
func (k SettingKind) IsIncidental() bool { return k >= Checkpoint }

// The settings that give a training's length, the most telling first.
var (
	PlannedSteps = slices.Concat(Gather(func(w *Writer) []string { return w.PlannedSteps }),
		words("max_train_steps num_train_steps num_training_steps total_steps train_steps training_steps max_iters max_iter max_iterations "+
			"num_iterations total_iters max_updates max_update num_steps steps iterations"))
	PlannedEpochs = slices.Concat(Gather(func(w *Writer) []string { return w.PlannedEpochs }), words("num_epochs n_epochs total_epochs epochs"))
)

var (
	seeds = words("seed random_seed random_state manual_seed rng_seed seed_everything seed_value seed_id seed_idx global_seed " +
		"torch_seed numpy_seed np_seed env_seed data_seed train_seed init_seed model_seed")
	// Within a part of a configuration these mean something else, as a data set's repeat does.
	topLevelSeeds = words("rep repeat replicate fold")
	occasions     = slices.Concat(Gather(func(w *Writer) []string { return w.Incidental }),
		words("run_id job_id jobid host hostname master_addr master_port dist_url timestamp date start_time global_step "+
			"start_epoch start_step start_iter initial_epoch last_epoch current_epoch consumed_train_samples consumed_valid_samples"))
	labels      = words("run_name exp_name experiment_name job_name wandb_name wandb_run_name uuid comment notes")
	loggerNames = words("name id version")
	// ownParts are the parts of a configuration that describe the run as a whole.
	ownParts    = words("trainer train training args fit run exp experiment logger logging wandb mlflow tensorboard csv init")
	outputWords = words("log logs logging out output outputs save run work exp experiment result results tensorboard tb checkpoint checkpoints ckpt")
	// shortOutputs name a folder in most programs, but a width in some.
	shortOutputs = words("out output outputs save save_to log logs result results cwd")
	folderWords  = words("dir folder directory")
	checkpoints  = words("ckpt checkpoint ckpt_path ckpt_file checkpoint_path checkpoint_file load load_checkpoint load_path load_from")
	inputWords   = words("model data dataset train val valid validation test eval tokenizer vocab pretrained pretrain teacher config env task")
)

// EarlyStopping matches the settings that make a training stop early, and the classes of callbacks that do.
var EarlyStopping = regexp.MustCompile(`(?i)early_?stop|^((trainer|train|training|args)[./])?patience$`)

var knownKinds sync.Map

// KindOfSetting reads a setting's name, with any parts before it, as in trainer.max_epochs.
func KindOfSetting(name string) SettingKind {
	if kind, known := knownKinds.Load(name); known {
		return kind.(SettingKind)
	}
	kind := kindOf(name)
	knownKinds.Store(name, kind)
	return kind
}

// NamesOutput reports whether a setting, if its value is a path, says where the run writes.
func NamesOutput(name string) bool {
	own := vocabulary.WordsOf(name[strings.LastIndexAny(name, "./")+1:])
	isOutput := func(word string) bool { return slices.Contains(outputWords, word) }
	isFiller := func(word string) bool {
		return slices.Contains(folderWords, word) || word == "path" || word == "root" || word == "default"
	}
	onlyOutputs := !slices.ContainsFunc(own, func(word string) bool { return !isOutput(word) && !isFiller(word) })
	kind := KindOfSetting(name)
	return kind == OutputFolder || kind != Checkpoint && onlyOutputs && (slices.ContainsFunc(own, isOutput) || slices.Contains(own, "default"))
}

func kindOf(name string) SettingKind {
	at := strings.LastIndexAny(name, "./") + 1
	above, own := vocabulary.WordsOf(name[:at]), vocabulary.WordsOf(name[at:])
	if len(own) == 0 {
		return Choice
	}
	key, last := strings.Join(own, "_"), own[len(own)-1]
	among := func(list []string) func(string) bool {
		return func(word string) bool { return slices.Contains(list, word) }
	}
	ofTheRun := !slices.ContainsFunc(above, func(word string) bool { return !slices.Contains(ownParts, word) })
	switch stem, isDir := strings.CutSuffix(key, "dir"); {
	case slices.Contains(seeds, key), at == 0 && slices.Contains(topLevelSeeds, key):
		return Seed
	case slices.Contains(occasions, key), own[0] == "slurm":
		return Occasion
	case slices.ContainsFunc(own, among(words("resume resumed restore"))), slices.Contains(checkpoints, key):
		return Checkpoint
	case isDir && slices.Contains(outputWords, stem), len(own) == 2 && slices.Contains(outputWords, own[0]) && slices.Contains(folderWords, last):
		return OutputFolder
	case slices.Contains(PlannedEpochs, key), ofTheRun && slices.Contains(PlannedSteps, key):
		return Length
	case slices.Contains(labels, key), ofTheRun && slices.Contains(loggerNames, key), at == 0 && slices.Contains(shortOutputs, key):
		return Label
	case (slices.Contains(folderWords, last) || last == "path" || last == "file") && !slices.ContainsFunc(slices.Concat(above, own), among(inputWords)):
		return Label
	}
	return Choice
}
