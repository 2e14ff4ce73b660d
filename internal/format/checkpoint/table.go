package checkpoint

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math/bits"

	"github.com/klauspost/compress/snappy"
)

const (
	footerSize  = 48
	tableMagic  = 0xdb4775248b80fb57
	trailerSize = 5
	// Keys share prefixes and blocks are compressed, so a small index could unpack without end.
	maxExpansion = 64
)

var errTruncated = errors.New("an entry runs past the end of its block")

func checksum(sum uint32, data []byte) uint32 {
	return crc32.Update(sum, crc32.MakeTable(crc32.Castagnoli), data)
}

func masked(sum uint32) uint32 { return bits.RotateLeft32(sum, -15) + 0xa282ead8 }

// table reads a LevelDB table that is in memory.
type table struct {
	data   []byte
	budget int // bytes that may still be unpacked
}

// scanTable calls visit with every key and value.
func scanTable(data []byte, visit func(key string, value []byte) error) error {
	if len(data) < footerSize || binary.LittleEndian.Uint64(data[len(data)-8:]) != tableMagic {
		return errors.New("it does not end as a checkpoint index does; it may be incomplete")
	}
	t := table{data, min(maxExpansion*len(data), 4*maxIndexSize)}
	_, indexHandle, ok := varints(data[len(data)-footerSize:], 2)
	if !ok {
		return errors.New("its footer is damaged")
	}
	return t.scanBlock(indexHandle, func(_ string, handle []byte) error { return t.scanBlock(handle, visit) })
}

func (t *table) spend(size int) error {
	if t.budget -= size; t.budget < 0 {
		return errors.New("it unpacks to far more than its size")
	}
	return nil
}

func (t *table) block(handle []byte) ([]byte, error) {
	numbers, _, ok := varints(handle, 2)
	offset, size, limit := numbers[0], numbers[1], uint64(len(t.data)-trailerSize)
	if !ok || offset > limit || size > limit-offset {
		return nil, errors.New("a block lies outside the file")
	}
	block, trailer := t.data[offset:offset+size], t.data[offset+size:]
	if masked(checksum(0, t.data[offset:offset+size+1])) != binary.LittleEndian.Uint32(trailer[1:]) {
		return nil, fmt.Errorf("the block at byte %d fails its checksum", offset)
	}
	switch trailer[0] {
	case 0:
		return block, t.spend(len(block))
	case 1:
		unpacked, err := snappy.DecodedLen(block)
		if err == nil {
			err = t.spend(unpacked + len(block))
		}
		if err != nil {
			return nil, err
		}
		return snappy.Decode(nil, block)
	}
	return nil, fmt.Errorf("the block at byte %d has unknown compression %d", offset, trailer[0])
}

func (t *table) scanBlock(handle []byte, visit func(key string, value []byte) error) error {
	block, err := t.block(handle)
	if err != nil {
		return err
	}
	if len(block) < 4 {
		return errTruncated
	}
	tail := 4 + 4*uint64(binary.LittleEndian.Uint32(block[len(block)-4:]))
	if tail > uint64(len(block)) {
		return errTruncated
	}
	key := ""
	for entries := block[:len(block)-int(tail)]; len(entries) > 0; {
		numbers, rest, ok := varints(entries, 3)
		shared, suffix, value := numbers[0], numbers[1], numbers[2]
		if !ok || shared > uint64(len(key)) || suffix > uint64(len(rest)) || value > uint64(len(rest))-suffix {
			return errTruncated
		}
		if err := t.spend(int(shared + suffix)); err != nil {
			return err
		}
		key = key[:shared] + string(rest[:suffix])
		if err := visit(key, rest[suffix:suffix+value]); err != nil {
			return err
		}
		entries = rest[suffix+value:]
	}
	return nil
}

// varints reads up to three numbers.
func varints(data []byte, count int) (numbers [3]uint64, rest []byte, ok bool) {
	for i := range count {
		number, size := binary.Uvarint(data)
		if size <= 0 {
			return numbers, nil, false
		}
		numbers[i], data = number, data[size:]
	}
	return numbers, data, true
}
