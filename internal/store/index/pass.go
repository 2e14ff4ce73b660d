package index

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
	"unique"

	"tbgo/internal/format/tfevent"
	"tbgo/internal/store/series"
)

// pass is the mutable state of one read through a file.
type pass struct {
	file   File
	from   int64
	head   []byte
	packer *series.Packer
	event  tfevent.Event

	slots    []*slot
	byTag    map[string]*slot // each tag's first slot
	unsorted bool
	previous *slot // where the last number went
}

// slot is an entry that is being extended.
type slot struct {
	// Training loops log their tags in a cycle, in records that differ only in
	// time, step and value. So the next record most likely matches the template
	// of the slot that followed last time, and needs no parsing.
	follower *slot
	template string // a record's body, after its time and step
	valueAt  int    // where the float32 is in the template

	changed bool
	resumed bool
	builder series.Builder

	entry   *Entry
	samples int
	sibling *slot // the same tag's next slot

	// These count a tag's values within one record, on its first slot.
	record      int64
	occurrences int
}

func newPass(store *series.Store, base *File, head []byte) *pass {
	p := &pass{file: *base, from: base.End, head: head, packer: store.NewPacker(), previous: new(slot)}
	p.file.Gaps = slices.Clip(base.Gaps)
	p.byTag = make(map[string]*slot, len(base.Entries))
	for _, entry := range base.Entries {
		p.addSlot(entry)
	}
	return p
}

func (p *pass) release() {
	for _, s := range p.slots {
		s.builder.Release()
	}
}

func (p *pass) addSlot(entry *Entry) *slot {
	added := &slot{entry: entry, samples: entry.Samples, record: -1}
	p.slots = append(p.slots, added)
	last := p.byTag[entry.Tag]
	if last == nil {
		p.byTag[entry.Tag] = added
		return added
	}
	for last.sibling != nil {
		last = last.sibling
	}
	last.sibling = added
	return added
}

// read indexes about budget bytes, and reports whether it reached the end.
func (p *pass) read(reader *tfevent.Reader, budget int64) (done bool, err error) {
	p.file.Tail = 0
	for stop := reader.Offset() + budget; reader.Offset() < stop; {
		offset := reader.Offset()
		payload, err := reader.Next()
		if err == nil && !p.addPredicted(payload) {
			err = p.add(payload, offset)
		}
		if err == nil {
			if p.file.last.position == 0 { // until the second record
				p.file.FirstSum = p.file.FirstSum*31 + tfevent.Sum(payload)
			}
			p.file.End, p.file.last = reader.Offset(), fingerprint{offset, tfevent.Sum(payload)}
			continue
		}
		if done, err := p.recover(reader, offset, err); done || err != nil {
			return done, err
		}
		stop = max(stop, reader.Offset()+1) // a gap always ends in an indexed record
	}
	return false, nil
}

func (p *pass) recover(reader *tfevent.Reader, offset int64, cause error) (done bool, err error) {
	if errors.Is(cause, io.EOF) {
		return true, nil
	}
	damage, damaged := errors.AsType[tfevent.Damage](cause)
	if !damaged {
		return false, cause
	}
	found, err := skipDamage(reader, offset, &p.event)
	switch {
	case err != nil:
		return false, err
	case !found:
		p.file.Tail = damage
		return true, nil
	case len(p.file.Gaps) < maxGaps:
		p.file.Gaps = append(p.file.Gaps, Gap{offset, reader.Offset(), damage})
	default:
		p.file.MoreGaps++
	}
	return false, nil
}

func (p *pass) addPredicted(payload []byte) bool {
	s := p.previous.follower
	if s == nil {
		return false
	}
	wall, step, body, ok := tfevent.SplitPrefix(payload)
	if !ok || len(body) != len(s.template) || !(wall >= p.file.Start && wall <= math.MaxFloat64) || p.file.Start == 0 ||
		string(body[:s.valueAt]) != s.template[:s.valueAt] || string(body[s.valueAt+4:]) != s.template[s.valueAt+4:] {
		return false
	}
	value := math.Float32frombits(binary.LittleEndian.Uint32(body[s.valueAt:]))
	s.builder.Append(series.Point{Step: step, Wall: wall, Value: float64(value)})
	s.changed, p.previous, p.file.Latest = true, s, wall
	return true
}

