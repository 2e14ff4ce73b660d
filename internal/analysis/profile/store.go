package profile

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"tbgo/internal/util/memlimit"
)

const (
	// idleLifetime is how long a capture that nobody asks for stays in memory, or goes on loading.
	idleLifetime = 10 * time.Minute
	// failureLifetime is short, since the cause may be a passing fault of the storage.
	failureLifetime = 5 * time.Second
)

// Store loads captures in the background and keeps the most recently used. The zero value is ready to use.
type Store struct {
	mutex sync.Mutex
	loads []*Loading // least recently used first
	busy  sync.Mutex // held while reading, so that one capture at a time takes CPU and memory
}

// Loading is a capture that is being read, or has been.
type Loading struct {
	name, version string
	total         int64
	bytesRead     atomic.Int64
	done          chan struct{}
	cancel        context.CancelFunc
	expiry        *time.Timer
	err           error
	// capture is set before done is closed, and loses its traces when their memory is needed.
	capture atomic.Pointer[Capture]
	kept    *memlimit.Kept // nil without a capture; guarded by the store's mutex
}

// Open starts reading a capture, unless that version of it is already here.
func (s *Store) Open(spec Spec) *Loading {
	name, version := "", spec.Version()
	var total int64
	for _, host := range spec.Hosts {
		files := slices.Concat(host.Traces, host.Saved)
		name, total = name+files[0].Path+"\x00", total+files[0].Size
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if i := slices.IndexFunc(s.loads, func(l *Loading) bool { return l.name == name }); i >= 0 {
		known := s.loads[i]
		s.loads = slices.Delete(s.loads, i, i+1)
		// A file that is still growing gets to finish loading, or it would never show.
		if known.version == version || !known.finished() {
			if !known.finished() || known.err == nil {
				known.expiry.Reset(idleLifetime)
			}
			if known.kept != nil {
				known.kept.Use(context.Background())
			}
			s.loads = append(s.loads, known)
			return known
		}
		known.discard()
	}
	ctx, cancel := context.WithCancel(context.Background())
	l := &Loading{name: name, version: version, total: total, done: make(chan struct{}), cancel: cancel}
	l.expiry = time.AfterFunc(idleLifetime, func() { s.forget(l) })
	s.loads = append(s.loads, l)
	go s.load(ctx, l, spec)
	return l
}

func (s *Store) load(ctx context.Context, l *Loading, spec Spec) {
	s.busy.Lock()
	defer s.busy.Unlock()
	ctx, end := memlimit.Scope(ctx)
	defer end()
	capture, err := l.read(ctx, spec)

	s.mutex.Lock()
	defer s.mutex.Unlock()
	defer close(l.done)
	if l.err = err; err != nil {
		l.expiry.Reset(failureLifetime)
		return
	}
	l.capture.Store(capture)
	if slices.Contains(s.loads, l) {
		l.kept = memlimit.Keep(capture.bytes, func() { l.capture.Store(l.capture.Load().withoutTraces()) })
	}
}

func (l *Loading) read(ctx context.Context, spec Spec) (_ *Capture, err error) {
	// No request is on this goroutine's stack to contain a fault, and one file must not end the server.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error while reading the capture: %v", cause)
		}
	}()
	// Reading and analysing take some more than what stays. A packed file expands up to about 40 times.
	limit := MaxTraceBytes()
	if err := memlimit.Reserve(ctx, min(limit/4*5, 40*l.total), "the profile"); err != nil {
		return nil, err
	}
	return Load(ctx, spec, limit, func(n int64) { l.bytesRead.Add(n) })
}

// MaxTraceBytes returns the memory that one capture's traces may occupy.
func MaxTraceBytes() int64 { return memlimit.Shared() / 5 * 4 }

func (s *Store) forget(l *Loading) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	l.discard()
	s.loads = slices.DeleteFunc(s.loads, func(other *Loading) bool { return other == l })
}

func (l *Loading) discard() {
	l.cancel()
	l.expiry.Stop()
	if l.kept != nil {
		l.kept.Forget()
	}
}

func (l *Loading) finished() bool {
	select {
	case <-l.done:
		return true
	default:
		return false
	}
}

// Done is closed once Wait would not block.
func (l *Loading) Done() <-chan struct{} { return l.done }

// Version is that of the files when reading began.
func (l *Loading) Version() string { return l.version }

// Bytes is the size of the files to read.
func (l *Loading) Bytes() int64 { return l.total }

// Progress is the share of the files read so far, from 0 to 1.
func (l *Loading) Progress() float64 {
	return min(1, float64(l.bytesRead.Load())/float64(max(1, l.total)))
}

// Wait returns the capture. Cancelling ctx ends the wait but not the reading.
func (l *Loading) Wait(ctx context.Context) (*Capture, error) {
	select {
	case <-l.done:
		return l.capture.Load(), l.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Timeline returns the timeline of one host, or of all if name is "". A host
// whose trace did not fit beside the others is read again by itself.
func (s *Store) Timeline(ctx context.Context, spec Spec, name string) (*Timeline, error) {
	c, err := s.withTraces(ctx, spec)
	if err != nil {
		return nil, err
	}
	if name == "" {
		return newTimeline(c.hosts), nil
	}
	h, err := c.host(name)
	if err != nil {
		return nil, err
	}
	if !h.dropped {
		return newTimeline([]*host{h}), nil
	}
	alone, err := s.withTraces(ctx, Spec{Hosts: []HostFiles{h.files}})
	if err != nil {
		return nil, err
	}
	return newTimeline(alone.hosts), nil
}

// withTraces reads a capture again if its traces have given way to other work.
func (s *Store) withTraces(ctx context.Context, spec Spec) (*Capture, error) {
	for {
		l := s.Open(spec)
		c, err := l.Wait(ctx)
		if err != nil {
			return nil, err
		}
		if !c.evicted {
			return c, nil
		}
		s.forget(l)
	}
}
