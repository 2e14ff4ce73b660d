package watch

import (
	"errors"
	"io/fs"
	"syscall"
	"time"

	"tbgo/internal/source"
)

// link is a root or a symbolic link: a path that leads to a folder, perhaps to
// another one tomorrow. It is a node of its own because its target may hang.
type link struct {
	node
	target       string // the folder's real path; "" if there is none
	targetDevice uint64
	isFile       bool
	isRoot       bool
	meant        suggestion // of a root that does not exist
}

func newLink(path string) *link {
	k := &link{node: node{path: path, device: linkDevice}}
	if source.IsURL(path) {
		k.device = remoteDevice
	}
	k.poll = k.follow
	return k
}

func (k *link) follow(l *Library, _ *worker) {
	target, err := source.Resolve(k.path)
	var info source.Info
	if err == nil {
		info, err = source.Stat(target)
	}
	if !info.IsDir {
		target = ""
	}
	if source.IsURL(target) {
		info.Device = remoteDevice
	}
	isFile := err == nil && !info.IsDir
	var meant suggestion
	if k.isRoot && isGone(err) {
		meant = k.meant.update(k.path)
	}

	l.lock.Lock()
	defer l.lock.Unlock()
	if k.fail(err) || meant.path != k.meant.path {
		l.changed()
	}
	k.meant = meant
	if !isPassing(err) && (target != k.target || isFile != k.isFile) {
		k.target, k.targetDevice, k.isFile = target, info.Device, isFile
		if k.polled {
			l.heat(&k.node, time.Now())
		}
		l.reshape()
	}
}

func isGone(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) }

// isPassing tells an outage, during which the last known data stays, from a
// path that is gone or closed to us.
func isPassing(err error) bool {
	return err != nil && !isGone(err) && !errors.Is(err, fs.ErrPermission) && !isLoop(err) && !errors.Is(err, source.ErrNotRegular)
}

func isLoop(err error) bool {
	// filepath.EvalSymlinks reports a loop with a bare message.
	return errors.Is(err, syscall.ELOOP) || err.Error() == "EvalSymlinks: too many links"
}
