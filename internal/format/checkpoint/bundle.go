// Package checkpoint reads the matrices in a TensorFlow checkpoint of the v2 format:
// PREFIX.index and PREFIX.data-00000-of-00001.
package checkpoint

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"google.golang.org/protobuf/proto"

	"tbgo/internal/format/pb"
	"tbgo/internal/source"
)

const maxIndexSize = 64 << 20

// Opener opens the checkpoint's file with the given suffix, such as ".index".
type Opener func(suffix string) (source.File, error)

// Bundle is a checkpoint's index.
type Bundle struct {
	open    Opener
	shards  int32
	entries map[string]*pb.BundleEntry
}

// Variable is a numeric variable of rank 2.
type Variable struct {
	Name       string
	Rows, Cols int
}

// Open reads a checkpoint's index.
func Open(open Opener) (*Bundle, error) {
	file, err := open(".index")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if size := file.Info().Size; size > maxIndexSize {
		return nil, fmt.Errorf("the checkpoint's index has %d bytes; the limit is %d", size, maxIndexSize)
	}
	data, err := io.ReadAll(source.NewReader(file))
	if err != nil {
		return nil, err
	}
	b := &Bundle{open: open, entries: map[string]*pb.BundleEntry{}}
	var header pb.BundleHeader
	err = scanTable(data, func(key string, value []byte) error {
		if key == "" {
			return proto.Unmarshal(value, &header)
		}
		b.entries[key] = &pb.BundleEntry{}
		return proto.Unmarshal(value, b.entries[key])
	})
	if err != nil {
		return nil, fmt.Errorf("the checkpoint's index cannot be read: %w", err)
	}
	if header.Endianness != 0 {
		return nil, errors.New("the checkpoint is big-endian, which is not supported")
	}
	b.shards = header.NumShards
	return b, nil
}

// Variables lists the matrices by name.
func (b *Bundle) Variables() []Variable {
	var variables []Variable
	for name := range b.entries {
		if v, ok := b.Variable(name); ok && name[0] != 0 { // a slice's key starts with a zero
			variables = append(variables, v)
		}
	}
	slices.SortFunc(variables, func(a, b Variable) int { return cmp.Compare(a.Name, b.Name) })
	return variables
}

// Variable finds a matrix by name.
func (b *Bundle) Variable(name string) (Variable, bool) {
	entry := b.entries[name]
	dims := entry.GetShape().GetDim()
	if width, _ := decoder(entry.GetDtype()); len(dims) != 2 || width == 0 {
		return Variable{}, false
	}
	rows, cols := dims[0].Size, dims[1].Size
	ok := rows > 0 && cols > 0 && rows <= math.MaxInt32 && cols <= math.MaxInt32
	return Variable{Name: name, Rows: int(rows), Cols: int(cols)}, ok
}

// Read returns up to maxRows rows of a matrix. Memory grows only with the bytes
// that the data files really hold.
func (b *Bundle) Read(name string, maxRows int) ([]float32, error) {
	v, ok := b.Variable(name)
	if !ok {
		return nil, fmt.Errorf("the checkpoint has no numeric matrix named %q", name)
	}
	values, err := b.readRows(v, max(0, min(v.Rows, maxRows)))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return values, nil
}

func (b *Bundle) readRows(v Variable, rows int) ([]float32, error) {
	pieces, err := b.pieces(v)
	if err != nil {
		return nil, err
	}
	pieces = slices.DeleteFunc(pieces, func(p piece) bool { return p.top >= rows })
	if err := checkCover(pieces, rows, v.Cols); err != nil {
		return nil, err
	}
	for _, p := range pieces {
		file, err := b.openData(p.Variable)
		if err != nil {
			return nil, err
		}
		file.Close()
	}
	values := make([]float32, rows*v.Cols)
	for _, p := range pieces {
		if err := b.readPiece(p, values, v.Cols); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// openData opens the file that holds an entry, if it holds all of it.
func (b *Bundle) openData(v Variable) (source.File, error) {
	entry := b.entries[v.Name]
	if width, _ := decoder(entry.Dtype); entry.Size%int64(width) != 0 || entry.Size/int64(width) != int64(v.Rows)*int64(v.Cols) {
		return nil, fmt.Errorf("%d bytes do not fit the shape %d × %d", entry.Size, v.Rows, v.Cols)
	}
	file, err := b.open(fmt.Sprintf(".data-%05d-of-%05d", entry.ShardId, b.shards))
	if err != nil {
		return nil, err
	}
	if size := file.Info().Size; entry.Offset < 0 || entry.Size > size || entry.Offset > size-entry.Size {
		file.Close()
		return nil, errors.New("the checkpoint's data file is shorter than its index says; it may be incomplete")
	}
	return file, nil
}

// readPiece puts as many of a piece's rows as fit into a matrix of cols columns.
func (b *Bundle) readPiece(p piece, matrix []float32, cols int) error {
	file, err := b.openData(p.Variable)
	if err != nil {
		return err
	}
	defer file.Close()
	entry, rows := b.entries[p.Name], min(p.Rows, len(matrix)/cols-p.top)
	width, decode := decoder(entry.Dtype)
	reader := bufio.NewReaderSize(io.NewSectionReader(file, entry.Offset, entry.Size), int(min(entry.Size, 1<<20)))
	var sum uint32
	rowStart, column := p.top*cols+p.left, 0
	for left := rows * p.Cols * width; left > 0; {
		chunk, err := reader.Peek(min(left, reader.Size()))
		if err != nil {
			return err
		}
		sum = checksum(sum, chunk)
		for at := 0; at < len(chunk); at += width {
			matrix[rowStart+column] = decode(chunk[at:])
			if column++; column == p.Cols {
				rowStart, column = rowStart+cols, 0
			}
		}
		left -= len(chunk)
		_, _ = reader.Discard(len(chunk)) // cannot fail after Peek
	}
	if rows == p.Rows && masked(sum) != entry.Crc32C {
		return errors.New("the values fail their checksum")
	}
	return nil
}
