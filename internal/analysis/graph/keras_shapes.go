package graph

import (
	"slices"
	"strings"

	"tbgo/internal/format/pb"
)

// Keras logs a tensor's shape only where a layer takes it. The shapes of the others, such as the model's outputs,
// are worked out here for Keras's common layers, and otherwise stay unknown.

// dimensions is a tensor's shape, or nil if that is unknown.
type dimensions []int64

const anySize = -1

func dimensionsOf(value any) dimensions {
	if items := field(value, "items"); items != nil { // Keras 2's tuple
		value = items
	}
	list, ok := value.([]any)
	if !ok {
		return nil
	}
	shape := dimensions{}
	for _, size := range list {
		known, ok := size.(float64)
		if !ok && size != nil {
			return nil
		} else if !ok {
			known = anySize
		}
		shape = append(shape, int64(known))
	}
	return shape
}

func (d dimensions) contradicts(other dimensions) bool {
	return d != nil && other != nil && !slices.EqualFunc(d, other, func(a, b int64) bool { return a == b || a == anySize || b == anySize })
}

func (d dimensions) proto() *pb.TensorShape {
	shape := &pb.TensorShape{UnknownRank: d == nil}
	for _, size := range d {
		shape.Dim = append(shape.Dim, &pb.TensorShape_Dim{Size: size})
	}
	return shape
}

func (g *kerasGraph) inferShapes() {
	for _, node := range g.nodes {
		if node.shapes[0] != nil || len(node.inputs) == 0 || node.inputs[0].shape() == nil {
			continue
		}
		// A class of the user's own may have the name of one of Keras's.
		if module := text(field(node.layer, "module")); module == "" || strings.Contains(module, "keras.") {
			kerasTensor{node, 0}.setShape(node.outputShape())
		}
	}
}

var (
	shapeKeepers = []string{"InputLayer", "Identity", "Activation", "Softmax", "ReLU", "LeakyReLU", "PReLU", "ELU", "Dropout", "SpatialDropout1D",
		"SpatialDropout2D", "GaussianNoise", "BatchNormalization", "LayerNormalization", "GroupNormalization", "UnitNormalization", "Rescaling", "Masking"}
	elementwise = []string{"Add", "Subtract", "Multiply", "Average", "Maximum", "Minimum"}
)

func (n *kerasNode) outputShape() dimensions {
	class, config, in := text(field(n.layer, "class_name")), field(n.layer, "config"), n.inputs[0].shape()
	ending := func(start dimensions, key string) dimensions {
		if size, ok := field(config, key).(float64); ok && start != nil {
			return append(slices.Clone(start), int64(size))
		}
		return nil
	}
	channelsLast := field(config, "data_format") != "channels_first"
	switch stem := strings.TrimRight(class, "123D"); {
	case slices.Contains(shapeKeepers, class):
		return in
	case slices.Contains(elementwise, class):
		if !slices.ContainsFunc(n.inputs, func(t kerasTensor) bool { return !slices.Equal(t.shape(), in) }) {
			return in
		}
	case class == "Embedding":
		return ending(in, "output_dim")
	case len(in) < 2:
	case class == "Dense":
		return ending(in[:len(in)-1], "units")
	case class == "LSTM", class == "GRU", class == "SimpleRNN":
		if field(config, "return_sequences") == true {
			return ending(in[:2], "units")
		}
		return ending(in[:1], "units")
	case class == "Flatten":
		if slices.Contains(in[1:], anySize) {
			return dimensions{in[0], anySize}
		}
		return dimensions{in[0], int64(elements(in[1:].proto()))}
	case class == "Reshape":
		if target := dimensionsOf(field(config, "target_shape")); target != nil {
			return slices.Concat(in[:1], target)
		}
	case !channelsLast:
	case (stem == "GlobalAveragePooling" || stem == "GlobalMaxPooling") && field(config, "keepdims") != true:
		return dimensions{in[0], in[len(in)-1]}
	case stem == "Conv":
		return ending(windowed(in, config, "kernel_size"), "filters")
	case stem == "MaxPooling", stem == "AveragePooling":
		if start := windowed(in, config, "pool_size"); start != nil {
			return append(start, in[len(in)-1])
		}
	}
	return nil
}

// windowed returns the batch and spatial sizes that a convolution or a pooling leaves.
func windowed(in dimensions, config any, windowKey string) dimensions {
	window, strides, dilation := dimensionsOf(field(config, windowKey)), dimensionsOf(field(config, "strides")), dimensionsOf(field(config, "dilation_rate"))
	if dilation == nil {
		dilation = slices.Repeat(dimensions{1}, len(window))
	}
	if axes := len(in) - 2; len(window) != axes || len(strides) != axes || len(dilation) != axes || axes == 0 || slices.Min(strides) < 1 {
		return nil
	}
	out := slices.Clone(in[:len(in)-1])
	for axis, size := range out[1:] {
		if size == anySize {
			continue
		}
		if field(config, "padding") == "valid" {
			size -= (window[axis] - 1) * dilation[axis]
		}
		out[1+axis] = (size + strides[axis] - 1) / strides[axis]
	}
	return out
}
