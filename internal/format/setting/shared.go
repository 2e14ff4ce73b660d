package setting

import (
	"hash/maphash"
	"math"
	"sync/atomic"
)

// longestShared keeps the table of values small.
const longestShared = 256

var (
	sharedSeed   = maphash.MakeSeed()
	sharedValues [1 << 13]atomic.Pointer[Value]
)

// Shared returns a value as it is kept. A sweep's trials repeat most of their values, and so need each only once.
func Shared(value Value) Value {
	text, _ := value.(string)
	if number, isNumber := value.(float64); len(text) > longestShared || isNumber && number == 0 && math.Signbit(number) { // -0 equals 0
		return value
	}
	slot := &sharedValues[maphash.Comparable(sharedSeed, value)%uint64(len(sharedValues))]
	if known := slot.Load(); known != nil && *known == value {
		return *known
	}
	slot.Store(new(value))
	return value
}
