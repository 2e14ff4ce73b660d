package watch

import (
	"hash/maphash"
	"slices"
	"sync/atomic"
	"time"
)

// versions start from the clock, so that a page that outlives its server sees
// them rise. Microseconds fit a JavaScript number.
var versions = func() *atomic.Int64 {
	counter := new(atomic.Int64)
	counter.Store(time.Now().UnixMicro())
	return counter
}()

func nextVersion() int64 { return versions.Add(1) }

// publishLoop turns changes into snapshots, spending at most about a tenth of its time on it.
func (l *Library) publishLoop() {
	// Some problems are a matter of time alone.
	ticker := time.NewTicker(time.Minute)
	defer ticker.Stop()
	for {
		select {
		case <-l.ctx.Done():
			return
		case <-l.publish:
		case <-ticker.C:
		}
		l.lock.Lock()
		started := time.Now()
		if l.reshaped {
			l.walk()
		}
		loading := false
		for _, board := range l.boards {
			if board.awake {
				loading = board.publish().Loading || loading
			}
		}
		unwatch := l.unwatch
		l.unwatch = nil
		l.lock.Unlock()
		cost := time.Since(started)

		l.notify.forget(unwatch)
		if !loading {
			l.saveSoon()
		}
		time.Sleep(min(max(time.Millisecond, 4*cost), 500*time.Millisecond))
	}
}

func (b *Board) publish() *Snapshot {
	old := b.Snapshot()
	next := &Snapshot{Version: nextVersion(), roots: b.roots, replaced: make(chan struct{}), Runs: make([]*Run, 0, len(old.Runs))}
	b.collectRuns(next, old)
	for _, n := range b.nodes {
		next.Loading = next.Loading || !n.settled()
	}
	for _, file := range b.files {
		next.Bytes += file.size
		next.Unread += file.unread
	}
	next.Problems = b.problems(next)
	if len(next.Runs) == 0 && !next.Loading {
		next.empty = b.explainEmpty(next)
	}
	if b.waking != nil && !next.Loading {
		defer close(b.waking)
		b.waking = nil
	}
	if next.sameAs(old) {
		return old
	}
	b.current.Store(next)
	close(old.replaced)
	return next
}

func (b *Board) collectRuns(next, old *Snapshot) {
	earlier := old.Runs
	for _, place := range b.places {
		f := place.folder
		if len(f.sideNames) > 0 {
			next.Folders = append(next.Folders, &Folder{Name: place.name, Path: place.path, Files: f.sideNames, Revision: f.sideStamp})
		}
		if f.content == nil || f.content.outdated {
			f.content = newContent(f.files, f.content)
		}
		if len(f.content.files) == 0 {
			continue
		}
		for len(earlier) > 0 && earlier[0].Name < place.name {
			earlier = earlier[1:]
		}
		var run *Run
		if len(earlier) > 0 && earlier[0].Name == place.name && earlier[0].content == f.content && earlier[0].Path == place.path && earlier[0].root == place.root {
			run = earlier[0]
		} else {
			run = newRun(place, next.Version)
		}
		next.Runs = append(next.Runs, run)
		next.Shape += run.shape
	}
}

func newRun(place place, version int64) *Run {
	c := place.folder.content
	return &Run{
		Name: place.name, Path: place.path, root: place.root, Version: version, Series: c.series, Files: c.files, content: c,
		shape: maphash.Comparable(hashSeed, [2]uint64{maphash.String(hashSeed, place.name), c.shape}),
	}
}

func (s *Snapshot) sameAs(other *Snapshot) bool {
	return s.Loading == other.Loading && s.Bytes == other.Bytes && s.Unread == other.Unread && s.empty == other.empty &&
		slices.Equal(s.Runs, other.Runs) && slices.Equal(s.Problems, other.Problems) &&
		slices.EqualFunc(s.Folders, other.Folders, func(a, b *Folder) bool {
			return a.Name == b.Name && a.Path == b.Path && a.Revision == b.Revision && slices.Equal(a.Files, b.Files)
		})
}
