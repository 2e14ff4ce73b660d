package series

import (
	"runtime"
	"slices"
)

// Column is a list of points in the order in which they were written.
type Column struct {
	sealed []Chunk
	tail   Chunk
}

// Len returns the number of points.
func (c *Column) Len() int { return len(c.sealed)*ChunkSize + int(c.tail.count) }

// Chunks returns the number of chunks.
func (c *Column) Chunks() int { return (c.Len() + ChunkSize - 1) / ChunkSize }

// Chunk returns the chunk that starts at point n*ChunkSize.
func (c *Column) Chunk(n int) *Chunk {
	if n < len(c.sealed) {
		return &c.sealed[n]
	}
	return &c.tail
}

// First returns the point written first.
func (c *Column) First() Point { return c.Chunk(0).First }

// Last returns the point written last.
func (c *Column) Last() Point { return c.tail.Last }

// Cursor decodes chunks and remembers the latest. Its zero value is ready.
type Cursor struct {
	chunk   *Chunk
	points  []Point
	scratch []byte
}

// Decode returns a chunk's points. They are valid until the cursor's next use,
// and must not be changed.
func (cur *Cursor) Decode(chunk *Chunk) ([]Point, error) {
	if cur.chunk == chunk {
		return cur.points, nil
	}
	points, err := cur.decode(chunk)
	if err == nil {
		cur.chunk = chunk
	}
	return points, err
}

func (cur *Cursor) decode(chunk *Chunk) ([]Point, error) {
	cur.chunk = nil
	data, err := chunk.bytes(&cur.scratch)
	runtime.KeepAlive(chunk) // its extent in the spill file is reused once it is collected
	if err != nil {
		return nil, err
	}
	if cap(cur.points) < chunk.Len() {
		cur.points = make([]Point, chunk.Len(), min(2*chunk.Len(), ChunkSize))
	}
	cur.points = cur.points[:chunk.Len()]
	if err := chunk.decode(data, cur.points); err != nil {
		return nil, err
	}
	return cur.points, nil
}

// At returns a column's point by its index.
func (cur *Cursor) At(column *Column, index int) (Point, error) {
	chunk := column.Chunk(index / ChunkSize)
	switch index % ChunkSize {
	case 0:
		return chunk.First, nil
	case chunk.Len() - 1:
		return chunk.Last, nil
	}
	points, err := cur.Decode(chunk)
	if err != nil {
		return Point{}, err
	}
	return points[index%ChunkSize], nil
}

// StartsWith reports whether the column's first points are exactly another's, which is not empty.
func (c *Column) StartsWith(other *Column) (bool, error) {
	if other.Len() > c.Len() {
		return false, nil
	}
	for n := range other.sealed {
		if a, b := c.Chunk(n), other.Chunk(n); a.Key() != b.Key() || a.First.Bits() != b.First.Bits() {
			return false, nil
		}
	}
	var mine, theirs Cursor
	a, err := mine.Decode(c.Chunk(len(other.sealed)))
	if err != nil {
		return false, err
	}
	b, err := theirs.Decode(&other.tail)
	return err == nil && slices.EqualFunc(a[:len(b)], b, func(a, b Point) bool { return a.Bits() == b.Bits() }), err
}
