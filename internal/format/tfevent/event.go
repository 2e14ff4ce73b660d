package tfevent

import (
	"encoding/binary"
	"math"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"tbgo/internal/format"
	"tbgo/internal/format/pb"
	"tbgo/internal/format/tensor"
)

// Event is a record's content. Its slices borrow from the payload.
type Event struct {
	Wall  float64
	Step  int64
	Items []Item
	// StartsSession is set by a SessionLog.START record, which purge_step writes.
	StartsSession bool
}

// Item is one tagged value, whichever way its writer encoded it.
type Item struct {
	Tag    []byte
	Plugin []byte // empty for a tensor without metadata

	DisplayName, Description, Content []byte

	// IsNumber is set for exactly one number, of any type.
	IsNumber bool
	Number   float64
	// Float is where the payload holds Number, if it does so as four or eight plain bytes.
	Float []byte
	// Rows is a tensor's first dimension; it is 0 for other encodings.
	Rows int64

	raw     []byte
	isGraph bool // raw is a bare payload and no Value message
}

// Samples returns how many images, clips or meshes an item of that kind holds.
func (item *Item) Samples(kind format.Kind) int64 {
	switch {
	case item.Rows == 0 && item.isLegacy():
		return 1
	case kind == format.Images:
		return max(item.Rows-2, 0) // width and height come first
	}
	return item.Rows
}

func (item *Item) isLegacy() bool {
	for f := (fields{rest: item.raw}); !item.isGraph && f.next(); {
		if f.isMessage(8) {
			return false
		}
	}
	return true
}

