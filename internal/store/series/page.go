package series

import "sync"

// pageSize makes a page fill one of the allocator's sizes.
const pageSize = 384 - 16

// page holds some bytes of an open chunk. A file may have thousands of those, so they take little more than
// they need, and are used again.
type page struct {
	earlier *page
	used    int
	data    [pageSize]byte
}

var pagePool = sync.Pool{New: func() any { return new(page) }}

// write appends bytes to the pages that end in p, which may be nil, and returns their new last.
func (p *page) write(data []byte) *page {
	for len(data) > 0 {
		if p == nil || p.used == pageSize {
			next := pagePool.Get().(*page)
			next.earlier, next.used, p = p, 0, next
		}
		n := copy(p.data[p.used:], data)
		p.used, data = p.used+n, data[n:]
	}
	return p
}

// copyTo fills out, which has their exact length, with the bytes of all pages up to p.
func (p *page) copyTo(out []byte) {
	for end := len(out); p != nil; p = p.earlier {
		end -= p.used
		copy(out[end:], p.data[:p.used])
	}
}

func (p *page) release() {
	for p != nil {
		earlier := p.earlier
		p.earlier = nil
		pagePool.Put(p)
		p = earlier
	}
}
