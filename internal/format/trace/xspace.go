package trace

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	repairCutOff  = "the file is cut off or damaged; what precedes that point is shown"
	repairSkipped = "unreadable events were skipped"

	// Lines that a tool derived from the streams have ids from here on: XLA's kThreadIdDerivedMin to kThreadIdDerivedMax.
	firstDerivedLine = -559038737
	derivedLineCount = 390
)

// plane holds the tables that an XPlane's events refer to.
type plane struct {
	name   string
	events map[uint64]*eventType
	stats  map[uint64]statType
}

type eventType struct {
	name, displayName []byte
	stats             [][]byte
}

type statType struct {
	name []byte
	fact fact
}

func readXSpace(b *builder, data []byte) error {
	b.trace.Format = "XSpace"
	planes := 0
	space := fields{rest: data}
	for space.next() && !b.stopped {
		switch space.number {
		case 1:
			if name := bytesField(space.bytes, 2); len(name) > 0 && utf8.Valid(name) {
				planes++
				space.damaged = readPlane(b, string(name), space.bytes) || space.damaged
			} else if len(space.bytes) > 0 {
				b.repair("planes without a name were skipped")
			}
		case 2, 3:
			b.note("The profiler reported: %.500s", space.bytes)
		}
	}
	if planes == 0 {
		return ErrNotTrace
	}
	if space.damaged {
		b.repair(repairCutOff)
	}
	return nil
}

func readPlane(b *builder, name string, data []byte) (damaged bool) {
	p := &plane{name: name, events: map[uint64]*eventType{}, stats: map[uint64]statType{}}
	for f := (fields{rest: data}); f.next() && !b.stopped; {
		switch f.number {
		case 4:
			id, value := mapEntry(f.bytes)
			p.events[id] = readEventType(b, value)
		case 5:
			id, value := mapEntry(f.bytes)
			name := bytes.Clone(bytesField(value, 2))
			p.stats[id] = statType{name: name, fact: factOf(name)}
			b.spend(labelBytes + len(name))
		}
	}
	about := map[string]string{}
	for f := (fields{rest: data}); f.next(); {
		if f.number == 6 {
			if stat, value, _ := p.readStat(f.bytes, nil, true); len(stat.name) > 0 {
				about[string(stat.name)] = text(value)
			}
		}
	}
	if start := integer([]byte(about["profile_start_time"])); start > 0 && start < maxTime {
		b.trace.Epoch = start
	}
	model := cmp.Or(about["device_type_string"], about["gpu_device_name"], about["device_vendor"])

	tracks := map[uint64]*Track{}
	f := fields{rest: data}
	for f.next() && !b.stopped {
		if f.number == 3 {
			damaged = p.readLine(b, f.bytes, tracks, model) || damaged
		}
	}
	return damaged || f.damaged
}

func readEventType(b *builder, data []byte) *eventType {
	kind := &eventType{}
	size := labelBytes
	for f := (fields{rest: data}); f.next(); {
		switch f.number {
		case 2:
			kind.name = bytes.Clone(f.bytes)
		case 4:
			kind.displayName = bytes.Clone(f.bytes)
		case 5:
			// Compiled programs are large and are not shown.
			if bytesField(f.bytes, 6) != nil {
				continue
			}
			kind.stats = append(kind.stats, bytes.Clone(f.bytes))
		default:
			continue
		}
		size += spanBytes + len(f.bytes)
	}
	b.spend(size)
	return kind
}

func (p *plane) readLine(b *builder, data []byte, tracks map[uint64]*Track, model string) (damaged bool) {
	var id uint64
	var origin int64
	var name, displayName []byte
	for f := (fields{rest: data}); f.next(); {
		switch f.number {
		case 1:
			id = f.value
		case 2:
			name = f.bytes
		case 3:
			origin = int64(f.value)
		case 11:
			displayName = f.bytes
		}
	}
	track := tracks[id]
	if track == nil {
		track = b.newTrack(p.decodeArgs)
		track.Process, track.Model = p.name, model
		track.Name = cmp.Or(text(displayName), text(name), fmt.Sprintf("Thread %d", int64(id)))
		track.Derived = deviceOf(p.name) != "" && int64(id) >= firstDerivedLine && int64(id) < firstDerivedLine+derivedLineCount
		if !strings.HasPrefix(track.Name, "python") {
			track.order[1] = 1
		}
		tracks[id] = track
	}

	var e event
	scratch := make([]byte, 0, 512)
	aggregated := 0
	f := fields{rest: data}
	for f.next() && !b.stopped {
		if f.number != 4 || f.damaged {
			continue
		}
		switch positioned, ok := p.readEvent(b, f.bytes, origin, &e, scratch); {
		case !ok:
			b.repair(repairSkipped)
		case positioned:
			b.add(track, &e)
		default:
			aggregated++
		}
	}
	if aggregated > 0 {
		b.trace.Events += aggregated
		b.note("%d events of %s are totals without a position, and are not drawn.", aggregated, track.Name)
	}
	return f.damaged
}

