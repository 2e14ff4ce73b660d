package profile

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"testing"
)

// FuzzSavedAnalyses checks that whatever TensorFlow's finished analyses hold can be sent to the page.
func FuzzSavedAnalyses(f *testing.F) {
	f.Add([]byte(`{"memoryProfilePerAllocator":{"GPU_0_bfc":{"memoryProfileSnapshots":[{"timeOffsetPs":"1","aggregationStats":{"heapAllocatedBytes":"4"}}]}}}`))
	f.Add([]byte("\x0a\x0b\x0a\x01k\x61\x00\x00\x00\x00\x00\x00\xf8\x7f"))
	f.Fuzz(func(t *testing.T, data []byte) {
		var zipped bytes.Buffer
		writer, _ := gzip.NewWriterLevel(&zipped, gzip.NoCompression)
		_, _ = writer.Write(data)
		must(t, writer.Close())
		for _, reader := range savedReaders {
			for _, file := range [][]byte{data, zipped.Bytes()} {
				report := new(Report)
				if reader.read(report, file) == nil {
					_, err := json.Marshal(report)
					must(t, err)
				}
			}
		}
	})
}
