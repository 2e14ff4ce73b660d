package source

import (
	"fmt"
	"slices"
	"strings"
	"sync"
)

type mount struct {
	prefix string
	fs     FS
}

var (
	mountsLock sync.RWMutex
	mounts     = []*mount{{"s3://", new(S3)}}
)

// Mount serves every path that starts with prefix from fs, until the returned
// function is called. A later mount hides an earlier one.
func Mount(prefix string, fs FS) (unmount func()) {
	added := &mount{prefix, fs}
	mountsLock.Lock()
	defer mountsLock.Unlock()
	mounts = append(mounts, added)
	return func() {
		mountsLock.Lock()
		defer mountsLock.Unlock()
		mounts = slices.DeleteFunc(mounts, func(m *mount) bool { return m == added })
	}
}

func mountOf(path string) FS {
	mountsLock.RLock()
	defer mountsLock.RUnlock()
	for _, m := range slices.Backward(mounts) {
		if strings.HasPrefix(path, m.prefix) {
			return m.fs
		}
	}
	if IsURL(path) {
		return unsupported{}
	}
	return Local{}
}

// unsupported stands in for URL schemes that nothing serves.
type unsupported struct{}

func (unsupported) refuse(path string) error {
	scheme, _, _ := strings.Cut(path, "://")
	return fmt.Errorf("%s:// addresses are not supported; use s3://, or mount or copy the logs to a local path", scheme)
}

func (u unsupported) List(dir string) ([]Entry, error)    { return nil, u.refuse(dir) }
func (u unsupported) Stat(path string) (Info, error)      { return Info{}, u.refuse(path) }
func (u unsupported) Open(path string) (File, error)      { return nil, u.refuse(path) }
func (u unsupported) Resolve(path string) (string, error) { return "", u.refuse(path) }
