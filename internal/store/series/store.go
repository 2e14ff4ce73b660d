package series

import (
	"errors"
	"io"
	"math/bits"
	"os"
	"runtime"
	"sync"
	"time"
	"unsafe"
)

// spillTimeout is how long a write may take before further chunks stay in memory instead of waiting too.
const spillTimeout = time.Second

var errSpillHangs = errors.New("the disk is not answering")

type spillFile interface {
	io.ReaderAt
	io.WriterAt
}

// Store decides where new chunks live: in memory while within its budget, and
// after that in an unlinked private file.
type Store struct {
	budget int64
	create func() (spillFile, error)

	// writing holds a token during each write. It guards the file and its backing.
	writing chan struct{}
	file    spillFile
	spill   *Backing

	// lock guards what follows. No I/O happens under it.
	lock     sync.Mutex
	resident int64
	end      int64
	free     map[int][]int64 // offsets of released extents, by their size
	err      error
}

// NewStore returns a store that keeps about budget bytes in memory and spills
// into the first of dirs that takes a file. A budget of 0 is unlimited.
func NewStore(budget int64, dirs ...string) *Store {
	create := func() (spillFile, error) { return createUnlinked(dirs) }
	return &Store{budget: budget, create: create, writing: make(chan struct{}, 1), free: map[int][]int64{}}
}

func createUnlinked(dirs []string) (_ spillFile, err error) {
	err = os.ErrNotExist
	for _, dir := range dirs {
		var file *os.File
		if file, err = os.CreateTemp(dir, ".tbgo-spill-"); err == nil {
			return file, os.Remove(file.Name())
		}
	}
	return nil, err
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
	place := s.reserve(len(data))
	var err error
	if place.size > 0 {
		b.backing, err = s.write(data, place.offset)
		b.offset = place.offset
	}
	// Summaries stay in memory either way, in slices that have room to grow.
	place.resident = int64(chunks) * int64(unsafe.Sizeof(Chunk{})) * 5 / 4
	if b.backing == nil {
		b.data = padded(data)
		place.resident += int64(len(data))
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	if place.size > 0 {
		s.err = err
	}
	s.resident += place.resident
	runtime.AddCleanup(b, s.release, place)
}

// reserve finds room in the file for data that is beyond the budget.
func (s *Store) reserve(length int) (place extent) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.budget == 0 || s.resident+int64(length) <= s.budget || errors.Is(s.err, errSpillHangs) && len(s.writing) > 0 {
		return place
	}
	// Few distinct sizes, so that released extents get used again.
	unit := max(512, 1<<bits.Len(uint(length))/16)
	place.size = (length + unit - 1) / unit * unit
	if free := s.free[place.size]; len(free) > 0 {
		place.offset = free[len(free)-1]
		s.free[place.size] = free[:len(free)-1]
	} else {
		place.offset = s.end
		s.end += int64(place.size)
	}
	return place
}

func (s *Store) write(data []byte, offset int64) (*Backing, error) {
	select {
	case s.writing <- struct{}{}:
		defer func() { <-s.writing }()
	case <-time.After(spillTimeout):
		return nil, errSpillHangs
	}
	if s.file == nil {
		file, err := s.create()
		if err != nil {
			return nil, err
		}
		s.file, s.spill = file, &Backing{File: file}
	}
	if _, err := s.file.WriteAt(data, offset); err != nil {
		return nil, err
	}
	return s.spill, nil
}

func (s *Store) release(place extent) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.resident -= place.resident
	if place.size > 0 {
		s.free[place.size] = append(s.free[place.size], place.offset)
	}
}
