package trace

import (
	"encoding/binary"
	"sort"
	"sync"

	"github.com/klauspost/compress/snappy"
)

// Arg is one named value of an event.
type Arg struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// Args returns everything that the file says about a span.
func (t *Trace) Args(ref Ref) []Arg {
	id := t.Span(ref).args
	if id == 0 {
		return nil
	}
	return t.Tracks[ref.Track].decodeArgs(t.args.get(id))
}

// Arg returns one of a span's values, or "".
func (t *Trace) Arg(ref Ref, key string) string {
	for _, arg := range t.Args(ref) {
		if arg.Key == key {
			return arg.Value
		}
	}
	return ""
}

const argBlockSize = 64 << 10

// argStore keeps events' arguments as the file wrote them, compressed in
// blocks. They are most of a trace's bytes and are rarely looked at.
type argStore struct {
	blocks  []argBlock
	pending []byte
	scratch []byte
	count   uint32
	bytes   int64

	mutex       sync.Mutex
	cachedBlock int
	cached      []byte
}

type argBlock struct {
	last uint32 // the id of its last record
	data []byte
}

func (s *argStore) add(record []byte) uint32 {
	if len(record) == 0 {
		return 0
	}
	s.pending = append(binary.AppendUvarint(s.pending, uint64(len(record))), record...)
	s.count++
	if len(s.pending) >= argBlockSize {
		s.seal()
	}
	return s.count
}

func (s *argStore) seal() {
	if len(s.pending) == 0 {
		return
	}
	s.scratch = snappy.Encode(s.scratch[:cap(s.scratch)], s.pending)
	s.blocks = append(s.blocks, argBlock{last: s.count, data: append([]byte(nil), s.scratch...)})
	s.bytes += int64(len(s.scratch))
	s.pending = s.pending[:0]
}

func (s *argStore) get(id uint32) []byte {
	index := sort.Search(len(s.blocks), func(i int) bool { return s.blocks[i].last >= id })
	s.mutex.Lock()
	if s.cached == nil || s.cachedBlock != index {
		s.cached, _ = snappy.Decode(nil, s.blocks[index].data) // seal wrote it, so it decodes
		s.cachedBlock = index
	}
	data := s.cached
	s.mutex.Unlock()

	at := uint32(1)
	if index > 0 {
		at = s.blocks[index-1].last + 1
	}
	for ; ; at++ {
		size, n := binary.Uvarint(data)
		if at == id {
			return data[n : n+int(size)]
		}
		data = data[n+int(size):]
	}
}
