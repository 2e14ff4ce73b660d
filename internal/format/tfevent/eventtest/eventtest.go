// Package eventtest writes event files for tests and benchmarks. It encodes by
// hand and shares no code with the reader, so that one checks the other.
package eventtest

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
)

// FileName is a typical event file's name.
const FileName = "events.out.tfevents.1700000000.node01.1.0"

// Epoch is the wall time of step 0 in Points.
const Epoch = 1.7e9

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Field encodes a length-delimited protobuf field.
func Field(number int, parts ...[]byte) []byte {
	body := bytes.Join(parts, nil)
	out := binary.AppendUvarint(nil, uint64(number<<3|2))
	return append(binary.AppendUvarint(out, uint64(len(body))), body...)
}

// Text encodes a string field.
func Text(number int, text string) []byte { return Field(number, []byte(text)) }

// Int encodes a varint field.
func Int(number int, value int64) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(nil, uint64(number<<3)), uint64(value))
}

// Float encodes a 32-bit field.
func Float(number int, value float32) []byte {
	return binary.LittleEndian.AppendUint32(binary.AppendUvarint(nil, uint64(number<<3|5)), math.Float32bits(value))
}

// Double encodes a 64-bit field.
func Double(number int, value float64) []byte {
	return binary.LittleEndian.AppendUint64(binary.AppendUvarint(nil, uint64(number<<3|1)), math.Float64bits(value))
}

// Frame wraps a payload in a record's length and checksums.
func Frame(payload []byte) []byte {
	out := make([]byte, 0, len(payload)+16)
	for _, part := range [][]byte{binary.LittleEndian.AppendUint64(nil, uint64(len(payload))), payload} {
		crc := crc32.Checksum(part, castagnoli)
		out = binary.LittleEndian.AppendUint32(append(out, part...), (crc>>15|crc<<17)+0xa282ead8)
	}
	return out
}

// Record encodes one event around its body, such as a Summary.
func Record(step int64, wall float64, body []byte) []byte {
	event := Double(1, wall)
	if step != 0 {
		event = append(event, Int(2, step)...)
	}
	return Frame(append(event, body...))
}

// Summary is an event body with one value, made of the given fields.
func Summary(tag string, fields ...[]byte) []byte {
	return Field(5, Field(1, Text(1, tag), bytes.Join(fields, nil)))
}

// Plugin is a value's metadata field.
func Plugin(name string, content []byte) []byte {
	if len(content) == 0 {
		return Field(9, Field(1, Text(1, name)))
	}
	return Field(9, Field(1, Text(1, name), Field(2, content)))
}

// Tensor is a value's tensor field; data holds its encoded element fields.
func Tensor(dtype int64, shape []int64, data ...[]byte) []byte {
	var dims []byte
	for _, size := range shape {
		dims = append(dims, Field(2, Int(1, size))...)
	}
	return Field(8, Int(1, dtype), Field(2, dims), bytes.Join(data, nil))
}

// Scalar is a record with one number, as PyTorch writes it.
func Scalar(tag string, step int64, wall float64, value float32) []byte {
	return Record(step, wall, Summary(tag, Float(2, value)))
}

// Points is a Scalar for each step in [from, to), with the value step+shift
// and the wall time Epoch+step+shift.
func Points(tag string, from, to, shift int64) []byte {
	var out []byte
	for step := from; step < to; step++ {
		out = append(out, Scalar(tag, step, Epoch+float64(step+shift), float32(step+shift))...)
	}
	return out
}

// Purge is the record that a writer with purge_step opens with.
func Purge(step int64, wall float64) []byte { return Record(step, wall, Field(7, Int(1, 1))) }

// HParams is the start of a trial, from names and values in turn. A value that is no float64 becomes text.
func HParams(wall float64, pairs ...any) []byte {
	var entries [][]byte
	for i := 0; i < len(pairs); i += 2 {
		value := Text(3, fmt.Sprint(pairs[i+1]))
		if number, isNumber := pairs[i+1].(float64); isNumber {
			value = Double(2, number)
		}
		entries = append(entries, Field(1, Text(1, fmt.Sprint(pairs[i])), Field(2, value)))
	}
	return Record(0, wall, Summary("_hparams_/session_start_info", Plugin("hparams", Field(3, entries...))))
}

// Note is a record with one text, as PyTorch's add_text writes it.
func Note(tag string, step int64, wall float64, text string) []byte {
	return Record(step, wall, Summary(tag+"/text_summary", Plugin("text", nil), Tensor(7, []int64{1}, Text(8, text))))
}

// Failer is the part of testing.TB that this package needs.
type Failer interface {
	Helper()
	Fatal(args ...any)
}

// Write replaces a file's contents, creating its folders.
func Write(t Failer, path string, records ...[]byte) {
	t.Helper()
	write(t, path, os.O_TRUNC, records)
}

// Append adds records to a file, creating it and its folders.
func Append(t Failer, path string, records ...[]byte) {
	t.Helper()
	write(t, path, os.O_APPEND, records)
}

func write(t Failer, path string, mode int, records [][]byte) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o644)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if _, err := file.Write(bytes.Join(records, nil)); err != nil {
		t.Fatal(err)
	}
}
