package graph

import (
	"fmt"
	"maps"
	"slices"

	"tbgo/internal/format/pb"
)

const (
	// maxKerasCalls bounds a model whose nested models, each called several times, multiply.
	maxKerasCalls = 50_000
	maxOutputs    = 1000
)

// kerasNode is one call of a layer.
type kerasNode struct {
	name string
	// layer is nil for one that is named and not defined.
	layer  any
	inputs []kerasTensor
	shapes map[int]dimensions // by output
}

type kerasTensor struct {
	node *kerasNode
	port int
}

func (t kerasTensor) shape() dimensions { return t.node.shapes[t.port] }

func (t kerasTensor) setShape(shape dimensions) {
	if shape != nil {
		t.node.shapes[t.port] = shape
	}
}

// kerasCall is one call of a layer or of a nested model.
type kerasCall struct {
	nodes []*kerasNode
	in    []*kerasNode
	// out is nil for a layer, whose outputs are its one node's.
	out []kerasTensor
}

func (c kerasCall) output(index int) kerasTensor {
	if c.out == nil {
		return kerasTensor{c.nodes[0], max(0, min(index, maxOutputs))}
	}
	return c.out[max(0, min(index, len(c.out)-1))]
}

type kerasGraph struct{ nodes []*kerasNode }

// inlet is an edge into a call, before the calls that it may come from are all known.
type inlet struct {
	tensorRef
	to *kerasNode
}

func (g *kerasGraph) addLayer(layer any, name string, depth int) kerasCall {
	layers, _ := field(layer, "config", "layers").([]any)
	if early, ok := field(layer, "config").([]any); ok { // a Sequential before Keras 2.2.3
		layers = early
	}
	if len(layers) > 0 && depth < maxNesting && len(g.nodes) <= maxKerasCalls {
		return g.addModel(layer, layers, name, depth)
	}
	node := &kerasNode{name: name, layer: layer, shapes: map[int]dimensions{}}
	if text(field(layer, "class_name")) == "InputLayer" {
		kerasTensor{node, 0}.setShape(dimensionsOf(field(layer, "config", "batch_shape")))
		kerasTensor{node, 0}.setShape(dimensionsOf(field(layer, "config", "batch_input_shape")))
	}
	g.nodes = append(g.nodes, node)
	return kerasCall{nodes: []*kerasNode{node}, in: []*kerasNode{node}}
}

func (g *kerasGraph) addModel(model any, layers []any, name string, depth int) kerasCall {
	start := len(g.nodes)
	calls := modelCalls{scope: name, byLayer: map[string][]kerasCall{}, numbers: map[string][]int{}}
	var inlets []inlet
	var first, last kerasCall
	for i, child := range layers {
		arguments, wired := field(child, "inbound_nodes").([]any)
		if len(arguments) == 0 {
			arguments = []any{nil}
		}
		own := layerName(child)
		for _, argument := range arguments {
			if first.in != nil && len(g.nodes) > maxKerasCalls {
				break
			}
			call := g.addLayer(child, calls.nextName(own), depth+1)
			if !wired && i > 0 {
				call.in[0].inputs = append(call.in[0].inputs, last.output(0))
				if len(calls.byLayer[own]) == 0 { // it was built for its first call
					last.output(0).setShape(dimensionsOf(field(child, "build_config", "input_shape")))
				}
			}
			for k, ref := range tensorRefs(nil, argument) {
				inlets = append(inlets, inlet{ref, call.in[min(k, len(call.in)-1)]})
				call.accept(k, dimensionsOf(ref.shape))
			}
			if calls.byLayer[own], last = append(calls.byLayer[own], call), call; first.in == nil {
				first = call
			}
		}
	}
	outputs := outputRefs(model, layers)
	calls.number(inlets, outputs)
	for _, edge := range inlets {
		from := calls.tensor(edge.tensorRef)
		from.setShape(dimensionsOf(edge.shape))
		edge.to.inputs = append(edge.to.inputs, from)
	}
	whole := kerasCall{nodes: g.nodes[start:]}
	for _, ref := range tensorRefs(nil, field(model, "config", "input_layers")) {
		whole.in = append(whole.in, calls.tensor(ref).node)
	}
	for _, ref := range outputs {
		whole.out = append(whole.out, calls.tensor(ref))
	}
	if whole.in == nil {
		whole.in = first.in
	}
	if whole.out == nil {
		whole.out = []kerasTensor{last.output(0)}
	}
	return whole
}

