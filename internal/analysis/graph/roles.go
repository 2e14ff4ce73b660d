package graph

import (
	"slices"
	"strings"
)

// Why an item is set aside from its scope's picture.
const (
	asideConstants = "constants"
	asideInit      = "initialization"
	asideSave      = "saving"
	asideGradients = "gradients"
	asideOptimizer = "optimizer"
	asideSummaries = "summaries"
	asideFunctions = "functions"
	asideHub       = "many edges"
)

// markConstants finds literals, and lists of them, that feed other ops. PyTorch
// shares one literal among distant layers, which would tie the picture in knots.
func markConstants(ops []*op) {
	for _, o := range ops {
		literal := o.kind == "Const" || o.kind == "HostConst" || o.kind == "prim::Constant"
		o.constant = literal && len(o.out) > 0
	}
	for _, o := range ops {
		if o.kind == "prim::ListConstruct" && len(o.out) > 0 {
			o.constant = !slices.ContainsFunc(o.in, func(w *wire) bool { return !w.from.constant })
		}
	}
}

// markRoles finds bookkeeping, and the ops that serve nothing else. In a graph that
// does not train, the whole model may feed only summaries, so those claim nothing.
func markRoles(ops []*op) {
	trains := false
	for _, o := range ops {
		o.role = roleOf(o)
		trains = trains || o.role == asideGradients
	}
	for _, role := range []string{asideInit, asideSummaries} {
		if role == asideSummaries && !trains {
			continue
		}
		served := map[*op]int{}
		queue := slices.DeleteFunc(slices.Clone(ops), func(o *op) bool { return o.role != role })
		for ; len(queue) > 0; queue = queue[1:] {
			for _, w := range queue[0].in {
				served[w.from]++
				if served[w.from] == len(w.from.out) && w.from.role == "" && !strings.HasPrefix(w.from.kind, "Var") {
					w.from.role, queue = role, append(queue, w.from)
				}
			}
		}
	}
}

// roleOf tells bookkeeping from the model, by TensorFlow's naming conventions.
func roleOf(o *op) string {
	if isTorch(o.kind) || slices.ContainsFunc(o.attrs, func(a Attr) bool { return a.Key == "keras_class" }) {
		return ""
	}
	for segment := range strings.SplitSeq(o.name, "/") {
		switch stem, _ := splitNumber(segment); strings.TrimSuffix(stem, "_") {
		case "gradients", "gradient_tape":
			return asideGradients
		case "save":
			return asideSave
		case "Initializer", "report_uninitialized_variables", "report_uninitialized_resources":
			return asideInit
		case "summaries":
			return asideSummaries
		case "Adam", "adam", "AdamW", "adamw", "Adadelta", "Adagrad", "Adamax", "Nadam", "Ftrl", "GradientDescent", "Momentum", "RMSProp", "RMSprop", "rmsprop", "SGD":
			return asideOptimizer
		}
	}
	last, _ := splitNumber(o.name[strings.LastIndexByte(o.name, '/')+1:])
	switch kind := strings.TrimPrefix(strings.TrimPrefix(o.kind, "Resource"), "Sparse"); {
	case strings.HasPrefix(kind, "Apply"):
		return asideOptimizer
	case strings.HasSuffix(strings.TrimSuffix(kind, "V2"), "Summary"):
		return asideSummaries
	case kind == "SaveV2" || kind == "RestoreV2":
		return asideSave
	case kind == "VarIsInitializedOp" || kind == "IsVariableInitialized",
		kind == "NoOp" && strings.HasPrefix(last, "init"),
		strings.HasPrefix(kind, "Assign") && strings.HasSuffix(o.name, "/Assign"):
		return asideInit
	}
	return ""
}

// roleOfItem returns an item's commonest role, if nearly all of it is bookkeeping.
func roleOfItem(it *item) string {
	counts, working, marked, commonest := map[string]int{}, 0, 0, ""
	for o := range it.ops {
		if o.constant {
			continue
		}
		if o.kind == "Placeholder" && o.role == "" { // the model's input, however many summaries share its scope
			return ""
		}
		working++
		if o.role != "" {
			marked++
			counts[o.role]++
			if counts[o.role] > counts[commonest] {
				commonest = o.role
			}
		}
	}
	switch {
	case working == 0:
		return asideConstants
	case marked*10 >= working*9:
		return commonest
	}
	return ""
}

// splitNumber splits "dense_12" or "Block[12]" into what precedes the last number
// and the number. The number is "" if there is none at the end.
func splitNumber(label string) (stem, number string) {
	body := strings.TrimSuffix(label, "]")
	stem = strings.TrimRight(body, "0123456789")
	if len(stem) == len(body) {
		return label, ""
	}
	return stem, body[len(stem):]
}
