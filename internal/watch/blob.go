package watch

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"tbgo/internal/format/pb"
	"tbgo/internal/format/tfevent"
	"tbgo/internal/source"
	"tbgo/internal/store/index"
)

// Blob is a value that stays in its event file until it is asked for.
type Blob struct {
	Step int64
	Wall float64
	// Samples is the number of images, clips or meshes in it.
	Samples int
	// Superseded is set, by AllBlobs, on a value that a later write replaced.
	Superseded bool
	// Path and Ref identify it for as long as its file is only appended to.
	Path string
	Ref  index.Ref

	tag string
}

// Blobs returns the values that count, by step and then wall time. Hyperparameter records all count.
func (s *Series) Blobs() ([]Blob, error) {
	if s.Kind == tfevent.HParams {
		return s.appendBlobs(nil, s.Written())
	}
	return s.listBlobs(false)
}

// AllBlobs returns every value, superseded ones too, by step and then wall time.
func (s *Series) AllBlobs() ([]Blob, error) { return s.listBlobs(true) }

func (s *Series) listBlobs(withSuperseded bool) ([]Blob, error) {
	merged, err := s.Merged()
	if err != nil {
		return nil, err
	}
	var blobs []Blob
	if withSuperseded {
		if blobs, err = s.appendBlobs(nil, merged.Superseded); err != nil {
			return nil, err
		}
		for i := range blobs {
			blobs[i].Superseded = true
		}
	}
	if blobs, err = s.appendBlobs(slices.Grow(blobs, merged.Counted.Len()), merged.Counted); err != nil {
		return nil, err
	}
	order := func(a, b Blob) int { return cmp.Or(cmp.Compare(a.Step, b.Step), cmp.Compare(a.Wall, b.Wall)) }
	if !slices.IsSortedFunc(blobs, order) {
		slices.SortStableFunc(blobs, order)
	}
	return blobs, nil
}

// Value reads the blob, and checks its checksums again.
func (b Blob) Value() (*pb.Value, error) {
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
func (r *BlobReader) Value(b Blob) (*pb.Value, error) {
	if r.file == nil || r.path != b.Path {
		r.Close()
		file, err := source.Open(b.Path)
		if err != nil {
			return nil, err
		}
		r.path, r.file = b.Path, file
	}
	value, err := b.Ref.Read(r.file, b.tag, b.Step)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path.Base(b.Path), err)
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
