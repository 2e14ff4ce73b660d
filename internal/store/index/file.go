// Package index turns one event file into its columns of numbers and the
// offsets of everything else, follows the file as it changes, and caches the
// result. An index depends on the file's bytes alone, never on when they were read.
package index

import (
	"time"

	"tbgo/internal/format/tfevent"
	"tbgo/internal/store/series"
)

// Limits on one file. Values past them are counted in File.Refused.
const (
	MaxTagLength = 4096
	MaxEntries   = 1_000_000
	// maxGaps is how many damaged ranges are remembered.
	maxGaps = 1000
	// maxMetaText is how much of a description or a plugin's content is kept in memory.
	maxMetaText = 64 << 10
)

// File is the immutable index of one event file.
type File struct {
	Path    string
	Size    int64
	ModTime time.Time
	// End is the offset after the last record that was indexed.
	End int64
	// Tail tells why the bytes from End on are no record; it is 0 if there are none.
	Tail tfevent.Damage
	// Unfinished marks an index taken before reading reached the end.
	Unfinished bool

	// Entries are sorted by tag, and then by first appearance.
	Entries []*Entry
	Gaps    []Gap
	// MoreGaps counts the damaged ranges that Gaps has no room for.
	MoreGaps int64
	// Refused counts the values left out for MaxTagLength or MaxEntries; RefusedAt is the first one's offset.
	Refused, RefusedAt int64

	// Start is the earliest wall time, and Latest the last event's. Both are 0 without events.
	Start, Latest float64
	// FirstSum combines the checksums of the first two records, which a move or a copy keeps.
	FirstSum uint32

	head, last fingerprint
}

// Entry is one tag's values of one kind and shape.
type Entry struct {
	Tag  string
	Kind tfevent.Kind
	Meta *tfevent.Meta
	// Numbers tells whether the column holds values; otherwise it holds a Ref for each.
	Numbers bool
	// Samples is the most images, clips or meshes in one value.
	Samples int
	Column  series.Column
}

// Gap is a damaged range that was skipped.
type Gap struct {
	Offset, End int64
	Cause       tfevent.Damage
}

// fingerprint is the checksum of the file's head, or of the record at an offset.
type fingerprint struct {
	position int64 // the head's length, or the record's offset
	sum      uint32
}

// Damaged reports whether the file has bytes that may yet turn into records.
func (f *File) Damaged() bool { return f.Tail != 0 || len(f.Gaps) > 0 }
