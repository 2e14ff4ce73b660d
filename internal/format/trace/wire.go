package trace

import "google.golang.org/protobuf/encoding/protowire"

// fields walks a protobuf message. Unlike generated code it allocates nothing,
// and hands over the readable part of a field that is cut off.
type fields struct {
	rest    []byte
	number  protowire.Number
	value   uint64 // of a numeric field
	bytes   []byte // of a length-delimited field
	damaged bool   // the message ended early or held something that is no field
}

func (f *fields) next() bool {
	if len(f.rest) == 0 {
		return false
	}
	number, kind, n := protowire.ConsumeTag(f.rest)
	if n < 0 {
		return f.fail()
	}
	f.number, f.value, f.bytes, f.rest = number, 0, nil, f.rest[n:]
	switch kind {
	case protowire.VarintType, protowire.BytesType:
		f.value, n = protowire.ConsumeVarint(f.rest)
	case protowire.Fixed64Type:
		f.value, n = protowire.ConsumeFixed64(f.rest)
	case protowire.Fixed32Type:
		_, n = protowire.ConsumeFixed32(f.rest)
	default:
		n = -1
	}
	if n < 0 {
		return f.fail()
	}
	f.rest = f.rest[n:]
	if kind == protowire.BytesType {
		size := min(f.value, uint64(len(f.rest)))
		f.damaged = f.damaged || size < f.value
		f.value, f.bytes, f.rest = 0, f.rest[:size], f.rest[size:]
	}
	return true
}

func (f *fields) fail() bool {
	f.damaged, f.rest = true, nil
	return false
}

// mapEntry splits an entry of a map from ids to messages.
func mapEntry(entry []byte) (key uint64, value []byte) {
	for f := (fields{rest: entry}); f.next(); {
		switch f.number {
		case 1:
			key = f.value
		case 2:
			value = f.bytes
		}
	}
	return key, value
}

// bytesField returns a message's first field of that number.
func bytesField(message []byte, number protowire.Number) []byte {
	for f := (fields{rest: message}); f.next(); {
		if f.number == number {
			return f.bytes
		}
	}
	return nil
}
