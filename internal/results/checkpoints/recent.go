package checkpoints

import (
	"maps"
	"sync"
	"time"

	"tbgo/internal/format/callbacks"
	"tbgo/internal/source"
)

// recent keeps what was read from the file system for a while, since a live page asks every second.
type recent[T any] struct {
	read    func(path string) T
	keepFor time.Duration

	lock  sync.Mutex
	known map[string]aged[T]
	swept time.Time
}

type aged[T any] struct {
	value T
	at    time.Time
}

func (r *recent[T]) get(path string) T {
	r.lock.Lock()
	if time.Since(r.swept) > r.keepFor {
		maps.DeleteFunc(r.known, func(_ string, old aged[T]) bool { return time.Since(old.at) > r.keepFor })
		r.swept = time.Now()
	}
	found, known := r.known[path]
	r.lock.Unlock()
	if known && time.Since(found.at) <= r.keepFor {
		return found.value
	}
	found = aged[T]{r.read(path), time.Now()}
	r.lock.Lock()
	defer r.lock.Unlock()
	r.known[path] = found
	return found.value
}

// A folder that cannot be listed has no checkpoints that the user could load.
var listings = &recent[[]source.Entry]{
	keepFor: 5 * time.Second, known: map[string]aged[[]source.Entry]{},
	read: func(dir string) []source.Entry { entries, _ := source.List(dir); return entries },
}

// A checkpoint's monitors never change.
var states = &recent[callbacks.States]{keepFor: time.Hour, known: map[string]aged[callbacks.States]{}, read: callbacks.Read}
