package printed

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"sync"

	"tbgo/internal/format"
	"tbgo/internal/format/dialect"
)

// rereadSize is the size up to which a file's unfinished last line is shown, at the cost of reading it again when it grows.
const rereadSize = 1 << 20

// state is what a later pass needs to go on as if it were the same one.
type state struct {
	LastSum, Patterns uint32
	Reread, GaveUp    bool `json:",omitempty"`
	// Skipping is set inside a line that is longer than the buffer.
	Skipping bool `json:",omitempty"`
	// Pending is a bar's latest state, which a redraw may yet replace.
	Pending  pendingBar
	Tables   tables
	Calendar calendar
	Around   surroundings
	Writes   writes `json:",omitzero"`
	Training *training
	// Arguments are the last that were printed, until a training takes them.
	Arguments string `json:",omitempty"`
}

type pendingBar struct {
	Line                []byte `json:",omitempty"`
	Offset, Done, Total int64  `json:",omitempty"`
}

type reader struct {
	state
	file     format.Input
	sink     format.Sink
	position format.Position
	patterns patterns
	// visit, if set, sees each point.
	visit func(training int, tag string, p point)
	err   error

	*scratch
	// cutAt is the length of a last line that has no end, and otherwise -1.
	cutAt int
}

// scratch is shared by the thousands of outputs of a night.
type scratch struct {
	parser                parser
	buffer, plain, joined []byte
}

var scratches = sync.Pool{New: func() any { return &scratch{parser: parser{names: names{}}, buffer: make([]byte, 256<<10)} }}

// NewReader implements format.Log.
func (f Format) NewReader(file format.Input, from format.Position, sink format.Sink) format.Reader {
	return f.newReader(file, from, sink)
}

func (f Format) newReader(file format.Input, from format.Position, sink format.Sink) *reader {
	r := &reader{file: file, sink: sink, position: from, patterns: f.Chosen.of(file.Path), scratch: scratches.Get().(*scratch), cutAt: -1}
	if from.End == 0 || !from.LoadState(&r.state) || r.Training == nil {
		r.state = state{Patterns: r.patterns.sum, Training: newTraining(1)}
	}
	return r
}

func (r *reader) Position() format.Position { return r.position.WithState(r.state) }
func (r *reader) Close()                    { scratches.Put(r.scratch) }

func (r *reader) Read(budget int64) (done bool, err error) {
	size := r.file.Info().Size
	for limit := r.position.End + budget; !done && r.err == nil && r.position.End <= limit; {
		done = r.GaveUp || r.Reread || r.readBlock(size)
	}
	switch t := r.Training; {
	case t.Shown:
		r.describe(t)
		r.position.NoRun = ""
	case r.GaveUp:
		r.position.End, r.position.NoRun = size, "Its first 32 MB have no loss or score that goes with a count of steps or epochs."
	case t.Number == 1:
		r.position.NoRun = "It has no loss or score that goes with a count of steps or epochs. If it is a training's, mark its numbers in the page, or use tbgo pattern."
	}
	if r.err == nil && !r.GaveUp && !r.Reread {
		r.LastSum, r.err = r.file.SumBefore(r.position.End)
	}
	return done, r.err
}

// readBlock takes the lines of one buffer, which end at a newline or a carriage return.
func (r *reader) readBlock(size int64) (done bool) {
	n, err := r.file.ReadAt(r.buffer[:max(min(int64(len(r.buffer)), size-r.position.End), 0)], r.position.End)
	if err != nil && !errors.Is(err, io.EOF) {
		r.err = err
		return false
	}
	rest, newline := r.buffer[:n], -1
	for len(rest) > 0 {
		if newline < 0 {
			if newline = bytes.IndexByte(rest, '\n'); newline < 0 {
				newline = len(rest)
			}
		}
		end := bytes.IndexByte(rest[:newline], '\r')
		if end < 0 {
			end = newline
		}
		if end == len(rest) {
			break
		}
		if r.position.End > MaxOpening && r.position.Identity == 0 && len(r.patterns.all) == 0 {
			r.GaveUp = true
			return true
		}
		if !r.Skipping {
			r.addLine(rest[:end], end == newline)
		}
		rest, newline, r.Skipping = rest[end+1:], newline-end-1, false
		r.position.End += int64(end) + 1
	}
	switch {
	case len(rest) == len(r.buffer):
		if !r.Skipping {
			r.addLine(rest, false)
		}
		r.Skipping, r.position.End = true, r.position.End+int64(len(rest))
		r.GaveUp = r.position.End > MaxOpening && r.position.Identity == 0 && len(r.patterns.all) == 0
		return false
	case n == len(r.buffer):
		return false
	case size <= rereadSize && len(rest)+len(r.Pending.Line)+len(r.Writes.Unplaced)+len(r.Training.Doubted) > 0:
		r.addLastLine(rest)
		r.Reread, r.position.End = true, size
	}
	return true
}

// addLastLine takes a line without an end. Its last number counts only if it is as long as the one before.
func (r *reader) addLastLine(line []byte) {
	if !r.Skipping {
		if r.cutAt = len(bytes.TrimLeft(withoutEscapes(nil, line), " \t")); len(line) > 0 {
			r.addLine(line, false)
		}
	}
	r.endBar()
	r.placeDictionaries(count{})
	r.addLastDoubted()
}

