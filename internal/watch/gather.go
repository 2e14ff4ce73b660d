package watch

import (
	"errors"
	"slices"
	"strings"

	"tbgo/internal/format"
	"tbgo/internal/logs"
	"tbgo/internal/source"
	"tbgo/internal/store/index"
	"tbgo/internal/watch/poll"
)

// mostGathered is how many files of a format.Gathered share a node. One worker reads them in turn.
const mostGathered = 64

// gathererOf returns the format that reads a folder's files together, or nil.
func (t *tree) gathererOf(dir string) format.Gathered {
	for _, log := range t.LogFormats {
		if gatherer, is := log.(format.Gathered); is && gatherer.Gathers(dir) {
			return gatherer
		}
	}
	return nil
}

func (l *listing) addGathered(names []string) {
	slices.Sort(names)
	for members := range slices.Chunk(names, mostGathered) {
		l.logs = append(l.logs, listedLog{name: members[0], claim: format.Certain, members: strings.Join(members, "/")})
	}
}

func (l listedLog) isGathered() bool { return l.members != "" }

// calls is how many files a look opens.
func (l listedLog) calls() int { return 1 + strings.Count(l.members, "/") }

func (l listedLog) hasMember(name string) bool {
	return l.isGathered() && strings.Contains("/"+l.members+"/", "/"+name+"/")
}

// keepGathered shows what a folder's earlier nodes had read, until those that replace them have been polled.
func keepGathered(earlier, later []*logFile) {
	earlier = slices.DeleteFunc(slices.Clone(earlier), func(f *logFile) bool { return !f.isGathered() })
	for _, f := range later {
		if f.isGathered() && len(earlier) > 0 {
			if f.shown == nil {
				f.shown = earlier[0].shown
			}
			earlier = earlier[1:]
		}
	}
}

func (t *tree) pollGathered(f *logFile, p *poll.Poll) {
	now := t.Clock.Now()
	var cached, indexed *index.File
	if p.First && t.cache != nil {
		cached = t.cache.Load(index.CacheName(f.Path, f.members))
	}
	var stamp source.Info
	var err error
	needsReading := cached == nil && (f.seenSince.IsZero() || f.readTooSoon())
	if !needsReading {
		if stamp, err = f.openMembers(p, nil); err == nil && cached.IsOf(stamp) {
			indexed = cached
		}
		needsReading = err == nil && indexed == nil && (cached != nil || stamp != f.seen)
	}
	if needsReading {
		gathering := index.Gather(t.store, t.gathererOf(f.folder.dir))
		stamp, err = f.openMembers(p, gathering)
		indexed = gathering.Finish()
	}
	if err == nil && indexed != nil {
		f.differs(stamp, now)
		f.readAt = now
	}
	// A writer makes each file before it fills it.
	p.Unsettled = err != nil || f.readTooSoon()

	t.lock.Lock()
	defer t.lock.Unlock()
	p.Notified, f.polled = f.folder.notified, true
	t.setError(&f.node, err)
	if err != nil || indexed == nil {
		return
	}
	f.shown, f.folder.shown = logs.NewFile(indexed, indexed.Path), nil
	f.size, f.revision, f.cachedSize = indexed.Size, t.settledRevision(stamp), -1
	if indexed == cached {
		f.cachedSize = cached.Size
	}
	t.changed()
}

// openMembers returns a stamp that differs whenever one of the files does. It reads them too, unless into is nil. An error is an outage.
func (f *logFile) openMembers(p *poll.Poll, into *index.Gathering) (stamp source.Info, outage error) {
	for name := range strings.SplitSeq(f.members, "/") {
		p.Heartbeat()
		path := f.folder.dir + "/" + name
		file, err := timed(p, source.Open, path)
		if err == nil {
			stamp = combined(stamp, file.Info())
			if into != nil {
				err = into.Add(path, file)
			}
			_ = file.Close()
		}
		if isOutage(err) {
			return stamp, err
		} else if into != nil && err != nil && !isGone(err) && !errors.Is(err, source.ErrNotRegular) {
			into.AddProblem(accessProblem(path, err))
		}
	}
	return stamp, nil
}