// accept forgets a nested model's logged shapes if this call gives it an input of another shape than it was built for.
func (c kerasCall) accept(index int, given dimensions) {
	if c.out == nil || index >= len(c.in) || !c.in[index].shapes[0].contradicts(given) {
		return
	}
	for _, node := range c.nodes {
		clear(node.shapes)
	}
}

// outputRefs lists a model's outputs. There alone Keras 3 counts a nested functional model's calls from 1.
func outputRefs(model any, layers []any) []tensorRef {
	fromOne := map[string]bool{}
	for _, layer := range layers {
		if calls, _ := field(layer, "inbound_nodes").([]any); len(calls) > 0 && field(calls[0], "args") != nil {
			fromOne[layerName(layer)] = field(layer, "config", "output_layers") != nil
		}
	}
	refs := tensorRefs(nil, field(model, "config", "output_layers"))
	for i, ref := range refs {
		if fromOne[ref.layer] {
			refs[i].call = max(ref.call-1, 0)
		}
	}
	return refs
}

// modelCalls finds the calls of one model's layers.
type modelCalls struct {
	scope   string
	byLayer map[string][]kerasCall
	// numbers are those by which the model refers to each layer's calls, in order.
	numbers map[string][]int
}

func (m modelCalls) nextName(layer string) string {
	if earlier := len(m.byLayer[layer]); earlier > 0 {
		return fmt.Sprintf("%s/%s (call %d)", m.scope, layer, earlier+1)
	}
	return m.scope + "/" + layer
}

// number learns how calls are counted, which differs between versions of Keras. Every call is referred to somewhere.
func (m modelCalls) number(inlets []inlet, outputs []tensorRef) {
	refs := slices.Clone(outputs)
	for _, edge := range inlets {
		refs = append(refs, edge.tensorRef)
	}
	for _, ref := range refs {
		m.numbers[ref.layer] = append(m.numbers[ref.layer], ref.call)
	}
	for layer, numbers := range m.numbers {
		slices.Sort(numbers)
		m.numbers[layer] = slices.Compact(numbers)
	}
}

func (m modelCalls) tensor(ref tensorRef) kerasTensor {
	calls := m.byLayer[ref.layer]
	if len(calls) == 0 { // reported later as missing
		return kerasTensor{node: &kerasNode{name: m.scope + "/" + ref.layer, shapes: map[int]dimensions{}}}
	}
	if numbers := m.numbers[ref.layer]; len(numbers) == len(calls) {
		ref.call, _ = slices.BinarySearch(numbers, ref.call)
	}
	return calls[max(0, min(ref.call, len(calls)-1))].output(ref.output)
}

func (g *kerasGraph) graphDef() *pb.GraphDef {
	def := &pb.GraphDef{}
	for _, node := range g.nodes {
		made := layerNode(node.name, node.layer)
		for _, input := range node.inputs {
			name := input.node.name
			if input.port > 0 {
				name = fmt.Sprintf("%s:%d", name, input.port)
			}
			made.Input = append(made.Input, name)
		}
		if len(node.shapes) > 0 {
			list := &pb.AttrValue_List{}
			for port := range slices.Max(slices.Collect(maps.Keys(node.shapes))) + 1 {
				list.Shape = append(list.Shape, node.shapes[port].proto())
			}
			made.Attr[shapesAttr] = &pb.AttrValue{Value: &pb.AttrValue_List_{List: list}}
		}
		def.Node = append(def.Node, made)
	}
	return def
}
