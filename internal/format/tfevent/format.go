package tfevent

import (
	"errors"
	"io"
	"strings"

	"tbgo/internal/format"
)

// Format is the format of event files.
type Format struct{}

// Name implements format.Format.
func (Format) Name() string { return "event file" }

// Claim implements format.Format.
func (Format) Claim(_, name string) format.Claim {
	if strings.Contains(name, "tfevents") && !strings.HasSuffix(name, ":Zone.Identifier") {
		return format.Certain
	}
	return format.Unclaimed
}

// Examine implements format.Log.
func (Format) Examine(format.Input, []byte) (string, error) { return "", nil }

// rereadSize is the size up to which a file with more gaps than are remembered is read again when it grows.
const rereadSize = 64 << 20

// Continues implements format.Log. It checks the last record that was read, and the ranges that were skipped.
func (Format) Continues(file format.Input, from format.Position) (bool, error) {
	state, ok := decodeState(from.State)
	size := file.Info().Size
	if !ok || state.MoreGaps > 0 && size != state.Size && size <= rereadSize {
		return false, nil
	}
	last := Reader{file: file, size: size, base: state.LastOffset, buffer: make([]byte, 0, 4096)}
	payload, err := last.Next()
	if isDamage(err) || errors.Is(err, io.EOF) {
		return false, nil
	}
	if err != nil || Sum(payload) != state.LastSum {
		return false, err
	}
	return gapsRemain(file, state.gaps)
}

// gapsRemain reports whether a fresh read would skip exactly the same ranges.
func gapsRemain(file format.Input, gaps []gap) (bool, error) {
	if len(gaps) == 0 {
		return true, nil
	}
	records := newRecordReader(file)
	defer records.Close()
	var event Event
	for _, skipped := range gaps {
		records.MoveTo(skipped.Offset)
		payload, err := records.Next()
		if err == nil {
			err = event.Parse(payload)
		}
		if !errors.Is(err, skipped.Cause) {
			if isDamage(err) || errors.Is(err, io.EOF) {
				return false, nil
			}
			return false, err
		}
		found, err := skipDamage(records, skipped.Offset, &event)
		if err != nil || !found || records.Offset() != skipped.End {
			return false, err
		}
	}
	return true, nil
}

func newRecordReader(file format.Input) *Reader {
	records := NewReader(file.File, file.Info().Size)
	records.Heartbeat = file.Heartbeat
	return records
}

func isDamage(err error) bool {
	_, damaged := errors.AsType[Damage](err)
	return damaged
}

func skipDamage(records *Reader, offset int64, scratch *Event) (bool, error) {
	records.MoveTo(offset)
	return records.Resync(func(payload []byte) bool { return scratch.Parse(payload) == nil })
}
