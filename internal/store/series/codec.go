package series

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
)

// A stored column is its length, as a varint, and one summary a chunk: four
// points, checksum, size and flags, little-endian. The chunks' bytes are
// stored apart, back to back.
const summarySize = 4*24 + 4 + 2 + 1

var errSummaries = errors.New("malformed chunk summaries")

// Encode writes the chunks' bytes to data and appends their summaries to out.
func (c *Column) Encode(out []byte, data io.Writer) ([]byte, error) {
	out = binary.AppendUvarint(out, uint64(c.Len()))
	var scratch []byte
	for n := range c.Chunks() {
		chunk := c.Chunk(n)
		bytes, err := chunk.bytes(&scratch)
		if err != nil {
			return nil, err
		}
		if _, err := data.Write(bytes[:chunk.size]); err != nil {
			return nil, err
		}
		for _, p := range [...]Point{chunk.First, chunk.Last, chunk.Low, chunk.High} {
			out = binary.LittleEndian.AppendUint64(out, uint64(p.Step))
			out = binary.LittleEndian.AppendUint64(out, math.Float64bits(p.Wall))
			out = binary.LittleEndian.AppendUint64(out, math.Float64bits(p.Value))
		}
		out = binary.LittleEndian.AppendUint32(out, chunk.sum)
		out = append(binary.LittleEndian.AppendUint16(out, chunk.size), chunk.flags)
	}
	return out, nil
}

// DecodeColumn reads what Encode appended, and returns the rest of in. The
// chunks' bytes stay in the backing, at *offset, which moves past them.
func DecodeColumn(in []byte, backing *Backing, offset *int64) (Column, []byte, error) {
	length, used := binary.Uvarint(in)
	if used <= 0 || length == 0 || length > uint64((len(in)-used)/summarySize)*ChunkSize {
		return Column{}, nil, errSummaries
	}
	in = in[used:]
	column := Column{sealed: make([]Chunk, (length-1)/ChunkSize)}
	var home *block
	for n := range len(column.sealed) + 1 {
		if home == nil || *offset-home.offset > math.MaxInt32 {
			home = &block{backing: backing, offset: *offset}
		}
		chunk := column.Chunk(n)
		*chunk = Chunk{
			First: decodePoint(in), Last: decodePoint(in[24:]), Low: decodePoint(in[48:]), High: decodePoint(in[72:]),
			sum: binary.LittleEndian.Uint32(in[96:]), size: binary.LittleEndian.Uint16(in[100:]), flags: in[102],
			count: uint16(min(ChunkSize, int(length)-n*ChunkSize)), block: home, offset: uint32(*offset - home.offset),
		}
		*offset += int64(chunk.size)
		in = in[summarySize:]
	}
	return column, in, nil
}

func decodePoint(in []byte) Point {
	return Point{
		Step:  int64(binary.LittleEndian.Uint64(in)),
		Wall:  math.Float64frombits(binary.LittleEndian.Uint64(in[8:])),
		Value: math.Float64frombits(binary.LittleEndian.Uint64(in[16:])),
	}
}

// StoredSize returns the most bytes that Encode produces.
func (c *Column) StoredSize() int64 {
	size := int64(binary.MaxVarintLen64)
	for n := range c.Chunks() {
		size += summarySize + int64(c.Chunk(n).size)
	}
	return size
}
