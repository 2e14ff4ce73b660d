package format

import (
	"errors"
	"math"
)

// Ref locates a value that stays in its file. It is stored in a column's
// values: 44 bits of record offset, 6 to tell a record's values of one tag
// apart, and 12 for the number of samples.
type Ref uint64

const (
	offsetBits     = 44
	occurrenceBits = 6
	// MaxSamples is the most images, clips or meshes that are counted in one value.
	MaxSamples = 1<<12 - 1
)

// NewRef locates the value of a tag that has occurrence others before it in the record at an offset.
func NewRef(offset int64, occurrence int, samples int64) Ref {
	return Ref(offset) | Ref(min(occurrence, 1<<occurrenceBits-1))<<offsetBits |
		Ref(min(samples, MaxSamples))<<(offsetBits+occurrenceBits)
}

// RefOf reads a value of a column that does not hold numbers.
func RefOf(value float64) Ref { return Ref(math.Float64bits(value)) }

// Float returns the ref as a column stores it.
func (r Ref) Float() float64 { return math.Float64frombits(uint64(r)) }

// Occurrence returns how many values of the same tag come before it in its record.
func (r Ref) Occurrence() int { return int(r >> offsetBits & (1<<occurrenceBits - 1)) }

// Offset returns where the value's record starts.
func (r Ref) Offset() int64 { return int64(r & (1<<offsetBits - 1)) }

// Samples returns how many images, clips or meshes the value holds.
func (r Ref) Samples() int { return int(r >> (offsetBits + occurrenceBits)) }

// Address is a ref with what its record must still hold.
type Address struct {
	Ref  Ref
	Tag  string
	Kind Kind
	Step int64
}

// ErrChanged means that a record is no longer what the index says.
var ErrChanged = errors.New("the file changed after it was indexed")
