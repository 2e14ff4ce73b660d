package tfevent

import (
	"encoding/binary"
	"fmt"
	"path"

	"tbgo/internal/format"
)

// maxGaps is how many damaged ranges are remembered.
const maxGaps = 1000

// state is what one pass through a file hands to the next.
type state struct {
	fixedState
	gaps []gap
}

// fixedState and gap have exported fields of fixed sizes, for encoding/binary.
type fixedState struct {
	Size int64
	// LastOffset and LastSum find and check the last record that was read.
	LastOffset int64
	LastSum    uint32
	// Start is the earliest wall time, and Latest the last event's. Both are 0 without events.
	Start, Latest float64
	// MoreGaps counts the damaged ranges beyond maxGaps.
	MoreGaps int64
}

// gap is a damaged range that was skipped.
type gap struct {
	Offset, End int64
	Cause       Damage
}

func (s *state) encode() []byte {
	out, _ := binary.Append(nil, binary.LittleEndian, &s.fixedState) // Fixed sizes cannot fail.
	if len(s.gaps) > 0 {
		out, _ = binary.Append(out, binary.LittleEndian, s.gaps)
	}
	return out
}

func decodeState(encoded []byte) (s state, ok bool) {
	used, err := binary.Decode(encoded, binary.LittleEndian, &s.fixedState)
	if err == nil && used < len(encoded) {
		s.gaps = make([]gap, (len(encoded)-used)/binary.Size(gap{}))
		_, err = binary.Decode(encoded[used:], binary.LittleEndian, s.gaps)
	}
	for _, skipped := range s.gaps {
		if skipped.Offset < 0 {
			return state{}, false
		}
	}
	return s, err == nil && s.LastOffset >= 0
}

// problems describes the gaps, and the damage that keeps the bytes from end on from being read.
func (s *state) problems(file string, end int64, tail Damage) (problems []format.Problem) {
	add := func(offset int64, remedy, cause string, args ...any) {
		problems = append(problems, format.Problem{Path: file, Offset: offset, Cause: format.Sentence(fmt.Sprintf(cause, args...)), Remedy: remedy})
	}
	for i, skipped := range s.gaps {
		if i == format.MaxProblemsOfFile {
			add(skipped.Offset, damageRemedy(0), "%d more damaged ranges were skipped", int64(len(s.gaps)-i)+s.MoreGaps)
			break
		}
		add(skipped.Offset, damageRemedy(skipped.Cause), "%s; %d bytes were skipped, and what follows is shown", skipped.Cause.Error(), skipped.End-skipped.Offset)
	}
	switch {
	case tail == 0 || tail == CutShort:
	case end == 0 && tail != Zeros && tail != TooManyValues:
		add(0, notEventsRemedy(file), "the file holds no valid event: %s", tail.Error())
	default:
		add(end, damageRemedy(tail), "%s; the last %d bytes are not shown", tail.Error(), s.Size-end)
	}
	return problems
}

func damageRemedy(cause Damage) string {
	switch cause {
	case Zeros:
		return "On a network file system the bytes may still arrive, and are then read. Otherwise a node crashed while writing."
	case TooManyValues:
		return "Log fewer values in one call."
	case TooLarge:
		return "Log smaller values."
	}
	return "If an intact copy exists, copy it over this file. Give each process its own file."
}

func notEventsRemedy(name string) string {
	switch path.Ext(name) {
	case ".gz", ".zip", ".tar", ".tgz", ".bz2", ".xz", ".zst":
		return "Unpack it."
	}
	return "If it is a Git LFS pointer, run git lfs pull. If it was copied as text, copy it again as binary."
}
