package watch

import (
	"container/heap"
	"fmt"
	"math"
	"math/rand/v2"
	"sync/atomic"
	"time"
)

const (
	pollers = 8
	// tick batches polls, so that an idle process seldom wakes.
	tick = 100 * time.Millisecond
	// A worker that is silent for stallAfter is replaced, up to maxStalled a
	// lane. After hungAfter its path becomes a problem.
	stallAfter = 400 * time.Millisecond
	hungAfter  = 10 * time.Second
	maxStalled = 64
	// minPause separates the polls that a stream of notifications causes.
	minPause = 20 * time.Millisecond

	linkDevice   = math.MaxUint64 // a link's target is not known before it is followed
	remoteDevice = math.MaxUint64 - 1
)

type scheduler struct {
	timetable timetable
	lanes     map[laneKey]*lane
	counts    [paces]int
	loaders   int
	wake      chan struct{}
	wakeAt    time.Time
}

// Each device has its own lanes, so that a hung mount stalls no other, and
// loads have theirs, so that they do not delay fresh points.
type laneKey struct {
	device uint64
	loads  bool
}

type lane struct {
	urgent, ordinary []*node
	workers          map[*worker]bool
	stalled          int
	limit            int
}

type worker struct {
	node    *node
	loads   bool
	stalled bool
	seenAt  atomic.Int64
}

// beat tells the watchdog that a long poll is moving.
func (w *worker) beat() { w.seenAt.Store(int64(time.Since(processStart))) }

var processStart = time.Now()

type timetable []*node

func (t timetable) Len() int           { return len(t) }
func (t timetable) Less(i, j int) bool { return t[i].due.Before(t[j].due) }
func (t timetable) Swap(i, j int) {
	t[i], t[j] = t[j], t[i]
	t[i].slot, t[j].slot = i, j
}
func (t *timetable) Push(x any) {
	n := x.(*node)
	n.slot = len(*t)
	*t = append(*t, n)
}
func (t *timetable) Pop() any {
	last := len(*t) - 1
	n := (*t)[last]
	(*t)[last] = nil
	*t = (*t)[:last]
	return n
}

// schedule polls the node at the given time, or sooner if that was already planned.
func (l *Library) schedule(n *node, due time.Time) {
	switch {
	case n.phase == idle:
		n.phase, n.due = waiting, due
		heap.Push(&l.timetable, n)
	case n.phase == waiting && due.Before(n.due):
		n.due = due
		heap.Fix(&l.timetable, n.slot)
	}
	l.wakeBy(due)
}

func (l *Library) wakeBy(due time.Time) {
	if due.Before(l.wakeAt) {
		l.wakeAt = due
		signal(l.wake)
	}
}

func (l *Library) unschedule(n *node) {
	if n.phase == waiting {
		heap.Remove(&l.timetable, n.slot)
		n.phase = idle
	}
}

// hurry polls the node as soon as is reasonable.
func (l *Library) hurry(n *node) {
	switch earliest := n.endedAt.Add(max(minPause, min(4*n.cost, time.Second))); {
	case !n.active || n.dropped || n.phase == queued:
	case n.phase == running:
		n.again = true
	case time.Now().Before(earliest):
		l.schedule(n, earliest)
	default:
		l.enqueue(n, true)
	}
}

func (l *Library) enqueue(n *node, urgent bool) {
	l.unschedule(n)
	key := laneKey{n.device, n.loading}
	queue := l.lanes[key]
	if queue == nil {
		queue = &lane{workers: map[*worker]bool{}, limit: pollers}
		if key.loads && key.device != remoteDevice {
			queue.limit = l.loaders
		}
		l.lanes[key] = queue
	}
	n.phase = queued
	if urgent {
		queue.urgent = append(queue.urgent, n)
	} else {
		queue.ordinary = append(queue.ordinary, n)
	}
	l.staff(queue, key.loads)
}

func (l *Library) staff(queue *lane, loads bool) {
	backlog, working := len(queue.urgent)+len(queue.ordinary), len(queue.workers)-queue.stalled
	// On a fast disk one poller clears a batch before a second has started.
	enough := !loads && len(queue.urgent) == 0 && working*32 >= backlog
	if backlog > 0 && working < queue.limit && !enough {
		l.hire(queue, loads)
	}
}

func (l *Library) hire(queue *lane, loads bool) {
	w := &worker{loads: loads}
	w.beat()
	queue.workers[w] = true
	l.wakeBy(time.Now().Add(stallAfter))
	go l.work(queue, w)
}

