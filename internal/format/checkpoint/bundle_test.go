package checkpoint

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/snappy"

	"tbgo/internal/source"
)

type memoryFile struct{ *bytes.Reader }

func (memoryFile) Close() error        { return nil }
func (f memoryFile) Info() source.Info { return source.Info{Size: f.Size()} }

func opener(index, data []byte) Opener {
	return func(suffix string) (source.File, error) {
		if suffix == ".index" {
			return memoryFile{bytes.NewReader(index)}, nil
		}
		return memoryFile{bytes.NewReader(data)}, nil
	}
}

// fixture returns a checkpoint that TensorFlow's Saver wrote. Element i of each matrix is (i-100)/4.
func fixture(t testing.TB) (index, data []byte) {
	index, err := os.ReadFile("testdata/types.index")
	if err == nil {
		data, err = os.ReadFile("testdata/types.data-00000-of-00001")
	}
	if err != nil {
		t.Fatal(err)
	}
	return index, data
}

func TestReadsEveryTypeAndPartitions(t *testing.T) {
	b, err := Open(opener(fixture(t)))
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(b.Variables()); got != "[{bfloat 40 3} {double 200 3} {float 200 3} {half 200 3} {parted 200 3}]" {
		t.Fatal(got)
	}
	for _, v := range b.Variables() {
		for _, limit := range []int{1000, 70} {
			values, err := b.Read(v.Name, limit)
			if err != nil || len(values) != 3*min(v.Rows, limit) {
				t.Fatal(v.Name, len(values), err)
			}
			for i, value := range values {
				if value != float32(i-100)/4 {
					t.Fatalf("%s[%d] = %g", v.Name, i, value)
				}
			}
		}
	}
}

func readAll(index, data []byte) error {
	b, err := Open(opener(index, data))
	if err != nil {
		return err
	}
	for _, v := range b.Variables() {
		values, readErr := b.Read(v.Name, 1000)
		if readErr != nil {
			err = readErr
		} else if len(values) != min(v.Rows, 1000)*v.Cols {
			panic(fmt.Sprint(len(values), " values for ", v))
		}
	}
	return err
}

func TestNamesDamage(t *testing.T) {
	index, data := fixture(t)
	flipped := func(file []byte) []byte {
		file = slices.Clone(file)
		file[30] ^= 1
		return file
	}
	for want, files := range map[string][2][]byte{
		"does not end as":     {index[:200], data},
		"fails its checksum":  {flipped(index), data},
		"shorter than":        {index, data[:100]},
		"fail their checksum": {index, flipped(data)},
	} {
		if err := readAll(files[0], files[1]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

// seal makes an index around one data block, with good checksums.
func seal(block []byte, compression byte) []byte {
	var file []byte
	add := func(block []byte, compression byte) (handle []byte) {
		handle = binary.AppendUvarint(binary.AppendUvarint(nil, uint64(len(file))), uint64(len(block)))
		block = append(slices.Clone(block), compression)
		file = binary.LittleEndian.AppendUint32(append(file, block...), masked(checksum(0, block)))
		return handle
	}
	handle := add(block, compression)
	handle = add(slices.Concat([]byte{0, 1, byte(len(handle)), 'z'}, handle, make([]byte, 4)), 0)
	footer := append([]byte{0, 0}, handle...)
	return binary.LittleEndian.AppendUint64(slices.Concat(file, footer, make([]byte, 40-len(footer))), tableMagic)
}

func firstBlock(t testing.TB, index []byte) (block []byte) {
	_, handle, _ := varints(index[len(index)-footerSize:], 2)
	whole := table{index, 1 << 20}
	if err := whole.scanBlock(handle, func(_ string, handle []byte) (err error) {
		block, err = whole.block(handle)
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return block
}

func TestReadsSnappyBlocks(t *testing.T) {
	index, data := fixture(t)
	b, err := Open(opener(seal(snappy.Encode(nil, firstBlock(t, index)), 1), data))
	if err != nil || len(b.Variables()) != 5 {
		t.Fatal(b, err)
	}
	claimsAGigabyte := binary.AppendUvarint(nil, 1<<30)
	if err := readAll(seal(claimsAGigabyte, 1), data); err == nil || !strings.Contains(err.Error(), "far more") {
		t.Error(err)
	}
}

// Input is tried as a whole index and, so that checksums do not hide the parser, as a block.
func FuzzCheckpoint(f *testing.F) {
	index, data := fixture(f)
	f.Add(index)
	f.Add(firstBlock(f, index))
	f.Add(snappy.Encode(nil, firstBlock(f, index)))
	f.Fuzz(func(_ *testing.T, input []byte) {
		for _, index := range [][]byte{input, seal(input, 0), seal(input, 1)} {
			_ = readAll(index, data) // which panics on a wrong length
		}
	})
}

// TensorFlow's Saver wrote this one too: a matrix split by columns, and one with the slots of two optimizers.
func TestReadsColumnPartitionsAndTellsOptimizerState(t *testing.T) {
	b, err := Open(func(suffix string) (source.File, error) { return source.Open("testdata/split" + suffix) })
	if err != nil {
		t.Fatal(err)
	}
	if all := b.Variables(); len(all) != 5 || fmt.Sprint(slices.DeleteFunc(all, b.IsOptimizerState)) != "[{columns 12 5} {emb 12 5}]" {
		t.Error(b.Variables())
	}
	for _, rows := range []int{12, 7} {
		split, err := b.Read("columns", rows)
		if whole, _ := b.Read("emb", rows); err != nil || len(split) != 5*rows || !slices.Equal(split, whole) {
			t.Error(split, err)
		}
	}
	b.entries["columns"].Slices = b.entries["columns"].Slices[1:]
	if _, err := b.Read("columns", 12); !errors.Is(err, errPartitions) {
		t.Error(err)
	}
}
