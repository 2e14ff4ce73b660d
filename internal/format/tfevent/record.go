// Package tfevent reads TensorBoard's event files: the record framing, and one
// normal form for the encodings of every writer.
package tfevent

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"sync"
)

// A record is its payload's length (8 bytes), that length's checksum (4), the
// payload, and the payload's checksum (4).
const (
	headerSize = 12
	// Overhead is what the framing adds to a payload.
	Overhead = headerSize + 4
	// MaxRecord is the largest payload that is read.
	MaxRecord = 256 << 20

	bufferSize = 256 << 10
	// heldSize is the largest payload that is held while a file is indexed.
	heldSize = 4 << 20
)

// Damage tells why the bytes at some offset are not an event.
type Damage uint8

// The kinds of damage.
const (
	CutShort Damage = iota + 1
	Zeros
	BadLength
	BadChecksum
	TooLarge
	NotAnEvent
	TooManyValues
)

func (d Damage) Error() string {
	switch d {
	case CutShort:
		return "a record is cut short"
	case Zeros:
		return "zeros stand where a record should start"
	case BadLength:
		return "a record's length fails its checksum"
	case BadChecksum:
		return "a record's content fails its checksum"
	case TooLarge:
		return "a record is larger than the limit of 256 MB"
	case TooManyValues:
		return "a record is sound, but holds more than the limit of 262,144 values or 32 MB of small ones"
	default:
		return "a record holds no valid event"
	}
}

func payloadLength(header []byte) (int, error) {
	length, sum := binary.LittleEndian.Uint64(header), binary.LittleEndian.Uint32(header[8:])
	switch {
	case length == 0 && sum == 0:
		return 0, Zeros
	case lengthSum(header) != sum:
		return 0, BadLength
	case length > MaxRecord:
		return 0, TooLarge
	}
	return int(length), nil
}

// readRecord returns the checked payload of the record at an offset, in a file of the given size.
// It first asks admit whether a payload of that length may be held.
func readRecord(file io.ReaderAt, size, offset int64, admit func(length int) error) ([]byte, error) {
	// Most records fit in the first read.
	r := Reader{file: file, size: size, base: offset, buffer: make([]byte, 0, 4096), whole: true}
	if err := r.fill(headerSize); err != nil {
		return nil, err
	}
	length, err := payloadLength(r.buffer)
	if err == nil && int64(length+Overhead) <= size-offset {
		err = admit(length)
	}
	if err != nil {
		return nil, err
	}
	return r.Next()
}

var bufferPool = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// Reader reads records in order and checks both of their checksums.
type Reader struct {
	// Heartbeat, if set, is called now and then during a long search for a record.
	Heartbeat func()

	file   io.ReaderAt
	size   int64
	buffer []byte // the file's bytes from base on
	base   int64
	at     int
	whole  bool // return payloads of any size whole, and do not read ahead
	pooled *[bufferSize]byte
	wasted int64 // bytes read in vain by Resync
}

// NewReader reads the first size bytes of a file. Close it after use.
func NewReader(file io.ReaderAt, size int64) *Reader {
	pooled := bufferPool.Get().(*[bufferSize]byte)
	return &Reader{file: file, size: size, buffer: pooled[:0], pooled: pooled}
}

// Close releases the reader's buffer, and with it every payload that it returned.
func (r *Reader) Close() {
	bufferPool.Put(r.pooled)
	*r = Reader{}
}

// Offset returns where the next record starts.
func (r *Reader) Offset() int64 { return r.base + int64(r.at) }

// MoveTo makes the next record start at offset.
func (r *Reader) MoveTo(offset int64) {
	if offset >= r.base && offset <= r.base+int64(len(r.buffer)) {
		r.at = int(offset - r.base)
		return
	}
	r.buffer, r.base, r.at = r.buffer[:0], offset, 0
}

// Next returns the next payload, valid until the reader's next use. At the end
// it returns io.EOF. A large payload comes as its outline. After any error, a Damage for one, the reader has not moved.
func (r *Reader) Next() ([]byte, error) {
	if r.Offset() >= r.size {
		return nil, io.EOF
	}
	if err := r.fill(headerSize); err != nil {
		return nil, err
	}
	length, err := payloadLength(r.buffer[r.at:])
	if err != nil {
		return nil, err
	}
	if length > heldSize && !r.whole {
		return r.nextOutline(length)
	}
	if err := r.fill(length + Overhead); err != nil {
		return nil, err
	}
	return r.take(r.buffer[r.at:], length)
}

