package watch

import (
	"errors"
	"time"

	"tbgo/internal/source"
	"tbgo/internal/store/index"
)

// quickRead is the most that a poll reads by itself; more goes to a lane for loads.
const quickRead = 64 << 10

// eventFile follows one event file.
type eventFile struct {
	node
	folder *folder
	index  *index.File // nil until it is read
	size   int64
	unread int64
	// cached is the Size of the index that the cache holds, or -1.
	cached int64

	// Only the poll uses these.
	remote    bool
	seen      source.Info
	seenSince time.Time
	checkedAt time.Time
	pending   *index.File // from the cache, and yet to be continued
}

func newEventFile(parent *folder, name string) *eventFile {
	e := &eventFile{node: node{path: source.Join(parent.path, name), device: parent.device}, folder: parent, cached: -1, remote: parent.device == remoteDevice}
	e.poll = e.read
	return e
}

func (e *eventFile) read(l *Library, w *worker) {
	l.lock.Lock()
	shown, failed, first := e.index, e.err != nil, !e.polled
	l.lock.Unlock()

	file, err := source.Open(e.path)
	if err != nil {
		e.record(l, err, func() {
			if !isPassing(err) {
				e.show(l, nil)
			}
			if isGone(err) {
				e.folder.relist = true
				l.hurry(&e.folder.node)
			}
		})
		return
	}
	defer file.Close()
	info := file.Info()
	if !e.mayHaveChanged(info, shown) && !failed && !w.loads {
		return
	}

	previous := shown
	if previous == nil {
		if e.pending == nil && first && l.cache != nil {
			e.pending = l.cache.Load(e.path)
		}
		previous = e.pending
	}
	job := index.Job{Store: l.store, Path: e.path, File: file}
	job.Alive = func() bool {
		w.beat()
		l.lock.Lock()
		defer l.lock.Unlock()
		return l.ctx.Err() == nil && !e.dropped
	}
	unread := info.Size
	if previous != nil || unread <= quickRead || w.loads {
		unread, err = job.Prepare(previous)
	}
	if err != nil || unread > quickRead && !w.loads {
		e.record(l, err, func() { e.size, e.unread, e.loading = info.Size, unread, err == nil })
		return
	}
	updated, err := job.Run(func(partial *index.File) {
		l.lock.Lock()
		defer l.lock.Unlock()
		e.unread = info.Size - partial.End
		// A file that is being read again keeps its old points until the new ones are whole.
		if shown == nil || !job.Restarted() {
			e.show(l, partial)
		}
		l.changed()
	})
	if _, lost := errors.AsType[*index.LostError](err); lost {
		updated = nil
	}
	e.record(l, err, func() {
		e.size, e.unread = info.Size, 0
		if job.Restarted() {
			e.cached = -1
		} else if shown == nil {
			e.cached = previous.Size
		}
		e.warm(l, shown, info)
		e.show(l, updated)
	})
	e.pending = nil
}

func (e *eventFile) mayHaveChanged(info source.Info, shown *index.File) bool {
	now := time.Now()
	changed := shown == nil || shown.Unfinished || info != e.seen
	if info != e.seen {
		e.seen, e.seenSince = info, now
		if now.Sub(info.ModTime) > hotFor {
			e.seenSince = info.ModTime
		}
	}
	// Over NFS, bytes can arrive after the size and the time that announce them.
	waited := now.Sub(e.checkedAt)
	if !changed && shown.Damaged() {
		changed = waited > min(now.Sub(e.seenSince)/8, time.Minute)+time.Duration(shown.Size-shown.End)*100
	}
	if !changed && e.checkedAt.Sub(e.seenSince) < clockGrain && !e.remote {
		changed = true
	}
	if changed {
		e.checkedAt = now
	}
	return changed
}

func (e *eventFile) warm(l *Library, shown *index.File, info source.Info) {
	switch {
	case shown != nil && shown.Size != info.Size, shown == nil && e.folder.hot && time.Since(info.ModTime) < clockGrain:
		l.heat(&e.node, time.Now())
	case shown == nil && l.counts[paceHot] < 2*maxPresumedHot:
		l.heat(&e.node, info.ModTime)
	}
}

func (e *eventFile) record(l *Library, err error, apply func()) {
	l.lock.Lock()
	defer l.lock.Unlock()
	if e.fail(err) {
		l.changed()
	}
	e.notified = e.folder.notified && !e.folder.hasLinkedEvents
	apply()
}

func (e *eventFile) show(l *Library, file *index.File) {
	if file != e.index {
		e.index, e.folder.content = file, e.folder.content.outdate()
		l.changed()
	}
}
