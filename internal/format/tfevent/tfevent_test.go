package tfevent

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"testing"

	"tbgo/internal/format"
	et "tbgo/internal/format/tfevent/eventtest"
)

func TestChecksumMatchesThePublishedVector(t *testing.T) {
	if got := checksum([]byte("123456789")); got != 0xc78ab0e5 {
		t.Errorf("got %#x", got)
	}
}

func parseOne(t *testing.T, body []byte) Item {
	t.Helper()
	var event Event
	if err := event.Parse(body); err != nil || len(event.Items) != 1 {
		t.Fatalf("got %d items and %v", len(event.Items), err)
	}
	return event.Items[0]
}

func TestScalarsOfEveryType(t *testing.T) {
	content := func(bytes ...byte) []byte { return et.Field(4, bytes) }
	cases := map[string]struct {
		value []byte
		want  float64
	}{
		"simple_value":       {et.Float(2, 0.25), 0.25},
		"simple_value zero":  {et.Float(2, 0), 0},
		"float32 content":    {et.Tensor(1, nil, content(0, 0, 0xc0, 0x3f)), 1.5},
		"float32 unpacked":   {et.Tensor(1, nil, et.Float(5, -2)), -2},
		"float32 packed":     {et.Tensor(1, []int64{1, 1}, et.Field(5, []byte{0, 0, 0x80, 0x7f})), math.Inf(1)},
		"float32 left out":   {et.Tensor(1, nil), 0},
		"float64":            {et.Tensor(2, nil, et.Double(6, 1+1e-12)), 1 + 1e-12},
		"int32":              {et.Tensor(3, nil, et.Int(7, -7)), -7},
		"int8 content":       {et.Tensor(6, nil, content(0xff)), -1},
		"uint8 content":      {et.Tensor(4, nil, content(0xff)), 255},
		"int64":              {et.Tensor(9, nil, et.Int(10, 1<<40)), 1 << 40},
		"uint64":             {et.Tensor(23, nil, et.Int(17, -1)), math.MaxUint64},
		"bool":               {et.Tensor(10, nil, et.Int(11, 1)), 1},
		"float16":            {et.Tensor(19, nil, et.Int(13, 0xc100)), -2.5},
		"float16 subnormal":  {et.Tensor(19, nil, content(1, 0)), math.Ldexp(1, -24)},
		"float16 NaN":        {et.Tensor(19, nil, et.Int(13, 0x7e00)), math.NaN()},
		"bfloat16":           {et.Tensor(14, nil, et.Int(13, 0x3fc0)), 1.5},
		"PyTorch's half_val": {et.Tensor(19, nil, et.Int(13, 0x3fc00000)), 1.5},
		"float8 e4m3":        {et.Tensor(25, nil, content(0x7e)), 448},
	}
	for name, c := range cases {
		item := parseOne(t, et.Summary("x", c.value))
		if !item.IsNumber || item.Number != c.want && !(math.IsNaN(c.want) && math.IsNaN(item.Number)) {
			t.Errorf("%s: got %v (a number: %v), want %v", name, item.Number, item.IsNumber, c.want)
		}
	}
}

func TestOtherValuesAreNoNumbers(t *testing.T) {
	for name, value := range map[string][]byte{
		"two numbers":   et.Tensor(1, []int64{2}, et.Float(5, 1), et.Float(5, 2)),
		"empty":         et.Tensor(1, []int64{0}),
		"text":          et.Tensor(7, nil, et.Text(8, "1234")),
		"short content": et.Tensor(2, nil, et.Field(4, []byte{1, 2, 3, 4})),
	} {
		if parseOne(t, et.Summary("x", value)).IsNumber {
			t.Errorf("%s was read as a number", name)
		}
	}
}

