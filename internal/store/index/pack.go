package index

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"hash/crc32"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// A pack is one immutable cache file that holds many indexes:
//
//	for each index: its chunks' bytes, then its summary (File.encode)
//	for each index: key (16), offset (8), chunk bytes (8), summary bytes (8), summary checksum (4)
//	number of indexes (4), checksum of their list (4), packMagic (8)
//
// A note is stored as a summary without chunks. Chunks carry their own checksums. Any change of layout or of what is indexed
// needs a new version in packMagic.
const (
	packMagic     = "tbgoidx11"
	packSuffix    = ".pack"
	packEntrySize = 16 + 8 + 8 + 8 + 4
	packFootSize  = 4 + 4 + len(packMagic)
)

type pathKey [16]byte

func keyOf(path string) pathKey {
	sum := sha256.Sum256([]byte(path))
	return pathKey(sum[:16])
}

// noteKey is no path's, since none starts so.
func noteKey(name string) pathKey { return keyOf("\x00" + name) }

type packEntry struct {
	pack                          *pack
	key                           pathKey
	offset, dataSize, summarySize int64
	sum                           uint32
}

type pack struct {
	path    string
	size    int64
	usedAt  time.Time
	entries []packEntry

	// lock guards what follows.
	lock    sync.Mutex
	file    *os.File // nil while it is not in use
	readers int
	closing *time.Timer
	touched bool
}

func readPack(path string) (*pack, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	p := &pack{path: path, size: info.Size(), usedAt: info.ModTime()}
	return p, p.readEntries(file)
}

func (p *pack) readEntries(file io.ReaderAt) error {
	foot := make([]byte, packFootSize)
	end := p.size - int64(packFootSize)
	if _, err := file.ReadAt(foot, end); err != nil || string(foot[8:]) != packMagic {
		return errMalformed
	}
	listSize := int64(binary.LittleEndian.Uint32(foot)) * packEntrySize
	if end -= listSize; end < 0 {
		return errMalformed
	}
	list := make([]byte, listSize)
	if _, err := file.ReadAt(list, end); err != nil || crc32.ChecksumIEEE(list) != binary.LittleEndian.Uint32(foot[4:]) {
		return errMalformed
	}
	for ; len(list) > 0; list = list[packEntrySize:] {
		number := func(at int) int64 { return int64(min(binary.LittleEndian.Uint64(list[at:]), uint64(p.size))) }
		entry := packEntry{
			pack: p, key: pathKey(list[:16]), offset: number(16), dataSize: number(24), summarySize: number(32), sum: binary.LittleEndian.Uint32(list[40:]),
		}
		if entry.offset+entry.dataSize+entry.summarySize > end {
			return errMalformed
		}
		p.entries = append(p.entries, entry)
	}
	return nil
}

// A pack stays open for a moment after a read, unless too many already do.
const (
	packLinger   = 500 * time.Millisecond
	maxOpenPacks = 4
)

var openPacks atomic.Int32

// ReadAt opens the pack for the read. If it has been evicted meanwhile, its chunks are recovered from the logs.
func (p *pack) ReadAt(into []byte, offset int64) (int, error) {
	file, err := p.acquire()
	if err != nil {
		return 0, err
	}
	defer p.release()
	return file.ReadAt(into, offset)
}

func (p *pack) acquire() (*os.File, error) {
	p.lock.Lock()
	defer p.lock.Unlock()
	if p.file == nil {
		file, err := os.Open(p.path)
		if err != nil {
			return nil, err
		}
		p.file = file
		openPacks.Add(1)
	}
	if !p.touched {
		p.touched = true
		_ = os.Chtimes(p.path, time.Time{}, time.Now()) // Eviction goes by this time.
	}
	p.readers++
	return p.file, nil
}

func (p *pack) release() {
	p.lock.Lock()
	p.readers--
	crowded := openPacks.Load() > maxOpenPacks
	if !crowded && p.closing == nil {
		p.closing = time.AfterFunc(packLinger, p.close)
	}
	p.lock.Unlock()
	if crowded {
		p.close()
	}
}

// close closes the file unless it is being read.
func (p *pack) close() {
	p.lock.Lock()
	defer p.lock.Unlock()
	p.closing = nil
	if p.file != nil && p.readers == 0 {
		_ = p.file.Close()
		p.file = nil
		openPacks.Add(-1)
	}
}

type packWriter struct {
	ctx     context.Context
	out     *bufio.Writer
	written int64
	list    []byte
	summary []byte
}

func (w *packWriter) Write(data []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := w.out.Write(data)
	w.written += int64(n)
	return n, err
}

func (w *packWriter) add(file *File) (err error) {
	entry := packEntry{key: keyOf(file.CacheName()), offset: w.written}
	if w.summary, err = file.encode(w.summary[:0], w); err != nil {
		return err
	}
	entry.dataSize, entry.summarySize, entry.sum = w.written-entry.offset, int64(len(w.summary)), crc32.ChecksumIEEE(w.summary)
	w.addToList(entry)
	_, err = w.Write(w.summary)
	return err
}

func (w *packWriter) addNote(name string, note []byte) error {
	w.addToList(packEntry{key: noteKey(name), offset: w.written, summarySize: int64(len(note)), sum: crc32.ChecksumIEEE(note)})
	_, err := w.Write(note)
	return err
}

func (w *packWriter) copyFrom(file io.ReaderAt, entry packEntry) error {
	section := io.NewSectionReader(file, entry.offset, entry.dataSize+entry.summarySize)
	entry.offset = w.written
	w.addToList(entry)
	_, err := io.CopyN(w, section, section.Size())
	return err
}

func (w *packWriter) addToList(entry packEntry) {
	w.list = append(w.list, entry.key[:]...)
	for _, number := range []int64{entry.offset, entry.dataSize, entry.summarySize} {
		w.list = binary.LittleEndian.AppendUint64(w.list, uint64(number))
	}
	w.list = binary.LittleEndian.AppendUint32(w.list, entry.sum)
}

func (w *packWriter) finish() error {
	foot := binary.LittleEndian.AppendUint32(nil, uint32(len(w.list)/packEntrySize))
	foot = binary.LittleEndian.AppendUint32(foot, crc32.ChecksumIEEE(w.list))
	if _, err := w.Write(append(append(w.list, foot...), packMagic...)); err != nil {
		return err
	}
	return w.out.Flush()
}
