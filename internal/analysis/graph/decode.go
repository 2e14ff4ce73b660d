// Package graph turns the model graphs that TensorFlow, Keras and PyTorch log into
// one tree of scopes, which a page opens a level at a time.
package graph

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	"tbgo/internal/format/pb"
	"tbgo/internal/util/textfile"
)

// maxNesting bounds recursion on what a file chose: messages, Keras models and name scopes.
const maxNesting = 64

func unmarshal(what string, data []byte, message proto.Message) error {
	if err := (proto.UnmarshalOptions{DiscardUnknown: true, RecursionLimit: maxNesting}).Unmarshal(data, message); err != nil {
		return fmt.Errorf("the logged %s cannot be read: %w", what, err)
	}
	return nil
}

// DecodeGraph reads a GraphDef.
func DecodeGraph(data []byte) (*pb.GraphDef, error) {
	def := &pb.GraphDef{}
	return def, unmarshal("GraphDef", data, def)
}

// DecodeMetaGraph reads the graph in a MetaGraphDef.
func DecodeMetaGraph(data []byte) (*pb.GraphDef, error) {
	meta := &pb.MetaGraphDef{GraphDef: &pb.GraphDef{}}
	if err := unmarshal("MetaGraphDef", data, meta); err != nil {
		return nil, err
	}
	if meta.GraphDef == nil {
		return &pb.GraphDef{}, nil
	}
	return meta.GraphDef, nil
}

// DecodeRunMetadata reads a RunMetadata.
func DecodeRunMetadata(data []byte) (*pb.RunMetadata, error) {
	metadata := &pb.RunMetadata{}
	return metadata, unmarshal("RunMetadata", data, metadata)
}

// DecodeTrace reads the graphs of traced functions in a RunMetadata, as one graph.
func DecodeTrace(data []byte) (*pb.GraphDef, error) {
	metadata, err := DecodeRunMetadata(data)
	if err != nil {
		return nil, err
	}
	merged := &pb.GraphDef{Library: &pb.GraphDef_Library{}}
	for i, traced := range metadata.FunctionGraphs {
		def := traced.PreOptimizationGraph
		if def == nil {
			continue
		}
		if len(metadata.FunctionGraphs) > 1 {
			addPrefix(def, fmt.Sprintf("graph_%d", i+1))
		}
		merged.Node = append(merged.Node, def.Node...)
		merged.Library.Function = append(merged.Library.Function, def.Library.GetFunction()...)
		merged.Versions = def.Versions
	}
	return merged, nil
}

// addPrefix renames nodes and functions, so that they cannot clash with another graph's.
func addPrefix(def *pb.GraphDef, prefix string) {
	defined := map[string]bool{}
	for _, function := range def.Library.GetFunction() {
		if function.Signature != nil {
			defined[function.Signature.Name] = true
			function.Signature.Name = prefix + "_" + function.Signature.Name
		}
	}
	renameCalls := func(node *pb.NodeDef) {
		for _, called := range calledFunctions(node) {
			if defined[called.Name] {
				called.Name = prefix + "_" + called.Name
			}
		}
	}
	for _, function := range def.Library.GetFunction() {
		for _, node := range function.NodeDef {
			renameCalls(node)
		}
	}
	for _, node := range def.Node {
		node.Name = prefix + "/" + node.Name
		renameCalls(node)
		for i, input := range node.Input {
			if name, control := strings.CutPrefix(input, "^"); control {
				node.Input[i] = "^" + prefix + "/" + name
			} else {
				node.Input[i] = prefix + "/" + name
			}
		}
	}
}

func calledFunctions(node *pb.NodeDef) []*pb.AttrValue_Function {
	var called []*pb.AttrValue_Function
	for _, attr := range node.Attr {
		if function := attr.GetFunc(); function != nil {
			called = append(called, function)
		}
		called = append(called, attr.GetList().GetFunc()...)
	}
	return called
}

// DecodeFile reads a file that the user picked: a GraphDef or MetaGraphDef, as
// text or binary, or a Keras model's JSON.
func DecodeFile(data []byte) (*pb.GraphDef, error) {
	text := bytes.TrimSpace(textfile.Decode(data))
	if bytes.HasPrefix(text, []byte("{")) {
		return DecodeKeras(text)
	}
	text = typeField().ReplaceAllFunc(text, knownType)
	var def pb.GraphDef
	var meta pb.MetaGraphDef
	options := prototext.UnmarshalOptions{DiscardUnknown: true, RecursionLimit: maxNesting}
	textErr := options.Unmarshal(text, &def)
	if textErr == nil && len(def.Node) > 0 {
		return &def, nil
	}
	if options.Unmarshal(text, &meta) == nil && len(meta.GraphDef.GetNode()) > 0 {
		return meta.GraphDef, nil
	}
	for _, decode := range []func([]byte) (*pb.GraphDef, error){DecodeMetaGraph, DecodeGraph} {
		if def, err := decode(data); err == nil && len(def.Node) > 0 && def.Node[0].Op != "" {
			return def, nil
		}
	}
	if textErr == nil {
		textErr = errors.New("it has no nodes")
	}
	return nil, fmt.Errorf("the file is not a GraphDef, a MetaGraphDef or a Keras model's JSON: %w", textErr)
}

var typeField = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`type: *DT_\w+`) })

// knownType spells a type as a number, since the text parser rejects names that
// the enum lacks: references and new types.
func knownType(field []byte) []byte {
	name, isRef := strings.CutSuffix(string(field[bytes.Index(field, []byte("DT_")):]), "_REF")
	number := pb.DataType_value[name]
	if isRef {
		number += refOffset
	}
	return fmt.Appendf(nil, "type: %d", number)
}
