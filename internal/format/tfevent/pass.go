package tfevent

import (
	"cmp"
	"errors"
	"io"
	"math"
	"strings"

	"google.golang.org/protobuf/proto"

	"tbgo/internal/format"
	"tbgo/internal/format/pb"
)

// pass is one read through an event file.
type pass struct {
	state
	path     string
	position format.Position
	tail     Damage // why the bytes after the last record are none
	records  *Reader
	sink     format.RunSink
	event    Event

	tags     map[string]*tagState // by their bytes in the file
	previous *template            // of the last record that had one
	slots    []slot               // scratch
}

type tagState struct {
	name      string
	firstKind format.Kind
	columns   []*column
	// occurrences counts the tag's values in the record at this offset.
	record      int64
	occurrences int
}

type column struct {
	sink    format.Column
	kind    format.Kind
	numbers bool
	// template is that of the latest record that began with this column.
	template *template
}

// NewReader implements format.Log.
func (Format) NewReader(file format.Input, from format.Position, sink format.Sink) format.Reader {
	p := &pass{path: file.Path, position: from, records: newRecordReader(file), sink: sink.Run("."), tags: map[string]*tagState{}, previous: new(template)}
	p.state, _ = decodeState(from.State) // A fresh read has none, and Continues has checked any other.
	p.Size = file.Info().Size
	p.records.MoveTo(from.End)
	return p
}

func (p *pass) Close() { p.records.Close() }

func (p *pass) Position() format.Position {
	position := p.position
	position.Torn = p.tail == CutShort
	position.Damaged = p.tail != 0 || len(p.gaps) > 0
	position.Problems = p.problems(p.path, position.End, p.tail)
	position.State = p.encode()
	return position
}

func (p *pass) Read(budget int64) (done bool, err error) {
	defer func() { p.sink.SetPeriod(p.Start, p.Latest) }()
	p.tail = 0
	for stop := p.records.Offset() + budget; p.records.Offset() < stop; {
		p.addPredicted()
		offset := p.records.Offset()
		payload, err := p.records.Next()
		if err == nil {
			err = p.add(payload, offset)
		}
		if err == nil {
			if p.LastOffset == 0 {
				p.identifyBy(payload)
			}
			p.position.End, p.LastOffset, p.LastSum = p.records.Offset(), offset, Sum(payload)
			continue
		}
		if done, err := p.skip(offset, err); done || err != nil {
			return done, err
		}
		stop = max(stop, p.records.Offset()+1) // a gap always ends in a record that was read
	}
	return false, nil
}

// identifyBy takes in the first two records. Stored labels depend on the result.
func (p *pass) identifyBy(payload []byte) {
	p.position.Identity = p.position.Identity*31 + Sum(payload)
	if p.position.End == 0 {
		p.position.EarlyIdentity = p.position.Identity
	}
}

func (p *pass) skip(offset int64, cause error) (done bool, err error) {
	if errors.Is(cause, io.EOF) {
		return true, nil
	}
	damage, damaged := errors.AsType[Damage](cause)
	if !damaged {
		return false, cause
	}
	found, err := skipDamage(p.records, offset, &p.event)
	switch {
	case err != nil:
		return false, err
	case !found:
		p.tail = damage
		return true, nil
	case len(p.gaps) < maxGaps:
		p.gaps = append(p.gaps, gap{Offset: offset, End: p.records.Offset(), Cause: damage})
	default:
		p.MoreGaps++
	}
	return false, nil
}

func (p *pass) add(payload []byte, offset int64) error {
	event := &p.event
	if err := event.Parse(payload); err != nil {
		return err
	}
	wall := event.Wall
	if math.IsNaN(wall) || math.IsInf(wall, 0) {
		wall = p.Latest
	}
	if wall > 0 && (p.Start == 0 || wall < p.Start) {
		p.Start = wall
	}
	p.Latest = wall
	if event.StartsSession {
		p.sink.AddMark(format.Mark{Kind: format.Restart, Step: event.Step, Wall: wall})
	}

	var first *column
	p.slots = p.slots[:0]
	for i := range event.Items {
		item := &event.Items[i]
		tag := p.tagOf(item)
		if tag.record != offset {
			tag.record, tag.occurrences = offset, 0
		}
		tag.occurrences++
		c, isNew, err := p.columnFor(tag, item, offset)
		switch {
		case err != nil:
			return err
		case c == nil:
		case c.numbers:
			c.sink.AddNumber(event.Step, wall, item.Number)
			if item.Float != nil {
				// The payload and the number both end where the reader's buffer does.
				p.slots = append(p.slots, slot{sink: c.sink, at: int32(cap(payload) - cap(item.Float)), isDouble: len(item.Float) == 8})
				first = cmp.Or(first, c)
			}
		default:
			c.sink.AddRef(event.Step, wall, format.NewRef(offset, tag.occurrences-1, item.Samples(c.kind)))
			switch c.kind {
			case format.HParams:
				p.addHParams(tag.name, item.Content, wall, offset)
			case format.Text:
				p.addTextSettings(tag.name, item, isNew)
			}
		}
	}
	if first != nil && len(p.slots) == len(event.Items) {
		p.learn(first, payload)
	}
	return nil
}

func (p *pass) tagOf(item *Item) *tagState {
	if tag := p.tags[string(item.Tag)]; tag != nil {
		return tag
	}
	name := format.EscapeInvalid(string(item.Tag))
	return &tagState{name: name, firstKind: p.sink.FirstKind(name), record: -1}
}

// columnFor returns nil past a limit.
func (p *pass) columnFor(tag *tagState, item *Item, offset int64) (_ *column, isNew bool, err error) {
	kind := tag.firstKind // TF1 sends metadata only once
	if len(item.Plugin) > 0 && string(item.Plugin) != string(kind) {
		kind = format.Kind(item.Plugin)
	}
	numbers := item.IsNumber && (kind == format.Unknown || kind == format.Scalars)
	for _, c := range tag.columns {
		if c.kind == kind && c.numbers == numbers {
			return c, false, nil
		}
	}
	sink, isNew, err := p.sink.Column(format.ColumnKey{Tag: tag.name, Kind: kind, Numbers: numbers}, metaOf(item, kind), offset)
	if sink == nil || err != nil {
		return nil, false, err
	}
	// Only a tag with a column is remembered, so that the sink's limits bound this map too.
	if len(tag.columns) == 0 {
		tag.firstKind = p.sink.FirstKind(tag.name)
		p.tags[string(item.Tag)] = tag
	}
	c := &column{sink: sink, kind: kind, numbers: numbers}
	tag.columns = append(tag.columns, c)
	return c, isNew, nil
}

// maxMetaText is how much of a description is kept in memory.
const maxMetaText = 64 << 10

func metaOf(item *Item, kind format.Kind) format.Meta {
	text := func(data []byte) string {
		return strings.ToValidUTF8(string(data[:min(len(data), maxMetaText)]), "\ufffd")
	}
	meta := format.Meta{DisplayName: text(item.DisplayName), Description: text(item.Description)}
	if kind != format.Mesh {
		return meta
	}
	var part pb.MeshPart
	if proto.Unmarshal(item.Content, &part) == nil {
		meta.Mesh = format.MeshMeta{Name: text(part.GetName()), Part: part.GetContentType(), Components: part.GetComponents(), Config: text(part.GetJsonConfig())}
	}
	return meta
}
