// Package series stores columns of (step, wall time, value) without loss, in
// compressed chunks that carry their own summaries. Everything that it hands
// out is immutable, so readers need no locks.
package series

import (
	"encoding/binary"
	"errors"
	"math"
)

// Point is one logged value.
type Point struct {
	Step  int64
	Wall  float64 // Unix seconds
	Value float64
}

// Finite reports whether a value is neither NaN nor an infinity.
func Finite(value float64) bool { return value-value == 0 }

// Bits is for comparing points, among them those that are NaN.
func (p Point) Bits() [3]uint64 {
	return [3]uint64{uint64(p.Step), math.Float64bits(p.Wall), math.Float64bits(p.Value)}
}

// ChunkSize is the number of points in every chunk but a column's last.
const ChunkSize = 256

// Chunk summarises consecutive points and is the handle to their bytes.
type Chunk struct {
	First, Last Point
	// Low and High hold the earliest of the extreme finite values, or +Inf and -Inf if there is none.
	Low, High Point

	block  *block
	offset uint32
	sum    uint32
	size   uint16
	count  uint16
	flags  uint8
}

const (
	flagFalls     = 1 << iota // some step is below the one before
	flagNonFinite             // some value is NaN or infinite
)

// Len returns the number of points.
func (c *Chunk) Len() int { return int(c.count) }

// Plain reports that the steps never fall and the values are finite, so that the
// four summary points outline the chunk.
func (c *Chunk) Plain() bool { return c.flags&(flagFalls|flagNonFinite) == 0 }

// A chunk's first point lives in its summary. Each further one is a control
// byte and three fields of the widths that it gives:
//
//	bits 0-2  step: change of the difference, zigzag, 0-6 or 8 bytes
//	bits 3-5  wall time: the same, over the float's bits
//	bits 6-7  value: a float32, a float64, or the one before
const (
	valueFloat32 = iota << 6
	valueFloat64
	valueRepeated

	// padding follows every chunk's bytes, so that fields can be moved eight bytes at a time.
	padding = 32
)

var (
	fieldWidth = [8]int{0, 1, 2, 3, 4, 5, 6, 8}
	fieldMask  = [8]uint64{0, 1<<8 - 1, 1<<16 - 1, 1<<24 - 1, 1<<32 - 1, 1<<40 - 1, 1<<48 - 1, math.MaxUint64}

	errChunkShort = errors.New("a stored chunk is shorter than its summary says")
)

func zigzag(n int64) uint64   { return uint64(n<<1 ^ n>>63) }
func unzigzag(n uint64) int64 { return int64(n>>1) ^ -int64(n&1) }

// decode fills into with the chunk's points from its padded bytes.
func (c *Chunk) decode(data []byte, into []Point) error {
	into[0] = c.First
	step, wall, value := c.First.Step, int64(math.Float64bits(c.First.Wall)), c.First.Value
	var stepDelta, wallDelta int64
	at := 0
	for i := 1; i < len(into); i++ {
		if at >= int(c.size) {
			return errChunkShort
		}
		control := data[at]
		at++
		stepDelta += unzigzag(binary.LittleEndian.Uint64(data[at:]) & fieldMask[control&7])
		at += fieldWidth[control&7]
		wallDelta += unzigzag(binary.LittleEndian.Uint64(data[at:]) & fieldMask[control>>3&7])
		at += fieldWidth[control>>3&7]
		switch control & 0xc0 {
		case valueFloat32:
			value = float64(math.Float32frombits(binary.LittleEndian.Uint32(data[at:])))
			at += 4
		case valueFloat64:
			value = math.Float64frombits(binary.LittleEndian.Uint64(data[at:]))
			at += 8
		}
		step += stepDelta
		wall += wallDelta
		into[i] = Point{Step: step, Wall: math.Float64frombits(uint64(wall)), Value: value}
	}
	return nil
}
