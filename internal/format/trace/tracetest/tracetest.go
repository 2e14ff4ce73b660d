// Package tracetest writes profiler files for tests and benchmarks.
package tracetest

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"maps"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// Plane is a host or a device.
type Plane struct {
	Name  string
	Lines []Line
}

// Line is a thread or a stream.
type Line struct {
	Name   string
	ID     int // by default its place in the plane
	Events []Event
}

// Event is a span, in microseconds. Stats are ints or strings; the 2019 format keeps only the strings.
type Event struct {
	Name            string
	Start, Duration int
	Stats           map[string]any
}

// Message is a protobuf message being written.
type Message []byte

// Int appends a varint field.
func (m Message) Int(field protowire.Number, value int) Message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(value))
}

// Bytes appends a length-delimited field.
func (m Message) Bytes(field protowire.Number, value []byte) Message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

// Text appends a string field.
func (m Message) Text(field protowire.Number, value string) Message {
	return m.Bytes(field, []byte(value))
}

const picosPerMicro = 1_000_000

// names numbers strings from 1, as a plane's metadata tables do.
type names map[string]int

func (n names) id(name string) int {
	if n[name] == 0 {
		n[name] = len(n) + 1
	}
	return n[name]
}

func (n names) appendTo(plane Message, field protowire.Number) Message {
	for _, name := range slices.Sorted(maps.Keys(n)) {
		plane = plane.Bytes(field, Message{}.Int(1, n[name]).Bytes(2, Message{}.Int(1, n[name]).Text(2, name)))
	}
	return plane
}

// XSpace encodes the planes as an xplane.pb file.
func XSpace(planes ...Plane) []byte {
	var space Message
	for i, p := range planes {
		eventNames, statNames := names{}, names{}
		plane := Message{}.Int(1, i).Text(2, p.Name)
		for j, l := range p.Lines {
			line := Message{}.Int(1, cmp.Or(l.ID, j+1)).Text(2, l.Name)
			for _, e := range l.Events {
				event := Message{}.Int(1, eventNames.id(e.Name)).Int(2, e.Start*picosPerMicro).Int(3, e.Duration*picosPerMicro)
				for _, key := range slices.Sorted(maps.Keys(e.Stats)) {
					stat := Message{}.Int(1, statNames.id(key))
					switch value := e.Stats[key].(type) {
					case int:
						stat = stat.Int(4, value)
					case string:
						stat = stat.Int(7, statNames.id(value))
					}
					event = event.Bytes(4, stat)
				}
				line = line.Bytes(4, event)
			}
			plane = plane.Bytes(3, line)
		}
		space = space.Bytes(1, statNames.appendTo(eventNames.appendTo(plane, 4), 5))
	}
	return space
}

// Legacy encodes the planes as a local.trace file.
func Legacy(planes ...Plane) []byte {
	var devices, events Message
	for i, p := range planes {
		device := Message{}.Text(1, p.Name).Int(2, i)
		for j, l := range p.Lines {
			device = device.Bytes(3, Message{}.Int(1, j).Bytes(2, Message{}.Text(1, l.Name).Int(2, j)))
			for _, e := range l.Events {
				event := Message{}.Int(1, i).Int(2, j).Text(3, e.Name).Int(9, e.Start*picosPerMicro).Int(10, e.Duration*picosPerMicro)
				for key, value := range e.Stats {
					if text, isText := value.(string); isText {
						event = event.Bytes(11, Message{}.Text(1, key).Text(2, text))
					}
				}
				events = events.Bytes(4, event)
			}
		}
		devices = devices.Bytes(1, Message{}.Int(1, i).Bytes(2, device))
	}
	return append(devices, events...)
}

// Gzip compresses data.
func Gzip(data []byte) []byte {
	var out bytes.Buffer
	zip := gzip.NewWriter(&out)
	_, _ = zip.Write(data) // a buffer does not fail
	_ = zip.Close()
	return out.Bytes()
}
