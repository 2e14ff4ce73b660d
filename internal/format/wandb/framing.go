package wandb

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"slices"

	"tbgo/internal/format"
)

// A file is a header and then chunks, which never cross a block. A record is one chunk, or several in a row.
const (
	magic           = ":W&B\xe1\xbe\x00"
	blockSize       = 32 << 10
	chunkHeaderSize = 7
	// MaxRecord is the most bytes in one record.
	MaxRecord = 32 << 20
)

// The types of chunks.
const (
	wholeChunk = iota + 1
	firstChunk
	middleChunk
	lastChunk
)

// damage says why bytes were passed over.
type damage string

func (d damage) Error() string { return string(d) }

const (
	errChecksum damage = "its checksum is wrong"
	errChunk    damage = "it holds no valid chunk"
	errTooLong  damage = "a record is larger than the limit of 32 MiB"
)

// records reads a file's records in order.
type records struct {
	file format.Input
	// offset is where the next record is looked for, and start where the last one, or the last damage, began.
	offset, start int64
	// ahead is how many blocks are read at a time.
	ahead        int64
	window       []byte
	windowOffset int64
	joined       []byte
}

// restOfBlock returns the bytes from an offset to the end of its block, or of the file.
func (r *records) restOfBlock(at int64) ([]byte, error) {
	if at < r.windowOffset || at >= r.windowOffset+int64(len(r.window)) {
		length := min((at/blockSize+r.ahead)*blockSize, r.file.Info().Size) - at
		if length <= 0 {
			return nil, nil
		}
		r.window = slices.Grow(r.window[:0], int(length))[:length]
		n, err := r.file.ReadAt(r.window, at)
		if r.window, r.windowOffset = r.window[:n], at; err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
	}
	rest := r.window[at-r.windowOffset:]
	return rest[:min(int64(len(rest)), blockSize-at%blockSize)], nil
}

// next returns a record, valid until the next call. At the end, torn or not, it returns io.EOF.
// After damage it goes on at the next block.
func (r *records) next() ([]byte, error) {
	inRecord := false
	for at := max(r.offset, int64(len(magic))); ; {
		room := blockSize - at%blockSize
		if room < chunkHeaderSize {
			at += room
			continue
		}
		block, err := r.restOfBlock(at)
		if err != nil {
			return nil, err
		}
		if len(block) < chunkHeaderSize {
			return nil, io.EOF
		}
		end, kind := chunkHeaderSize+int64(binary.LittleEndian.Uint16(block[4:])), block[6]
		switch {
		case end > room || kind < wholeChunk || kind > lastChunk:
			return nil, r.skipBlock(at, block, chunkHeaderSize, errChunk)
		case end > int64(len(block)):
			return nil, io.EOF
		case crc32.ChecksumIEEE(block[6:end]) != binary.LittleEndian.Uint32(block):
			return nil, r.skipBlock(at, block, end, errChecksum)
		}
		data := block[chunkHeaderSize:end]
		switch {
		case kind == wholeChunk:
			r.start, r.offset = at, at+end
			return data, nil
		case kind == firstChunk:
			r.start, r.joined, inRecord = at, append(r.joined[:0], data...), true
		case !inRecord: // the rest of a record whose start was lost
		case len(r.joined)+len(data) > MaxRecord:
			r.offset = at + end
			return nil, errTooLong
		default:
			if r.joined = append(r.joined, data...); kind == lastChunk {
				r.offset = at + end
				return r.joined, nil
			}
		}
		at += end
	}
}

// skipBlock takes zeros from within the faulty bytes to the file's end for bytes that are yet to arrive, as they are over NFS.
func (r *records) skipBlock(at int64, block []byte, faulty int64, cause damage) error {
	if at+int64(len(block)) >= r.file.Info().Size && int64(len(bytes.TrimRight(block, "\x00"))) < faulty {
		return io.EOF
	}
	r.start, r.offset = at, (at/blockSize+1)*blockSize
	return cause
}