func (queue *lane) take() *node {
	from := &queue.urgent
	if len(*from) == 0 {
		from = &queue.ordinary
	}
	if len(*from) == 0 {
		return nil
	}
	n := (*from)[0]
	(*from)[0], *from = nil, (*from)[1:]
	return n
}

func (l *Library) work(queue *lane, w *worker) {
	l.lock.Lock()
	defer l.lock.Unlock()
	for l.ctx.Err() == nil && !w.stalled {
		n := queue.take()
		if n == nil {
			break
		}
		if n.dropped || !n.active {
			n.phase = idle
			continue
		}
		n.phase, n.again, w.node = running, false, n
		w.beat()
		started := time.Now()
		l.lock.Unlock()
		crash := l.pollSafely(n, w)
		l.lock.Lock()
		w.node = nil
		l.finish(n, w, started, crash)
		// A slow file system earns more hands.
		if n.cost > time.Millisecond && len(queue.ordinary) > 0 && len(queue.workers)-queue.stalled < queue.limit {
			l.hire(queue, w.loads)
		}
	}
	delete(queue.workers, w)
	if w.stalled {
		queue.stalled--
		l.staff(queue, w.loads)
	}
}

// crashError is a panic in the reading of one path.
type crashError struct{ cause any }

func (e crashError) Error() string { return fmt.Sprintf("internal error: %v", e.cause) }

func (l *Library) pollSafely(n *node, w *worker) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = crashError{cause}
		}
	}()
	n.poll(l, w)
	return nil
}

func (l *Library) finish(n *node, w *worker, started time.Time, crash error) {
	now := time.Now()
	n.phase, n.endedAt, n.cost = idle, now, now.Sub(started)
	if w.loads {
		n.loading, n.cost = false, 0
	}
	if crash != nil {
		n.fail(crash)
		n.loading = false
	}
	wasPolled := n.polled
	if !n.polled || n.hung || w.loads || crash != nil {
		n.polled, n.hung = true, false
		l.changed()
	}
	l.setHot(n, now.Before(n.hotUntil))
	switch {
	case n.dropped || !n.active:
	case n.loading:
		l.enqueue(n, wasPolled)
	case l.options.Once:
	case crash != nil:
		l.schedule(n, now.Add(time.Minute))
	case n.again:
		l.hurry(n)
	default:
		// Jitter spreads out the nodes that were found together.
		interval := l.interval(n)
		due := now.Sub(processStart) + interval - rand.N(interval/5+1)
		l.schedule(n, processStart.Add(due.Round(tick)))
	}
}

// dispatch moves due nodes into their lanes, and watches the workers.
func (l *Library) dispatch() {
	timer := time.NewTimer(0)
	for {
		select {
		case <-l.ctx.Done():
			return
		case <-l.wake:
		case <-timer.C:
		}
		l.lock.Lock()
		now := time.Now()
		l.wakeAt = now
		l.watchWorkers()
		for len(l.timetable) > 0 && !l.timetable[0].due.After(now) {
			n := l.timetable[0]
			l.enqueue(n, n.pace == paceRoot && n.device == linkDevice || n.again || n.hot && l.busy(n))
		}
		l.wakeAt = now.Add(time.Hour)
		if len(l.timetable) > 0 {
			l.wakeAt = l.timetable[0].due
		}
		for _, queue := range l.lanes {
			if len(queue.workers) > 0 && l.wakeAt.Sub(now) > stallAfter/2 {
				l.wakeAt = now.Add(stallAfter / 2)
			}
		}
		timer.Reset(l.wakeAt.Sub(now))
		l.lock.Unlock()
	}
}

// busy reports whether the node would have a long wait in its lane.
func (l *Library) busy(n *node) bool {
	queue := l.lanes[laneKey{n.device, n.loading}]
	return queue != nil && len(queue.ordinary) > 64
}

func (l *Library) watchWorkers() {
	for key, queue := range l.lanes {
		for w := range queue.workers {
			silence := time.Since(processStart) - time.Duration(w.seenAt.Load())
			if w.node == nil || silence < stallAfter || key.loads && silence < 5*stallAfter {
				continue
			}
			if !w.stalled && queue.stalled < maxStalled {
				w.stalled = true
				queue.stalled++
				for len(queue.workers)-queue.stalled < min(queue.limit, len(queue.urgent)+len(queue.ordinary)) {
					l.hire(queue, key.loads)
				}
			}
			if silence > hungAfter && !w.node.hung {
				w.node.hung = true
				l.changed()
			}
		}
	}
}
