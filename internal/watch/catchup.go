package watch

import "context"

// CatchUp looks at every path of the board now, and waits until what it finds
// has been read. It is for a caller that knows that something was just written.
func (b *Board) CatchUp(ctx context.Context) (*Snapshot, error) {
	defer b.Watch()()
	if _, err := b.Loaded(ctx); err != nil {
		return nil, err
	}
	l := b.library
	l.lock.Lock()
	for _, n := range b.nodes {
		n.polled = false
		l.hurry(n)
	}
	if b.waking == nil {
		b.waking = make(chan struct{})
	}
	caughtUp := b.waking
	l.changed()
	l.lock.Unlock()
	select {
	case <-caughtUp:
		return b.Snapshot(), nil
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-b.closed:
		return nil, ErrClosed
	}
}
