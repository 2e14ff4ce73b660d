package table

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"math"
)

const frameCells = 1 << 18

// framesWriter feeds jupyter_ext/tbgo/_frames.py, which needs no parser for numbers this way.
//
// The first line is {"version": 1, "columns": [{"name", "type"}]}, with NumPy's names of types. Each
// batch is a line {"rows": N, "levels": [...]} and then each column's N values. An "<i4" column holds
// indexes into its levels, or -1; a batch lists the levels that are new. A batch without rows is the last.
type framesWriter struct {
	out     *bufio.Writer
	columns []frameColumn
	rows    int
}

type frameColumn struct {
	Name string `json:"name"`
	Type string `json:"type"`

	plain  kind // missing if it has levels
	data   []byte
	codes  map[cell]int32
	added  []json.RawMessage
	latest cell
	code   int32
}

func newFramesWriter(out *bufio.Writer, columns []column) *framesWriter {
	w := &framesWriter{out: out}
	for _, c := range columns {
		next := frameColumn{Name: c.name, Type: "<i4", codes: map[cell]int32{{}: -1}, code: -1}
		if c.kind == floatKind {
			next.Type, next.plain = "<f8", floatKind
		} else if c.kind == intKind && !c.optional {
			next.Type, next.plain = "<i8", intKind
		}
		w.columns = append(w.columns, next)
	}
	_ = json.NewEncoder(out).Encode(map[string]any{"version": 1, "columns": w.columns}) // The buffer keeps its error.
	return w
}

func (w *framesWriter) write(row []cell) error {
	for i := range row {
		switch c, to := &row[i], &w.columns[i]; {
		case to.plain == intKind:
			to.data = binary.LittleEndian.AppendUint64(to.data, uint64(c.integer))
		case to.plain == floatKind && c.kind == missing:
			to.data = binary.LittleEndian.AppendUint64(to.data, math.Float64bits(math.NaN()))
		case to.plain == floatKind:
			to.data = binary.LittleEndian.AppendUint64(to.data, math.Float64bits(c.number))
		default:
			to.data = binary.LittleEndian.AppendUint32(to.data, uint32(to.codeOf(c)))
		}
	}
	w.rows++
	if w.rows*len(row) >= frameCells {
		return w.flush()
	}
	return nil
}

func (f *frameColumn) codeOf(c *cell) int32 {
	if *c != f.latest {
		code, known := f.codes[*c]
		if !known {
			code = int32(len(f.codes) - 1)
			f.codes[*c], f.added = code, append(f.added, c.appendJSON(nil))
		}
		f.latest, f.code = *c, code
	}
	return f.code
}

func (w *framesWriter) flush() error {
	levels := make([][]json.RawMessage, len(w.columns))
	for i := range w.columns {
		levels[i], w.columns[i].added = w.columns[i].added, nil
	}
	err := json.NewEncoder(w.out).Encode(map[string]any{"rows": w.rows, "levels": levels})
	for i := 0; i < len(w.columns) && err == nil; i++ {
		_, err = w.out.Write(w.columns[i].data)
		w.columns[i].data = w.columns[i].data[:0]
	}
	w.rows = 0
	return err
}

func (w *framesWriter) finish() error {
	if w.rows > 0 {
		if err := w.flush(); err != nil {
			return err
		}
	}
	return w.flush()
}
