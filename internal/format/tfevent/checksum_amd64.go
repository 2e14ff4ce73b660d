package tfevent

import "golang.org/x/sys/cpu"

// longestShort is the length from which hash/crc32 is the faster. On a scalar's record it spends most of its time
// on choosing a method and on aligning its reads.
const longestShort = 256

// shortCRC needs SSE 4.2.
//
//go:noescape
func shortCRC(data []byte) uint32

func checksum(data []byte) uint32 {
	if len(data) > longestShort || !cpu.X86.HasSSE42 {
		return libraryChecksum(data)
	}
	return mask(shortCRC(data))
}
