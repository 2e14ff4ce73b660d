package memlimit

import (
	"context"
	"slices"
)

// Kept is memory that outlives its request, such as an open profile, and that gives way to new requests.
type Kept struct {
	bytes int64
	users int
	drop  func()
}

// Keep counts memory that is already allocated. The budget calls drop, without its lock, when it wants it back.
func Keep(bytes int64, drop func()) *Kept {
	k := &Kept{bytes: bytes, drop: drop}
	process.lock.Lock()
	defer process.lock.Unlock()
	process.used += bytes
	process.kept = append(process.kept, k)
	return k
}

// Use marks it as recently used, and protects it until the context's scope ends.
func (k *Kept) Use(ctx context.Context) {
	b := &process
	b.lock.Lock()
	defer b.lock.Unlock()
	at := slices.Index(b.kept, k)
	if at < 0 {
		return
	}
	b.kept = append(slices.Delete(b.kept, at, at+1), k)
	if s, _ := ctx.Value(scopeKey{}).(*scope); s != nil && !slices.Contains(s.pinned, k) {
		k.users++
		s.pinned = append(s.pinned, k)
		b.charge(s.account, k.bytes)
	}
}

// Forget tells the budget that its owner has let go of it. It calls nothing, so the owner may hold its own lock.
func (k *Kept) Forget() {
	process.lock.Lock()
	defer process.lock.Unlock()
	process.forget(k)
}

func (b *budget) forget(k *Kept) {
	if at := slices.Index(b.kept, k); at >= 0 {
		b.kept = slices.Delete(b.kept, at, at+1)
		b.used, b.garbage = b.used-k.bytes, b.garbage+k.bytes
	}
}
