package tfevent

import "google.golang.org/protobuf/encoding/protowire"

// fields walks a protobuf message without allocating.
type fields struct {
	rest      []byte
	malformed bool

	number protowire.Number
	wire   protowire.Type
	bytes  []byte // of a length-delimited or fixed field
	bits   uint64 // of any other than a length-delimited one
}

func (f *fields) next() bool {
	if len(f.rest) == 0 {
		return false
	}
	var n int
	if f.number, f.wire, n = protowire.ConsumeTag(f.rest); n > 0 {
		f.rest = f.rest[n:]
		n = f.consumeValue()
	}
	if n < 0 {
		f.rest, f.malformed = nil, true
		return false
	}
	f.rest = f.rest[n:]
	return true
}

func (f *fields) consumeValue() (n int) {
	switch f.wire {
	case protowire.VarintType:
		f.bits, n = protowire.ConsumeVarint(f.rest)
	case protowire.BytesType:
		f.bytes, n = protowire.ConsumeBytes(f.rest)
		return n
	case protowire.Fixed32Type:
		var bits uint32
		bits, n = protowire.ConsumeFixed32(f.rest)
		f.bits = uint64(bits)
	case protowire.Fixed64Type:
		f.bits, n = protowire.ConsumeFixed64(f.rest)
	default:
		return -1 // no event has groups
	}
	f.bytes = f.rest[:max(n, 0)]
	return n
}

func (f *fields) is(number protowire.Number, wire protowire.Type) bool {
	return f.number == number && f.wire == wire
}

func (f *fields) isMessage(number protowire.Number) bool { return f.is(number, protowire.BytesType) }