func TestSamplesAreCountedForOldAndNewImages(t *testing.T) {
	old := parseOne(t, et.Summary("x", et.Field(4, et.Text(4, "png"))))
	tensor := parseOne(t, et.Summary("x", et.Tensor(7, []int64{5}), et.Plugin("images", nil)))
	if format.Kind(old.Plugin) != format.Images || old.Samples(format.Images) != 1 || tensor.Samples(format.Images) != 3 {
		t.Errorf("got %s with %d, and %d samples", old.Plugin, old.Samples(format.Images), tensor.Samples(format.Images))
	}
}

func TestAHugeLengthIsRefusedWithoutAllocating(t *testing.T) {
	for length, want := range map[uint64]Damage{1 << 60: TooLarge, MaxRecord: CutShort} {
		header := binary.LittleEndian.AppendUint64(nil, length)
		header = binary.LittleEndian.AppendUint32(header, checksum(header))
		if _, err := readRecord(bytes.NewReader(header), 12, 0, func(int) error { return nil }); !errors.Is(err, want) {
			t.Errorf("length %d: got %v, want %v", length, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(et.Summary("loss", et.Float(2, 1)))
	f.Add(et.Summary("x", et.Tensor(19, []int64{1}, et.Int(13, 5)), et.Plugin("scalars", []byte{8, 0})))
	f.Add(append(et.Field(4, et.Text(1, "graph")), et.Field(8, et.Text(1, "tag"), et.Text(2, "data"))...))
	f.Fuzz(func(t *testing.T, payload []byte) {
		var event Event
		if event.Parse(payload) != nil {
			return
		}
		for _, item := range event.Items {
			if item.Samples(format.Images) < 0 {
				t.Error("a negative number of samples")
			}
			if value, err := item.Value(); err == nil && !item.isGraph && len(value.GetTag()) > 0 && !bytes.Equal(value.GetTag(), item.Tag) {
				t.Errorf("the tag is %q, and %q by the generated decoder", item.Tag, value.GetTag())
			}
		}
	})
}

func TestALargeRecordIsIndexedWithoutBeingHeld(t *testing.T) {
	picture := et.Field(8, bytes.Repeat([]byte{7}, heldSize))
	record := et.Record(5, 1, et.Summary("x", et.Tensor(7, []int64{4}, et.Text(8, "1"), et.Text(8, "1"), picture, picture), et.Plugin("images", nil)))
	reader := NewReader(bytes.NewReader(record), int64(len(record)))
	defer reader.Close()
	var event Event
	outline, err := reader.Next()
	if err != nil || len(outline) > 100 || Sum(outline) != checksum(record[headerSize:len(record)-4]) || event.Parse(outline) != nil {
		t.Fatalf("got %d bytes and %v", len(outline), err)
	}
	if item := event.Items[0]; event.Step != 5 || string(item.Tag) != "x" || item.Samples(format.Images) != 2 || reader.Offset() != int64(len(record)) {
		t.Errorf("got %+v", event)
	}
	refusal := errors.New("no room")
	if _, err := readRecord(bytes.NewReader(record), int64(len(record)), 0, func(int) error { return refusal }); !errors.Is(err, refusal) {
		t.Errorf("got %v", err)
	}
	record[len(record)/2]++
	for want, stored := range map[Damage][]byte{BadChecksum: record, CutShort: record[:len(record)-2]} {
		reader := NewReader(bytes.NewReader(stored), int64(len(record)))
		if _, err := reader.Next(); !errors.Is(err, want) || cap(reader.buffer) > bufferSize {
			t.Errorf("got %v with a buffer of %d bytes, want %v", err, cap(reader.buffer), want)
		}
		reader.Close()
	}
}

func TestTooManyValuesAreALimitAndNotDamage(t *testing.T) {
	value := et.Field(1, et.Text(1, "a"), et.Float(2, 1))
	if err := new(Event).Parse(et.Field(5, bytes.Repeat(value, maxItems+1))); !errors.Is(err, TooManyValues) {
		t.Errorf("got %v", err)
	}
}
