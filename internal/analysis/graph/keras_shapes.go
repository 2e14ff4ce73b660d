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
		if node.shapes[0] == nil && len(node.inputs) > 0 && node.inputs[0].shape() != nil {
			kerasTensor{node, 0}.setShape(node.outputShape(node.layer, node.inputs[0].shape()))
		}
	}
}

var (
	shapeKeepers = []string{"InputLayer", "Identity", "Activation", "Softmax", "ReLU", "LeakyReLU", "PReLU", "ELU", "Dropout", "SpatialDropout1D",
		"SpatialDropout2D", "GaussianNoise", "BatchNormalization", "LayerNormalization", "GroupNormalization", "UnitNormalization", "Rescaling", "Masking"}
	elementwise = []string{"Add", "Subtract", "Multiply", "Average", "Maximum", "Minimum"}
)

// outputShape is that of the node's layer, or of one that it wraps.
func (n *kerasNode) outputShape(layer any, in dimensions) dimensions {
	// A class of the user's own may have the name of one of Keras's.
	if module := text(field(layer, "module")); module != "" && !strings.Contains(module, "keras.") {
		return nil
	}
	class, config := text(field(layer, "class_name")), field(layer, "config")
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
	case class == "Concatenate":
		return n.concatenated(field(config, "axis"))
	case class == "TimeDistributed":
		if step := n.outputShape(field(config, "layer"), slices.Concat(in[:1], in[2:])); step != nil {
			return slices.Concat(in[:2], step[1:])
		}
	case class == "Bidirectional":
		forward := n.outputShape(field(config, "layer"), in)
		if forward == nil || field(config, "merge_mode") != "concat" {
			return forward
		}
		backward := forward
		if own := field(config, "backward_layer"); own != nil {
			backward = n.outputShape(own, in)
		}
		if last := len(forward) - 1; len(backward) == len(forward) {
			return append(slices.Clone(forward[:last]), forward[last]+backward[last])
		}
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

func (n *kerasNode) concatenated(axis any) dimensions {
	out := slices.Clone(n.inputs[0].shape())
	number, ok := axis.(float64)
	if number < 0 {
		number += float64(len(out))
	}
	if !ok || number < 0 || number >= float64(len(out)) {
		return nil
	}
	along := int(number)
	for _, input := range n.inputs[1:] {
		switch shape := input.shape(); {
		case len(shape) != len(out):
			return nil
		case shape[along] == anySize || out[along] == anySize:
			out[along] = anySize
		default:
			out[along] += shape[along]
		}
	}
	return out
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
