package tfevent

import (
	"math/rand/v2"
	"testing"
)

func TestChecksumIsTheLibrarysAtEveryLengthAndAlignment(t *testing.T) {
	data := make([]byte, 320)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	for start := range 8 {
		for end := start; end <= len(data); end++ {
			if got, want := checksum(data[start:end]), libraryChecksum(data[start:end]); got != want {
				t.Fatalf("bytes %d to %d: got %x, want %x", start, end, got, want)
			}
		}
	}
}
