package series

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"sync"
)

// block holds the bytes of some chunks, in memory or in a file.
type block struct {
	data    []byte // padded
	backing *Backing
	offset  int64
}

// Backing is a file that holds chunks.
type Backing struct {
	File io.ReaderAt
	// Recover, if set, supplies an equal chunk when the file's copy is lost.
	Recover func(lost *Chunk) (*Chunk, error)
}

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)

	errChunkSum = errors.New("checksum mismatch")
)

// bytes returns the chunk's padded bytes, reading them into scratch if need be.
func (c *Chunk) bytes(scratch *[]byte) ([]byte, error) {
	if c.size == 0 {
		return nil, nil
	}
	if c.block.backing == nil {
		return c.block.data[c.offset:], nil
	}
	if len(*scratch) < int(c.size)+padding {
		*scratch = make([]byte, int(c.size)*2+padding)
	}
	data := (*scratch)[:c.size]
	_, err := c.block.backing.File.ReadAt(data, c.block.offset+int64(c.offset))
	if err == nil && crc32.Checksum(data, castagnoli) != c.sum {
		err = errChunkSum
	}
	if err == nil {
		return *scratch, nil
	}
	if c.block.backing.Recover != nil {
		var replacement *Chunk
		if replacement, err = c.block.backing.Recover(c); err == nil {
			return replacement.bytes(scratch)
		}
	}
	return nil, fmt.Errorf("reading stored points: %w", err)
}

// Key identifies a chunk's bytes.
func (c *Chunk) Key() uint64 { return uint64(c.sum)<<32 | uint64(c.size)<<16 | uint64(c.count) }

func loose(chunk Chunk, last *page) Chunk {
	if chunk.size > 0 {
		data := make([]byte, int(chunk.size)+padding)
		last.copyTo(data[:chunk.size])
		chunk.sum, chunk.block = crc32.Checksum(data[:chunk.size], castagnoli), &block{data: data}
	}
	return chunk
}

func padded(data []byte) []byte {
	out := make([]byte, len(data)+padding)
	copy(out, data)
	return out
}

const blockSize = 256 << 10

var stagingPool = sync.Pool{New: func() any { return new([blockSize]byte) }}

// Packer gathers the chunks of several builders into blocks. It is for one goroutine.
type Packer struct {
	store   *Store
	staging *[blockSize]byte
	used    int
	chunks  int
	block   *block
	cursor  Cursor
	encoded [maxBatchBytes + 8]byte
}

func (p *Packer) pack(chunk Chunk, last *page) Chunk {
	if chunk.size == 0 {
		return chunk
	}
	if p.used+int(chunk.size)+padding > blockSize {
		p.Flush()
	}
	if p.block == nil {
		p.block, p.staging = new(block), stagingPool.Get().(*[blockSize]byte)
	}
	data := p.staging[p.used:][:chunk.size]
	last.copyTo(data)
	chunk.block, chunk.offset, chunk.sum = p.block, uint32(p.used), crc32.Checksum(data, castagnoli)
	p.used += len(data)
	p.chunks++
	return chunk
}

// Flush makes every chunk packed so far readable.
func (p *Packer) Flush() {
	if p.block == nil {
		return
	}
	p.store.keep(p.block, p.staging[:p.used], p.chunks)
	stagingPool.Put(p.staging)
	p.block, p.staging, p.used, p.chunks = nil, nil, 0, 0
}
