package joblog

import (
	"errors"
	"io"
	"slices"
	"strings"
	"unsafe"

	"tbgo/internal/source"
	"tbgo/internal/writers"
)

// How much of a file's ends is read. The long tail is for a launcher's complaint whose cause lies further back.
const (
	headSize     = 16 << 10
	tailSize     = 64 << 10
	longTailSize = 1 << 20
	// maxLine is the most bytes of a line that are matched against patterns, or quoted.
	maxLine = 600
)

// Digest is what the two ends of an output file say. Stop, Exit and Failure are about its last attempt.
type Digest struct {
	// Binary is set if the file is no text, as a compiler's a.out is not.
	Binary bool
	// Job and Node are those that a scheduler's lines name. Slurm's name a task by its raw id.
	Job, Node string
	// EchoedJob and EchoedTask are the ids that the script printed first, as in SLURM_JOB_ID=48213. They may be another job's.
	EchoedJob, EchoedTask string
	// Restarts counts the stops after which the job started again in this file.
	Restarts int
	// Starts counts the attempts whose beginnings show, with or without a stop between them.
	Starts int
	// Stop is the scheduler's line about ending the job, and Exit its report of the exit status.
	Stop, Exit *Ending
	// Failure is an error after which the file shows no more training. Survived is the last one after which it does.
	Failure, Survived *Ending
	Count             Count
	// Total is the one that all its counts of steps share, or 0.
	Total int64
	// Done is a line near the end that announces success, at the offset DoneAt. Anyone can echo that, unless DoneByTrainer is set.
	Done          string
	DoneAt        int64
	DoneByTrainer bool
	// Recovers is set if the text speaks of retrying or skipping, and Training if it ends in lines about training.
	Recovers, Training bool
	// Paths are those that it names, other than for reading.
	Paths []Path
}

// Ending is a line that tells why a job ended.
type Ending struct {
	Outcome Outcome
	Text    string
	// Offset is where in the file its account starts.
	Offset int64
	// Weak is set for a complaint that jobs often live through, and for a stop that may only follow from a failure.
	Weak bool
	// Caught is set for a traceback that starts inside a function, so that the program printed it itself.
	Caught bool
	// Secondary is set for an error that only reports another's.
	Secondary bool

	// line is the number of its last line among those read.
	line int
}

// line ends at a newline or a carriage return.
type line struct {
	text   string
	offset int64
	// says is what it means, if it is a launcher's.
	says writers.Message
}

// Read digests a file by its ends, whatever its size.
func Read(file source.File) (*Digest, error) {
	digest, err := readEnds(file, tailSize)
	if err == nil && file.Info().Size > headSize+tailSize && digest.Failure != nil && digest.Failure.Secondary {
		return readEnds(file, longTailSize)
	}
	return digest, err
}

func readEnds(file source.File, tail int64) (*Digest, error) {
	size := file.Info().Size
	if size <= headSize+tail {
		text, err := readText(file, 0, size)
		return digestOf(text, nil, linesOf(text, 0)), err
	}
	head, headErr := readText(file, 0, headSize)
	end, err := readText(file, size-tail, tail)
	return digestOf(head, linesOf(head, 0), linesOf(end, size-tail)), errors.Join(headErr, err)
}

func readText(file source.File, offset, size int64) (string, error) {
	text := make([]byte, size)
	n, err := file.ReadAt(text, offset)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return unsafe.String(unsafe.SliceData(text), n), err // Nothing else has the bytes, and a night has thousands of files.
}

// linesOf leaves out blank lines.
func linesOf(text string, offset int64) []line {
	lines := make([]line, 0, strings.Count(text, "\n")+1)
	plain := !containsAny(text, "\r", "\x1b", "\x00")
	for whole := range strings.SplitSeq(text, "\n") {
		if plain && whole != "" && whole[len(whole)-1] > ' ' { // Most lines need no cleaning.
			lines, offset = append(lines, line{text: whole, offset: offset}), offset+int64(len(whole))+1
			continue
		}
		for part := range strings.SplitSeq(whole, "\r") {
			if shown := strings.TrimRight(strings.TrimLeft(withoutEscapes(part), "\x00"), " \t"); shown != "" {
				lines = append(lines, line{text: shown, offset: offset})
			}
			offset += int64(len(part)) + 1
		}
	}
	for i := range lines {
		lines[i].says, _ = writers.LauncherSays(lineEnd(lines[i].text))
	}
	return lines
}

// digestOf gets no head if the tail is the whole file.
func digestOf(start string, head, tail []line) *Digest {
	if strings.HasPrefix(start, "\x7fELF") || strings.Contains(strings.TrimLeft(start[:min(len(start), 64)], "\x00"), "\x00") {
		return &Digest{Binary: true}
	}
	d := new(Digest)
	both := tail
	if head != nil {
		both = slices.Concat(head, tail)
	}
	d.readLSFReport(both)
	d.readEchoedIDs(both)
	d.Paths = pathsIn(both)
	opening := ""
	if len(head) > 0 {
		opening = head[0].text
	} else if len(tail) > 0 {
		opening = tail[0].text
	}
	attempt := d.readStops(tail, opening)
	d.Starts, d.Count = countStarts(both, opening), lastCount(attempt)
	d.readEpilogue(attempt)
	d.Total = sharedTotal(attempt)
	d.readFailures(attempt)
	d.readLastWords(attempt)
	return d
}

// quote makes a line fit to be shown, and lets go of the text around it.
func quote(text string) string {
	if text = strings.TrimSpace(text); len(text) > maxLine {
		text = text[:maxLine] + "…"
	}
	return strings.Clone(strings.ToValidUTF8(text, ""))
}

func clipped(text string) string { return text[:min(len(text), maxLine)] }

// lineEnd is for messages that can start in the middle of another line, or follow a long command.
func lineEnd(text string) string { return text[max(len(text)-maxLine, 0):] }

func containsAny(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}
