package series

import (
	"math/bits"
	"os"
	"runtime"
	"sync"
	"unsafe"
)

// Store decides where new chunks live: in memory while within its budget, and
// after that in an unlinked private file.
type Store struct {
	budget int64
	dirs   []string

	lock     sync.Mutex
	resident int64
	spill    *Backing
	file     *os.File
	end      int64
	free     map[int][]int64 // offsets of released extents, by their size
	err      error
}

// NewStore returns a store that keeps about budget bytes in memory and spills
// into the first of dirs that takes a file. A budget of 0 is unlimited.
func NewStore(budget int64, dirs ...string) *Store {
	return &Store{budget: budget, dirs: dirs, free: map[int][]int64{}}
}

// NewPacker returns a packer that keeps its chunks in the store.
func (s *Store) NewPacker() *Packer { return &Packer{store: s} }

// Err tells why chunks beyond the budget are being kept in memory, if they are.
func (s *Store) Err() error {
	s.lock.Lock()
	defer s.lock.Unlock()
	return s.err
}

type extent struct {
	resident int64
	offset   int64
	size     int // 0 if nothing is in the file
}

func (s *Store) keep(b *block, data []byte, chunks int) {
	// Summaries stay in memory either way, in slices that have room to grow.
	place := extent{resident: int64(chunks) * int64(unsafe.Sizeof(Chunk{})) * 5 / 4}
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.budget > 0 && s.resident+int64(len(data)) > s.budget {
		s.err = s.write(data, &place)
	}
	if place.size > 0 {
		b.backing, b.offset = s.spill, place.offset
	} else {
		b.data = padded(data)
		place.resident += int64(len(data))
	}
	s.resident += place.resident
	runtime.AddCleanup(b, s.release, place)
}

func (s *Store) write(data []byte, place *extent) error {
	if err := s.openSpill(); err != nil {
		return err
	}
	// Few distinct sizes, so that released extents get used again.
	unit := max(512, 1<<bits.Len(uint(len(data)))/16)
	size := (len(data) + unit - 1) / unit * unit
	offset, free := s.end, s.free[size]
	if len(free) > 0 {
		offset = free[len(free)-1]
	}
	if _, err := s.file.WriteAt(data, offset); err != nil {
		return err
	}
	if len(free) > 0 {
		s.free[size] = free[:len(free)-1]
	} else {
		s.end += int64(size)
	}
	place.offset, place.size = offset, size
	return nil
}

func (s *Store) openSpill() (err error) {
	if s.file != nil {
		return nil
	}
	err = os.ErrNotExist
	for _, dir := range s.dirs {
		if s.file, err = os.CreateTemp(dir, ".tbgo-spill-"); err == nil {
			s.spill = &Backing{File: s.file}
			return os.Remove(s.file.Name())
		}
	}
	return err
}

func (s *Store) release(place extent) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.resident -= place.resident
	if place.size > 0 {
		s.free[place.size] = append(s.free[place.size], place.offset)
	}
}
