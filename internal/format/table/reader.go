package table

import (
	"errors"
	"fmt"
	"io"

	"tbgo/internal/format"
)

// opened is what a file's first lines say of it.
type opened struct {
	whyNot string
	layout layout
	// start is where the rows begin, after so many lines.
	start, lines int64
	header       []string
	// newSyntax makes a syntax that keeps the header up to date.
	newSyntax func(k *keys, header *[]string) syntax
}

type opener func(file string, t *text) (opened, error)

func (o *opened) judge(file string, t *text) error {
	header := o.header
	first, err := takeSample(o.newSyntax(&keys{layout: new(layout), byName: map[string]*key{}}, &header), t.linesFrom(o.start, o.layout.Separator))
	if err == nil {
		o.whyNot = first.judge(file, &o.layout)
	}
	return err
}

func openFile(file format.Input, open opener) (*text, opened, error) {
	t, err := openText(file)
	if t == nil {
		return nil, opened{whyNot: notText}, err
	}
	found, err := open(file.Path, t)
	return t, found, err
}

func examine(file format.Input, open opener) (string, error) {
	_, found, err := openFile(file, open)
	return found.whyNot, err
}

// state is what a later pass needs to go on as if it were the same one.
type state struct {
	Layout  layout
	Header  []string
	Lines   int64
	LastSum uint32
	// Reread is set if the file cannot be read on from its position.
	Reread bool
	Runs   map[string]*run
	// Unexplained has the first text of each column that has had no number yet.
	Unexplained map[string]format.Problem
}

func continues(file format.Input, from format.Position, open opener) (bool, error) {
	var saved state
	if !from.LoadState(&saved) || saved.Reread && file.Info().Size != from.End {
		return false, nil
	}
	_, found, err := openFile(file, open)
	if err != nil || found.layout != saved.Layout {
		return false, err
	}
	sum, err := file.SumBefore(from.End)
	return sum == saved.LastSum, err
}

type reader struct {
	state
	file     format.Input
	open     opener
	sink     format.Sink
	standing format.Standing
	position format.Position

	// These are set once the pass has begun.
	text   *text
	lines  *format.Lines
	syntax syntax
	cells  []cell
	// offset is that of the line being read.
	offset int64
}

func (r *reader) begin() (isLog bool, err error) {
	t, found, err := openFile(r.file, r.open)
	if err != nil || found.whyNot != "" { // It was rewritten just now.
		return false, err
	}
	if r.position.End == 0 || !r.position.LoadState(&r.state) {
		r.state = state{Layout: found.layout, Header: found.header, Lines: found.lines, Runs: map[string]*run{}, Unexplained: map[string]format.Problem{}}
	}
	r.text, r.lines = t, t.linesFrom(max(r.position.End, found.start), r.Layout.Separator)
	r.syntax = found.newSyntax(&keys{layout: &r.Layout, byName: map[string]*key{}}, &r.Header)
	return !r.Reread, nil
}

func (r *reader) Read(budget int64) (done bool, err error) {
	if r.lines == nil {
		if isLog, err := r.begin(); !isLog {
			return err == nil, err
		}
	}
	r.position.Torn, r.position.TornCause = false, ""
	for limit := r.lines.Offset + budget; err == nil && !done && r.lines.Offset <= limit; {
		done, err = r.readLine()
	}
	for _, each := range r.Runs {
		each.setPeriod()
	}
	r.position.End = min(r.lines.Offset, r.file.Info().Size)
	if r.Reread = r.Reread || r.text.decoded; r.Reread && done {
		r.position.End = r.file.Info().Size
	}
	if err == nil {
		r.LastSum, err = r.file.SumBefore(r.position.End)
	}
	return done, err
}

func (r *reader) readLine() (done bool, err error) {
	r.offset = r.lines.Offset
	line, err := r.lines.Next()
	switch {
	case err == nil:
		r.Lines++
		return false, r.addLine(line)
	case errors.Is(err, io.EOF):
		return true, nil
	case errors.Is(err, format.ErrLongLine):
		r.Lines++
		r.skipLine(err)
		return false, nil
	case errors.Is(err, format.ErrUnended):
		return true, r.addLastLine(line)
	}
	return false, err
}

// addLastLine takes a line without an end, which an editor may have left, or a writer may be in the middle of.
func (r *reader) addLastLine(line []byte) error {
	if r.text.size <= rereadSize && line != nil {
		if err := r.recallLineBefore(); err != nil {
			return err
		}
		if r.syntax.isWhole(line) {
			r.Lines, r.Reread = r.Lines+1, true
			return r.addLine(line)
		}
	}
	r.position.Torn = true
	r.position.TornCause = fmt.Sprintf("Line %d is not shown: it has no line end, and seems to be cut short.", r.Lines+1)
	return nil
}

// recallLineBefore lets the syntax see the last whole line, which an earlier pass may have read.
func (r *reader) recallLineBefore() error {
	const enough = 128
	table, isCSV := r.syntax.(*csvSyntax)
	if !isCSV {
		return nil
	}
	tail := make([]byte, min(r.offset, enough))
	_, err := r.text.ReadAt(tail, r.offset-int64(len(tail)))
	table.fieldsOf(tail)
	return err
}

func (r *reader) addLine(line []byte) (err error) {
	if r.cells, err = r.syntax.split(r.cells[:0], line); err != nil {
		r.skipLine(err)
	} else if len(r.cells) > 0 {
		return r.addRow(r.cells)
	}
	return nil
}

func (r *reader) skipLine(why error) {
	r.position.AddProblem(r.problemOf("is skipped: " + why.Error()))
}

func (r *reader) problemOf(what string) format.Problem {
	return format.Problem{Path: r.file.Path, Offset: r.offset, Cause: fmt.Sprintf("Line %d %s.", r.Lines, what), Remedy: "Correct or remove the line."}
}

func (r *reader) Position() format.Position { return r.position.WithState(r.state) }
func (r *reader) Close()                    {}
