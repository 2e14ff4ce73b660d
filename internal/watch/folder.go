package watch

import (
	"hash/maphash"
	"slices"
	"time"

	"tbgo/internal/source"
)

const (
	// maxSideFiles is how many side files of one folder are listed.
	maxSideFiles = 4096
	// maxFollowedSideFiles is how many of them are checked for growth while the folder is hot.
	maxFollowedSideFiles = 16
	// clockGrain covers coarse timestamps: a change this soon after a look may leave the same mtime.
	clockGrain = 2 * time.Second
	// relistEvery is the number of polls after which a folder is listed although its mtime stands still.
	relistEvery = 16
)

// folder is a real directory.
type folder struct {
	node
	listing
	files     []*eventFile // by name
	links     map[string]*link
	relist    bool
	sideStamp uint64
	content   *content

	// Only the poll uses these.
	seen      source.Info
	seenSince time.Time
	listedAt  time.Time
	unlisted  int
}

// listing is what matters of a directory's entries, each list sorted.
type listing struct {
	folderNames, linkNames, eventNames, sideNames []string
	others                                        int
	hasLinkedEvents                               bool // their writes are announced in another folder
}

func newFolder(path string, device uint64) *folder {
	f := &folder{node: node{path: path, device: device}}
	f.poll = f.look
	return f
}

func (f *folder) look(l *Library, _ *worker) {
	l.lock.Lock()
	relist, hot, sideNames, first := f.relist || f.err != nil, f.hot, f.sideNames, f.listedAt.IsZero()
	wanted := len(f.files) > 0 || f.hot
	f.relist = false
	l.lock.Unlock()

	info, err := source.Stat(f.path)
	var found listing
	notified := false
	if relist = err == nil && (f.mayHaveChanged(info) || relist); relist {
		notified = l.notify.watch(f.path, wanted) // first, so that nothing slips between
		f.listedAt, f.unlisted = time.Now(), 0
		found, err = l.list(f.path)
		sideNames = found.sideNames
	}
	recent := first && time.Since(info.ModTime) < hotFor
	var stamp uint64
	if hot || recent {
		stamp = sideStamp(f.path, sideNames)
	}

	l.lock.Lock()
	defer l.lock.Unlock()
	if f.fail(err) {
		l.changed()
	}
	if err == nil && f.device != remoteDevice {
		f.device = info.Device
	}
	if relist {
		f.notified = notified
	}
	changed := (relist || err != nil) && !isPassing(err) && f.adopt(l, found)
	if stamp != 0 && stamp != f.sideStamp {
		changed = changed || f.sideStamp != 0
		f.sideStamp = stamp
		l.changed()
	}
	if changed && !first {
		l.heat(&f.node, time.Now())
	} else if recent && l.counts[paceHot] < maxPresumedHot {
		l.heat(&f.node, info.ModTime)
	}
}

func (f *folder) mayHaveChanged(info source.Info) bool {
	if info != f.seen || f.seenSince.IsZero() {
		f.seen, f.seenSince = info, time.Now()
		if age := time.Since(info.ModTime); age > hotFor {
			f.seenSince = info.ModTime // too long ago for any skew between clocks
		}
		return true
	}
	f.unlisted++
	return info.ModTime.IsZero() || f.unlisted >= relistEvery || f.listedAt.Sub(f.seenSince) < clockGrain
}

func (l *Library) list(dir string) (found listing, err error) {
	entries, err := source.List(dir)
	for _, entry := range entries {
		switch name := entry.Name; {
		case name == "" || l.excludes(name, ""):
		case entry.IsDir:
			if !ignoredFolders[name] {
				found.folderNames = append(found.folderNames, name)
			}
		case isSideFile(name):
			found.sideNames = append(found.sideNames, name)
			if isEventFile(name) {
				found.eventNames = append(found.eventNames, name)
			} else if entry.IsLink {
				found.linkNames = append(found.linkNames, name)
			}
		case isEventFile(name):
			found.eventNames = append(found.eventNames, name)
			if entry.IsLink { // perhaps to a folder with such a name
				found.linkNames, found.hasLinkedEvents = append(found.linkNames, name), true
			}
		case entry.IsLink:
			found.linkNames = append(found.linkNames, name)
		default:
			found.others++
		}
	}
	for _, names := range [][]string{found.folderNames, found.linkNames, found.eventNames, found.sideNames} {
		slices.Sort(names)
	}
	if len(found.sideNames) > maxSideFiles {
		found.sideNames = slices.Clone(found.sideNames[:maxSideFiles])
	}
	return found, err
}

var hashSeed = maphash.MakeSeed()

func sideStamp(dir string, names []string) (stamp uint64) {
	if len(names) > maxFollowedSideFiles || source.IsURL(dir) {
		return 0
	}
	for _, name := range names {
		info, _ := source.Stat(source.Join(dir, name))
		stamp = maphash.Comparable(hashSeed, [3]uint64{stamp, uint64(info.Size), uint64(info.ModTime.UnixNano())})
	}
	return stamp
}

// adopt takes a new listing, and reports whether it differs.
func (f *folder) adopt(l *Library, found listing) bool {
	f.others = found.others
	sameFiles := slices.Equal(found.eventNames, f.eventNames)
	if sameFiles && slices.Equal(found.folderNames, f.folderNames) &&
		slices.Equal(found.linkNames, f.linkNames) && slices.Equal(found.sideNames, f.sideNames) {
		return false
	}
	if !sameFiles {
		files := make([]*eventFile, len(found.eventNames))
		for i, name := range found.eventNames {
			if files[i] = f.file(name); files[i] == nil {
				files[i] = newEventFile(f, name)
			}
		}
		for i, name := range f.eventNames {
			if _, kept := slices.BinarySearch(found.eventNames, name); !kept {
				l.drop(&f.files[i].node)
			}
		}
		f.files, f.content = files, f.content.outdate()
	}
	for name, k := range f.links {
		if _, kept := slices.BinarySearch(found.linkNames, name); !kept {
			l.drop(&k.node)
			delete(f.links, name)
		}
	}
	for _, name := range found.linkNames {
		if f.links == nil {
			f.links = map[string]*link{}
		}
		if f.links[name] == nil {
			f.links[name] = newLink(source.Join(f.path, name))
		}
	}
	f.listing = found
	l.reshape()
	return true
}

func (f *folder) file(name string) *eventFile {
	if at, found := slices.BinarySearch(f.eventNames, name); found {
		return f.files[at]
	}
	return nil
}

func (l *Library) drop(n *node) {
	n.dropped = true
	l.unschedule(n)
	l.setHot(n, false)
}
