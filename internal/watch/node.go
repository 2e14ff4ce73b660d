package watch

import (
	"time"
)

// A pace is a class of nodes that share a polling budget.
type pace uint8

const (
	paceRoot   pace = iota // roots, and the links in them
	paceHot                // whatever changed lately
	paceRuns               // event files, and the folders on the way to them
	paceBeside             // other folders directly in those, where the next run may start
	paceFar                // the rest, such as checkpoints
	paces
)

// budgets give each pace its shortest interval, and its looks a second; a class
// that has more nodes than that covers backs off in proportion.
var budgets = [paces]struct {
	interval  time.Duration
	perSecond int
}{
	paceRoot:   {time.Second, 100},
	paceHot:    {500 * time.Millisecond, 400},
	paceRuns:   {2500 * time.Millisecond, 300},
	paceBeside: {2500 * time.Millisecond, 100},
	paceFar:    {4 * time.Second, 50},
}

const (
	// hotFor outlasts the two minutes for which writers buffer by default.
	hotFor = 5 * time.Minute
	// maxPresumedHot is how many files count as hot for their timestamps alone.
	maxPresumedHot = 64
	// slowInterval is the Options.Interval beyond which the user wants few reads above all.
	slowInterval = 5 * time.Second
	// notifiedSlowdown stretches the quiet intervals where notifications are known to come.
	notifiedSlowdown = 4
	// remoteSlowdown stretches the intervals in object storage, where every look is a paid request.
	remoteSlowdown = 4
)

type phase uint8

const (
	idle    phase = iota // not scheduled
	waiting              // in the timetable
	queued               // in a lane
	running
)

// node is what links, folders and event files have in common.
type node struct {
	path   string
	device uint64
	// poll looks at the path, without the library's lock, and takes that to record what it saw.
	poll func(*Library, *worker)

	pace       pace
	generation int  // of the last walk that reached it
	active     bool // a board that is awake shows it
	wasActive  bool
	dropped    bool
	notified   bool

	phase    phase
	slot     int // in the timetable
	due      time.Time
	again    bool // something happened during the poll
	loading  bool // its next poll reads much, so it goes to a lane for loads
	polled   bool // since it became active
	endedAt  time.Time
	cost     time.Duration
	hot      bool
	hotUntil time.Time

	hung bool
	err  error
}

// settled reports whether loading no longer waits for the node.
func (n *node) settled() bool { return n.polled && !n.loading || n.hung }

func (l *Library) heat(n *node, since time.Time) {
	if until := since.Add(hotFor); until.After(n.hotUntil) {
		n.hotUntil = until
	}
	l.setHot(n, time.Now().Before(n.hotUntil))
}

func (l *Library) setHot(n *node, hot bool) {
	if hot = hot && n.active && !n.dropped; hot == n.hot {
		return
	}
	n.hot = hot
	if hot {
		l.counts[paceHot]++
	} else {
		l.counts[paceHot]--
	}
}

// interval returns the time until a node's next poll.
func (l *Library) interval(n *node) time.Duration {
	of := func(p pace) time.Duration {
		shortest := budgets[p].interval
		if custom := l.options.Interval; custom > slowInterval {
			shortest = max(shortest, custom)
		} else if custom > 0 && p == paceRuns {
			shortest = custom
		}
		return max(shortest, time.Duration(l.counts[p])*time.Second/time.Duration(budgets[p].perSecond))
	}
	interval := of(n.pace)
	if n.hot {
		interval = min(interval, of(paceHot))
	}
	switch {
	case n.notified:
		interval *= notifiedSlowdown
	case n.device == remoteDevice:
		interval *= remoteSlowdown
	}
	// Listing a folder of 100,000 checkpoints must not become a full-time job.
	return max(interval, min(10*n.cost, 3*time.Second))
}

// fail records the outcome of a look, and reports whether it differs from the last.
func (n *node) fail(err error) bool {
	same := (err == nil) == (n.err == nil) && (err == nil || err.Error() == n.err.Error())
	n.err = err
	return !same
}
