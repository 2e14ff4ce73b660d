package graph

import (
	"hash/fnv"
	"slices"
	"strings"

	"tbgo/internal/format/pb"
)

// Kind says what an item stands for.
type Kind string

// The kinds of item. All but KindOp can be opened.
const (
	KindOp     Kind = "op"
	KindScope  Kind = "scope"  // a name scope or a function
	KindSeries Kind = "series" // numbered siblings
	KindGroup  Kind = "group"  // items set aside for one reason, or part of a crowded scope
)

// item is a box in the picture.
type item struct {
	id       int
	kind     Kind
	label    string
	name     string // in full; a series or group has none
	op       *op
	parent   *item
	children []*item
	aside    string
	links    []Link // between children

	count     int // ops within
	structure uint64
	cost      Cost

	next, previous []*item // scratch: see traceFlow
}

// ops yields the ops in or under the item.
func (it *item) ops(yield func(*op) bool) { it.walk(yield) }

func (it *item) walk(yield func(*op) bool) bool {
	if it.op != nil {
		return yield(it.op)
	}
	for _, child := range it.children {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}

func (it *item) adopt(children ...*item) {
	for _, child := range children {
		child.parent = it
	}
	it.children = append(it.children, children...)
}

// Model is a graph arranged for drawing. It does not change, and holds no large constant.
type Model struct {
	items     []*item // by ID; the root is first
	functions map[string]*item
	notes     []string
	profiled  bool
}

// New arranges a graph. Stats, which may be nil, gives its ops time and memory.
func New(def *pb.GraphDef, stats *pb.StepStats) *Model {
	var r reader
	r.addNodes(def.Node, "")
	for _, function := range def.Library.GetFunction() {
		r.addFunction(function)
	}
	m := &Model{functions: map[string]*item{}, notes: r.notes()}
	if stats != nil {
		if m.profiled = addCosts(r.ops, stats); !m.profiled {
			m.notes = append(m.notes, "The profile has no time or memory for any node of this graph.")
		}
	}
	markConstants(r.ops)
	var wires []*wire
	markRoles(r.ops)
	for _, o := range r.ops {
		for _, w := range o.in {
			if !w.from.constant {
				wires = append(wires, w)
			}
		}
	}
	root := m.nest(r.ops)
	arrange(root, traffic{inner: wires})
	m.number(root)
	return m
}

// Size is the number of items.
func (m *Model) Size() int { return len(m.items) }

// nest builds the tree that the slashes in names describe.
func (m *Model) nest(ops []*op) *item {
	type key struct {
		parent *item
		label  string
	}
	root, library := &item{kind: KindScope}, &item{kind: KindGroup, label: "Functions", aside: asideFunctions}
	scopes := map[key]*item{}
	scope := func(parent *item, label, name string) *item {
		found := scopes[key{parent, label}]
		if found == nil {
			found = &item{kind: KindScope, label: label, name: name}
			scopes[key{parent, label}] = found
			parent.adopt(found)
		}
		return found
	}
	for _, o := range ops {
		parent, start := root, 0
		if o.function != "" {
			parent = scope(library, o.function, o.function)
			m.functions[o.function] = parent
		}
		for range maxNesting {
			slash := strings.IndexByte(o.name[start:], '/')
			if slash <= 0 || start+slash == len(o.name)-1 {
				break
			}
			parent = scope(parent, o.name[start:start+slash], o.name[:start+slash])
			start += slash + 1
		}
		o.item = &item{kind: KindOp, label: o.name[start:], name: o.name, op: o, parent: parent}
	}
	// Ops are placed last, because one that has a scope's name belongs inside that scope.
	for _, o := range ops {
		if namesake := scopes[key{o.item.parent, o.item.label}]; namesake != nil {
			o.item.parent, o.item.label = namesake, "("+o.item.label+")"
		}
		o.item.parent.adopt(o.item)
	}
	simplifyTorch(root)
	if len(library.children) > 0 {
		root.adopt(library)
	}
	return root
}

// number gives out IDs and sums up each item's contents.
func (m *Model) number(it *item) {
	it.id = len(m.items)
	m.items = append(m.items, it)
	if it.op != nil {
		hash := fnv.New64a()
		hash.Write([]byte(it.op.kind))
		it.count, it.structure, it.cost = 1, hash.Sum64(), it.op.cost
	}
	for _, child := range it.children {
		m.number(child)
		it.count += child.count
		it.cost.add(child.cost)
		if child.aside != asideConstants { // PyTorch keeps shared literals in whichever layer came first
			it.structure += child.structure
		}
	}
}

// ancestors lists the IDs of the boxes around an item, outermost first, without the root.
func (it *item) ancestors() []int {
	ids := []int{}
	for up := it.parent; up != nil && up.parent != nil; up = up.parent {
		ids = append(ids, up.id)
	}
	slices.Reverse(ids)
	return ids
}
