package index

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"time"

	"tbgo/internal/format/tfevent"
	"tbgo/internal/store/series"
)

var errMalformed = errors.New("malformed cache entry")

// encode writes the chunks' bytes to data, and returns the rest of the index
// as varints, length-prefixed strings and column summaries.
func (f *File) encode(out []byte, data io.Writer) (_ []byte, err error) {
	numbers := func(values ...int64) {
		for _, value := range values {
			out = binary.AppendVarint(out, value)
		}
	}
	texts := func(values ...string) {
		for _, value := range values {
			out = append(binary.AppendVarint(out, int64(len(value))), value...)
		}
	}
	numbers(f.Size, f.ModTime.Unix(), int64(f.ModTime.Nanosecond()), f.End, int64(f.Tail), f.MoreGaps, f.Refused, f.RefusedAt,
		int64(math.Float64bits(f.Start)), int64(math.Float64bits(f.Latest)), int64(f.FirstSum),
		f.head.position, int64(f.head.sum), f.last.position, int64(f.last.sum), int64(len(f.Gaps)))
	for _, gap := range f.Gaps {
		numbers(gap.Offset, gap.End, int64(gap.Cause))
	}
	numbers(int64(len(f.Entries)))
	for _, entry := range f.Entries {
		texts(entry.Tag, string(entry.Kind), entry.Meta.DisplayName, entry.Meta.Description, entry.Meta.Content)
		if entry.Numbers {
			numbers(-1)
		} else {
			numbers(int64(entry.Samples))
		}
		if out, err = entry.Column.Encode(out, data); err != nil {
			return nil, err
		}
	}
	return out, nil
}

type decoder struct {
	rest   []byte
	failed bool
}

func (d *decoder) number() int64 {
	value, n := binary.Varint(d.rest)
	if n <= 0 {
		d.rest, d.failed = nil, true
		return 0
	}
	d.rest = d.rest[n:]
	return value
}

// count reads a number of things that each take at least a byte.
func (d *decoder) count() int {
	n := d.number()
	if n < 0 || n > int64(len(d.rest)) {
		d.rest, d.failed = nil, true
		return 0
	}
	return int(n)
}

func (d *decoder) bytes() []byte {
	n := d.count()
	value := d.rest[:n]
	d.rest = d.rest[n:]
	return value
}

// decodeFile reverses encode; the chunks' bytes start at offset in the backing.
func decodeFile(path string, in []byte, backing *series.Backing, offset int64) (_ *File, err error) {
	d := decoder{rest: in}
	f := &File{
		Path: path, Size: d.number(), ModTime: time.Unix(d.number(), d.number()), End: d.number(), Tail: tfevent.Damage(d.number()),
		MoreGaps: d.number(), Refused: d.number(), RefusedAt: d.number(),
		Start: math.Float64frombits(uint64(d.number())), Latest: math.Float64frombits(uint64(d.number())), FirstSum: uint32(d.number()),
		head: fingerprint{d.number(), uint32(d.number())}, last: fingerprint{d.number(), uint32(d.number())},
	}
	for range d.count() {
		f.Gaps = append(f.Gaps, Gap{d.number(), d.number(), tfevent.Damage(d.number())})
	}
	kind := tfevent.Scalars
	for range d.count() {
		entry := &Entry{Tag: intern(string(d.bytes()))}
		if name := d.bytes(); string(name) != string(kind) {
			kind = tfevent.Kind(name)
		}
		entry.Kind = kind
		entry.Meta = metaOf(&tfevent.Item{DisplayName: d.bytes(), Description: d.bytes(), Content: d.bytes()})
		samples := d.number()
		entry.Numbers, entry.Samples = samples < 0, int(max(samples, 0))
		if entry.Column, d.rest, err = series.DecodeColumn(d.rest, backing, &offset); err != nil {
			return nil, err
		}
		f.Entries = append(f.Entries, entry)
	}
	if d.failed || len(d.rest) > 0 || f.head.position < 0 || f.last.position < 0 || f.End < 0 {
		return nil, errMalformed
	}
	return f, nil
}
