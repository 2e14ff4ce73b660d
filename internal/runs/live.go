package runs

import (
	"context"
	"maps"
	"sync"
	"time"

	"tbgo/internal/jobs"
	"tbgo/internal/labels"
	"tbgo/internal/logs"
	"tbgo/internal/watch"
)

// rereadAfter is how old the user's stored values may be. Another node's tbgo may have changed them.
const rereadAfter = 2 * time.Second

// Live keeps the tables of boards current. It works only when it is asked.
type Live struct {
	Store   *labels.Store
	Monitor *jobs.Monitor

	// ctx bounds the work on jobs.
	ctx    context.Context
	lock   sync.Mutex
	boards map[*watch.Board]*liveBoard
	// written is closed and replaced when the stored values are to be read again.
	written chan struct{}
}

type liveBoard struct {
	sync.Mutex
	table  *Table
	inputs Inputs
	// written is the channel that was open when the stored values were read, at readAt.
	written chan struct{}
	readAt  time.Time
	// callbacks were read for a report. A slow disk holds up only whoever has the lock reading.
	callbacks Callbacks
	readFor   *jobs.Report
	reading   sync.Mutex
}

// NewLive keeps the user's labels and resource samples under stateDir.
func NewLive(ctx context.Context, stateDir string) *Live {
	store := labels.Open(stateDir)
	return &Live{
		Store: store, Monitor: jobs.NewMonitor(stateDir, JobLabels(store)), ctx: ctx, boards: map[*watch.Board]*liveBoard{}, written: make(chan struct{}),
	}
}

// Once judges a loaded snapshot's jobs, and resolves it.
func (l *Live) Once(ctx context.Context, snapshot *logs.Snapshot) (*Table, *jobs.Report) {
	report := l.Monitor.Survey(ctx, snapshot)
	return Resolve(Inputs{Logs: snapshot, Jobs: report, Callbacks: ReadCallbacks(report, nil, l.Monitor.Now()), Stored: l.Store.ReadOn(snapshot).Values}, nil), report
}

// Track counts as a look at the board's jobs. Only those make tbgo ask the scheduler.
func (l *Live) Track(board *watch.Board) *jobs.Tracker { return l.Monitor.Track(l.ctx, board) }

// Write stores values, and has every table follow them at once.
func (l *Live) Write(board *watch.Board, values labels.Values) error {
	if err := l.Store.Write(values); err != nil {
		return err
	}
	l.reread()
	board.SetPatterns(l.Store.Patterns())
	l.Track(board).Hurry() // A value may settle a tie, or give a total.
	return nil
}

func (l *Live) reread() {
	l.lock.Lock()
	defer l.lock.Unlock()
	close(l.written)
	l.written = make(chan struct{})
}

// Current returns what is known of a board now. Like Board.Current, it gives one that slept a moment to catch up.
func (l *Live) Current(ctx context.Context, board *watch.Board) *Table {
	board.Current(ctx)
	table, _ := l.resolve(board)
	return table
}

func (l *Live) of(board *watch.Board) (_ *liveBoard, written chan struct{}) {
	l.lock.Lock()
	defer l.lock.Unlock()
	b := l.boards[board]
	if b == nil {
		maps.DeleteFunc(l.boards, func(other *watch.Board, _ *liveBoard) bool { return other.IsClosed() })
		b = new(liveBoard)
		l.boards[board] = b
	}
	return b, l.written
}

// readCallbacks gives up the board's lock reading, which its caller has taken.
func (l *Live) readCallbacks(b *liveBoard, report *jobs.Report) {
	defer b.reading.Unlock()
	if b.readFor == report {
		return
	}
	found := ReadCallbacks(report, b.callbacks, l.Monitor.Now())
	b.Lock()
	defer b.Unlock()
	if !found.sameAs(b.callbacks) {
		l.reread()
	}
	b.callbacks, b.readFor = found, report
}

// resolve also returns the channels that are closed when an input changes.
func (l *Live) resolve(board *watch.Board) (_ *Table, changes [3]<-chan struct{}) {
	b, written := l.of(board)
	b.Lock()
	defer b.Unlock()
	in := Inputs{Logs: board.Snapshot(), Callbacks: b.callbacks, Stored: b.inputs.Stored}
	changes[0], changes[1] = board.Replaced(in.Logs), written
	if tracker := l.Monitor.Known(board); tracker != nil {
		in.Jobs, changes[2] = tracker.Latest()
	}
	if in.Jobs != nil && in.Jobs != b.readFor && b.reading.TryLock() {
		go l.readCallbacks(b, in.Jobs)
	}
	// An archive's labels come with its folder, and a young run's follow its key.
	stale := b.written != written || time.Since(b.readAt) > rereadAfter || in.Logs.Loading != b.inputs.Logs.Loading
	if stale {
		in.Stored, b.written, b.readAt = l.Store.ReadOn(in.Logs).Values, written, time.Now()
		board.SetPatterns(l.Store.Patterns())
	}
	if stale || in.Logs != b.inputs.Logs || in.Jobs != b.inputs.Jobs {
		b.table, b.inputs = Resolve(in, b.table), in
	}
	return b.table, changes
}

// Next waits for a table whose version differs from the given one.
func (l *Live) Next(ctx context.Context, board *watch.Board, version int64) (*Table, error) {
	for {
		l.Track(board)
		table, changes := l.resolve(board)
		if table.Version != version {
			return table, nil
		}
		select {
		case <-changes[0]:
		case <-changes[1]:
		case <-changes[2]:
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-board.Closed():
			return nil, watch.ErrClosed
		case <-l.ctx.Done():
			return nil, watch.ErrClosed
		}
	}
}

// Judged waits until a board has been read, and its runs' outcomes are known. It reads the stored values afresh.
func (l *Live) Judged(ctx context.Context, board *watch.Board) (*Table, error) {
	snapshot, err := board.Loaded(ctx)
	for report := (*jobs.Report)(nil); err == nil; {
		if report, err = l.Track(board).Next(ctx, report); err == nil && report.Snapshot.Version >= snapshot.Version {
			l.reread()
			return l.Settled(ctx, board, report)
		}
		l.Track(board).Hurry()
	}
	return nil, err
}

// Settled is Current, once the checkpoints have been read that may settle what a report leaves unknown.
func (l *Live) Settled(ctx context.Context, board *watch.Board, report *jobs.Report) (*Table, error) {
	b, _ := l.of(board)
	wait, done := context.WithCancel(ctx)
	go func() { b.reading.Lock(); l.readCallbacks(b, report); done() }()
	if <-wait.Done(); ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return l.Current(ctx, board), nil
}
