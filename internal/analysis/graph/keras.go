package graph

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"tbgo/internal/format/pb"
)

// Python writes NaN and Infinity bare, which is not JSON. Strings are matched to skip them.
var bareWords = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|-?Infinity|NaN`) })

// DecodeKeras reads a Keras 2 or 3 model's JSON as a graph with a node a layer.
func DecodeKeras(data []byte) (*pb.GraphDef, error) {
	var model map[string]any
	err := json.Unmarshal(data, &model)
	if err != nil {
		err = json.Unmarshal(bareWords().ReplaceAllFunc(data, func(word []byte) []byte {
			if word[0] == '"' {
				return word
			}
			return fmt.Appendf(nil, "%q", word)
		}), &model)
	}
	if err != nil {
		return nil, fmt.Errorf("the Keras model is not valid JSON: %w", err)
	}
	if text(model["class_name"]) == "" {
		return nil, errors.New("the JSON has no class_name, so it is not a Keras model")
	}
	def := &pb.GraphDef{}
	addLayer(def, model, "", 0)
	return def, nil
}

// ends are the nodes at which tensors enter and leave a layer or a nested model.
type ends struct{ in, out []*pb.NodeDef }

// tensorRef names one output of a layer.
type tensorRef struct {
	layer  string
	output int
	shape  any
}

func text(value any) string {
	s, _ := value.(string)
	return s
}

func field(value any, keys ...string) any {
	for _, key := range keys {
		object, _ := value.(map[string]any)
		value = object[key]
	}
	return value
}

func layerName(layer any) string {
	for _, name := range []any{field(layer, "name"), field(layer, "config", "name")} {
		if text(name) != "" {
			return text(name)
		}
	}
	return text(field(layer, "class_name"))
}

func addLayer(def *pb.GraphDef, layer any, scope string, depth int) ends {
	name := scope + layerName(layer)
	layers, _ := field(layer, "config", "layers").([]any)
	if early, ok := field(layer, "config").([]any); ok { // a Sequential before Keras 2.2.3
		layers = early
	}
	if len(layers) == 0 || depth == maxNesting {
		node := layerNode(name, layer)
		def.Node = append(def.Node, node)
		return ends{[]*pb.NodeDef{node}, []*pb.NodeDef{node}}
	}
	added, byName := make([]ends, len(layers)), map[string]ends{}
	for i, child := range layers {
		added[i] = addLayer(def, child, name+"/", depth+1)
		byName[layerName(child)] = added[i]
	}
	output := func(ref tensorRef) *pb.NodeDef {
		if outputs := byName[ref.layer].out; len(outputs) > 0 {
			return outputs[max(0, min(ref.output, len(outputs)-1))]
		}
		return &pb.NodeDef{Name: name + "/" + ref.layer, Attr: map[string]*pb.AttrValue{}} // reported later as missing
	}
	for i, child := range layers {
		calls, wired := field(child, "inbound_nodes").([]any)
		if !wired && i > 0 {
			connect(added[i-1].out[0], added[i].in[0], field(child, "build_config", "input_shape"))
		}
		for _, call := range calls {
			for k, ref := range tensorRefs(nil, call) {
				connect(output(ref), added[i].in[min(k, len(added[i].in)-1)], ref.shape)
			}
		}
	}
	listed := func(key string, otherwise []*pb.NodeDef) (nodes []*pb.NodeDef) {
		for _, ref := range tensorRefs(nil, field(layer, "config", key)) {
			nodes = append(nodes, output(ref))
		}
		if nodes == nil {
			return otherwise
		}
		return nodes
	}
	return ends{listed("input_layers", added[0].in), listed("output_layers", added[len(added)-1].out)}
}

// tensorRefs collects the tensors named anywhere in a call's arguments: Keras 3's
// objects with a keras_history, and Keras 2's [layer, node, tensor, kwargs].
func tensorRefs(refs []tensorRef, value any) []tensorRef {
	switch value := value.(type) {
	case map[string]any:
		if history := tensorRefs(nil, value["keras_history"]); len(history) == 1 {
			history[0].shape = value["shape"]
			return append(refs, history[0])
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if key != "keras_history" {
				refs = tensorRefs(refs, value[key])
			}
		}
	case []any:
		if len(value) >= 3 && text(value[0]) != "" && value[0] != "_CONSTANT_VALUE" {
			_, isCall := value[1].(float64)
			if output, isOutput := value[2].(float64); isCall && isOutput {
				refs = append(refs, tensorRef{layer: text(value[0]), output: int(output)})
			}
		}
		for _, item := range value {
			refs = tensorRefs(refs, item)
		}
	}
	return refs
}

func connect(from, to *pb.NodeDef, shape any) {
	to.Input = append(to.Input, from.Name)
	setShape(from, shape)
}

func setShape(node *pb.NodeDef, sizes any) {
	list, ok := sizes.([]any)
	if !ok {
		return
	}
	shape := &pb.TensorShape{}
	for _, size := range list {
		known, ok := size.(float64)
		if !ok && size != nil {
			return
		} else if !ok {
			known = -1
		}
		shape.Dim = append(shape.Dim, &pb.TensorShape_Dim{Size: int64(known)})
	}
	node.Attr[shapesAttr] = &pb.AttrValue{Value: &pb.AttrValue_List_{List: &pb.AttrValue_List{Shape: []*pb.TensorShape{shape}}}}
}

func layerNode(name string, layer any) *pb.NodeDef {
	class := text(field(layer, "class_name"))
	node := &pb.NodeDef{Name: name, Op: class, Attr: map[string]*pb.AttrValue{"keras_class": stringAttr(class)}}
	config, _ := field(layer, "config").(map[string]any)
	for key, value := range config {
		if policy := field(value, "config", "name"); key == "dtype" && policy != nil {
			value = policy
		} else if class := text(field(value, "class_name")); class != "" {
			value = callText(class, field(value, "config"))
		}
		if key != "name" && value != nil {
			node.Attr[key] = stringAttr(compactJSON(value))
		}
	}
	if class == "InputLayer" {
		setShape(node, config["batch_shape"])
		setShape(node, config["batch_input_shape"])
	}
	return node
}

// callText spells an initializer or the like as the call that made it.
func callText(class string, config any) string {
	settings, _ := config.(map[string]any)
	var arguments []string
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		if settings[key] != nil {
			arguments = append(arguments, key+"="+compactJSON(settings[key]))
		}
	}
	return class + "(" + strings.Join(arguments, ", ") + ")"
}

func compactJSON(value any) string {
	if s, ok := value.(string); ok {
		return s
	}
	data, _ := json.Marshal(value) // it was just parsed from JSON
	return string(data)
}

func stringAttr(s string) *pb.AttrValue { return &pb.AttrValue{Value: &pb.AttrValue_S{S: []byte(s)}} }
