package tfevent

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"

	"google.golang.org/protobuf/encoding/protowire"
)

// The outline of a payload is the same event with its large images, strings and tensors emptied.
// It is all that an index needs, so a large record is never held while a file is being indexed.

const (
	// maxKeptField is the longest field that an outline keeps as it is.
	maxKeptField = 8 << 10
	// maxOutline bounds a record of very many small fields.
	maxOutline = 32 << 20
)

// containers says which fields of a message hold messages that an index looks into.
type containers map[protowire.Number]containers

var eventContainers = containers{
	5: {1: {4: {}, 5: {}, 6: {}, 8: {}, 9: {1: {}}}}, // a summary's values: image, histogram, audio, tensor and metadata
	8: {},                                            // run metadata
}

// nextOutline checks the next record without holding it, and moves past it.
func (r *Reader) nextOutline(length int) ([]byte, error) {
	if int64(length+Overhead) > r.size-r.Offset() {
		return nil, CutShort
	}
	record := io.NewSectionReader(r.file, r.Offset()+headerSize, int64(length)+4)
	crc := crc32.New(castagnoli)
	payload := bufio.NewReaderSize(io.TeeReader(io.LimitReader(record, int64(length)), crc), bufferSize)
	outline, damage := appendOutline(nil, payload, length, eventContainers)
	_, err := io.Copy(io.Discard, payload)
	var stored [4]byte
	if err == nil {
		_, err = io.ReadFull(record, stored[:])
	}
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return nil, CutShort // the file shrank
	case err != nil:
		return nil, err
	case mask(crc.Sum32()) != binary.LittleEndian.Uint32(stored[:]):
		return nil, BadChecksum
	case damage != nil:
		return nil, damage
	}
	r.MoveTo(r.Offset() + int64(length+Overhead))
	return append(outline, stored[:]...)[:len(outline)], nil // Sum finds the checksum after it
}

func appendOutline(out []byte, in *bufio.Reader, length int, nested containers) ([]byte, error) {
	for length > 0 {
		head, _ := in.Peek(min(length, 2*binary.MaxVarintLen64)) // A short one fails below.
		number, wire, tagSize := protowire.ConsumeTag(head)
		if tagSize < 0 {
			return nil, NotAnEvent
		}
		headSize, bodySize := protowire.ConsumeFieldValue(number, wire, head[tagSize:]), uint64(0)
		if wire == protowire.BytesType {
			bodySize, headSize = protowire.ConsumeVarint(head[tagSize:])
		}
		if headSize < 0 || bodySize > uint64(length-tagSize-headSize) {
			return nil, NotAnEvent
		}
		_, _ = in.Discard(tagSize + headSize) // It was peeked.
		length -= tagSize + headSize + int(bodySize)
		if wire != protowire.BytesType {
			out = append(out, head[:tagSize+headSize]...)
		} else {
			body, err := outlineOfField(in, int(bodySize), nested[number])
			if err != nil {
				return nil, err
			}
			out = protowire.AppendBytes(protowire.AppendTag(out, number, wire), body)
		}
		if len(out) > maxOutline {
			return nil, TooManyValues
		}
	}
	return out, nil
}

func outlineOfField(in *bufio.Reader, size int, nested containers) (body []byte, err error) {
	switch {
	case size > maxKeptField && nested != nil:
		return appendOutline(nil, in, size, nested)
	case size <= maxKeptField:
		body = make([]byte, size)
		_, err = io.ReadFull(in, body)
	default:
		_, err = in.Discard(size)
	}
	if err != nil {
		return nil, NotAnEvent // Reading the rest tells the true cause.
	}
	return body, nil
}
