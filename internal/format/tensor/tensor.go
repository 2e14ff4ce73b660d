// Package tensor decodes TensorFlow's tensor messages, which event files and graphs both hold.
package tensor

import (
	"encoding/binary"
	"fmt"
	"math"

	"tbgo/internal/format/pb"
)

// Shape returns a tensor's dimensions.
func Shape(tensor *pb.Tensor) []int64 {
	dims := tensor.GetTensorShape().GetDim()
	shape := make([]int64, len(dims))
	for i, dim := range dims {
		shape[i] = dim.GetSize()
	}
	return shape
}

// Elements returns how many elements a tensor's shape calls for, up to a limit.
func Elements(tensor *pb.Tensor, limit int) (int, error) {
	shape := Shape(tensor)
	count := 1.0
	for _, size := range shape {
		if size < 0 {
			return 0, fmt.Errorf("the tensor's shape %v has a negative size", shape)
		}
		count *= float64(size)
	}
	if !(count <= float64(limit)) {
		return 0, fmt.Errorf("the tensor's shape %v has more than the limit of %d elements", shape, limit)
	}
	return int(count), nil
}

// Numbers returns the elements of a numeric tensor of any type, row by row.
// It refuses more than limit of them, and data that does not fit the shape.
func Numbers(tensor *pb.Tensor, limit int) ([]float64, error) {
	count, err := Elements(tensor, limit)
	if err != nil {
		return nil, err
	}
	number, known := numberTypes[tensor.GetDtype()]
	if !known {
		return nil, fmt.Errorf("the tensor's type %v is not numeric", tensor.GetDtype())
	}
	if content := tensor.GetTensorContent(); len(content) > 0 {
		if len(content) != count*number.size {
			return nil, fmt.Errorf("the tensor's shape %v needs %d bytes, but it holds %d", Shape(tensor), count*number.size, len(content))
		}
		out := make([]float64, count)
		for i := range out {
			var bits [8]byte
			copy(bits[:], content[i*number.size:(i+1)*number.size])
			out[i] = number.fromBits(binary.LittleEndian.Uint64(bits[:]))
		}
		return out, nil
	}
	listed := listedNumbers(tensor, number)
	if len(listed) == count {
		return listed, nil
	}
	// One value stands for all, and none for zeros. Any other short list is
	// more likely damage than TensorFlow's "repeat the last".
	if len(listed) > min(count, 1) {
		return nil, fmt.Errorf("the tensor's shape %v needs %d values, but it holds %d", Shape(tensor), count, len(listed))
	}
	out := make([]float64, count)
	for i := 0; i < count && len(listed) == 1; i++ {
		out[i] = listed[0]
	}
	return out, nil
}

func listedNumbers(tensor *pb.Tensor, number numberType) []float64 {
	var out []float64
	out = appendNumbers(out, tensor.GetFloatVal())
	out = appendNumbers(out, tensor.GetDoubleVal())
	out = appendNumbers(out, tensor.GetIntVal())
	out = appendNumbers(out, tensor.GetInt64Val())
	out = appendNumbers(out, tensor.GetUint32Val())
	out = appendNumbers(out, tensor.GetUint64Val())
	for _, value := range tensor.GetBoolVal() {
		out = append(out, 0)
		if value {
			out[len(out)-1] = 1
		}
	}
	for _, bits := range tensor.GetHalfVal() {
		if uint32(bits) > math.MaxUint16 { // PyTorch stores a float32's bits
			out = append(out, float64(math.Float32frombits(uint32(bits))))
		} else {
			out = append(out, number.fromBits(uint64(bits)))
		}
	}
	for _, bits := range tensor.GetFloat8Val() {
		out = append(out, number.fromBits(uint64(bits)))
	}
	return out
}

func appendNumbers[T float32 | float64 | int32 | int64 | uint32 | uint64](out []float64, values []T) []float64 {
	for _, value := range values {
		out = append(out, float64(value))
	}
	return out
}

type numberType struct {
	size     int
	fromBits func(uint64) float64
}

func integer[T int8 | int16 | int32 | int64 | uint64](size int) numberType {
	return numberType{size, func(bits uint64) float64 { return float64(T(bits)) }}
}

var numberTypes = map[pb.DataType]numberType{
	pb.DataType_DT_FLOAT:         {4, func(bits uint64) float64 { return float64(math.Float32frombits(uint32(bits))) }},
	pb.DataType_DT_DOUBLE:        {8, math.Float64frombits},
	pb.DataType_DT_BFLOAT16:      {2, func(bits uint64) float64 { return float64(math.Float32frombits(uint32(bits) << 16)) }},
	pb.DataType_DT_HALF:          {2, func(bits uint64) float64 { return smallFloat(bits, 5, 10, true) }},
	pb.DataType_DT_FLOAT8_E5M2:   {1, func(bits uint64) float64 { return smallFloat(bits, 5, 2, true) }},
	pb.DataType_DT_FLOAT8_E4M3FN: {1, func(bits uint64) float64 { return smallFloat(bits, 4, 3, false) }},
	pb.DataType_DT_BOOL:          {1, func(bits uint64) float64 { return float64(min(bits, 1)) }},
	pb.DataType_DT_INT8:          integer[int8](1),
	pb.DataType_DT_QINT8:         integer[int8](1),
	pb.DataType_DT_INT16:         integer[int16](2),
	pb.DataType_DT_QINT16:        integer[int16](2),
	pb.DataType_DT_INT32:         integer[int32](4),
	pb.DataType_DT_QINT32:        integer[int32](4),
	pb.DataType_DT_INT64:         integer[int64](8),
	pb.DataType_DT_UINT8:         integer[uint64](1),
	pb.DataType_DT_QUINT8:        integer[uint64](1),
	pb.DataType_DT_UINT16:        integer[uint64](2),
	pb.DataType_DT_QUINT16:       integer[uint64](2),
	pb.DataType_DT_UINT32:        integer[uint64](4),
	pb.DataType_DT_UINT64:        integer[uint64](8),
}

// smallFloat decodes a float with the given field widths. A format without
// infinities spends only its very largest pattern on NaN.
func smallFloat(bits uint64, exponentBits, fractionBits int, hasInfinity bool) float64 {
	maxExponent, maxFraction := 1<<exponentBits-1, 1<<fractionBits-1
	exponent, fraction := int(bits>>fractionBits)&maxExponent, int(bits)&maxFraction
	var value float64
	switch bias := maxExponent / 2; {
	case exponent == maxExponent && hasInfinity && fraction == 0:
		value = math.Inf(1)
	case exponent == maxExponent && (hasInfinity || fraction == maxFraction):
		return math.NaN()
	case exponent == 0:
		value = math.Ldexp(float64(fraction), 1-bias-fractionBits)
	default:
		value = math.Ldexp(float64(fraction+1<<fractionBits), exponent-bias-fractionBits)
	}
	if bits>>(exponentBits+fractionBits)&1 == 1 {
		return -value
	}
	return value
}
