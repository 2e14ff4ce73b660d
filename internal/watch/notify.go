package watch

import (
	"path"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"tbgo/internal/source"
)

// Watches come out of an allowance that the user's other programs need too.
// The second half is kept for folders that hold runs or have just changed.
const maxWatches = 8192

// notifier hurries polls when the kernel announces a change. A nil one does nothing.
type notifier struct {
	watcher *fsnotify.Watcher
	lock    sync.Mutex
	watched map[string]bool
}

func newNotifier(notice func(fsnotify.Event)) *notifier {
	if !hasNotifications {
		return nil
	}
	watcher, err := fsnotify.NewBufferedWatcher(256)
	if err != nil {
		return nil // out of inotify instances: polling does the job
	}
	go func() {
		for event := range watcher.Events {
			notice(event)
			if len(watcher.Events) == 0 {
				time.Sleep(2 * time.Millisecond) // lets the kernel merge a burst of writes
			}
		}
	}()
	go func() {
		for range watcher.Errors { //nolint:revive // after an overflow, polling catches up
		}
	}()
	return &notifier{watcher: watcher, watched: map[string]bool{}}
}

// watch subscribes to a folder, and reports whether every change to it will be announced.
func (n *notifier) watch(dir string, wanted bool) bool {
	if n == nil || source.IsURL(dir) {
		return false
	}
	n.lock.Lock()
	allowed := n.watched[dir] || len(n.watched) < maxWatches/2 || wanted && len(n.watched) < maxWatches
	if allowed {
		n.watched[dir] = true
	}
	n.lock.Unlock()
	return allowed && isOnLocalDisk(dir) && n.watcher.Add(dir) == nil
}

func (n *notifier) forget(dirs []string) {
	for _, dir := range dirs {
		n.lock.Lock()
		watched := n.watched[dir]
		delete(n.watched, dir)
		n.lock.Unlock()
		if watched {
			_ = n.watcher.Remove(dir)
		}
	}
}

func (n *notifier) close() {
	if n != nil {
		// Closing waits for the kernel to release every watch, which exit need not.
		go n.watcher.Close() //nolint:errcheck // nothing depends on it
	}
}

func (l *Library) notice(event fsnotify.Event) {
	name := path.Base(event.Name)
	if event.Op == fsnotify.Write && !isEventFile(name) && !isSideFile(name) {
		return
	}
	l.lock.Lock()
	defer l.lock.Unlock()
	if self := l.folders[event.Name]; self != nil {
		self.relist = true
		l.hurry(&self.node)
	}
	parent := l.folders[path.Dir(event.Name)]
	if parent == nil {
		return
	}
	if k := parent.links[name]; k != nil {
		l.hurry(&k.node)
	}
	if file := parent.file(name); file != nil {
		l.hurry(&file.node)
	}
	if event.Has(fsnotify.Create | fsnotify.Remove | fsnotify.Rename) {
		parent.relist = true
		l.hurry(&parent.node)
	} else if !isEventFile(name) && parent.active && !parent.dropped {
		l.heat(&parent.node, time.Now())
		l.schedule(&parent.node, time.Now().Add(time.Second))
	}
}