func (p *plane) readEvent(b *builder, data []byte, origin int64, e *event, scratch []byte) (positioned, ok bool) {
	*e = event{args: data}
	var id uint64
	var offset, duration int64
	positioned = true
	takeStat := func(raw []byte) {
		var stat statType
		var value []byte
		if stat, value, scratch = p.readStat(raw, scratch, false); e.facts[stat.fact] == nil {
			e.facts[stat.fact] = value
		}
	}
	f := fields{rest: data}
	for f.next() {
		switch f.number {
		case 1:
			id = f.value
		case 2:
			offset = int64(f.value)
		case 3:
			duration = int64(f.value)
		case 4:
			takeStat(f.bytes)
		case 5:
			positioned = false
		}
	}
	e.start, e.end = origin+offset/1000, origin+(offset+duration)/1000

	kind := p.events[id]
	if kind == nil {
		// Names come last in a plane, so they are the first thing that a cut loses.
		b.repair("events whose names are missing are shown by number")
		e.name = strconv.AppendUint([]byte("event "), id, 10)
		return positioned, !f.damaged
	}
	for _, raw := range kind.stats {
		takeStat(raw)
	}
	var pairs []byte
	if e.name, pairs = splitEncodedName(kind.name); pairs != nil {
		eachPair(pairs, e.setFact)
	}
	// An HLO operation's full name is its whole instruction.
	if len(kind.displayName) > 0 && (len(e.name) == 0 || e.name[0] == '%') {
		e.name = kind.displayName
	}
	return positioned, !f.damaged
}

// readStat returns a stat's value as text, writing numbers into scratch. Unless
// all is set it passes over the stats that are no fact.
func (p *plane) readStat(data, scratch []byte, all bool) (stat statType, value, grown []byte) {
	stat = p.stats[0]
	start := len(scratch)
	for f := (fields{rest: data}); f.next(); {
		switch f.number {
		case 1:
			if stat = p.stats[f.value]; stat.fact == factNone && !all {
				return stat, nil, scratch
			}
		case 2:
			scratch = strconv.AppendFloat(scratch, math.Float64frombits(f.value), 'g', -1, 64)
		case 3:
			scratch = strconv.AppendUint(scratch, f.value, 10)
		case 4:
			scratch = strconv.AppendInt(scratch, int64(f.value), 10)
		case 5:
			value = f.bytes
		case 6, 8:
			scratch = fmt.Appendf(scratch, "(%d bytes)", len(f.bytes))
		case 7:
			value = p.stats[f.value].name
		}
	}
	if len(scratch) > start {
		value = scratch[start:]
	}
	return stat, value, scratch
}

func (p *plane) decodeArgs(data []byte) []Arg {
	var args []Arg
	addStat := func(raw []byte) {
		stat, value, _ := p.readStat(raw, nil, true)
		args = append(args, Arg{text(stat.name), text(value)})
	}
	var id uint64
	for f := (fields{rest: data}); f.next(); {
		switch f.number {
		case 1:
			id = f.value
		case 4:
			addStat(f.bytes)
		}
	}
	if kind := p.events[id]; kind != nil {
		for _, raw := range kind.stats {
			addStat(raw)
		}
		name, pairs := splitEncodedName(kind.name)
		eachPair(pairs, func(key, value []byte) { args = append(args, Arg{text(key), text(value)}) })
		if bytes.HasPrefix(name, []byte("%")) {
			args = append(args, Arg{"instruction", text(name)})
		}
	}
	return args
}
