package trace

import (
	"bytes"
	"context"
	"fmt"
	"strconv"
	"strings"
)

const (
	spanChunk = 1 << 15
	maxTracks = 100_000
	// maxTime keeps sums and differences of timestamps inside an int64.
	maxTime = 1 << 61
	// maxDuration, about 13 days, keeps sums of durations inside an int64.
	maxDuration = 1 << 50

	// What one of each costs in memory, for the budget.
	spanBytes   = 48
	labelBytes  = 200
	trackBytes  = 400
	memoryBytes = 64
)

// builder collects what a reader finds.
type builder struct {
	ctx      context.Context
	trace    *Trace
	limit    int64
	stopped  bool
	labelIDs map[string]uint32
	traits   []traits // by label
	key      []byte
}

// traits are the facts besides a Label's own that decide its Kind.
type traits struct {
	marksStep, isCall, isLinked, isHLO, isStage bool
}

// event is one event as a reader hands it over. Its slices are valid until add returns.
type event struct {
	start, end     int64
	name, category []byte
	args           []byte
	facts          [factCount][]byte
}

// fact is an argument that analyses need without unpacking the rest.
type fact uint8

const (
	factNone fact = iota
	factLongName
	factOp
	factHLOOp
	factHLOCategory
	factShapes
	factLaunch
	factGrid
	factBlock
	factRegisters
	factSharedMemory
	factOccupancy
	factCorrelation
	factStep
	factFunctionCall
	factStage
	factAllocator
	factDeviceIndex
	factDeviceType
	factDeviceID
	factBytes
	factInUse
	factReserved
	factStackReserved
	factAvailable
	factAddress
	factCount
)

func factOf(key []byte) fact {
	switch string(key) {
	case "long_name", "long name":
		return factLongName
	case "tf_op", "level 0":
		return factOp
	case "hlo_op":
		return factHLOOp
	case "hlo_category":
		return factHLOCategory
	case "shape", "Input Dims", "Input dims":
		return factShapes
	case "kernel_details":
		return factLaunch
	case "grid":
		return factGrid
	case "block":
		return factBlock
	case "registers per thread":
		return factRegisters
	case "shared memory":
		return factSharedMemory
	case "est. achieved occupancy %":
		return factOccupancy
	case "correlation", "correlation_id":
		return factCorrelation
	case "step_num":
		return factStep
	case "tf_function_call":
		return factFunctionCall
	case "_ipl_stage_name":
		return factStage
	case "allocator_name":
		return factAllocator
	case "index_on_host":
		return factDeviceIndex
	case "Device Type":
		return factDeviceType
	case "Device Id":
		return factDeviceID
	case "Bytes", "allocation_bytes":
		return factBytes
	case "Total Allocated", "bytes_allocated":
		return factInUse
	case "Total Reserved":
		return factReserved
	case "bytes_reserved":
		return factStackReserved
	case "bytes_available":
		return factAvailable
	case "Addr", "addr":
		return factAddress
	}
	return factNone
}

func newBuilder(ctx context.Context, limit int64) *builder {
	return &builder{ctx: ctx, limit: limit, trace: &Trace{Rank: -1}, labelIDs: map[string]uint32{}}
}

func (b *builder) repair(what string) { b.repairMany(what, 1) }

func (b *builder) repairMany(what string, count int) {
	for i := range b.trace.Repairs {
		if b.trace.Repairs[i].What == what {
			b.trace.Repairs[i].Count += count
			return
		}
	}
	if count > 0 {
		b.trace.Repairs = append(b.trace.Repairs, Repair{What: what, Count: count})
	}
}

func (b *builder) note(format string, args ...any) {
	const maxNotes = 20
	if len(b.trace.Notes) < maxNotes {
		b.trace.Notes = append(b.trace.Notes, text([]byte(fmt.Sprintf(format, args...))))
	}
}

// spend charges the memory budget, and sets stopped once it is used up.
func (b *builder) spend(size int) {
	b.trace.Bytes += int64(size)
	if !b.stopped && (b.trace.Bytes+b.trace.args.bytes > b.limit || len(b.trace.Tracks) > maxTracks) {
		b.stopped = true
		b.repair(fmt.Sprintf("only the first %d events are shown: a trace may have %[3]d tracks and occupy %[2]d MiB, which --max_memory raises",
			b.trace.Events, b.limit>>20, maxTracks))
	}
}

func (b *builder) newTrack(decodeArgs func([]byte) []Arg) *Track {
	track := &Track{decodeArgs: decodeArgs}
	b.trace.Tracks = append(b.trace.Tracks, track)
	b.spend(trackBytes)
	return track
}

func (b *builder) add(track *Track, e *event) {
	if e.start <= -maxTime || e.start >= maxTime {
		b.repair("events with an impossible time were left out")
		return
	}
	if e.end < e.start || e.end > e.start+maxDuration {
		b.repair("events with an impossible duration are shown as instants")
		e.end = e.start
	}
	b.trace.Events++
	if b.trace.Events%spanChunk == 0 && b.ctx.Err() != nil {
		b.stopped = true
	}
	span := Span{Start: e.start, End: e.end, args: b.trace.args.add(e.args)}
	if id := e.facts[factCorrelation]; len(id) > 0 {
		span.link = uint32(integer(id)) + 1
	}
	// A TPU's releases name an address and no size.
	if len(e.facts[factBytes]) > 0 || len(e.facts[factAddress]) > 0 {
		b.addMemory(track, e)
	}
	span.Label = b.label(e)
	if len(track.Spans) >= spanChunk {
		track.full = append(track.full, track.Spans)
		track.Spans = make([]Span, 0, spanChunk)
	}
	track.Spans = append(track.Spans, span)
	b.spend(spanBytes)
}