func (r *Reader) take(record []byte, length int) ([]byte, error) {
	payload := record[headerSize : headerSize+length]
	if checksum(payload) != binary.LittleEndian.Uint32(record[headerSize+length:]) {
		return nil, BadChecksum
	}
	r.at += length + Overhead
	return payload, nil
}

// Sum returns the checksum stored after a payload that this package returned.
func Sum(payload []byte) uint32 {
	return binary.LittleEndian.Uint32(payload[len(payload) : len(payload)+4])
}

// fill makes the next n bytes available. It never allocates for bytes that the file lacks.
func (r *Reader) fill(n int) error {
	rest := r.buffer[r.at:]
	if len(rest) >= n {
		return nil
	}
	remaining := r.size - r.Offset()
	if int64(n) > remaining {
		return CutShort
	}
	buffer := r.buffer[:cap(r.buffer)]
	if n > len(buffer) && r.whole {
		buffer = make([]byte, n)
	} else if n > len(buffer) {
		buffer = make([]byte, n+n/4)
	}
	buffer = buffer[:min(int64(len(buffer)), remaining)]
	kept := copy(buffer, rest)
	r.base, r.at = r.Offset(), 0
	read, err := r.file.ReadAt(buffer[kept:], r.base+int64(kept))
	r.buffer = buffer[:kept+read]
	switch {
	case len(r.buffer) >= n:
		return nil
	case err == nil || errors.Is(err, io.EOF):
		return CutShort // the file shrank
	}
	return err
}

// Resync moves past the damaged record at the current offset, to the next
// whole record that accept takes. If there is none, it stays and returns false.
func (r *Reader) Resync(accept func(payload []byte) bool) (bool, error) {
	start := r.Offset()
	// The bound keeps a file full of false headers from taking quadratic time.
	for from := start + 1; r.wasted < 4*r.size+MaxRecord; from++ {
		r.MoveTo(from)
		length, err := r.findHeader()
		if errors.Is(err, CutShort) {
			break
		}
		from = r.Offset()
		var payload []byte
		if err == nil {
			payload, err = r.Next()
		}
		if err == nil && accept(payload) {
			r.MoveTo(from)
			return true, nil
		}
		if _, damaged := errors.AsType[Damage](err); err != nil && !damaged {
			r.MoveTo(start)
			return false, err
		}
		if !errors.Is(err, CutShort) {
			r.wasted += int64(length)
		}
	}
	r.MoveTo(start)
	return false, nil
}

func (r *Reader) findHeader() (length int, err error) {
	for searched := r.Offset(); ; {
		if r.Heartbeat != nil && r.Offset()-searched >= bufferSize {
			r.Heartbeat()
			searched = r.Offset()
		}
		if err := r.fill(Overhead); err != nil {
			return 0, err
		}
		if r.skipZeros() {
			continue
		}
		for ; r.at+Overhead <= len(r.buffer); r.at++ {
			header := r.buffer[r.at:]
			if claimed := binary.LittleEndian.Uint64(header); claimed == 0 || claimed > MaxRecord {
				continue
			}
			if length, err := payloadLength(header); err == nil {
				return length, nil
			}
		}
	}
}

var zeros [4096]byte

// sparse is a file that can tell where its next stored byte is, from an offset on.
type sparse interface{ NextData(offset int64) int64 }

// skipZeros moves over whole pages of zeros, and over a hole that follows them. It
// stops a little early, since a length may start with zeros. It reports whether it moved.
func (r *Reader) skipZeros() bool {
	end := r.at
	for bytes.HasPrefix(r.buffer[end:], zeros[:]) {
		end += len(zeros)
	}
	if end == r.at {
		return false
	}
	next := r.base + int64(end)
	if file, ok := r.file.(sparse); ok && len(r.buffer)-end < len(zeros) {
		next = max(next, min(file.NextData(next), r.size))
	}
	r.MoveTo(next - headerSize)
	if len(r.buffer)-r.at < len(zeros) {
		r.buffer, r.base, r.at = r.buffer[:0], r.Offset(), 0 // too little is left to judge by
	}
	return true
}
