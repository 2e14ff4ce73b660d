package api

import (
	"strings"
	"testing"

	"tbgo/internal/util/memlimit"
)

func TestUploadsJoinTheirPartsWithinALimit(t *testing.T) {
	u, file := newUploads(), ""
	add := func(data []byte) (err error) {
		file, err = u.add(t.Context(), nil, uploadParams{file, data})
		return err
	}
	for _, part := range []string{"one ", "two"} {
		if err := add([]byte(part)); err != nil {
			t.Fatal(err)
		}
	}
	if data, err := u.take(file); string(data) != "one two" || err != nil {
		t.Errorf("%q, %v", data, err)
	}
	if add(nil) == nil {
		t.Error("a file that was taken grew")
	}
	part := make([]byte, maxUpload/64)
	for range 64 {
		if err := add(part); err != nil {
			t.Fatal(err)
		}
	}
	if err := add([]byte{0}); err == nil || !strings.Contains(err.Error(), "256 MB") {
		t.Error(err)
	}
}

func TestAnUploadThatCannotFitInMemoryIsRefused(t *testing.T) {
	defer memlimit.SetTarget(memlimit.Shared() / 5 * 8)
	memlimit.SetTarget(32 << 20)
	_, err := newUploads().add(t.Context(), nil, uploadParams{Data: make([]byte, 9<<20)})
	if err == nil || !strings.Contains(err.Error(), "8 MB that fit in memory; raise --max_memory") {
		t.Error(err)
	}
}
