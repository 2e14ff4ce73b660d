package trace

import (
	"cmp"
	"fmt"
	"unicode/utf8"
)

// readLegacy reads the Trace protobuf of TensorFlow 1.14 to 2.1, usually named local.trace.
func readLegacy(b *builder, data []byte) error {
	b.trace.Format = "TensorFlow Trace (2019)"
	processes := map[uint64]string{}
	threads := map[[2]uint64]string{}
	for f := (fields{rest: data}); f.next() && !b.stopped; {
		if f.number != 1 {
			continue
		}
		device, description := mapEntry(f.bytes)
		if name := bytesField(description, 1); len(name) > 0 && utf8.Valid(name) {
			processes[device] = text(name)
			b.spend(labelBytes)
		}
		for part := (fields{rest: description}); part.next() && !b.stopped; {
			if part.number == 3 {
				id, resource := mapEntry(part.bytes)
				threads[[2]uint64{device, id}] = text(bytesField(resource, 1))
				b.spend(labelBytes)
			}
		}
	}
	if len(processes) == 0 {
		return ErrNotTrace
	}

	tracks := map[[2]uint64]*Track{}
	var e event
	f := fields{rest: data}
	for f.next() && !b.stopped {
		if f.number != 4 || f.damaged {
			continue
		}
		where, ok := readLegacyEvent(f.bytes, &e)
		if !ok {
			b.repair(repairSkipped)
			continue
		}
		track := tracks[where]
		if track == nil {
			track = b.newTrack(decodeLegacyArgs)
			track.Process = cmp.Or(processes[where[0]], fmt.Sprintf("Device %d", where[0]))
			track.Name = cmp.Or(threads[where], fmt.Sprintf("Thread %d", where[1]))
			track.order[1] = int64(where[1])
			tracks[where] = track
		}
		b.add(track, &e)
	}
	if f.damaged {
		b.repair(repairCutOff)
	}
	return nil
}

func readLegacyEvent(data []byte, e *event) (where [2]uint64, ok bool) {
	*e = event{args: data}
	var start, duration uint64
	f := fields{rest: data}
	for f.next() {
		switch f.number {
		case 1, 2:
			where[f.number-1] = f.value
		case 3:
			e.name = f.bytes
		case 9:
			start = f.value
		case 10:
			duration = f.value
		case 11:
			eachLegacyArg(f.bytes, e.setFact)
		}
	}
	e.start, e.end = int64(start/1000), int64((start+duration)/1000)
	return where, !f.damaged
}

// eachLegacyArg visits one entry of an event's arguments; "label" packs several.
func eachLegacyArg(entry []byte, visit func(key, value []byte)) {
	key, value := bytesField(entry, 1), bytesField(entry, 2)
	visit(key, value)
	if string(key) == "label" {
		eachPair(value, visit)
	}
}

func decodeLegacyArgs(data []byte) (args []Arg) {
	for f := (fields{rest: data}); f.next(); {
		if f.number == 11 {
			eachLegacyArg(f.bytes, func(key, value []byte) { args = append(args, Arg{text(key), text(value)}) })
		}
	}
	return args
}
