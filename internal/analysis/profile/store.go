package profile

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"tbgo/internal/format/trace"
)

const (
	// idleLifetime is how long a capture that nobody asks for stays in memory, or goes on loading.
	idleLifetime = 10 * time.Minute
	// failureLifetime is short, since the cause may be a passing fault of the storage.
	failureLifetime = 5 * time.Second
)

// Store loads captures in the background and keeps the most recently used. The zero value is ready to use.
type Store struct {
	// MaxBytes bounds the memory of the captures kept; 0 means a default.
	MaxBytes int64

	mutex sync.Mutex
	loads []*Loading // least recently used first
	busy  sync.Mutex // held while reading, so that one capture at a time takes CPU and memory
}

// Loading is a capture that is being read, or has been.
type Loading struct {
	name, version string
	total         int64
	read          atomic.Int64
	done          chan struct{}
	cancel        context.CancelFunc
	expiry        *time.Timer
	capture       *Capture
	err           error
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
			s.loads = append(s.loads, known)
			return known
		}
		known.expiry.Stop()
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
	limit := s.MaxBytes
	if limit <= 0 {
		limit = trace.DefaultMaxBytes
	}
	func() {
		// No request is on this goroutine's stack to contain a fault, and one file must not end the server.
		defer func() {
			if cause := recover(); cause != nil {
				l.err = fmt.Errorf("internal error while reading the capture: %v", cause)
			}
		}()
		l.capture, l.err = Load(ctx, spec, limit, func(n int64) { l.read.Add(n) })
	}()

	s.mutex.Lock()
	defer s.mutex.Unlock()
	close(l.done)
	if l.err != nil {
		l.expiry.Reset(failureLifetime)
	}
	var kept int64
	for i := len(s.loads) - 1; i >= 0; i-- {
		if other := s.loads[i]; other.finished() && other.capture != nil {
			// The last two always stay, so that a comparison does not evict its own other half.
			if kept += other.capture.bytes; kept > limit/2 && other != l && i < len(s.loads)-2 {
				other.expiry.Stop()
				s.loads = slices.Delete(s.loads, i, i+1)
			}
		}
	}
}

func (s *Store) forget(l *Loading) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	l.cancel()
	s.loads = slices.DeleteFunc(s.loads, func(other *Loading) bool { return other == l })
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
func (l *Loading) Progress() float64 { return min(1, float64(l.read.Load())/float64(max(1, l.total))) }

// Wait returns the capture. Cancelling ctx ends the wait but not the reading.
func (l *Loading) Wait(ctx context.Context) (*Capture, error) {
	select {
	case <-l.done:
		return l.capture, l.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Timeline returns the timeline of one host, or of all if name is "". A host
// whose trace did not fit beside the others is read again by itself.
func (s *Store) Timeline(ctx context.Context, c *Capture, name string) (*Timeline, error) {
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
	alone, err := s.Open(Spec{Hosts: []HostFiles{h.files}}).Wait(ctx)
	if err != nil {
		return nil, err
	}
	return newTimeline(alone.hosts), nil
}
