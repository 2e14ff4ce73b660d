package projector

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"tbgo/internal/analysis/projector/reduce"
	"tbgo/internal/format/checkpoint"
	"tbgo/internal/format/sheet"
	"tbgo/internal/source"
	"tbgo/internal/util/memlimit"
)

// MaxValues is the most numbers that are read from one tensor: 512 MB of them.
const MaxValues = 1 << 27

// Tensor is an embedding's leading rows.
type Tensor struct {
	reduce.Matrix
	Total int // rows in the file
	Notes []string
}

// rowLimit leaves some of the memory budget for labels and results.
func rowLimit(maxRows, cols int) int {
	return min(maxRows, int(min(MaxValues, memlimit.Shared()/16*15/4))/cols)
}

func reserveValues(ctx context.Context, count int64) error {
	return memlimit.Reserve(ctx, 4*count, "the embedding")
}

// ReadTensor reads up to maxRows rows, and no more than MaxValues numbers or than the memory budget holds.
func (e Embedding) ReadTensor(ctx context.Context, maxRows int) (Tensor, error) {
	if e.Checkpoint != "" {
		return e.readVariable(ctx, maxRows)
	}
	name, err := e.home.find(e.Config.TensorPath)
	if err != nil {
		return Tensor{}, err
	}
	file, err := source.Open(name)
	if err != nil {
		return Tensor{}, err
	}
	defer file.Close()
	tensor, err := parseTensor(ctx, source.NewReader(file), e.Config.TensorShape, maxRows)
	if err != nil {
		return Tensor{}, fmt.Errorf("%s: %w", e.Config.TensorPath, err)
	}
	tensor.Notes = about(e.Config.TensorPath, tensor.Notes...)
	return tensor, nil
}

// Shape returns the whole tensor's size.
func (e Embedding) Shape(ctx context.Context) (rows, cols int, err error) {
	if shape := e.Config.TensorShape; len(shape) == 2 {
		return int(shape[0]), int(shape[1]), nil
	}
	tensor, err := e.ReadTensor(ctx, 1)
	return tensor.Total, tensor.Cols, err
}

func (e Embedding) readVariable(ctx context.Context, maxRows int) (Tensor, error) {
	index, err := checkpoint.Open(checkpointPrefix{e.checkpointHome, e.Checkpoint}.open)
	if err != nil {
		return Tensor{}, err
	}
	v, ok := findVariable(index, e.Config.TensorName)
	if !ok {
		return Tensor{}, fmt.Errorf("this checkpoint has no matrix named %q", e.Config.TensorName)
	}
	if err := reserveValues(ctx, int64(min(v.Rows, rowLimit(maxRows, v.Cols)))*int64(v.Cols)); err != nil {
		return Tensor{}, err
	}
	values, err := index.Read(v.Name, rowLimit(maxRows, v.Cols))
	return Tensor{Matrix: reduce.Matrix{Rows: len(values) / v.Cols, Cols: v.Cols, Data: values}, Total: v.Rows}, err
}

// parseTensor reads a table of text or, failing that, raw float32 of the given shape.
func parseTensor(ctx context.Context, file *io.SectionReader, shape []uint32, maxRows int) (Tensor, error) {
	table, err := sheet.ReadNumbers(ctx, file, func(cols int) int { return rowLimit(maxRows, cols) })
	if _, tooLarge := errors.AsType[*memlimit.TooLargeError](err); tooLarge {
		return Tensor{}, err
	}
	if err == nil {
		tensor := Tensor{Matrix: reduce.Matrix{Rows: len(table.Values) / table.Cols, Cols: table.Cols, Data: table.Values}, Total: table.Rows, Notes: table.Notes}
		if len(shape) == 2 && (int(shape[0]) != table.Rows || int(shape[1]) != table.Cols) {
			tensor.Notes = append(tensor.Notes, fmt.Sprintf("it holds %d × %d values, but tensor_shape says %d × %d", table.Rows, table.Cols, shape[0], shape[1]))
		}
		return tensor, nil
	}
	if ctx.Err() != nil || !looksBinary(file) {
		return Tensor{}, err
	}
	if len(shape) != 2 || shape[0] == 0 || shape[1] == 0 {
		return Tensor{}, errors.New("it is not a table of text, and raw float32 needs a tensor_shape of two sizes in the config")
	}
	rows, cols := int(shape[0]), int(shape[1])
	if count := uint64(rows) * uint64(cols); file.Size()%4 != 0 || uint64(file.Size()/4) != count {
		return Tensor{}, fmt.Errorf("its %d bytes are not the %d × %d float32 values that tensor_shape says", file.Size(), rows, cols)
	}
	kept := min(rows, rowLimit(maxRows, cols))
	if err := reserveValues(ctx, int64(kept)*int64(cols)); err != nil {
		return Tensor{}, err
	}
	matrix := reduce.NewMatrix(kept, cols)
	chunk := make([]byte, 1<<20)
	for at := 0; at < len(matrix.Data); at += len(chunk) / 4 {
		chunk = chunk[:min(len(chunk), 4*(len(matrix.Data)-at))]
		if n, err := file.ReadAt(chunk, int64(4*at)); n < len(chunk) {
			return Tensor{}, err
		}
		for i := range len(chunk) / 4 {
			matrix.Data[at+i] = math.Float32frombits(binary.LittleEndian.Uint32(chunk[4*i:]))
		}
	}
	return Tensor{Matrix: matrix, Total: rows}, nil
}

func looksBinary(file *io.SectionReader) bool {
	head := make([]byte, 4096)
	n, _ := file.ReadAt(head, 0) // a short file is no fault
	text := sheet.Text(head[:n])
	odd := func(r rune) bool { return r < '\t' || r > '\r' && r < ' ' }
	return bytes.ContainsFunc([]byte(text), odd) || n > 0 && !bytes.ContainsAny([]byte(text), "0123456789")
}

// about turns remarks on a file into sentences.
func about(file string, remarks ...string) []string {
	notes := make([]string, len(remarks))
	for i, remark := range remarks {
		notes[i] = file + ": " + remark + "."
	}
	return notes
}
