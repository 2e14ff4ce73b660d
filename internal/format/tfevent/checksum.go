package tfevent

import (
	"encoding/binary"
	"hash/crc32"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func libraryChecksum(data []byte) uint32 { return mask(crc32.Update(0, castagnoli, data)) }

func mask(crc uint32) uint32 { return (crc>>15 | crc<<17) + 0xa282ead8 }

// lengthSums spares small records one of their two checksum computations.
var lengthSums = func() (sums [512]uint32) {
	length := make([]byte, 8)
	for n := range sums {
		binary.LittleEndian.PutUint64(length, uint64(n))
		sums[n] = checksum(length)
	}
	return sums
}()

// lengthSum returns the checksum of a header's length.
func lengthSum(header []byte) uint32 {
	if length := binary.LittleEndian.Uint64(header); length < uint64(len(lengthSums)) {
		return lengthSums[length]
	}
	return checksum(header[:8])
}
