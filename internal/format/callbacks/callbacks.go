// Package callbacks reads what a Lightning checkpoint records of its training's callbacks. It searches the pickle as bytes,
// never unpickles it, and reads no weights.
package callbacks

import (
	"archive/zip"
	"io"
	"path"
	"regexp"

	"tbgo/internal/format"
	"tbgo/internal/source"
	"tbgo/internal/writers"
)

// Ending is that of the files that Read takes.
const Ending = ".ckpt"

// maxPickleSize is how much of a checkpoint's data.pkl is searched. It holds the structure, and the weights lie beside it.
const maxPickleSize = 16 << 20

// stateKey matches the key under which a checkpoint holds the state of a callback that watches a metric.
var stateKey = regexp.MustCompile(`(ModelCheckpoint|EarlyStopping)\{'monitor': '([^']{1,200})', 'mode': '(min|max)'`)

// States are what a checkpoint records. They are zero if it cannot be read.
type States struct {
	// Monitors are the watched metrics. Those that keep checkpoints come before those that stop early.
	Monitors []format.Objective
}

// Read opens a checkpoint.
func Read(file string) (states States) {
	var stopping []format.Objective
	for _, match := range stateKey.FindAllSubmatch(pickleOf(file), format.MaxObjectives) {
		found := format.Objective{
			Tag: format.EscapeInvalid(string(match[2])), Goal: writers.GoalNamed(string(match[3])), Selects: true, Record: "the monitor of Lightning's " + string(match[1]),
		}
		if string(match[1]) == "EarlyStopping" {
			stopping = append(stopping, found)
		} else {
			states.Monitors = append(states.Monitors, found)
		}
	}
	states.Monitors = append(states.Monitors, stopping...)
	return states
}

func pickleOf(file string) (pickle []byte) {
	opened, err := source.Open(file)
	if err != nil {
		return nil
	}
	defer opened.Close()
	archive, err := zip.NewReader(opened, opened.Info().Size)
	if err != nil {
		return nil
	}
	for _, member := range archive.File {
		if path.Base(member.Name) != "data.pkl" || pickle != nil {
			continue
		}
		if reader, err := member.Open(); err == nil {
			pickle, _ = io.ReadAll(io.LimitReader(reader, maxPickleSize)) // What was read is searched.
		}
	}
	return pickle
}