// Value decodes the item in full. A graph comes as a rank-0 string tensor.
func (item *Item) Value() (*pb.Value, error) {
	if item.isGraph {
		text := &pb.Tensor{Dtype: pb.DataType_DT_STRING, StringVal: [][]byte{item.raw}}
		return &pb.Value{Tag: item.Tag, Value: &pb.Value_Tensor{Tensor: text}}, nil
	}
	value := new(pb.Value)
	if err := (proto.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(item.raw, value); err != nil {
		return nil, err
	}
	return value, nil
}

// SplitPrefix reads the wall time and the step from a payload that starts with
// them, as every known writer's do, and returns the rest.
func SplitPrefix(payload []byte) (wall float64, step int64, body []byte, ok bool) {
	if len(payload) < 10 || payload[0] != 1<<3|1 {
		return 0, 0, nil, false
	}
	wall = math.Float64frombits(binary.LittleEndian.Uint64(payload[1:]))
	if payload[9] != 2<<3 {
		return wall, 0, payload[9:], true
	}
	for i, shift := 10, 0; i < len(payload) && shift < 63; i, shift = i+1, shift+7 {
		step |= int64(payload[i]&0x7f) << shift
		if payload[i] < 0x80 {
			return wall, step, payload[i+1:], true
		}
	}
	return 0, 0, nil, false
}

var (
	scalarsPlugin    = []byte(format.Scalars)
	imagesPlugin     = []byte(format.Images)
	histogramsPlugin = []byte(format.Histograms)
	audioPlugin      = []byte(format.Audio)
)

// maxItems bounds what one record can make the reader allocate.
const maxItems = 1 << 18

// Parse replaces the event with a payload's. It fails with NotAnEvent or TooManyValues.
func (e *Event) Parse(payload []byte) error {
	*e = Event{Items: e.Items[:0]}
	f := fields{rest: payload}
	for f.next() {
		switch {
		case f.is(1, protowire.Fixed64Type):
			e.Wall = math.Float64frombits(f.bits)
		case f.is(2, protowire.VarintType):
			e.Step = int64(f.bits)
		case f.number <= 2:
			return NotAnEvent
		case len(e.Items) >= maxItems:
			return TooManyValues
		case f.isMessage(4):
			e.addGraph([]byte(format.GraphTag), format.Graphs, f.bytes)
		case f.isMessage(7):
			e.StartsSession = isSessionStart(f.bytes)
		case f.isMessage(9):
			e.addGraph([]byte(format.MetaGraphTag), format.MetaGraphs, f.bytes)
		case f.isMessage(5) && !e.parseSummary(f.bytes), f.isMessage(8) && !e.parseRunMetadata(f.bytes):
			if len(e.Items) >= maxItems {
				return TooManyValues
			}
			return NotAnEvent
		}
	}
	if f.malformed {
		return NotAnEvent
	}
	return nil
}

func isSessionStart(sessionLog []byte) bool {
	const start = 1
	for f := (fields{rest: sessionLog}); f.next(); {
		if f.is(1, protowire.VarintType) {
			return f.bits == start
		}
	}
	return false
}

func (e *Event) addGraph(tag []byte, kind format.Kind, payload []byte) {
	e.Items = append(e.Items, Item{Tag: tag, Plugin: []byte(kind), raw: payload, isGraph: true})
}

func (e *Event) parseRunMetadata(message []byte) bool {
	var tag, payload []byte
	f := fields{rest: message}
	for f.next() {
		if f.isMessage(1) {
			tag = f.bytes
		} else if f.isMessage(2) {
			payload = f.bytes
		}
	}
	e.addGraph(tag, format.TaggedRunMetadata, payload)
	return !f.malformed
}

func (e *Event) parseSummary(message []byte) bool {
	f := fields{rest: message}
	for f.next() {
		if f.isMessage(1) && (len(e.Items) >= maxItems || !e.parseValue(f.bytes)) {
			return false
		}
	}
	return !f.malformed
}

func (e *Event) parseValue(message []byte) bool {
	item := Item{raw: message}
	var implied, nodeName []byte
	hasTensor := false
	f := fields{rest: message}
	for f.next() {
		switch {
		case f.isMessage(1):
			item.Tag = f.bytes
		case f.is(2, protowire.Fixed32Type):
			implied = scalarsPlugin
			item.setFloat32(f.bytes)
		case f.isMessage(4):
			implied = imagesPlugin
		case f.isMessage(5):
			implied = histogramsPlugin
		case f.isMessage(6):
			implied = audioPlugin
		case f.isMessage(7):
			nodeName = f.bytes
		case f.isMessage(8):
			hasTensor = true
			if !item.parseTensor(f.bytes) {
				return false
			}
		case f.isMessage(9) && !item.parseMetadata(f.bytes):
			return false
		}
	}
	if len(item.Tag) == 0 {
		item.Tag = nodeName
	}
	if implied != nil {
		item.Plugin = implied
	}
	if hasTensor || len(item.Plugin) > 0 {
		e.Items = append(e.Items, item)
	}
	return !f.malformed
}

func (item *Item) setFloat32(bytes []byte) {
	item.IsNumber, item.Float = true, bytes
	item.Number = float64(math.Float32frombits(binary.LittleEndian.Uint32(bytes)))
}

func (item *Item) parseMetadata(message []byte) bool {
	f := fields{rest: message}
	for f.next() {
		switch {
		case f.isMessage(1):
			plugin := fields{rest: f.bytes}
			for plugin.next() {
				if plugin.isMessage(1) {
					item.Plugin = plugin.bytes
				} else if plugin.isMessage(2) {
					item.Content = plugin.bytes
				}
			}
			f.malformed = f.malformed || plugin.malformed
		case f.isMessage(2):
			item.DisplayName = f.bytes
		case f.isMessage(3):
			item.Description = f.bytes
		}
	}
	return !f.malformed
}

// maxNumberTensor is well above the size of any tensor that holds one number.
const maxNumberTensor = 256

func (item *Item) parseTensor(message []byte) bool {
	var dtype pb.DataType
	var float32s, float64s []byte
	single, dataFields := true, 0
	item.IsNumber, item.Float = false, nil
	f := fields{rest: message}
	for f.next() {
		switch {
		case f.is(1, protowire.VarintType):
			dtype = pb.DataType(f.bits)
		case f.isMessage(2):
			item.Rows, single = parseShape(f.bytes)
		case f.number >= 4:
			dataFields++
			if f.number <= 5 && f.wire != protowire.VarintType {
				float32s = f.bytes
			}
			if (f.number == 4 || f.number == 6) && f.wire != protowire.VarintType {
				float64s = f.bytes
			}
		}
	}
	switch {
	case f.malformed:
		return false
	case !single || dtype == pb.DataType_DT_STRING || len(message) > maxNumberTensor:
	case dtype == pb.DataType_DT_FLOAT && dataFields == 1 && len(float32s) == 4:
		item.setFloat32(float32s)
	case dtype == pb.DataType_DT_DOUBLE && dataFields == 1 && len(float64s) == 8:
		item.IsNumber, item.Float = true, float64s
		item.Number = math.Float64frombits(binary.LittleEndian.Uint64(float64s))
	default:
		item.parseRareNumber(message)
	}
	return true
}

func (item *Item) parseRareNumber(message []byte) {
	var decoded pb.Tensor
	if proto.Unmarshal(message, &decoded) != nil {
		return
	}
	if numbers, err := tensor.Numbers(&decoded, 1); err == nil && len(numbers) == 1 {
		item.IsNumber, item.Number = true, numbers[0]
	}
}

// parseShape returns the first dimension, and whether there is exactly one element.
func parseShape(message []byte) (rows int64, single bool) {
	single = true
	first := true
	for f := (fields{rest: message}); f.next(); {
		if !f.isMessage(2) {
			continue
		}
		var size int64
		for dim := (fields{rest: f.bytes}); dim.next(); {
			if dim.is(1, protowire.VarintType) {
				size = int64(dim.bits)
			}
		}
		if first {
			rows, first = max(size, 0), false
		}
		single = single && size == 1
	}
	return rows, single
}

// IsLoneSummary reports whether an event's body is one summary and nothing else.
func IsLoneSummary(body []byte) bool {
	f := fields{rest: body}
	return f.next() && f.isMessage(5) && len(f.rest) == 0
}
