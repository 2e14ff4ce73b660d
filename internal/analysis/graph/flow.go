package graph

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	minSeries = 5
	// seriesBudget bounds the edges followed in one scope to check that series can collapse.
	seriesBudget = 2_000_000
)

// traceFlow records, on each child that a scope shows, which others it feeds and is fed by.
func traceFlow(scope *item, wires []*wire) {
	for _, child := range scope.children {
		child.next, child.previous = child.next[:0], child.previous[:0]
	}
	for _, w := range wires {
		if from, to := w.from.owner, w.to.owner; from != to && from.aside == "" && to.aside == "" {
			to.previous = append(to.previous, from)
		}
	}
	for _, to := range scope.children {
		distinct := to.previous[:0]
		for _, from := range to.previous {
			if len(from.next) == 0 || from.next[len(from.next)-1] != to {
				from.next, distinct = append(from.next, to), append(distinct, from)
			}
		}
		to.previous = distinct
	}
}

// sortByFlow puts each child after those that feed it, and just after them, so
// that consecutive children belong together.
func sortByFlow(scope *item, wires []*wire) {
	traceFlow(scope, wires)
	visited := make(map[*item]bool, len(scope.children))
	sorted := make([]*item, 0, len(scope.children))
	type frame struct {
		it      *item
		waiting []*item
	}
	visit := func(start *item) {
		visited[start] = true
		for stack := []frame{{start, start.previous}}; len(stack) > 0; {
			top := &stack[len(stack)-1]
			if len(top.waiting) == 0 {
				sorted, stack = append(sorted, top.it), stack[:len(stack)-1]
				continue
			}
			up := top.waiting[0]
			top.waiting = top.waiting[1:]
			if !visited[up] {
				visited[up] = true
				stack = append(stack, frame{up, up.previous})
			}
		}
	}
	for _, sinksOnly := range []bool{true, false} { // the second pass finds cycles that lead nowhere
		for _, child := range scope.children {
			if !visited[child] && (!sinksOnly || len(child.next) == 0) {
				visit(child)
			}
		}
	}
	scope.children = sorted
}

// collapseSeries boxes up siblings such as block_1 to block_12. Siblings that
// alternate with others (conv, norm, conv_1, norm_1) stay apart, since boxing
// each kind would draw a loop that the model does not have.
func collapseSeries(scope *item, wires []*wire) {
	if len(scope.children) <= minSeries {
		return
	}
	type key struct{ stem, kind string }
	var candidates []*item
	byKey := map[key]*item{}
	for _, child := range shown(scope) {
		stem, _ := splitNumber(child.label)
		k := key{stem: strings.TrimSuffix(stem, "_")}
		if child.op != nil {
			k.kind = child.op.kind
		}
		if byKey[k] == nil {
			byKey[k] = &item{kind: KindSeries}
			candidates = append(candidates, byKey[k])
		}
		byKey[k].children = append(byKey[k].children, child)
	}
	traceFlow(scope, wires)
	budget, everything := seriesBudget, len(shown(scope))
	boxed := map[*item]*item{}
	var series []*item
	for _, box := range candidates {
		if n := len(box.children); n >= minSeries && n < everything && isConvex(box, boxed, &budget) {
			box.label = seriesLabel(box.children)
			series = append(series, box)
			for _, member := range box.children {
				boxed[member] = box
			}
		}
	}
	regroup(scope, series)
}

// isConvex reports whether no path leaves the box's members and comes back, given the boxes made so far.
func isConvex(box *item, boxed map[*item]*item, budget *int) bool {
	inside, reached := make(map[*item]bool, len(box.children)), map[*item]bool{}
	for _, member := range box.children {
		inside[member] = true
	}
	for queue := slices.Clone(box.children); len(queue) > 0; queue = queue[1:] {
		for _, next := range queue[0].next {
			*budget--
			if *budget < 0 || inside[next] && !inside[queue[0]] {
				return false
			}
			together := []*item{next}
			if other := boxed[next]; other != nil {
				next, together = other, other.children
			}
			if !inside[next] && !reached[next] {
				reached[next] = true
				queue = append(queue, together...)
			}
		}
	}
	return true
}

func seriesLabel(members []*item) string {
	byNumber := func(a, b *item) int {
		_, x := splitNumber(a.label)
		_, y := splitNumber(b.label)
		return cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(x, y))
	}
	_, first := splitNumber(slices.MinFunc(members, byNumber).label)
	stem, last := splitNumber(slices.MaxFunc(members, byNumber).label)
	if last == "" {
		return fmt.Sprintf("%s ×%d", stem, len(members))
	}
	return fmt.Sprintf("%s[%s–%s]", strings.TrimRight(stem, "[_"), cmp.Or(first, "0"), last)
}
