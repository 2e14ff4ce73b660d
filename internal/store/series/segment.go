package series

// Segment is a stretch of a column in which the steps rise.
type Segment struct {
	Span
	First, Last Point
}

// Segments splits the column wherever a step does not rise. It leaves out each
// lone point that the next one replaces at the same step, so a tag logged a
// million times at step 0 has one segment.
func (c *Column) Segments() ([]Segment, error) {
	var segments []Segment
	add := func(index int, p Point) {
		if n := len(segments); n > 0 {
			last := &segments[n-1]
			if last.To == index && p.Step > last.Last.Step {
				last.To, last.Last = index+1, p
				return
			}
			if last.Len() == 1 && p.Step == last.Last.Step && p.Wall >= last.Last.Wall {
				segments = segments[:n-1]
			}
		}
		segments = append(segments, Segment{Span{c, index, index + 1}, p, p})
	}

	var cursor Cursor
	for n := range c.Chunks() {
		chunk, start := c.Chunk(n), n*ChunkSize
		switch {
		case chunk.flags&flagUnsorted == 0:
			add(start, chunk.First)
			last := &segments[len(segments)-1]
			last.To, last.Last = start+chunk.Len(), chunk.Last
		case chunk.flags&flagUneven == 0:
			add(start, chunk.First)
			add(start+chunk.Len()-1, chunk.Last)
		default:
			points, err := cursor.Decode(chunk)
			if err != nil {
				return nil, err
			}
			for i, p := range points {
				add(start+i, p)
			}
		}
	}
	return segments, nil
}
