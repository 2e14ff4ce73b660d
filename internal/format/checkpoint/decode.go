package checkpoint

import (
	"encoding/binary"
	"math"

	"tbgo/internal/format/pb"
)

// decoder returns an element's size and how to read one; the size is 0 for types that are not real numbers.
func decoder(dtype pb.DataType) (width int, decode func([]byte) float32) {
	order := binary.LittleEndian
	switch dtype {
	case pb.DataType_DT_FLOAT:
		return 4, func(b []byte) float32 { return math.Float32frombits(order.Uint32(b)) }
	case pb.DataType_DT_DOUBLE:
		return 8, func(b []byte) float32 { return float32(math.Float64frombits(order.Uint64(b))) }
	case pb.DataType_DT_BFLOAT16:
		return 2, func(b []byte) float32 { return math.Float32frombits(uint32(order.Uint16(b)) << 16) }
	case pb.DataType_DT_HALF:
		return 2, func(b []byte) float32 { return half(order.Uint16(b)) }
	case pb.DataType_DT_INT8:
		return 1, func(b []byte) float32 { return float32(int8(b[0])) }
	case pb.DataType_DT_UINT8:
		return 1, func(b []byte) float32 { return float32(b[0]) }
	case pb.DataType_DT_INT16:
		return 2, func(b []byte) float32 { return float32(int16(order.Uint16(b))) }
	case pb.DataType_DT_INT32:
		return 4, func(b []byte) float32 { return float32(int32(order.Uint32(b))) }
	case pb.DataType_DT_INT64:
		return 8, func(b []byte) float32 { return float32(int64(order.Uint64(b))) }
	default:
		return 0, nil
	}
}

func half(pattern uint16) float32 {
	sign, magnitude := uint32(pattern&0x8000)<<16, uint32(pattern&0x7fff)<<13
	if pattern&0x7c00 == 0x7c00 {
		return math.Float32frombits(sign | 0x7f800000 | magnitude)
	}
	return math.Float32frombits(sign|magnitude) * 0x1p112 // the difference of the exponent biases
}
