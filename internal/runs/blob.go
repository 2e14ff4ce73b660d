package runs

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"tbgo/internal/format"
	"tbgo/internal/source"
	"tbgo/internal/store/series"
)

// Blob is a value that stays in its file until it is asked for.
type Blob struct {
	Step int64
	Wall float64
	// Samples is the number of images, clips or meshes in it.
	Samples int
	// Path and Ref identify it for as long as its file is only appended to.
	Path string
	Ref  format.Ref

	tag    string
	kind   format.Kind
	format format.Log
}

// Blobs returns the values that count, by step and then wall time. There may be none.
func (s *Series) Blobs() ([]Blob, error) { return Spec{}.Blobs(s) }

// AllBlobs returns every value, superseded ones too, by step and then wall time.
func (s *Series) AllBlobs() ([]Blob, error) { return Spec{Mode: ModeAll}.Blobs(s) }

// Blobs returns the values that count under the run's mode, by step and then wall time. The series may be nil.
func (r Spec) Blobs(s *Series) ([]Blob, error) {
	if s == nil {
		return nil, nil
	}
	merged, err := s.Merged()
	if err != nil {
		return nil, err
	}
	track, err := r.Track(s)
	if err != nil {
		return nil, err
	}
	blobs := make([]Blob, 0, track.Len())
	for _, span := range track.Spans {
		log := merged.logs[span.Column]
		err := span.Track().Scan(func(points []series.Point) error {
			for _, p := range points {
				ref := format.RefOf(p.Value)
				blobs = append(blobs, Blob{
					Step: p.Step, Wall: p.Wall, Samples: ref.Samples(), Path: log.File.Path, Ref: ref, tag: s.Tag, kind: s.Kind, format: log.File.Format,
				})
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	if track.Interleaved {
		slices.SortStableFunc(blobs, func(a, b Blob) int { return cmp.Or(cmp.Compare(a.Step, b.Step), cmp.Compare(a.Wall, b.Wall)) })
	}
	return blobs, nil
}

// Value reads the blob, and checks its checksums again.
func (b Blob) Value() (format.Value, error) {
	var reader BlobReader
	defer reader.Close()
	return reader.Value(b)
}

// BlobReader reads many blobs without opening their file for each. Its zero
// value is ready; close it after use.
type BlobReader struct {
	path string
	file source.File
}

// Value is Blob.Value.
func (r *BlobReader) Value(b Blob) (format.Value, error) {
	if r.file == nil || r.path != b.Path {
		r.Close()
		file, err := source.Open(b.Path)
		if err != nil {
			return format.Value{}, err
		}
		r.path, r.file = b.Path, file
	}
	value, err := b.format.ReadValue(format.Input{File: r.file, Path: b.Path}, format.Address{Ref: b.Ref, Tag: b.tag, Kind: b.kind, Step: b.Step})
	if err != nil {
		return format.Value{}, fmt.Errorf("%s: %w", path.Base(b.Path), err)
	}
	return value, nil
}

// Close releases the file that was read last.
func (r *BlobReader) Close() {
	if r.file != nil {
		_ = r.file.Close()
		r.file = nil
	}
}
