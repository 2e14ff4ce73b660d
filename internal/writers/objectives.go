package writers

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"tbgo/internal/writers/vocabulary"
)

// Objective is a metric by which a writer's trainings are judged.
type Objective struct {
	// Tags are its names, in the writer's versions and formats.
	Tags []string
	Goal vocabulary.Goal
	// KeepsBest is set if the writer keeps the checkpoint at which it was best.
	KeepsBest bool
}

func highest(keepsBest bool, tags string) Objective {
	return Objective{Tags: words(tags), Goal: vocabulary.Maximize, KeepsBest: keepsBest}
}

// Monitor is a setting whose value names the metric that a training is judged by.
type Monitor struct {
	// Name matches the setting's whole name. GoalKey takes the place of its last part, in the setting that gives the better end.
	Name    *regexp.Regexp
	GoalKey string
	// NeedsGoal is set if other programs have a setting of that name, so that it counts only beside its GoalKey.
	NeedsGoal bool
	// Prefixes may come before the value in the metric's tag.
	Prefixes []string
	// Goal gives the better end where no setting does. If it is nil, the name must tell.
	Goal func(metric string) vocabulary.Goal
}

// GoalNamed reads a setting such as mode, direction or greater_is_better.
func GoalNamed(value string) vocabulary.Goal {
	switch strings.ToLower(value) {
	case "min", "minimize", "less", "false":
		return vocabulary.Minimize
	case "max", "maximize", "greater", "true":
		return vocabulary.Maximize
	}
	return ""
}

// CheckpointName matches a file's name, with a number as its group.
type CheckpointName struct {
	Pattern *regexp.Regexp
	// IsEpoch is set if the number is an epoch. Offset is what to add to it, to get the one that is logged.
	IsEpoch bool
	Offset  int64
	// Anywhere is set if the name alone shows the writer.
	Anywhere bool
}

var (
	dataKeys = words("data dataset datasets dataset_name data_name dataset_id dataset_config_name dataset_path data_path data_dir data_root " +
		"dataset_dir train_file env env_id env_name environment gym_id game task task_name benchmark")
	dataParts = words("data dataset datamodule env environment task")
	// commonData are the names of public data sets and environments that people put in paths.
	commonData = regexp.MustCompile(`(?i)(?:^|[^a-z0-9])((?:fashion[-_]?|[fek])?mnist|cifar[-_]?100?|svhn|stl[-_]?10|(?:tiny[-_]?)?imagenet|celeba|cityscapes|ade20k|` +
		`cora|citeseer|pubmed|sst-?2|mnli|qnli|mrpc|imdb|squad|wikitext-?(?:2|103)|(?-i:[A-Z][A-Za-z]+-v\d))(?:$|[^a-z0-9])`)
)

// VocabularySize is the setting in which language models record how many tokens they have.
const VocabularySize = "vocab_size"

// NamesData reports whether a setting says which data set, environment or task a run was on.
func NamesData(setting string) bool {
	parts := strings.FieldsFunc(strings.ToLower(setting), func(r rune) bool { return r == '.' || r == '/' })
	n := len(parts)
	return n > 0 && slices.Contains(dataKeys, parts[n-1]) || n > 1 && slices.Contains(dataParts, parts[n-2]) && slices.Contains(words("name id _target_ class_path"), parts[n-1])
}

// DataIn shortens such a setting's value to what names the data. The folders above it differ between machines and jobs.
func DataIn(value string) string {
	if !strings.Contains(value, "/") || strings.HasPrefix(value, "[") {
		return value
	}
	dir, name := path.Split(path.Clean(value))
	if stem := strings.TrimSuffix(name, path.Ext(name)); slices.Contains(words("data dataset datasets train training config processed raw"), stem) && dir != "" {
		return path.Join(path.Base(dir), name)
	}
	return name
}

// DataInPath returns the one well-known data set that a run's path names, or "".
func DataInPath(name string) string {
	found := commonData.FindAllStringSubmatch(name, -1)
	if len(found) == 0 || slices.ContainsFunc(found, func(other []string) bool { return other[1] != found[0][1] }) {
		return ""
	}
	return found[0][1]
}

// CheckpointHolder matches the usual names of a folder that keeps a run's checkpoints.
var CheckpointHolder = regexp.MustCompile(`(?i)^(checkpoints?|ckpts?|chkpts?|weights|models?|saved?_models?|saved?|snapshots)$`)

// WeightsFile matches the endings under which libraries save weights.
var WeightsFile = regexp.MustCompile(`(?i)\.(pt|pth|ckpt|h5|hdf5|keras|safetensors|bin|pkl|zip|tar|index|pdparams|msgpack)$`)
