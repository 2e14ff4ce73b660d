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

// DecodeKeras reads a Keras 2 or 3 model's JSON as a graph with a node for each call of a layer.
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
	g := &kerasGraph{}
	if g.addLayer(model, layerName(model), 0); len(g.nodes) > maxKerasCalls {
		return nil, fmt.Errorf("the Keras model has more than the limit of %d calls of layers", maxKerasCalls)
	}
	g.inferShapes()
	return g.graphDef(), nil
}

// tensorRef names one output of one call of a layer.
type tensorRef struct {
	layer        string
	call, output int
	shape        any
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
			call, isCall := value[1].(float64)
			if output, isOutput := value[2].(float64); isCall && isOutput {
				refs = append(refs, tensorRef{layer: text(value[0]), call: int(call), output: int(output)})
			}
		}
		for _, item := range value {
			refs = tensorRefs(refs, item)
		}
	}
	return refs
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
