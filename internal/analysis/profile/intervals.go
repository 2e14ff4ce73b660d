package profile

import (
	"cmp"
	"slices"
	"sort"
)

type interval struct{ start, end int64 }

// intervals is a set of instants. All methods but add need it merged: sorted and without overlaps.
type intervals []interval

func (set *intervals) add(start, end int64) {
	if end <= start {
		return
	}
	if n := len(*set); n > 0 && start >= (*set)[n-1].start && start <= (*set)[n-1].end {
		(*set)[n-1].end = max((*set)[n-1].end, end)
		return
	}
	*set = append(*set, interval{start, end})
}

func (set intervals) merged() intervals {
	slices.SortFunc(set, func(a, b interval) int { return cmp.Compare(a.start, b.start) })
	result := set[:0]
	for _, next := range set {
		result.add(next.start, next.end)
	}
	return result
}

// touching returns the intervals that overlap a window, uncut.
func (set intervals) touching(start, end int64) intervals {
	set = set[sort.Search(len(set), func(i int) bool { return set[i].end > start }):]
	return set[:sort.Search(len(set), func(i int) bool { return set[i].start >= end })]
}

func (set intervals) lengthWithin(start, end int64) (length int64) {
	for _, part := range set.touching(start, end) {
		length += min(part.end, end) - max(part.start, start)
	}
	return length
}

func (set intervals) length() (length int64) {
	for _, part := range set {
		length += part.end - part.start
	}
	return length
}

func (set intervals) intersect(other intervals) (result intervals) {
	for _, window := range other {
		for _, part := range set.touching(window.start, window.end) {
			result.add(max(part.start, window.start), min(part.end, window.end))
		}
	}
	return result
}

func (set intervals) without(other intervals) (result intervals) {
	for _, window := range set {
		from := window.start
		for _, hole := range other.touching(window.start, window.end) {
			result.add(from, hole.start)
			from = hole.end
		}
		result.add(from, window.end)
	}
	return result
}
