package graph

import (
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
	var children []*item
	for _, child := range scope.children {
		repeats := laterCalls(child)
		simplifyTorch(child)
		if child.op != nil && isTorch(child.op.kind) && child.op.kind != torchEnd {
			child.label = child.op.kind[strings.LastIndexByte(child.op.kind, ':')+1:]
		}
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
	for _, call := range calls[1:] {
		call.parent = nil
	}
	module.children = slices.DeleteFunc(module.children, func(child *item) bool { return child.parent == nil })
	return calls[1:]
}
