package series

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// batchSize is how many points are encoded together, with the encoder's state in registers. In a file
// of thousands of columns, that state has also left the processor's cache by a column's next point.
const batchSize = 16

// Builder appends points to a column. Columns taken from it stay as they were.
type Builder struct {
	waiting int
	batch   [batchSize]Point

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
	b.batch[b.waiting] = p
	if b.waiting++; b.waiting == batchSize {
		b.addBatch()
	}
}

func (b *Builder) addBatch() {
	points := b.batch[:b.waiting]
	b.waiting = 0
	for len(points) > 0 {
		if b.open.count == 0 || b.open.count == ChunkSize {
			b.begin(points[0])
			points = points[1:]
		}
		fitting := points[:min(len(points), ChunkSize-b.open.Len())]
		encoded := b.encode(fitting)
		b.page = b.page.write(encoded)
		b.open.size += uint16(len(encoded))
		b.open.extend(fitting)
		points = points[len(fitting):]
	}
}

// encode returns the bytes of points that follow the open chunk's last. They are valid until the packer's next use.
func (b *Builder) encode(points []Point) []byte {
	out, at := &b.packer.encoded, uint(0)
	step, wall, value := b.open.Last.Step, math.Float64bits(b.open.Last.Wall), math.Float64bits(b.open.Last.Value)
	stepDelta, wallDelta := b.stepDelta, b.wallDelta
	for i := range points {
		p := &points[i]
		stepField, wallField := zigzag(p.Step-step-stepDelta), zigzag(int64(math.Float64bits(p.Wall)-wall)-wallDelta)
		stepDelta, wallDelta = p.Step-step, int64(math.Float64bits(p.Wall)-wall)
		step, wall = p.Step, math.Float64bits(p.Wall)

		start, control := at, byte(0)
		at++
		if stepField != 0 {
			control = codeOfLength[bits.Len64(stepField)]
			binary.LittleEndian.PutUint64(out[at%maxBatchBytes:], stepField)
			at += uint(fieldWidth[control&7])
		}
		wallCode := codeOfLength[bits.Len64(wallField)]
		binary.LittleEndian.PutUint64(out[at%maxBatchBytes:], wallField)
		control, at = control|wallCode<<3, at+uint(fieldWidth[wallCode&7])

		switch narrow := float32(p.Value); math.Float64bits(p.Value) {
		case value:
			control |= valueRepeated
		case math.Float64bits(float64(narrow)):
			binary.LittleEndian.PutUint32(out[at%maxBatchBytes:], math.Float32bits(narrow))
			at += 4
		default:
			control |= valueFloat64
			binary.LittleEndian.PutUint64(out[at%maxBatchBytes:], math.Float64bits(p.Value))
			at += 8
		}
		out[start%maxBatchBytes], value = control, math.Float64bits(p.Value)
	}
	b.stepDelta, b.wallDelta = stepDelta, wallDelta
	return out[:at]
}

// maxBatchBytes is a power of two that no batch's bytes reach. Taking offsets modulo it spares their bounds checks.
const maxBatchBytes = batchSize * 32

// codeOfLength gives the code of the narrowest field that holds a number of bits.
var codeOfLength = func() (codes [65]byte) {
	for length := range codes {
		codes[length] = byte(min((length+7)/8, 7))
	}
	return codes
}()

// extend takes further points into the chunk's summary.
func (c *Chunk) extend(points []Point) {
	step, low, high := c.Last.Step, c.Low.Value, c.High.Value
	for i := range points {
		p := &points[i]
		if p.Step < step {
			c.flags |= flagFalls
		}
		step = p.Step
		if !(p.Value >= low && p.Value <= high) {
			c.widen(*p)
			low, high = c.Low.Value, c.High.Value
		}
	}
	if len(points) > 0 {
		c.Last, c.count = points[len(points)-1], c.count+uint16(len(points))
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
	if !Finite(p.Value) {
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
	b.addBatch()
	if growing {
		return Column{b.sealed, loose(b.open, b.page)}
	}
	return Column{b.sealed, b.packer.pack(b.open, b.page)}
}
