package profile

import (
	"cmp"
	"slices"
	"sort"

	"tbgo/internal/format/trace"
)

// memoryBuckets is how many slices of time an allocator's curve keeps the extremes of.
const memoryBuckets = 1000

// Allocator is one pool of memory over the capture.
type Allocator struct {
	Name      string `json:"name"`
	PeakBytes int64  `json:"peakBytes"`
	PeakTime  int64  `json:"peakTime"`
	// Relative is set when the file has no totals, so that only blocks allocated during the capture count.
	Relative bool          `json:"relative"`
	Events   int           `json:"events"`
	Curve    []MemoryPoint `json:"curve"`
	AtPeak   []Allocation  `json:"atPeak"`
}

// MemoryPoint is an allocator's state from one time on.
type MemoryPoint struct {
	Time     int64 `json:"time"`
	InUse    int64 `json:"inUse"`
	Reserved int64 `json:"reserved"`
}

// Allocation sums the live blocks that one operation asked for.
type Allocation struct {
	Op     string `json:"op"`
	Shapes string `json:"shapes"`
	Count  int    `json:"count"`
	Bytes  int64  `json:"bytes"`
}

func findMemory(t *trace.Trace) []Allocator {
	events := map[string][]*trace.MemoryEvent{}
	for i := range t.Memory {
		name := t.Labels[t.Memory[i].Label].Name
		events[name] = append(events[name], &t.Memory[i])
	}
	allocators := []Allocator{}
	for name, own := range events {
		allocators = append(allocators, followAllocator(t, name, own))
	}
	slices.SortFunc(allocators, func(a, b Allocator) int {
		return cmp.Or(cmp.Compare(b.PeakBytes, a.PeakBytes), cmp.Compare(a.Name, b.Name))
	})
	return allocators
}

func followAllocator(t *trace.Trace, name string, events []*trace.MemoryEvent) Allocator {
	allocator := Allocator{Name: name, Events: len(events), Relative: events[0].InUse < 0}
	points := make([]MemoryPoint, len(events))
	live, peak := newLiveBlocks(), 0
	for i, event := range events {
		live.apply(event)
		points[i] = MemoryPoint{Time: event.Time, InUse: event.InUse, Reserved: event.Reserved}
		if event.InUse < 0 {
			points[i].InUse = live.bytes
		}
		if points[i].InUse > points[peak].InUse {
			peak = i
		}
	}
	allocator.PeakBytes, allocator.PeakTime, allocator.Curve = points[peak].InUse, points[peak].Time, extremes(points)
	allocator.AtPeak = holders(t, events[:peak+1], allocator.PeakBytes)
	return allocator
}

// block identifies an allocation. Old PyTorch gives no addresses, so there a release is matched to the latest block of its size.
type block struct {
	address uint64
	size    int64
}

// liveBlocks holds what was allocated during the capture and not yet released.
type liveBlocks struct {
	blocks map[block][]*trace.MemoryEvent
	bytes  int64
}

func newLiveBlocks() *liveBlocks { return &liveBlocks{blocks: map[block][]*trace.MemoryEvent{}} }

func (l *liveBlocks) apply(event *trace.MemoryEvent) {
	key := block{address: event.Address}
	if event.Address == 0 {
		key.size = max(event.Bytes, -event.Bytes)
	}
	blocks := l.blocks[key]
	// An address that is given out again was released, whether or not that was recorded.
	if last := len(blocks) - 1; last >= 0 && (event.Bytes <= 0 || event.Address != 0) {
		l.bytes, blocks = l.bytes-blocks[last].Bytes, blocks[:last]
	}
	if event.Bytes > 0 {
		l.bytes, blocks = l.bytes+event.Bytes, append(blocks, event)
	}
	if l.blocks[key] = blocks; len(blocks) == 0 {
		delete(l.blocks, key)
	}
}

// holders says who held the memory after the events. The rows add up to inUse.
func holders(t *trace.Trace, events []*trace.MemoryEvent, inUse int64) []Allocation {
	live := newLiveBlocks()
	for _, event := range events {
		live.apply(event)
	}
	stack := events[len(events)-1].Stack
	if live.bytes+stack > inUse {
		return []Allocation{{Op: "(unknown: the capture lacks some releases)", Bytes: inUse}}
	}
	owners := map[[2]string]*Allocation{}
	for _, blocks := range live.blocks {
		for _, event := range blocks {
			label := requester(t, event)
			op := cmp.Or(label.Op, "(outside any operation)")
			row := entry(owners, [2]string{op, label.Shapes}, Allocation{Op: op, Shapes: label.Shapes})
			row.Count++
			row.Bytes += event.Bytes
		}
	}
	rest, first := inUse-live.bytes-stack, events[0]
	earlier := min(rest, max(first.InUse-first.Stack-first.Bytes, 0))
	for op, bytes := range map[string]int64{
		"(stack reserved for compiled programs)": stack, "(allocated before the capture)": earlier, "(allocations that were not recorded)": rest - earlier,
	} {
		if bytes > 0 {
			owners[[2]string{"", op}] = &Allocation{Op: op, Bytes: bytes}
		}
	}
	return ranked(owners, func(a *Allocation) float64 { return float64(a.Bytes) }, func(a *Allocation) string { return a.Op + a.Shapes })
}

// requester returns the label of the operation that allocated. In PyTorch that
// is the outermost one running, since the innermost is always aten::empty.
func requester(t *trace.Trace, event *trace.MemoryEvent) *trace.Label {
	label := &t.Labels[event.Label]
	if isOperation(label) || event.Track == nil {
		return label
	}
	spans := event.Track.Spans
	span := &spans[sort.Search(len(spans), func(i int) bool { return spans[i].Start > event.Time })-1]
	for ; span != nil; span = ancestor(t, event.Track, span, isOperation) {
		if isOperation(t.Label(span)) {
			label = t.Label(span)
		}
	}
	return label
}

// extremes keeps the lowest, highest and last point of each slice of time.
func extremes(points []MemoryPoint) []MemoryPoint {
	if len(points) <= 3*memoryBuckets {
		return points
	}
	width := (points[len(points)-1].Time-points[0].Time)/memoryBuckets + 1
	var kept []MemoryPoint
	for first := 0; first < len(points); {
		low, high, last := first, first, first
		for ; last+1 < len(points) && points[last+1].Time-points[first].Time < width; last++ {
			if next := points[last+1].InUse; next < points[low].InUse {
				low = last + 1
			} else if next > points[high].InUse {
				high = last + 1
			}
		}
		for _, i := range slices.Compact([]int{min(low, high), max(low, high), last}) {
			kept = append(kept, points[i])
		}
		first = last + 1
	}
	return kept
}
