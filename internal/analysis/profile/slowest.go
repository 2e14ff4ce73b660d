package profile

import (
	"cmp"
	"errors"

	"tbgo/internal/format/trace"
)

// SlowestOperation finds the longest of the spans that a row of operations sums, on the row's own side.
func (t *Timeline) SlowestOperation(row Operation, by Grouping) (Place, error) {
	return t.slowest(row.Side == "Device", func(_, owner *trace.Label) bool {
		name := cmp.Or(owner.Op, owner.Name)
		return cmp.Or(owner.OpType, name) == row.Type && (by == ByType || name == row.Name) && (by != ByShapes || owner.Shapes == row.Shapes)
	})
}

// SlowestKernel finds the longest of the launches that a row of kernels sums.
func (t *Timeline) SlowestKernel(row KernelConfig) (Place, error) {
	return t.slowest(true, func(label, owner *trace.Label) bool {
		return label.Name == row.Name && kernelConfig(label.Name, owner.Op, label.Launch) == row
	})
}

func (t *Timeline) slowest(onDevice bool, wanted func(label, owner *trace.Label) bool) (Place, error) {
	track, index, longest := 0, 0, int64(-1)
	for id, l := range t.lanes {
		if l.Derived || (l.Device != "") != onDevice {
			continue
		}
		for i := range l.Spans {
			span := &l.Spans[i]
			if span.Duration() <= longest || onDevice && l.label(span).Kind == trace.Wrapper {
				continue
			}
			ownerID := span.Label
			if onDevice {
				ownerID = owner(l.host.trace, trace.Ref{Track: l.index, Span: int32(i)})
			}
			if wanted(l.label(span), &l.host.trace.Labels[ownerID]) {
				track, index, longest = id, i, span.Duration()
			}
		}
	}
	if longest < 0 {
		return Place{}, errors.New("the timeline has no event of this row: it comes from a saved analysis, or from a host that must be viewed alone")
	}
	return t.place(track, index), nil
}