func (r *reader) addLine(line []byte, hasNewline bool) {
	movesUp := false
	if len(line) > 1 && line[0] == ' ' && len(bytes.TrimLeft(line, " ")) == 0 {
		r.noteWipe()
	}
	if bytes.IndexByte(line[:min(len(line), MaxLine)], 0x1b) >= 0 {
		movesUp = bytes.Contains(line[:min(len(line), MaxLine)], []byte("\x1b[A"))
		r.plain = withoutEscapes(r.plain[:0], line[:min(len(line), MaxLine)])
		line = r.plain
	}
	if line = dialect.Trim(line); len(line) > MaxLine {
		line = line[:bytes.LastIndexByte(line[:MaxLine], ' ')+1] // No number is cut.
	}
	if b, isBar := findBar(line); isBar {
		b.isNested = movesUp
		r.addBar(line[:len(line)-len(b.after)], &b)
		line = dialect.Trim(b.after)
	}
	if len(line) > 0 || hasNewline && r.Pending.Done >= r.Pending.Total {
		r.endBar()
	}
	if len(line) > 0 && !r.addDictionary(line) {
		r.addText(line, r.position.End, count{})
	}
}

func (r *reader) addBar(line []byte, b *bar) {
	showsNothing := len(b.title)+len(b.postfix) == 0
	if showsNothing && b.isTqdm {
		r.noteDrawn(b)
	} else if !b.isNested {
		r.placeDictionaries(count{})
		r.Writes.Wiped = count{}
	}
	isBare := showsNothing && len(r.patterns.all) == 0
	if isBare || b.done != r.Pending.Done || b.total != r.Pending.Total {
		r.endBar()
	}
	if !isBare {
		r.Pending = pendingBar{Line: append(r.Pending.Line[:0], line...), Offset: r.position.End, Done: b.done, Total: b.total}
	} else if b.isTqdm {
		r.Around.noteBar(b)
	}
}

// endBar reads the pending state of a bar.
func (r *reader) endBar() {
	line := r.Pending.Line
	if r.Pending.Line = line[:0]; len(line) == 0 {
		return
	}
	b, _ := findBar(line)
	wall, title := r.withoutTime(b.title)
	if spelled := r.Tables.spellRow(title); spelled != nil {
		title = spelled
	}
	r.joined = append(append(append(r.joined[:0], title...), " | "...), b.postfix...)
	row := r.read(line, r.joined)
	row.wall, row.offset, row.isRedrawn = wall, r.Pending.Offset, true
	if len(row.values) == 0 && !row.hasCounter() {
		r.Tables.noteHeader(title, r.parser.tokens[:0].split(title))
		if b.isTqdm && (len(title) == 0 || row.phase == "train") {
			r.Around.noteBar(&b)
		}
	}
	switch first, _ := keywordOf(bytes.TrimSuffix(title, []byte("s"))); {
	case first.class == countsEpochs:
		r.parser.offerEpoch(count{Name: first.name, Done: b.done, Total: b.total})
	case row.step.rank < stepRank:
		row.step = count{Name: fractionCounter, Done: b.done, Total: b.total, rank: fractionRank}
	}
	if b.done == 0 { // What it shows is left over from the pass before.
		row.values = row.values[:0]
	}
	r.addRow(row)
}

// addText takes a line that is no bar. written is the step at which the Trainer wrote it, if that is known.
func (r *reader) addText(line []byte, offset int64, written count) {
	r.Around.passLine()
	r.Around.noteAnnouncement(line)
	r.noteArguments(line)
	if r.Tables.addToBox(line, offset) && !r.patterns.match(line) {
		return
	}
	if box := r.Tables.Box; len(box) > 0 {
		row := r.parser.parse(box)
		row.offset, r.Tables.Box, r.Tables.Group = r.Tables.BoxAt, box[:0], nil
		r.addRow(row)
	}
	if bytes.Contains(line, []byte(" DUE TO ")) && bytes.Contains(line, []byte("CANCELLED AT")) {
		r.Around.Stopped = 20 // A job that is stopped may still print a few rows.
		return
	}
	wall, text := r.withoutTime(line)
	spelled := r.Tables.spellRow(text)
	if spelled != nil {
		text = spelled
	}
	row := r.read(line, text)
	row.wall, row.offset, row.isRedrawn, row.written = wall, offset, spelled != nil, written
	if r.cutAt >= 0 {
		r.cutAt = len(text)
	}
	if tokens := r.parser.tokens; !row.isChosen && !slices.ContainsFunc(tokens, func(t token) bool { return t.kind == isNumber }) {
		r.Tables.noteHeader(text, tokens)
		row.isHeading = row.phase != "" && (row.otherWords == 1 || bytes.HasSuffix(text, []byte(":")) || bytes.HasSuffix(text, []byte("...")) ||
			bytes.Contains(text, []byte("esults")))
	}
	r.addRow(row)
}

// read lets the user's patterns see the line, and otherwise reads the text that was made of it.
func (r *reader) read(line, text []byte) *row {
	if r.patterns.read(line, &r.parser) {
		return &r.parser.row
	}
	return r.parser.parse(text)
}

// withoutTime takes a line's own time off, with a logger's marks before it.
func (r *reader) withoutTime(line []byte) (wall float64, rest []byte) {
	wall, from, to := r.Calendar.timeIn(line, r.file.Info().ModTime)
	switch {
	case to == 0:
		return 0, line
	case from <= len("[Mon "):
		return wall, bytes.TrimLeft(line[to:], " \t]:-|")
	}
	return wall, slices.Concat(line[:from], []byte(" | "), line[to:])
}
