package series

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// Builder appends points to a column. Columns taken from it stay as they were.
type Builder struct {
	packer    *Packer
	sealed    []Chunk
	open      Chunk
	page      *page // the last of those that hold the open chunk's bytes
	stepDelta int64
	wallDelta int64
}

// Resume makes the builder continue a column, which may be empty. A column has
// one continuation: resume only the latest that was taken.
func (b *Builder) Resume(packer *Packer, column *Column) error {
	*b = Builder{packer: packer, sealed: column.sealed}
	if column.tail.count == 0 {
		return nil
	}
	points, err := packer.cursor.decode(&column.tail)
	for _, point := range points {
		b.Append(point)
	}
	return err
}

// Append adds a point.
func (b *Builder) Append(p Point) {
	c := &b.open
	if c.count == 0 || c.count == ChunkSize {
		b.begin(p)
		return
	}
	if b.page == nil || b.page.used > pageSize-padding {
		b.page = b.page.next()
	}
	out := (*[padding]byte)(b.page.data[b.page.used:])

	stepDelta := p.Step - c.Last.Step
	wallDelta := int64(math.Float64bits(p.Wall) - math.Float64bits(c.Last.Wall))
	stepField, wallField := zigzag(stepDelta-b.stepDelta), zigzag(wallDelta-b.wallDelta)
	b.stepDelta, b.wallDelta = stepDelta, wallDelta
	stepCode, wallCode := min((bits.Len64(stepField)+7)>>3, 7), min((bits.Len64(wallField)+7)>>3, 7)
	binary.LittleEndian.PutUint64(out[1:], stepField)
	at := 1 + fieldWidth[stepCode&7]
	binary.LittleEndian.PutUint64(out[at:], wallField)
	at += fieldWidth[wallCode&7]

	control := byte(stepCode | wallCode<<3)
	switch narrow := float32(p.Value); math.Float64bits(p.Value) {
	case math.Float64bits(c.Last.Value):
		control |= valueRepeated
	case math.Float64bits(float64(narrow)):
		binary.LittleEndian.PutUint32(out[at:], math.Float32bits(narrow))
		at += 4
	default:
		control |= valueFloat64
		binary.LittleEndian.PutUint64(out[at:], math.Float64bits(p.Value))
		at += 8
	}
	out[0] = control

	if p.Step < c.Last.Step {
		c.flags |= flagFalls
	}
	b.page.used += at
	c.size += uint16(at)
	c.count++
	c.Last = p
	if !(p.Value >= c.Low.Value && p.Value <= c.High.Value) {
		c.widen(p)
	}
}

func (b *Builder) begin(p Point) {
	if b.open.count == ChunkSize {
		b.sealed = append(b.sealed, b.packer.pack(b.open, b.page))
		b.Release()
	}
	b.open = Chunk{First: p, Last: p, Low: Point{Value: math.Inf(1)}, High: Point{Value: math.Inf(-1)}, count: 1}
	b.open.widen(p)
	b.stepDelta, b.wallDelta = 0, 0
}

func (c *Chunk) widen(p Point) {
	if math.IsNaN(p.Value) || math.IsInf(p.Value, 0) {
		c.flags |= flagNonFinite
		return
	}
	if p.Value < c.Low.Value {
		c.Low = p
	}
	if p.Value > c.High.Value {
		c.High = p
	}
}

// Release gives up the open chunk's bytes. Call it after the last use.
func (b *Builder) Release() {
	b.page.release()
	b.page = nil
}

// Column returns the points so far; they are readable after the packer's next
// Flush. With growing set, the last chunk gets memory of its own, so that
// replacing it frees it.
func (b *Builder) Column(growing bool) Column {
	if growing {
		return Column{b.sealed, loose(b.open, b.page)}
	}
	return Column{b.sealed, b.packer.pack(b.open, b.page)}
}
