package api

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"tbgo/internal/util/memlimit"
	"tbgo/internal/util/recent"
)

const maxUpload = 256 << 20

// uploadLimit leaves room for a file's parts, the whole, and what is made of it.
func uploadLimit() int { return int(min(maxUpload, memlimit.Shared()/5*2)) }

// uploads holds the parts of files that a page is sending, since a request is too small for a whole one.
type uploads struct{ parts *recent.Cache[[][]byte] }

func newUploads() uploads { return uploads{recent.New(2*uploadLimit(), 5*time.Minute, totalSize)} }

func totalSize(parts [][]byte) (size int) {
	for _, part := range parts {
		size += len(part)
	}
	return size
}

type uploadParams struct {
	File string `json:"file"` // empty for the first part
	Data []byte `json:"data"`
}

var errUploadLost = errors.New("the server no longer holds the file; open it again")

// add appends a part, and returns the key of its file.
func (u uploads) add(_ context.Context, _ *Call, params uploadParams) (string, error) {
	parts, known := u.parts.Get(params.File)
	if params.File == "" {
		params.File = rand.Text()
	} else if !known {
		return "", errUploadLost
	}
	if totalSize(parts)+len(params.Data) > uploadLimit() {
		if u.parts.Delete(params.File); uploadLimit() < maxUpload {
			return "", fmt.Errorf("the file is larger than the %d MB that fit in memory; raise --max_memory", uploadLimit()>>20)
		}
		return "", fmt.Errorf("the file is larger than the limit of %d MB", maxUpload>>20)
	}
	u.parts.Put(params.File, append(slices.Clip(parts), params.Data))
	return params.File, nil
}

// take returns a whole file, and forgets it.
func (u uploads) take(file string) ([]byte, error) {
	parts, known := u.parts.Get(file)
	if !known {
		return nil, errUploadLost
	}
	u.parts.Delete(file)
	return slices.Concat(parts...), nil
}
