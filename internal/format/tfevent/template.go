package tfevent

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"tbgo/internal/format"
)

// Training loops log their tags in a cycle, in records that differ only in time, step and values. So the next
// record most likely matches the template that followed last time, and needs no parsing. This is the hot path.

// maxTemplate is the longest body that gets a template. That is about 2,000 values in one event.
const maxTemplate = 64 << 10

// template is a record's body, after its time and step, with holes for its numbers.
type template struct {
	follower *template
	length   int
	// words cover the body eight bytes at a time. The last one ends with the body, and so may overlap.
	words []word
	slots []slot
}

type word struct{ bits, mask uint64 }

// slot is a hole for one float.
type slot struct {
	sink     format.Column
	at       int32
	isDouble bool
}

func (t *template) matches(body []byte) bool {
	if len(body) != t.length {
		return false
	}
	last := len(t.words) - 1
	differs := (binary.LittleEndian.Uint64(body[len(body)-8:]) ^ t.words[last].bits) & t.words[last].mask
	for i, w := range t.words[:last] {
		differs |= (binary.LittleEndian.Uint64(body[8*i:]) ^ w.bits) & w.mask
	}
	return differs == 0
}

// learn takes in a record that held only floats, whose places in the payload are in p.slots.
func (p *pass) learn(first *column, payload []byte) {
	wall, step, body, ok := SplitPrefix(payload)
	// A second time or step inside the body would override the first.
	if !ok || len(body) < 8 || len(body) > maxTemplate || wall != p.event.Wall || step != p.event.Step || !IsLoneSummary(body) {
		return
	}
	if first.template == nil || !first.template.matches(body) {
		first.template = newTemplate(body, p.slots, len(payload)-len(body))
	}
	p.previous.follower, p.previous = first.template, first.template
}

func newTemplate(body []byte, slots []slot, prefixLength int) *template {
	t := &template{length: len(body), words: make([]word, (len(body)+7)/8), slots: slices.Clone(slots)}
	mask := bytes.Repeat([]byte{0xff}, len(body))
	for i := range t.slots {
		s := &t.slots[i]
		s.at -= int32(prefixLength)
		clear(mask[s.at : s.at+4])
		if s.isDouble {
			clear(mask[s.at : s.at+8])
		}
	}
	for i := range t.words {
		at := min(8*i, len(body)-8)
		t.words[i] = word{bits: binary.LittleEndian.Uint64(body[at:]), mask: binary.LittleEndian.Uint64(mask[at:])}
	}
	return t
}

// addPredicted reads on through the reader's buffer for as long as each record is sound and as predicted.
// Whatever stops it is left for the general path to judge.
func (p *pass) addPredicted() {
	if p.LastOffset == 0 || p.Start == 0 {
		return
	}
	rest, previous, start := p.records.buffer[p.records.at:], p.previous, p.Start
	var last []byte
	for previous.follower != nil && len(rest) >= Overhead {
		t, length := previous.follower, binary.LittleEndian.Uint64(rest)
		if length > uint64(len(rest)-Overhead) {
			break
		}
		payload := rest[headerSize : headerSize+length]
		wall, step, body, ok := SplitPrefix(payload)
		if !ok || !t.matches(body) || !(wall >= start && wall <= math.MaxFloat64) {
			break
		}
		if binary.LittleEndian.Uint32(rest[8:]) != lengthSum(rest) || checksum(payload) != Sum(payload) {
			break
		}
		for i := range t.slots {
			if s := &t.slots[i]; s.isDouble {
				s.sink.AddNumber(step, wall, math.Float64frombits(binary.LittleEndian.Uint64(body[s.at:])))
			} else {
				s.sink.AddNumber(step, wall, float64(math.Float32frombits(binary.LittleEndian.Uint32(body[s.at:]))))
			}
		}
		rest, previous, last = rest[length+Overhead:], t, payload
	}
	if last == nil {
		return
	}
	p.records.at, p.previous = len(p.records.buffer)-len(rest), previous
	p.position.End = p.records.Offset()
	p.LastOffset, p.LastSum = p.position.End-int64(len(last)+Overhead), Sum(last)
	p.Latest, _, _, _ = SplitPrefix(last)
}
