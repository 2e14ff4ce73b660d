package tensor

import (
	"testing"

	"google.golang.org/protobuf/proto"

	"tbgo/internal/format/pb"
	et "tbgo/internal/format/tfevent/eventtest"
)

func FuzzNumbers(f *testing.F) {
	f.Add(et.Tensor(1, []int64{2}, et.Float(5, 1), et.Float(5, 2))[2:])
	f.Add(et.Tensor(9, []int64{1 << 40, 0, 1 << 40})[2:])
	f.Fuzz(func(t *testing.T, message []byte) {
		var decoded pb.Tensor
		if proto.Unmarshal(message, &decoded) != nil {
			return
		}
		numbers, err := Numbers(&decoded, 1000)
		if count, _ := Elements(&decoded, 1000); err == nil && len(numbers) != count {
			t.Errorf("%d numbers for the shape %v", len(numbers), Shape(&decoded))
		}
	})
}
