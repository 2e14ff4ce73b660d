package graph

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// Border stands in a Link for whatever lies outside the scope.
const Border = -1

// Node is an item as its scope shows it.
type Node struct {
	ID        int      `json:"id"`
	Kind      Kind     `json:"kind"`
	Label     string   `json:"label"`
	Op        string   `json:"op,omitempty"`
	Count     int      `json:"count"`           // ops within
	Aside     string   `json:"aside,omitempty"` // why it is kept out of the flow
	Structure uint32   `json:"structure"`       // equal for items made of the same ops
	Devices   []string `json:"devices,omitempty"`
	Clusters  []string `json:"clusters,omitempty"`
	Cost
}

// Link is all the wires from one child of a scope to another.
type Link struct {
	From     int     `json:"from"`
	To       int     `json:"to"`
	Tensors  int     `json:"tensors"`         // 0 if it holds only control dependencies
	Shape    string  `json:"shape,omitempty"` // if it holds one tensor, of a known shape
	Elements float64 `json:"elements"`

	from, to *item
	first    outlet // most links carry one tensor, and need no map
	others   map[outlet]bool
}

type outlet struct {
	op     *op
	output string
	port   int
}

func (l *Link) carry(w *wire) {
	tensor := outlet{w.from, w.output, w.port}
	switch {
	case w.control || tensor == l.first || l.others[tensor]:
		return
	case l.Tensors == 0:
		l.first = tensor
	case l.others == nil:
		l.others = map[outlet]bool{tensor: true}
	default:
		l.others[tensor] = true
	}
	l.Tensors++
	l.Shape = ""
	if shape := w.shape(); shape != nil && !shape.UnknownRank {
		l.Elements += elements(shape)
		if l.Tensors == 1 {
			l.Shape = shapeText(shape)
		}
	}
}

// Scope is the inside of one box.
type Scope struct {
	ID    int    `json:"id"`
	Nodes []Node `json:"nodes"` // each after those that feed it, cycles aside
	Links []Link `json:"links"`
}

// Overview is what a page needs for its first picture.
type Overview struct {
	Ops      int      `json:"ops"`
	Notes    []string `json:"notes"`
	Devices  []string `json:"devices"`
	Clusters []string `json:"clusters"`
	Profiled bool     `json:"profiled"`
	Scopes   []Scope  `json:"scopes"` // the root, and the scopes that start open
}

func (m *Model) item(id int) (*item, error) {
	if id < 0 || id >= len(m.items) {
		return nil, fmt.Errorf("the graph has no node %d", id)
	}
	return m.items[id], nil
}

// Overview opens the root and, while that shows only a wrapper around the model, the wrapper.
func (m *Model) Overview() Overview {
	const fewBoxes = 6
	root := m.items[0].node()
	overview := Overview{
		Ops: root.Count, Notes: m.notes, Devices: append([]string{}, root.Devices...), Clusters: append([]string{}, root.Clusters...), Profiled: m.profiled,
	}
	boxes := 0
	for scope := m.items[0]; ; {
		overview.Scopes = append(overview.Scopes, scope.scope())
		children, total := shown(scope), 0
		for _, child := range children {
			total += child.count
		}
		if boxes += len(children); len(children) == 0 || boxes > fewBoxes {
			return overview
		}
		scope = slices.MaxFunc(children, func(a, b *item) int { return cmp.Compare(a.count, b.count) })
		if scope.kind != KindScope || scope.count*10 < total*6 {
			return overview
		}
	}
}

// Scope returns the inside of a box.
func (m *Model) Scope(id int) (Scope, error) {
	it, err := m.item(id)
	if err != nil {
		return Scope{}, err
	}
	return it.scope(), nil
}

func (it *item) scope() Scope {
	scope := Scope{ID: it.id, Nodes: make([]Node, len(it.children)), Links: make([]Link, len(it.links))}
	for i, child := range it.children {
		scope.Nodes[i] = child.node()
	}
	idOf := func(end *item) int {
		if end == nil {
			return Border
		}
		return end.id
	}
	for i, link := range it.links {
		link.From, link.To = idOf(link.from), idOf(link.to)
		scope.Links[i] = link
	}
	return scope
}

func (it *item) node() Node {
	node := Node{
		ID: it.id, Kind: it.kind, Label: it.label, Count: it.count, Aside: it.aside, Structure: uint32(it.structure>>32 ^ it.structure), Cost: it.cost,
		Devices:  it.commonest(func(o *op) string { return o.device }),
		Clusters: it.commonest(func(o *op) string { return o.cluster }),
	}
	if it.op != nil {
		node.Op = it.op.kind
	}
	return node
}

// commonest lists the values that a property has within the item, most frequent first.
func (it *item) commonest(property func(*op) string) []string {
	counts := map[string]int{}
	for o := range it.ops {
		if value := property(o); value != "" {
			counts[value]++
		}
	}
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
}