func (p *pass) add(payload []byte, offset int64) error {
	event := &p.event
	if err := event.Parse(payload); err != nil {
		return err
	}
	wall := event.Wall
	if math.IsNaN(wall) || math.IsInf(wall, 0) {
		wall = p.file.Latest
	}
	if wall > 0 && (p.file.Start == 0 || wall < p.file.Start) {
		p.file.Start = wall
	}
	p.file.Latest = wall

	for i := range event.Items {
		item := &event.Items[i]
		s, occurrence := p.slotFor(item, offset)
		if s == nil {
			if p.file.Refused++; p.file.Refused == 1 {
				p.file.RefusedAt = offset
			}
			continue
		}
		if !s.resumed {
			if err := s.builder.Resume(p.packer, &s.entry.Column); err != nil {
				return &LostError{err}
			}
			s.resumed = true
		}
		value := item.Number
		if !s.entry.Numbers {
			ref := newRef(offset, occurrence, item.Samples(s.entry.Kind))
			s.samples, value = max(s.samples, ref.Samples()), ref.value()
		} else if len(event.Items) == 1 {
			p.learn(s, payload, item.Float32)
		}
		s.builder.Append(series.Point{Step: event.Step, Wall: wall, Value: value})
		s.changed = true
	}
	return nil
}

// LostError means that the earlier index can no longer be read, and must be dropped.
type LostError struct{ error }

const maxTemplate = 1024

func (p *pass) learn(s *slot, payload, value []byte) {
	wall, step, body, ok := tfevent.SplitPrefix(payload)
	// A second time or step inside the body would override the first.
	if !ok || value == nil || len(body) > maxTemplate || wall != p.event.Wall || step != p.event.Step || !tfevent.IsLoneSummary(body) {
		return
	}
	if s.template != string(body) {
		s.template = string(body)
	}
	s.valueAt = cap(body) - cap(value) // both end where the reader's buffer does
	p.previous.follower, p.previous = s, s
}

// slotFor finds or makes the item's slot, and counts the values of its tag
// that came before it in the record. It returns nil past a limit.
func (p *pass) slotFor(item *tfevent.Item, offset int64) (s *slot, occurrence int) {
	if len(item.Tag) > MaxTagLength || len(item.Plugin) > MaxTagLength {
		return nil, 0
	}
	first := p.byTag[string(item.Tag)]
	if first == nil && !utf8.Valid(item.Tag) {
		first = p.byTag[cleanTag(item.Tag)]
	}
	plugin := item.Plugin
	if len(plugin) == 0 && first != nil { // TF1 sends metadata only once
		plugin = []byte(first.entry.Kind)
	}
	numbers := item.IsNumber && (len(plugin) == 0 || string(plugin) == string(tfevent.Scalars))
	siblings := 0
	for s = first; s != nil && (string(s.entry.Kind) != string(plugin) || s.entry.Numbers != numbers); s = s.sibling {
		siblings++
	}
	if s == nil {
		if len(p.slots) >= MaxEntries || siblings >= maxKindsOfTag {
			return nil, 0
		}
		s = p.addSlot(&Entry{
			Tag: intern(cleanTag(item.Tag)), Kind: tfevent.Kind(intern(string(plugin))), Meta: metaOf(item), Numbers: numbers,
		})
		p.unsorted = true
	}
	if first == nil {
		first = s
	}
	if first.record != offset {
		first.record, first.occurrences = offset, 0
	}
	first.occurrences++
	return s, first.occurrences - 1
}

const maxKindsOfTag = 32

func cleanTag(tag []byte) string { return strings.ToValidUTF8(string(tag), "\ufffd") }

// intern lets the files of a sweep share their tags' text.
func intern(text string) string { return unique.Make(text).Value() }

var noMeta tfevent.Meta

func metaOf(item *tfevent.Item) *tfevent.Meta {
	if len(item.DisplayName)+len(item.Description)+len(item.Content) == 0 {
		return &noMeta
	}
	clip := func(text []byte) []byte { return text[:min(len(text), maxMetaText)] }
	return &tfevent.Meta{
		DisplayName: intern(cleanTag(clip(item.DisplayName))),
		Description: intern(cleanTag(clip(item.Description))),
		Content:     string(clip(item.Content)),
	}
}

// snapshot returns the index so far. Entries without new values keep their identity.
func (p *pass) snapshot(unfinished bool) *File {
	if p.unsorted {
		slices.SortStableFunc(p.slots, func(a, b *slot) int { return strings.Compare(a.entry.Tag, b.entry.Tag) })
		p.unsorted = false
	}
	file := p.file
	file.Unfinished = unfinished
	file.Gaps = slices.Clip(file.Gaps)
	file.Entries = make([]*Entry, 0, len(p.slots))
	growing := unfinished || p.from > 0
	for _, s := range p.slots {
		if s.changed {
			entry := *s.entry
			entry.Samples, entry.Column = s.samples, s.builder.Column(growing)
			s.entry, s.changed = &entry, false
		}
		if s.entry.Column.Len() > 0 {
			file.Entries = append(file.Entries, s.entry)
		}
	}
	p.packer.Flush()
	head := p.head[:min(int64(len(p.head)), file.End)]
	file.head = fingerprint{int64(len(head)), crc32.ChecksumIEEE(head)}
	return &file
}
