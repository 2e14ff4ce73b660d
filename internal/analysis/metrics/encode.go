package metrics

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"math"
	"slices"

	"tbgo/internal/store/series"
)

// MarshalJSON writes {"notes": [...], "lines": [...]}. A line has its Identity's
// fields and its columns: y, and where they say something new x, raw, step,
// wall, low, high and n. A column is a type ("f32", "f64", "i32" or "i64"), a
// colon, and base64 of little-endian numbers. A missing x is the step, and a
// missing step the x. wall counts seconds from the line's wallBase.
func (c *Chart) MarshalJSON() ([]byte, error) {
	notes, err := json.Marshal(append([]string{}, c.Notes...))
	if err != nil {
		return nil, err
	}
	rows := 0
	for i := range c.Lines {
		rows += len(c.Lines[i].Rows)
	}
	e := encoder{out: append(append(make([]byte, 0, 28*rows+128*len(c.Lines)+256), `{"notes":`...), notes...)}
	e.out = append(e.out, `,"lines":[`...)
	for i := range c.Lines {
		if i > 0 {
			e.out = append(e.out, ',')
		}
		if err := e.line(&c.Lines[i]); err != nil {
			return nil, err
		}
	}
	return append(e.out, "]}"...), nil
}

type encoder struct {
	out, scratch []byte
}

func (e *encoder) line(line *Line) error {
	rows, base := line.Rows, 0.0
	timed := slices.IndexFunc(rows, func(row Row) bool { return series.Finite(row.Wall) })
	if timed >= 0 {
		base = rows[timed].Wall
	}
	identity, err := json.Marshal(struct {
		*Identity
		WallBase float64 `json:"wallBase"`
	}{&line.Identity, base})
	if err != nil {
		return err
	}
	e.out = append(e.out, identity[:len(identity)-1]...)
	if line.Members > 0 || slices.ContainsFunc(rows, func(row Row) bool { return row.X != float64(row.Step) }) {
		e.floats("x", rows, func(row *Row) float64 { return row.X })
	}
	e.floats("y", rows, func(row *Row) float64 { return row.Y })
	if slices.ContainsFunc(rows, func(row Row) bool { return series.Finite(row.Raw) && row.Raw != row.Y }) {
		e.floats("raw", rows, func(row *Row) float64 { return row.Raw })
	}
	if line.Members == 0 {
		e.integers("step", rows, func(row *Row) int64 { return row.Step })
	}
	if line.Members == 0 && timed >= 0 {
		// Good to a second over half a year, which a tooltip needs.
		e.floats("wall", rows, func(row *Row) float64 { return float64(float32(row.Wall - base)) })
	}
	if line.Banded {
		e.floats("low", rows, func(row *Row) float64 { return row.Low })
		e.floats("high", rows, func(row *Row) float64 { return row.High })
		e.integers("n", rows, func(row *Row) int64 { return int64(row.N) })
	}
	e.out = append(e.out, '}')
	return nil
}

// floats uses 32 bits only where that loses nothing.
func (e *encoder) floats(name string, rows []Row, value func(*Row) float64) {
	narrow := true
	e.scratch = e.scratch[:0]
	for i := 0; i < len(rows) && narrow; i++ {
		v := value(&rows[i])
		narrow = float64(float32(v)) == v || math.IsNaN(v)
		e.scratch = binary.LittleEndian.AppendUint32(e.scratch, math.Float32bits(float32(v)))
	}
	if narrow {
		e.column(name, "f32")
		return
	}
	e.scratch = e.scratch[:0]
	for i := range rows {
		e.scratch = binary.LittleEndian.AppendUint64(e.scratch, math.Float64bits(value(&rows[i])))
	}
	e.column(name, "f64")
}

func (e *encoder) integers(name string, rows []Row, value func(*Row) int64) {
	narrow := true
	e.scratch = e.scratch[:0]
	for i := 0; i < len(rows) && narrow; i++ {
		v := value(&rows[i])
		narrow = int64(int32(v)) == v
		e.scratch = binary.LittleEndian.AppendUint32(e.scratch, uint32(v))
	}
	if narrow {
		e.column(name, "i32")
		return
	}
	e.scratch = e.scratch[:0]
	for i := range rows {
		e.scratch = binary.LittleEndian.AppendUint64(e.scratch, uint64(value(&rows[i])))
	}
	e.column(name, "i64")
}

func (e *encoder) column(name, kind string) {
	e.out = append(e.out, `,"`+name+`":"`+kind+":"...)
	e.out = append(base64.StdEncoding.AppendEncode(e.out, e.scratch), '"')
}
