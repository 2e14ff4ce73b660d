package watch

import (
	"context"
	"sync"
	"time"

	"tbgo/internal/store/index"
)

const (
	// saveDelay lets the first queries have the machine to themselves.
	saveDelay = time.Second
	// savePause is the least time between two writes to the cache.
	savePause = 5 * time.Minute
	// closeGrace is how long Close waits for the cache.
	closeGrace = time.Second
)

// saver decides when the cache is written.
type saver struct {
	writing sync.Mutex

	// Guarded by the library's lock.
	planned bool
	savedAt time.Time
}

func (l *Library) saveSoon() {
	l.lock.Lock()
	defer l.lock.Unlock()
	if l.cache == nil || l.saver.planned {
		return
	}
	l.saver.planned = true
	time.AfterFunc(max(saveDelay, time.Until(l.saver.savedAt.Add(savePause))), func() {
		if l.ctx.Err() == nil {
			ctx, cancel := context.WithCancel(context.Background())
			defer cancel()
			defer context.AfterFunc(l.ctx, func() { time.AfterFunc(closeGrace, cancel) })()
			l.save(ctx)
		}
	})
}

func (l *Library) saveBeforeClose() {
	ctx, cancel := context.WithTimeout(context.Background(), closeGrace)
	defer cancel()
	done := make(chan struct{})
	go func() {
		defer close(done)
		l.save(ctx)
	}()
	select {
	case <-done:
	case <-time.After(closeGrace + closeGrace/5): // the home directory hangs
	}
}

func (l *Library) save(ctx context.Context) {
	l.saver.writing.Lock()
	defer l.saver.writing.Unlock()

	var files []*eventFile
	var indexes []*index.File
	l.lock.Lock()
	l.saver.planned = false
	for _, f := range l.folders {
		for _, file := range f.files {
			// A file that grew a little is cheaper to catch up on than to store again.
			if at := file.index; at != nil && !at.Unfinished && (file.cached < 0 || at.Size > file.cached+file.cached/4) {
				files, indexes = append(files, file), append(indexes, at)
			}
		}
	}
	if len(files) > 0 {
		l.saver.savedAt = time.Now()
	}
	l.lock.Unlock()

	if len(files) == 0 || l.cache.Save(ctx, indexes) != nil {
		return
	}
	l.lock.Lock()
	defer l.lock.Unlock()
	for i, file := range files {
		file.cached = indexes[i].Size
	}
}