func (b *builder) addMemory(track *Track, e *event) {
	facts := &e.facts
	memory := MemoryEvent{Time: e.start, Track: track, Bytes: integer(facts[factBytes]), InUse: -1, Address: uint64(integer(facts[factAddress]))}
	if len(facts[factInUse]) > 0 {
		memory.Stack = integer(facts[factStackReserved])
		memory.InUse = integer(facts[factInUse]) + memory.Stack
	}
	owner := event{name: facts[factAllocator]}
	if len(owner.name) == 0 {
		owner.name = append([]byte("Device "), facts[factDeviceIndex]...)
	}
	switch string(e.name) {
	case "[memory]":
		memory.Reserved = integer(facts[factReserved])
		owner.name = []byte("CPU")
		if integer(facts[factDeviceType]) != 0 {
			owner.name = append([]byte("GPU "), facts[factDeviceID]...)
		}
	case "MemoryDeallocation":
		memory.Bytes = -memory.Bytes
		fallthrough
	case "MemoryAllocation":
		memory.Reserved = memory.InUse + integer(facts[factAvailable])
		owner.facts[factOp], owner.facts[factShapes] = facts[factOp], facts[factShapes]
		facts[factOp], facts[factShapes] = nil, nil // or the event would count as a run of that operation
	default:
		return
	}
	memory.Label = b.label(&owner)
	b.trace.Memory = append(b.trace.Memory, memory)
	b.spend(memoryBytes)
}

var launchFacts = [...]struct {
	fact fact
	key  string
}{{factGrid, "grid"}, {factBlock, "block"}, {factRegisters, "regs"}, {factSharedMemory, "shm"}, {factOccupancy, "occ_pct"}}

// label interns what the event shares with others.
func (b *builder) label(e *event) uint32 {
	facts := &e.facts
	name := e.name
	if len(facts[factLongName]) > 0 && len(facts[factHLOCategory]) == 0 {
		name = facts[factLongName]
	}
	has := func(f fact) bool { return len(facts[f]) > 0 }
	found := traits{
		marksStep: has(factStep), isCall: has(factFunctionCall),
		isLinked: has(factCorrelation), isHLO: has(factHLOOp) || has(factHLOCategory), isStage: has(factStage),
	}
	key := append(b.key[:0], name...)
	key = append(append(key, 0), e.category...)
	for f := factOp; f <= factOccupancy; f++ {
		key = append(append(key, 0), facts[f]...)
	}
	for _, flag := range [...]bool{found.marksStep, found.isCall, found.isLinked, found.isStage} {
		key = append(key, 0)
		if flag {
			key[len(key)-1] = 1
		}
	}
	b.key = key
	if id, known := b.labelIDs[string(key)]; known {
		return id
	}

	label := Label{Name: text(name), Category: text(e.category), Shapes: compact(facts[factShapes]), Launch: text(facts[factLaunch])}
	if op := text(facts[factOp]); op != "" && op != "XlaModule:" {
		label.Op, label.OpType = splitOp(op)
	} else if has(factHLOOp) {
		label.Op = text(facts[factHLOOp])
		label.OpType, _, _ = strings.Cut(label.Op, ".")
	}
	if has(factHLOCategory) {
		label.Category = text(facts[factHLOCategory])
	}
	for _, part := range launchFacts {
		if has(part.fact) {
			label.Launch += " " + part.key + ":" + strings.Trim(compact(facts[part.fact]), "[]")
		}
	}
	id := uint32(len(b.trace.Labels))
	b.labelIDs[string(key)] = id
	b.trace.Labels = append(b.trace.Labels, label)
	b.traits = append(b.traits, found)
	b.spend(labelBytes + 2*len(key))
	return id
}

// text makes a file's bytes fit to show.
func text(raw []byte) string { return strings.ToValidUTF8(string(bytes.TrimSpace(raw)), "\uFFFD") }

// compact removes the white space with which a JSON list was laid out.
func compact(raw []byte) string { return strings.Join(strings.Fields(text(raw)), "") }

// integer reads a signed or unsigned 64-bit decimal as its bit pattern; anything else is 0.
func integer(raw []byte) int64 {
	if len(raw) == 0 {
		return 0
	}
	if raw[0] == '-' {
		value, _ := strconv.ParseInt(string(raw), 10, 64)
		return value
	}
	value, _ := strconv.ParseUint(string(raw), 10, 64)
	return int64(value)
}

// splitEncodedName takes apart "name#key=value,key=value#", which some writers leave as it is.
func splitEncodedName(name []byte) (plain, pairs []byte) {
	if len(name) > 2 && name[len(name)-1] == '#' {
		if plain, pairs, found := bytes.Cut(name[:len(name)-1], []byte("#")); found {
			return plain, pairs
		}
	}
	return name, nil
}

// eachPair visits "key=value,key=value". Commas inside quotes or brackets do not separate.
func eachPair(pairs []byte, visit func(key, value []byte)) {
	depth, quoted, start := 0, false, 0
	for i := 0; i <= len(pairs); i++ {
		switch {
		case i == len(pairs) || pairs[i] == ',' && depth <= 0 && !quoted:
			if key, value, found := bytes.Cut(pairs[start:i], []byte("=")); found {
				visit(key, value)
			}
			start = i + 1
		case pairs[i] == '"':
			quoted = !quoted
		case pairs[i] == '[' || pairs[i] == '(' || pairs[i] == '{':
			depth++
		case pairs[i] == ']' || pairs[i] == ')' || pairs[i] == '}':
			depth--
		}
	}
}

func (e *event) setFact(key, value []byte) { e.facts[factOf(key)] = value }
