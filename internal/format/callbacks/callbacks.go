// Package callbacks reads what a Lightning checkpoint records of its training's callbacks. It searches the pickle as bytes,
// never unpickles it, and reads no weights.
package callbacks

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"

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
	// Step is the one at which it was saved. StopsEarly is set if the training has an EarlyStopping callback.
	Step       int64
	StopsEarly bool
	// StoppedEpoch is above 0 if it was saved as that callback ended the training. A checkpoint that is kept for its metric
	// was saved before, at the last improvement, and so was the last.ckpt beside it.
	StoppedEpoch int64
}

var firstNumber = regexp.MustCompile(`\d+`)

// Latest is what the latest checkpoint in some folders records.
type Latest struct {
	States
	// from are the files that were compared.
	from []version
}

type version struct {
	path          string
	size, changed int64
}

// LatestIn returns earlier, and opens nothing, if that came from the same files.
func LatestIn(dirs []string, earlier Latest) (latest Latest) {
	for _, file := range mayBeLatest(dirs) {
		if info, err := source.Stat(file); err == nil {
			latest.from = append(latest.from, version{file, info.Size, info.ModTime.UnixNano()})
		}
	}
	if slices.Equal(latest.from, earlier.from) {
		return earlier
	}
	for _, file := range latest.from {
		if states := Read(file.path); states.Step > latest.Step {
			latest.States = states
		}
	}
	return latest
}

// mayBeLatest returns the checkpoints whose names have no number, and the one with the highest.
func mayBeLatest(dirs []string) []string {
	const mostRead = 3
	var files []string
	for _, dir := range dirs {
		entries, _ := source.List(dir) // There may be none.
		for _, entry := range entries {
			if path.Ext(entry.Name) == Ending {
				files = append(files, source.Join(dir, entry.Name))
			}
		}
	}
	number := func(file string) int {
		if n, err := strconv.Atoi(firstNumber.FindString(path.Base(file))); err == nil {
			return n
		}
		return math.MaxInt
	}
	slices.SortFunc(files, func(a, b string) int { return cmp.Compare(number(b), number(a)) })
	if at := slices.IndexFunc(files, func(file string) bool { return number(file) != math.MaxInt }); at >= 0 {
		files = files[:at+1]
	}
	return files[:min(len(files), mostRead)]
}

// Read opens a checkpoint.
func Read(file string) (states States) {
	var stopping []format.Objective
	pickle := pickleOf(file)
	for _, match := range stateKey.FindAllSubmatch(pickle, format.MaxObjectives) {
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
	var state []byte
	_, state, states.StopsEarly = bytes.Cut(pickle, []byte("EarlyStopping{'monitor'"))
	states.Step = countAfter(pickle, "global_step")
	// The epoch stays in the state of a training that was resumed, and patience is exceeded in one that min_epochs kept going.
	if epoch := countAfter(state, "stopped_epoch"); epoch == countAfter(pickle, "epoch") && countAfter(state, "wait_count") <= countAfter(state, "patience") {
		states.StoppedEpoch = epoch
	}
	return states
}

// countAfter returns the whole number that follows a dictionary's key where that is first spelt out, or 0. It reads
// protocol 2, which torch.save writes.
func countAfter(pickle []byte, key string) int64 {
	_, rest, _ := bytes.Cut(pickle, append(binary.LittleEndian.AppendUint32([]byte{'X'}, uint32(len(key))), key...))
	take := func(sizes map[byte]int) (number int64) {
		if len(rest) == 0 || sizes[rest[0]] == 0 || len(rest) <= sizes[rest[0]] {
			return 0
		}
		var padded [4]byte
		rest = rest[1+copy(padded[:], rest[1:1+sizes[rest[0]]]):]
		return int64(int32(binary.LittleEndian.Uint32(padded[:])))
	}
	take(map[byte]int{'q': 1, 'r': 4})                // BINPUT and LONG_BINPUT number the key.
	return take(map[byte]int{'K': 1, 'M': 2, 'J': 4}) // BININT1, BININT2 and BININT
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
