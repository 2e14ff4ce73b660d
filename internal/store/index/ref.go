package index

import (
	"errors"
	"fmt"
	"math"

	"tbgo/internal/format/pb"
	"tbgo/internal/format/tfevent"
	"tbgo/internal/source"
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

func newRef(offset int64, occurrence int, samples int64) Ref {
	return Ref(offset) | Ref(min(occurrence, 1<<occurrenceBits-1))<<offsetBits |
		Ref(min(samples, MaxSamples))<<(offsetBits+occurrenceBits)
}

// RefOf reads a value of a column that does not hold numbers.
func RefOf(value float64) Ref { return Ref(math.Float64bits(value)) }

func (r Ref) value() float64  { return math.Float64frombits(uint64(r)) }
func (r Ref) occurrence() int { return int(r >> offsetBits & (1<<occurrenceBits - 1)) }

// Offset returns where the value's record starts.
func (r Ref) Offset() int64 { return int64(r & (1<<offsetBits - 1)) }

// Samples returns how many images, clips or meshes the value holds.
func (r Ref) Samples() int { return int(r >> (offsetBits + occurrenceBits)) }

// ErrChanged means that a record is no longer what the index says.
var ErrChanged = errors.New("the file changed after it was indexed")

// Read fetches the value of a tag at a step, checking its record's checksums again.
func (r Ref) Read(file source.File, tag string, step int64) (*pb.Value, error) {
	payload, err := tfevent.ReadRecord(file, file.Info().Size, r.Offset())
	var event tfevent.Event
	if err == nil {
		err = event.Parse(payload)
	}
	if err != nil {
		return nil, fmt.Errorf("at offset %d: %w", r.Offset(), err)
	}
	skip := r.occurrence()
	for i := range event.Items {
		if item := &event.Items[i]; event.Step == step && cleanTag(item.Tag) == tag {
			if skip == 0 {
				return item.Value()
			}
			skip--
		}
	}
	return nil, ErrChanged
}
