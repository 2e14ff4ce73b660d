package memlimit

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"
)

// The process has one budget for the memory of requests and of what they keep for later. Work reserves
// before it allocates, and waits in order of arrival while the budget is spent.

// negligible is the size below which a reservation is not counted, so that small requests never queue.
const negligible = 256 << 10

var process = budget{target: math.MaxInt64 / 8}

type budget struct {
	// lock guards what follows, and every account, scope and Kept.
	lock   sync.Mutex
	target int64
	used   int64
	// garbage is what was given back since the budget last had it collected.
	garbage int64
	holders []*account
	queue   []*claim
	kept    []*Kept // the least recently used first
}

// account is all that one request holds.
type account struct {
	bytes   int64
	waiting int
}

type scope struct {
	*account
	reserved int64
	pinned   []*Kept
}

type claim struct {
	scope   *scope
	bytes   int64
	granted chan struct{}
}

// SetTarget sizes the budget for a process that may use target bytes in all.
func SetTarget(target int64) {
	process.change(func() { process.target = target })
}

// Shared returns what all requests together may hold. Work that can sample sizes itself by it.
func Shared() int64 {
	process.lock.Lock()
	defer process.lock.Unlock()
	return process.shared()
}

// The rest is for the binary, the indexes and the collector's headroom.
func (b *budget) shared() int64 { return b.target / 8 * 5 }

// alone is what one request may hold while no other holds anything.
func (b *budget) alone() int64 { return b.target / 8 * 7 }

// TooLargeError says that some work would not fit even by itself.
type TooLargeError struct {
	What         string
	Bytes, Limit int64
}

func (e *TooLargeError) Error() string {
	return fmt.Sprintf("%s needs about %d MB of memory, and %d MB are allowed; raise --max_memory", e.What, e.Bytes>>20+1, e.Limit>>20)
}

type scopeKey struct{}

// Scope returns a context under which reservations last until end is called. Scopes nest.
func Scope(ctx context.Context) (_ context.Context, end func()) {
	s := &scope{account: new(account)}
	if outer, nested := ctx.Value(scopeKey{}).(*scope); nested {
		s.account = outer.account
	}
	return context.WithValue(ctx, scopeKey{}, s), func() { process.change(func() { process.release(s) }) }
}

// Holds reports whether the context's request holds any of the budget.
func Holds(ctx context.Context) bool {
	s, _ := ctx.Value(scopeKey{}).(*scope)
	process.lock.Lock()
	defer process.lock.Unlock()
	return s != nil && s.bytes > 0
}

// Reserve waits until bytes more can be held, until the context's scope ends. It fails at once if they can
// never be, and names what needed them. Without a scope it only makes that check.
func Reserve(ctx context.Context, bytes int64, what string) error {
	if bytes < negligible {
		return nil
	}
	b := &process
	s, _ := ctx.Value(scopeKey{}).(*scope)
	waiting := &claim{scope: s, bytes: bytes, granted: make(chan struct{})}
	var refusal error
	b.change(func() {
		total := bytes
		if s != nil {
			total += s.bytes
		}
		if total > b.alone() {
			refusal = &TooLargeError{What: what, Bytes: total, Limit: b.alone()}
		} else if s != nil {
			s.waiting++
			b.queue = append(b.queue, waiting)
		}
	})
	if refusal != nil || s == nil {
		return refusal
	}
	select {
	case <-waiting.granted:
		b.collectIfDue()
		return nil
	case <-ctx.Done():
		b.change(func() { b.dequeue(waiting) })
		return ctx.Err()
	}
}

// change makes a change under the lock, and grants what has become possible.
func (b *budget) change(do func()) {
	b.lock.Lock()
	do()
	var evicted []*Kept
	for next := b.nextClaim(); next != nil; next = b.nextClaim() {
		if b.used+next.bytes > b.shared() {
			if at := slices.IndexFunc(b.kept, func(k *Kept) bool { return k.users == 0 }); at >= 0 {
				evicted = append(evicted, b.kept[at])
				b.forget(b.kept[at])
				continue
			}
			// If every holder waits for more, one must go ahead, or none ever would.
			if slices.ContainsFunc(b.holders, func(a *account) bool { return a.waiting == 0 }) {
				break
			}
		}
		b.dequeue(next)
		next.scope.reserved += next.bytes
		b.used += next.bytes
		b.charge(next.scope.account, next.bytes)
		defer close(next.granted)
	}
	b.lock.Unlock()
	for _, kept := range evicted {
		kept.drop()
	}
}

// nextClaim puts those first who already hold memory, since they free it by finishing.
func (b *budget) nextClaim() *claim {
	if len(b.queue) == 0 {
		return nil
	}
	return b.queue[max(slices.IndexFunc(b.queue, func(c *claim) bool { return c.scope.bytes > 0 }), 0)]
}

func (b *budget) dequeue(c *claim) {
	if at := slices.Index(b.queue, c); at >= 0 {
		b.queue = slices.Delete(b.queue, at, at+1)
		c.scope.waiting--
	}
}

func (b *budget) charge(a *account, bytes int64) {
	held := a.bytes > 0
	a.bytes += bytes
	if !held && a.bytes > 0 {
		b.holders = append(b.holders, a)
	} else if held && a.bytes == 0 {
		b.holders = slices.DeleteFunc(b.holders, func(other *account) bool { return other == a })
	}
}

func (b *budget) release(s *scope) {
	b.used, b.garbage = b.used-s.reserved, b.garbage+s.reserved
	b.charge(s.account, -s.reserved)
	for _, kept := range s.pinned {
		kept.users--
		b.charge(s.account, -kept.bytes)
	}
	s.reserved, s.pinned = 0, nil
}

// collectIfDue frees what earlier holders left, which a large allocation would otherwise lie beside.
func (b *budget) collectIfDue() {
	b.lock.Lock()
	due := b.used > b.shared()/2 && b.used+b.garbage > b.alone()
	if due {
		b.garbage = 0
	}
	b.lock.Unlock()
	if due {
		runtime.GC()
	}
}
