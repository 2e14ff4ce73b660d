package watch

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Root is one directory that a board shows. Its runs' names start with Name, if that is set.
type Root struct {
	Name string `json:"name"`
	Path string `json:"path"` // absolute, or a URL
}

// linger is how long a board is still polled after the last look at it.
const linger = time.Minute

// ErrClosed means that the board or its library was closed.
var ErrClosed = errors.New("this board was closed")

// Board is a view of some log directories.
type Board struct {
	library *Library
	id      string
	roots   []Root
	current atomic.Pointer[Snapshot]
	closed  chan struct{}

	// Guarded by the library's lock.
	layout
	watchers  int
	awake     bool
	touchedAt time.Time
	dozer     *time.Timer
	waking    chan struct{} // closed once a board that slept has caught up
}

// BoardID returns the ID of the board that shows the roots.
func BoardID(roots []Root) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", roots))
	return hex.EncodeToString(sum[:6])
}

func newBoard(library *Library, id string, roots []Root) *Board {
	b := &Board{library: library, id: id, roots: slices.Clone(roots), closed: make(chan struct{})}
	b.current.Store(&Snapshot{Version: nextVersion(), Loading: true, roots: b.roots, replaced: make(chan struct{})})
	return b
}

// ID names the board. It depends on the roots alone, so it survives restarts.
func (b *Board) ID() string { return b.id }

// Roots returns the directories that the board shows.
func (b *Board) Roots() []Root { return slices.Clone(b.roots) }

// Snapshot returns what is known now.
func (b *Board) Snapshot() *Snapshot { return b.current.Load() }

// Watch keeps the board polled until a minute after release is called.
func (b *Board) Watch() (release func()) {
	count := func(delta int) {
		b.library.lock.Lock()
		defer b.library.lock.Unlock()
		b.watchers += delta
		b.touch()
	}
	count(1)
	return sync.OnceFunc(func() { count(-1) })
}

func (b *Board) touch() {
	b.touchedAt = time.Now()
	if b.awake {
		return
	}
	if b.dozer != nil && b.waking == nil {
		b.waking = make(chan struct{})
	}
	b.awake = true
	b.dozer = time.AfterFunc(linger, b.doze)
	b.library.reshape()
}

func (b *Board) doze() {
	b.library.lock.Lock()
	defer b.library.lock.Unlock()
	switch idle := time.Since(b.touchedAt); {
	case b.library.ctx.Err() != nil || b.library.board(b.id) != b:
	case b.watchers > 0:
		b.dozer.Reset(linger)
	case idle < linger:
		b.dozer.Reset(linger - idle)
	default:
		b.awake = false
		b.library.reshape()
	}
}

// Current is Snapshot for a caller that comes and goes: it counts as a look at
// the board, and gives one that slept two seconds to catch up.
func (b *Board) Current(ctx context.Context) *Snapshot {
	b.library.lock.Lock()
	b.touch()
	waking := b.waking
	b.library.lock.Unlock()
	if waking != nil {
		select {
		case <-waking:
		case <-ctx.Done():
		case <-time.After(2 * time.Second):
		}
	}
	return b.Snapshot()
}

// Next waits for a snapshot whose version differs from the given one.
func (b *Board) Next(ctx context.Context, version int64) (*Snapshot, error) {
	for {
		snapshot := b.Snapshot()
		if snapshot.Version != version {
			return snapshot, nil
		}
		select {
		case <-snapshot.replaced:
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-b.closed:
			return nil, ErrClosed
		case <-b.library.ctx.Done():
			return nil, ErrClosed
		}
	}
}

// Loaded waits until everything found so far has been read.
func (b *Board) Loaded(ctx context.Context) (snapshot *Snapshot, err error) {
	defer b.Watch()()
	for snapshot = b.Current(ctx); err == nil && snapshot.Loading; {
		snapshot, err = b.Next(ctx, snapshot.Version)
	}
	return snapshot, err
}

// Close removes the board from its library, and frees what no other board shows.
func (b *Board) Close() {
	l := b.library
	l.lock.Lock()
	defer l.lock.Unlock()
	if at := slices.Index(l.boards, b); at >= 0 {
		l.boards = slices.Delete(l.boards, at, at+1)
		b.dozer.Stop()
		close(b.closed)
		l.reshape()
	}
}

// Refresh makes the board look at its roots now, as after a link was made there.
func (b *Board) Refresh() {
	l := b.library
	l.lock.Lock()
	defer l.lock.Unlock()
	for _, root := range b.roots {
		if link := l.roots[root.Path]; link != nil {
			l.hurry(&link.node)
			if folder := l.folders[link.target]; folder != nil {
				folder.relist = true
				l.hurry(&folder.node)
			}
		}
	}
}
