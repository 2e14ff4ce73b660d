package checkpoint

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"

	"tbgo/internal/format/pb"
)

// pieces lists the entries that hold a variable's rows, in order: itself, or its partitions.
func (b *Bundle) pieces(v Variable) ([]Variable, error) {
	parts := slices.Clone(b.entries[v.Name].Slices)
	if len(parts) == 0 {
		return []Variable{v}, nil
	}
	unsupported := fmt.Errorf("%s is partitioned other than into whole rows, which is not supported", v.Name)
	if slices.ContainsFunc(parts, func(s *pb.BundleEntry_Slice) bool { return len(s.Extent) != 2 }) {
		return nil, unsupported
	}
	slices.SortFunc(parts, func(a, b *pb.BundleEntry_Slice) int { return cmp.Compare(a.Extent[0].Start, b.Extent[0].Start) })
	var pieces []Variable
	rows := 0
	for _, part := range parts {
		piece, ok := b.Variable(sliceKey(v.Name, part))
		if !ok || piece.Cols != v.Cols || part.Extent[0].Start != int64(rows) {
			return nil, unsupported
		}
		pieces, rows = append(pieces, piece), rows+piece.Rows
	}
	if rows != v.Rows {
		return nil, fmt.Errorf("the partitions of %s hold %d of its %d rows", v.Name, rows, v.Rows)
	}
	return pieces, nil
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
