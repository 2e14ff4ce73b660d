package graph

import (
	"fmt"
	"slices"
)

const (
	// maxShown bounds the boxes that one scope lays out, and so the time that takes.
	maxShown = 200
	partSize = 50
	// An item with this many neighbours on one side, and far more than is usual in its scope, is a hub.
	hubDegree = 8
	// More items than this, set aside for one reason, share a box.
	maxLooseAside = 3
)

// traffic is the wires that concern one item.
type traffic struct{ inner, entering, leaving []*wire }

// arrange decides what a scope shows, sets aside and groups, then does so for its children.
func arrange(scope *item, t traffic) {
	if scope.op != nil {
		return
	}
	own(scope)
	if scope.kind == KindScope {
		setAsideBookkeeping(scope)
		collapseSeries(scope, t.inner)
		setAsideHubs(scope, t.inner)
		groupAside(scope)
	}
	sortByFlow(scope, t.inner)
	divide(scope)

	below := connectChildren(scope, t)
	for _, child := range scope.children {
		arrange(child, *below[child])
	}
}

// own records which child of the scope holds each op.
func own(scope *item) {
	for _, child := range scope.children {
		for o := range child.ops {
			o.owner = child
		}
	}
}

// regroup moves each set of children into a new box, which takes the place of its first member.
func regroup(scope *item, boxes []*item) {
	if len(boxes) == 0 {
		return
	}
	for _, box := range boxes {
		for _, member := range box.children {
			member.parent = box
		}
	}
	var children []*item
	for _, child := range scope.children {
		if child.parent == scope {
			children = append(children, child)
		} else if box := child.parent; box.parent == nil {
			box.parent = scope
			children = append(children, box)
		}
	}
	scope.children = children
	own(scope)
}

func shown(scope *item) []*item {
	return slices.DeleteFunc(slices.Clone(scope.children), func(it *item) bool { return it.aside != "" })
}

func setAsideBookkeeping(scope *item) {
	inherited := roleOfItem(scope)
	for _, child := range shown(scope) {
		// Inside "gradients" everything is a gradient, and is what the user came to see.
		if role := roleOfItem(child); role != inherited && (inherited == "" || role == asideConstants) {
			child.aside = role
		}
	}
	if len(shown(scope)) == 0 {
		for _, child := range scope.children {
			if child.aside != asideConstants && child.aside != asideFunctions {
				child.aside = ""
			}
		}
	}
}

func setAsideHubs(scope *item, wires []*wire) {
	traceFlow(scope, wires)
	children, edges := shown(scope), 0
	for _, child := range children {
		edges += len(child.next)
	}
	limit := max(hubDegree, 4*edges/max(len(children), 1))
	for _, child := range children {
		if len(child.next) >= limit || len(child.previous) >= 2*limit {
			child.aside = asideHub
		}
	}
}

func groupAside(scope *item) {
	var boxes []*item
	byReason := map[string]*item{}
	for _, child := range scope.children {
		if child.aside == "" || child.aside == asideFunctions {
			continue
		}
		if byReason[child.aside] == nil {
			byReason[child.aside] = &item{kind: KindGroup, label: child.aside, aside: child.aside}
			boxes = append(boxes, byReason[child.aside])
		}
		byReason[child.aside].children = append(byReason[child.aside].children, child)
	}
	boxes = slices.DeleteFunc(boxes, func(box *item) bool {
		return len(box.children) == 1 || len(box.children) <= maxLooseAside && box.aside != asideConstants
	})
	for _, box := range boxes {
		for _, member := range box.children {
			member.aside = ""
		}
	}
	regroup(scope, boxes)
}

// divide splits a crowded scope into consecutive parts.
func divide(scope *item) {
	children := shown(scope)
	if len(children) <= maxShown {
		return
	}
	size := partSize
	for len(children) > size*partSize {
		size *= partSize
	}
	var parts []*item
	for members := range slices.Chunk(children, size) {
		if len(members) > 1 {
			label := fmt.Sprintf("%s … %s", members[0].label, members[len(members)-1].label)
			parts = append(parts, &item{kind: KindGroup, label: label, children: members})
		}
	}
	regroup(scope, parts)
}

// connectChildren turns wires into the scope's links, and returns the wires that concern each child.
func connectChildren(scope *item, t traffic) map[*item]*traffic {
	below := make(map[*item]*traffic, len(scope.children))
	for _, child := range scope.children {
		below[child] = &traffic{}
	}
	places := make(map[[2]*item]int, len(scope.children))
	link := func(from, to *item, w *wire) {
		at, ok := places[[2]*item{from, to}]
		if !ok {
			at = len(scope.links)
			places[[2]*item{from, to}] = at
			scope.links = append(scope.links, Link{from: from, to: to})
		}
		scope.links[at].carry(w)
	}
	for _, w := range t.inner {
		from, to := w.from.owner, w.to.owner
		if from == to && from.op == nil {
			below[from].inner = append(below[from].inner, w)
			continue
		}
		link(from, to, w)
		if from.aside == "" && to.aside == "" {
			below[from].leaving, below[to].entering = append(below[from].leaving, w), append(below[to].entering, w)
		}
	}
	for _, w := range t.entering {
		if to := w.to.owner; to.aside == "" {
			link(nil, to, w)
			below[to].entering = append(below[to].entering, w)
		}
	}
	for _, w := range t.leaving {
		if from := w.from.owner; from.aside == "" {
			link(from, nil, w)
			below[from].leaving = append(below[from].leaving, w)
		}
	}
	return below
}
