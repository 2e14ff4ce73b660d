package tbroutes

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"slices"

	"tbgo/internal/analysis/media"
	"tbgo/internal/format"
	"tbgo/internal/runs"
	"tbgo/internal/util/jsonnum"
)

// stamp opens most routes' entries.
type stamp struct {
	Wall jsonnum.Float `json:"wall_time"`
	Step int64         `json:"step"`
}

func stampOf(b runs.Blob) stamp { return stamp{jsonnum.Float(b.Wall), b.Step} }

// spread returns the values that a route gives of a series.
func (r *request) spread(s *runs.Series, fallback int) ([]runs.Blob, error) {
	blobs, err := s.Blobs()
	return media.Spread(blobs, r.limit(string(s.Kind), fallback)), err
}

// readEach decodes values. It leaves out the damaged ones, and fails only if all are.
func readEach[T any](blobs []runs.Blob, read func(*runs.BlobReader, runs.Blob) (T, error)) ([]T, error) {
	var reader runs.BlobReader
	defer reader.Close()
	var failure error
	out := []T{}
	for _, blob := range blobs {
		if entry, err := read(&reader, blob); err != nil {
			failure = err
		} else {
			out = append(out, entry)
		}
	}
	if len(out) > 0 {
		return out, nil
	}
	return out, failure
}

// keyedSample is an image or a clip, with the opaque key that fetches it.
type keyedSample struct {
	stamp
	key string
}

func (r *request) keyedSamples(run string, s *runs.Series, sample int) ([]keyedSample, error) {
	blobs, err := s.Blobs()
	blobs = slices.DeleteFunc(blobs, func(b runs.Blob) bool { return sample < 0 || sample >= b.Samples })
	var out []keyedSample
	for _, b := range media.Spread(blobs, r.limit(string(s.Kind), 0)) {
		encoded, _ := json.Marshal(media.Address{Run: runs.Spec{Name: run}, Tag: s.Tag, Step: b.Step, Key: media.Key(b), Sample: sample})
		out = append(out, keyedSample{stampOf(b), base64.RawURLEncoding.EncodeToString(encoded)})
	}
	return out, err
}

// requestedSamples reads the parameters run, tag and sample.
func (r *request) requestedSamples(kind format.Kind) ([]keyedSample, error) {
	s, err := r.series(kind)
	if err != nil {
		return nil, err
	}
	sample, err := r.integer("sample", 0)
	if err != nil {
		return nil, err
	}
	return r.keyedSamples(r.FormValue("run"), s, sample)
}

// address reads a parameter that holds the key of a keyedSample.
func (r *request) address(name string) (address media.Address, err error) {
	key, err := r.required(name)
	if err != nil {
		return address, err
	}
	if encoded, err := base64.RawURLEncoding.DecodeString(key); err != nil || json.Unmarshal(encoded, &address) != nil {
		return address, errors.New("the parameter " + name + " is not one that this server gave out")
	}
	return address, nil
}

func missingAsNotFound(err error) error {
	if missing, ok := errors.AsType[media.MissingError](err); ok {
		return notFound(missing)
	}
	return err
}
