package format

import (
	"bytes"
	"errors"
	"hash/crc32"
	"io"
)

// MaxLine is the most bytes in one line of a log that is text.
const MaxLine = 4 << 20

// Lines reads a text line by line.
type Lines struct {
	// Offset is where the next line starts.
	Offset int64
	// Ending ends a line.
	Ending byte
	// Separator, if set, is that of a table, in whose quoted cells a line may go on.
	Separator byte

	text         io.ReaderAt
	size         int64
	buffer, rest []byte
}

// The ways in which a line is not whole.
var (
	ErrUnended  = errors.New("the line has no end")
	ErrLongLine = errors.New("it is longer than the limit of 4 MiB")
)

// NewLines starts at an offset of a text that has size bytes.
func NewLines(text io.ReaderAt, size, offset int64) *Lines {
	return &Lines{text: text, size: size, Offset: offset, Ending: '\n'}
}

// Next returns a line without its ending, valid until the next call, or io.EOF. With ErrUnended it returns what is
// left of the text, and stays where it is. With ErrLongLine it has stepped over the line.
func (l *Lines) Next() ([]byte, error) {
	for dropped := int64(0); ; {
		if end := l.lineEnd(); end >= 0 {
			line := l.rest[:end]
			l.rest, l.Offset = l.rest[end+1:], l.Offset+dropped+int64(end)+1
			if dropped > 0 {
				return nil, ErrLongLine
			}
			return line, nil
		}
		if len(l.rest) >= MaxLine {
			dropped, l.rest = dropped+int64(len(l.rest)), nil
		}
		more, err := l.fill(l.Offset + dropped)
		switch {
		case err != nil:
			return nil, err
		case more:
		case dropped > 0:
			l.rest = nil
			return nil, ErrUnended
		case len(l.rest) > 0:
			return l.rest, ErrUnended
		default:
			return nil, io.EOF
		}
	}
}

func (l *Lines) lineEnd() int {
	end := bytes.IndexByte(l.rest, l.Ending)
	if end < 0 || l.Separator == 0 || bytes.IndexByte(l.rest[:end], '"') < 0 {
		return end
	}
	quoted, mayOpen := false, true
	for at, c := range l.rest {
		switch {
		case c == '"' && (quoted || mayOpen):
			quoted, mayOpen = !quoted, true
		case quoted:
		case c == l.Ending:
			return at
		default:
			mayOpen = c == l.Separator || c == ' ' && mayOpen
		}
	}
	return -1
}

// fill reads on after the rest, which starts at an offset. The buffer starts small, since most texts are only glanced at.
func (l *Lines) fill(offset int64) (more bool, err error) {
	const smallest, usual = 8 << 10, 256 << 10
	from := offset + int64(len(l.rest))
	if from >= l.size {
		return false, nil
	}
	if len(l.buffer) < usual || len(l.rest) > len(l.buffer)/2 && len(l.buffer) < MaxLine {
		l.buffer = make([]byte, min(int64(max(smallest, 2*len(l.buffer))), l.size-offset))
	}
	kept := copy(l.buffer, l.rest)
	n, err := l.text.ReadAt(l.buffer[kept:min(int64(len(l.buffer)), int64(kept)+l.size-from)], from)
	if l.rest = l.buffer[:kept+n]; errors.Is(err, io.EOF) {
		err = nil
	}
	return n > 0, err
}

// SumBefore returns a checksum of the last bytes before an offset, by which a format sees that a file was only appended to.
func (in Input) SumBefore(offset int64) (uint32, error) {
	const length = 1024
	data, err := in.ReadRange(max(offset-length, 0), offset)
	return crc32.ChecksumIEEE(data), err
}
