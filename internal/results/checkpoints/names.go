package checkpoints

import (
	"regexp"
	"slices"
	"strconv"

	"tbgo/internal/writers"
	"tbgo/internal/writers/vocabulary"
)

var (
	stepName    = regexp.MustCompile(`(?i)(?:^|[^a-z])(?:global_?step|steps?|iter|iters|iteration|it)[=_-]?(\d+)|(\d+)_steps`)
	epochName   = regexp.MustCompile(`(?i)(?:^|[^a-z])(?:epoch|ep)[=_-]?(\d+)`)
	countedName = regexp.MustCompile(`(?i)^(?:checkpoint|ckpt|chkpt|model|weights|cp|snapshot)(?:\.ckpt)?[_.-]?(\d+)(?:\.[a-z][a-z0-9.]*)?$`)
	// A folder must be named by nothing else, since a run's own may be called lr0.1_epoch50.
	checkpointFolder = regexp.MustCompile(`(?i)^((checkpoint|ckpt|chkpt|model)[_-]?)?((global_?step|step|iter|epoch)[=_-]?)?(\d+|best|last|latest|final)([_-](model|checkpoint))?$`)
	digits           = regexp.MustCompile(`^\d+$`)
	// otherState is saved beside the weights, and is not what people load.
	otherState = []string{"optim", "optimizer", "scheduler", "rng", "buffer", "vecnormalize", "results", "predictions"}
)

// unit is what a checkpoint's number counts.
type unit uint8

const (
	noNumber unit = iota
	steps
	epochs
	// counts is a bare number, which is taken for the logged step.
	counts
)

// readName reports whether a file or folder is a checkpoint. inHolder is set if it lies in a folder such as checkpoints.
func readName(name string, isDir, inHolder bool, writer *writers.Writer) (c Checkpoint, is bool) {
	words := vocabulary.WordsOf(name)
	switch {
	case isDir && (!checkpointFolder.MatchString(name) || digits.MatchString(name) && !inHolder),
		!isDir && !writers.WeightsFile.MatchString(name),
		slices.ContainsFunc(words, func(word string) bool { return slices.Contains(otherState, word) }):
		return c, false
	case slices.Contains(words, "best"):
		c.Role = Best
	case slices.Contains(words, "last") || slices.Contains(words, "latest") || slices.Contains(words, "final"):
		c.Role = Last
	}
	take := func(pattern *regexp.Regexp, counted unit, offset int64) {
		if match := pattern.FindStringSubmatch(name); match != nil && c.unit == noNumber {
			if number, err := strconv.ParseInt(slices.Max(match[min(1, len(match)-1):]), 10, 64); err == nil {
				c.number, c.unit, c.offset = number, counted, offset
			}
		}
	}
	for _, w := range writers.All {
		for _, known := range w.Checkpoints {
			if known.Anywhere || w == writer {
				take(known.Pattern, map[bool]unit{true: epochs, false: steps}[known.IsEpoch], known.Offset)
			}
		}
	}
	take(stepName, steps, 0)
	take(epochName, epochs, 0)
	take(countedName, counts, 0)
	take(digits, counts, 0)
	return c, c.unit != noNumber || c.Role != ""
}
