package checkpoint

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"

	"tbgo/internal/format/pb"
)

// piece is an entry that holds a rectangle of a variable.
type piece struct {
	Variable
	top, left int
}

// pieces lists the entries that hold a variable, from left to right: itself, or its partitions.
func (b *Bundle) pieces(v Variable) ([]piece, error) {
	parts := b.entries[v.Name].Slices
	if len(parts) == 0 {
		return []piece{{Variable: v}}, nil
	}
	var pieces []piece
	for _, part := range parts {
		stored, ok := b.Variable(sliceKey(v.Name, part))
		if !ok || len(part.Extent) != 2 {
			return nil, errPartitions
		}
		top, left := part.Extent[0].Start, part.Extent[1].Start
		if top < 0 || left < 0 || top > int64(v.Rows-stored.Rows) || left > int64(v.Cols-stored.Cols) {
			return nil, errPartitions
		}
		pieces = append(pieces, piece{stored, int(top), int(left)})
	}
	slices.SortStableFunc(pieces, func(a, b piece) int { return cmp.Compare(a.left, b.left) })
	return pieces, nil
}

var errPartitions = errors.New("its partitions do not make up the whole matrix")

// checkCover makes sure that the pieces fill the first rows of a matrix, without a gap or an overlap.
func checkCover(pieces []piece, rows, cols int) error {
	filled := make([]int32, rows)
	for _, p := range pieces {
		for row := p.top; row < min(p.top+p.Rows, rows); row++ {
			if int(filled[row]) != p.left {
				return errPartitions
			}
			filled[row] += int32(p.Cols)
		}
	}
	if slices.ContainsFunc(filled, func(width int32) bool { return int(width) != cols }) {
		return errPartitions
	}
	return nil
}

// sliceKey spells a partition's key in TensorFlow's order-preserving code: zero,
// the name, the rank, then each axis's start and length.
func sliceKey(name string, part *pb.BundleEntry_Slice) string {
	key := append([]byte{0}, name...) // UTF-8 has no 0x00 or 0xff to escape
	key = append(key, 0, 1, 1, byte(len(part.Extent)))
	for _, extent := range part.Extent {
		key = appendOrdered(key, extent.Start)
		if extent.Length == nil {
			key = append(key, 0x7f) // -1
		} else {
			key = appendOrdered(key, *extent.Length)
		}
	}
	return string(key)
}

// appendOrdered writes a count in big-endian order, behind as many one bits as it has bytes.
func appendOrdered(key []byte, count int64) []byte {
	size := min(bits.Len64(uint64(count))/7+1, 8)
	coded := uint64(count) | (1<<size-1)<<(7*size)
	return append(key, binary.BigEndian.AppendUint64(nil, coded)[8-size:]...)
}
