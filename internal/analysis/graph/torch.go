package graph

import (
	"fmt"
	"slices"
	"strings"
)

const (
	torchParameter = "prim::GetAttr"
	torchEnd       = "IO Node"
)

func isTorch(kind string) bool { return kind == torchEnd || strings.Contains(kind, "::") }

// simplifyTorch spares clicks and riddles in PyTorch graphs, whose ops are named after
// values: a module with one op becomes that op, and other ops show their operator.
func simplifyTorch(scope *item) {
	simplifyLabels(scope.children)
	var children []*item
	for _, child := range scope.children {
		repeats := laterCalls(child)
		simplifyTorch(child)
		if len(child.children) == 1 && child.children[0].op != nil && isTorch(child.children[0].op.kind) {
			repeats = slices.Insert(repeats, 0, child.children[0])
		} else {
			children = append(children, child)
		}
		for _, call := range repeats {
			call.label, call.parent, children = child.label, scope, append(children, call)
		}
	}
	scope.children = children
}

// laterCalls takes all calls but the first out of a module of one op that is used
// several times, as a ResNet block's ReLU is. One box for them all would draw a loop.
func laterCalls(module *item) []*item {
	var calls []*item
	for _, child := range module.children {
		switch o := child.op; {
		case o == nil:
			for inner := range child.ops {
				if inner.kind != torchParameter && !inner.constant {
					return nil
				}
			}
		case o.constant || o.kind == torchParameter:
		case !isTorch(o.kind) || o.kind == torchEnd || len(calls) > 0 && o.kind != calls[0].op.kind,
			slices.ContainsFunc(o.in, func(w *wire) bool { return w.from.kind == o.kind && w.from.item.parent == module }):
			return nil
		default:
			calls = append(calls, child)
		}
	}
	if len(calls) < 2 {
		return nil
	}
	repeats := calls[1:]
	for i, call := range repeats {
		repeats[i] = withParameters(call, fmt.Sprintf("%s (call %d)", module.name, i+2))
	}
	module.children = slices.DeleteFunc(module.children, func(child *item) bool { return child.parent != module })
	return repeats
}

// withParameters takes a call out of its module, in a box with the weights that it reads, if any.
// Left behind, those would draw an edge from the first call to this one.
func withParameters(call *item, name string) *item {
	box := &item{kind: KindScope, name: name}
	for _, w := range call.op.in {
		if weight := w.from; weight.kind == torchParameter && len(weight.out) == 1 && call.parent.holds(weight) {
			detach(weight.item)
			box.adopt(weight.item)
		}
	}
	if len(box.children) == 0 {
		call.parent = nil
		return call
	}
	box.adopt(call)
	simplifyLabels(box.children)
	return box
}

// detach takes an item out of its scope, and with it any scope that this empties.
func detach(it *item) {
	scope := it.parent
	scope.children = slices.DeleteFunc(scope.children, func(child *item) bool { return child == it })
	if len(scope.children) == 0 {
		detach(scope)
	}
}

// simplifyLabels names ops by their operator.
func simplifyLabels(items []*item) {
	for _, it := range items {
		if it.op != nil && isTorch(it.op.kind) && it.op.kind != torchEnd {
			it.label = it.op.kind[strings.LastIndexByte(it.op.kind, ':')+1:]
		}
	}
}
