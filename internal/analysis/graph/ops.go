package graph

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"tbgo/internal/format/pb"
)

const missingOp = "(missing)"

// op is one node of the logged graph.
type op struct {
	name, kind      string
	device, cluster string
	attrs           []Attr
	shapes          []*pb.TensorShape // by output
	calls           []string          // functions
	function        string            // the function that it is part of
	in, out         []*wire

	constant bool
	role     string // the bookkeeping that it does, if any
	cost     Cost
	item     *item
	owner    *item // scratch: which child of the scope being arranged holds it
}

// wire carries one output of an op, or a control dependency, to another.
type wire struct {
	from, to *op
	port     int
	// output names the list that port counts in, if a function's body says so.
	output  string
	control bool
}

// leadingOutputs are the names that TensorFlow's ops give their first output.
var leadingOutputs = []string{"", "output", "outputs", "y", "components"}

func (w *wire) shape() *pb.TensorShape {
	if w.control || w.port < 0 || w.port >= len(w.from.shapes) {
		return nil
	}
	// Shapes are listed by position, and only TensorFlow's own registry has the positions of named outputs.
	if len(w.from.shapes) > 1 && !slices.Contains(leadingOutputs, w.output) {
		return nil
	}
	return w.from.shapes[w.port]
}

// reader turns NodeDefs into linked ops.
type reader struct {
	ops                 []*op
	missing, duplicates []string
}

// addNodes reads the main graph or, given its name, a function's body.
func (r *reader) addNodes(nodes []*pb.NodeDef, function string) {
	byName, copies := make(map[string]*op, len(nodes)), map[string]int{}
	first := len(r.ops)
	for _, node := range nodes {
		o := &op{
			name: node.Name, kind: node.Op, device: node.Device, function: function,
			cluster: string(node.Attr[clusterAttr].GetS()), attrs: attrsOf(node), shapes: node.Attr[shapesAttr].GetList().GetShape(),
		}
		// A variable's handle is a scalar; the shape that people look for is the variable's.
		if shape := node.Attr["shape"].GetShape(); shape != nil && (o.kind == "VarHandleOp" || o.shapes == nil && strings.HasPrefix(o.kind, "Placeholder")) {
			o.shapes = []*pb.TensorShape{shape}
		}
		for _, called := range calledFunctions(node) {
			o.calls = append(o.calls, called.Name)
		}
		slices.Sort(o.calls)
		if byName[o.name] == nil {
			byName[o.name] = o
		} else {
			copies[o.name]++
			r.duplicates = append(r.duplicates, o.name)
			o.name = fmt.Sprintf("%s (%d)", o.name, copies[o.name]+1)
		}
		r.ops = append(r.ops, o)
	}
	for i, node := range nodes {
		to := r.ops[first+i]
		for _, input := range node.Input {
			name, w := parseInput(input, byName)
			if byName[name] == nil {
				if to.kind == torchParameter {
					continue // PyTorch leaves out the modules that own parameters
				}
				byName[name] = &op{name: name, kind: missingOp, function: function}
				r.ops, r.missing = append(r.ops, byName[name]), append(r.missing, name)
			}
			w.from, w.to = byName[name], to
			to.in, w.from.out = append(to.in, w), append(w.from.out, w)
		}
	}
}

// parseInput reads "node", "node:1", "node:output:1" or "^node". Names may hold colons themselves.
func parseInput(input string, known map[string]*op) (name string, w *wire) {
	w = &wire{}
	name, w.control = strings.CutPrefix(input, "^")
	colon := strings.LastIndexByte(name, ':')
	if known[name] != nil || colon < 0 {
		return name, w
	}
	port, err := strconv.Atoi(name[colon+1:])
	if err != nil && known[name[:colon]] == nil {
		return name, w
	}
	name, w.port = name[:colon], port
	if colon = strings.LastIndexByte(name, ':'); known[name] == nil && colon >= 0 && known[name[:colon]] != nil {
		name, w.output = name[:colon], name[colon+1:]
	}
	return name, w
}

// addFunction gives a function's arguments and results nodes of their own.
func (r *reader) addFunction(function *pb.FunctionDef) {
	var nodes []*pb.NodeDef
	typed := func(arg *pb.FunctionDef_Argument) map[string]*pb.AttrValue {
		return map[string]*pb.AttrValue{"T": {Value: &pb.AttrValue_Type{Type: arg.Type}}}
	}
	for _, arg := range function.Signature.GetInputArg() {
		nodes = append(nodes, &pb.NodeDef{Name: arg.Name, Op: "_Arg", Attr: typed(arg)})
	}
	nodes = append(nodes, function.NodeDef...)
	for _, arg := range function.Signature.GetOutputArg() {
		if from, ok := function.Ret[arg.Name]; ok {
			nodes = append(nodes, &pb.NodeDef{Name: arg.Name + "_RetVal", Op: "_Retval", Input: []string{from}, Attr: typed(arg)})
		}
	}
	name := function.Signature.GetName()
	if name == "" {
		name = "(unnamed)"
	}
	r.addNodes(nodes, name)
}

// notes describes what was wrong with the graph.
func (r *reader) notes() []string {
	notes := []string{}
	add := func(format string, names []string) {
		if len(names) > 0 {
			notes = append(notes, fmt.Sprintf(format, examples(names)))
		}
	}
	add("Inputs that the graph does not define are drawn with a dashed outline: %s.", r.missing)
	add("Nodes that share a name are numbered, and edges start from the first: %s.", r.duplicates)
	add("The graph has a cycle, so some edges point upward. It passes through %s.", r.cycle())
	return notes
}

func examples(names []string) string {
	const shown = 3
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

// cycle names the ops on one cycle. TensorFlow's while loops, which close through
// NextIteration, are no fault and do not count.
func (r *reader) cycle() []string {
	closesLoop := func(w *wire) bool { return strings.HasSuffix(w.from.kind, "NextIteration") }
	waiting, ready := make(map[*op]int, len(r.ops)), []*op{}
	for _, o := range r.ops {
		for _, w := range o.in {
			if !closesLoop(w) {
				waiting[o]++
			}
		}
		if waiting[o] == 0 {
			ready = append(ready, o)
		}
	}
	for ; len(ready) > 0; ready = ready[1:] {
		for _, w := range ready[0].out {
			if !closesLoop(w) {
				waiting[w.to]--
				if waiting[w.to] == 0 {
					ready = append(ready, w.to)
				}
			}
		}
	}
	start := slices.IndexFunc(r.ops, func(o *op) bool { return waiting[o] > 0 })
	if start < 0 {
		return nil
	}
	// Each op left waits on another that is left, so walking upstream must come round.
	visited := map[*op]int{}
	o := r.ops[start]
	for visited[o] == 0 {
		visited[o] = len(visited) + 1
		o = o.in[slices.IndexFunc(o.in, func(w *wire) bool { return !closesLoop(w) && waiting[w.from] > 0 })].from
	}
	var names []string
	for member := range maps.Keys(visited) {
		if visited[member] >= visited[o] {
			names = append(names, member.name)
		}
	}
	slices.Sort(names)
	return names
}
