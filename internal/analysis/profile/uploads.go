package profile

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"tbgo/internal/format/trace"
)

// addUploads counts each copy from host to device as input, unless it lies between the model's own operations.
func (a *activity) addUploads(t *trace.Trace, uploads []trace.Ref) {
	if len(uploads) == 0 {
		return
	}
	// resumed holds, for each request for input, when the model's first work after it began.
	resumed := slices.Repeat([]int64{t.Duration}, len(a.waits))
	lastWait := func(at int64) int {
		return sort.Search(len(a.waits), func(i int) bool { return a.waits[i].start > at }) - 1
	}
	eachSpan(t, func(track *trace.Track, _ trace.Ref, span *trace.Span, label *trace.Label) {
		if !isModelWork(label) || isPipelineThread(track) {
			return
		}
		if i := lastWait(span.Start); i >= 0 && span.Start >= a.waits[i].end {
			resumed[i] = min(resumed[i], span.Start)
		}
	})
	for _, ref := range uploads {
		span, cause := t.Span(ref), InputTransfer
		// TensorFlow names the operation whose result it copies. A model's layers have scopes.
		switch source := cmp.Or(t.Arg(ref, "from"), t.Arg(ref, "edge_name")); {
		case containsAny(source, "IteratorGetNext", "OptionalGetValue", "_arg_") || strings.HasPrefix(source, "ret_"):
		case strings.Contains(source, "/"):
			cause = DeviceCopy
		default:
			if i := lastWait(span.Start); i >= 0 && resumed[i] < span.Start {
				cause = DeviceCopy
			}
		}
		a.causes[cause].add(span.Start, span.End)
	}
}

// isModelWork leaves out the operations that only pass values on.
func isModelWork(label *trace.Label) bool {
	return label.Kind == trace.Kernel || label.Kind == trace.Operation && !strings.HasPrefix(label.OpType, "_") &&
		!containsAny(label.OpType, "Identity", "Const", "NoOp", "Variable", "Cast", "Optional", "Iterator")
}
