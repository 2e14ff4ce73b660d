package watch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"tbgo/internal/format"
	"tbgo/internal/format/tfevent/eventtest"
	"tbgo/internal/source"
)

// rows is a format without a clock whose files are rewritten. Each line holds a run's place, a step and a value.
type rows struct{}

func (rows) Name() string { return "rows" }

func (rows) Claim(_, name string) format.Claim {
	if filepath.Ext(name) == ".txt" {
		return format.Possible
	}
	return format.Unclaimed
}

func (rows) Examine(_ format.Input, head []byte) (string, error) {
	if !bytes.HasPrefix(head, []byte("rows\n")) {
		return "It has no rows.", nil
	}
	return "", nil
}

func (rows) Continues(format.Input, format.Position) (bool, error) { return false, nil }

func (rows) NewReader(file format.Input, _ format.Position, sink format.Sink) format.Reader {
	return &rowsReader{file: file, sink: sink}
}

func (rows) ReadValue(context.Context, format.Input, format.Address) (format.Value, error) {
	return format.Value{}, errors.ErrUnsupported
}

type rowsReader struct {
	file format.Input
	sink format.Sink
}

func (r *rowsReader) Read(int64) (bool, error) {
	data, err := io.ReadAll(source.NewReader(r.file))
	if err != nil {
		return false, err
	}
	for row, line := range strings.Split(strings.TrimSpace(string(data)), "\n")[1:] {
		var place string
		var step int64
		var value float64
		if _, err := fmt.Sscan(line, &place, &step, &value); err != nil {
			return false, err
		}
		run := r.sink.Run(place)
		run.SetClockless()
		column, _, err := run.Column(format.ColumnKey{Tag: "loss", Kind: format.Scalars, Numbers: true}, format.Meta{}, 0)
		if err != nil {
			return false, err
		}
		column.AddNumber(step, format.RowClock(int64(row)), value)
	}
	return true, nil
}

func (r *rowsReader) Position() format.Position { return format.Position{End: r.file.Info().Size} }

func (r *rowsReader) Close() {}

func TestAFormatMayRewriteItsFilesAndNameAnyRuns(t *testing.T) {
	dir := t.TempDir()
	options := Options{LogFormats: []format.Log{rows{}}, CacheDir: t.TempDir()}
	write := func(name, text string) { eventtest.Write(t, filepath.Join(dir, name), []byte(text)) }
	write("notes.txt", "a 0 99\n")
	write("all.txt", "rows\na 0 1\nb 0 2\na 1 3\n")
	board := open(t, options, dir)
	eventually(t, board, values, "a: loss [1 3]; b: loss [2]")

	write("all.txt", "rows\na 0 1\na 1 4\na 2 5\na 3 6\n")
	eventually(t, board, values, "a: loss [1 4 5 6]")

	// Without a clock, a later file is a later attempt.
	write("resumed/more.txt", "rows\n../a 2 7\n../a 3 8\n")
	eventually(t, board, values, "a: loss [1 4 7 8]")

	board.library.saver.save(t.Context())
	if got := values(load(t, options, dir)); got != "a: loss [1 4 7 8]" {
		t.Errorf("from the cache: %s", got)
	}
}
