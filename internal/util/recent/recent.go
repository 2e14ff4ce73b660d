// Package recent keeps a few large values that are costly to make, and lets go of
// them when they go unused, so that their memory returns to the user's job.
package recent

import (
	"context"
	"slices"
	"sync"
	"time"

	"tbgo/internal/util/memlimit"
)

// Cache holds values up to a total size. The newest stays whatever its size.
type Cache[V any] struct {
	budget int
	idle   time.Duration
	size   func(V) int
	// yields is set if sizes are bytes, and values can be made again.
	yields bool

	mu      sync.Mutex
	entries []*entry[V] // least recently used first
	loading map[string]chan struct{}
}

type entry[V any] struct {
	key    string
	value  V
	size   int
	expiry *time.Timer
	kept   *memlimit.Kept // nil unless the cache yields
}

// New returns a cache that drops a value after idle time without use.
func New[V any](budget int, idle time.Duration, size func(V) int) *Cache[V] {
	return &Cache[V]{budget: budget, idle: idle, size: size, loading: map[string]chan struct{}{}}
}

// NewYielding is New for values that can be made again, and whose size is in bytes. They count
// towards the process's memory budget, and are dropped when a request needs their room.
func NewYielding[V any](budget int, idle time.Duration, size func(V) int) *Cache[V] {
	c := New(budget, idle, size)
	c.yields = true
	return c
}

// Get returns the value under key.
func (c *Cache[V]) Get(key string) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.use(key)
}

// Put stores a value, making room by dropping the least recently used.
func (c *Cache[V]) Put(key string, value V) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.drop(key)
	remove := func() { c.Delete(key) }
	added := &entry[V]{key: key, value: value, size: c.size(value), expiry: time.AfterFunc(c.idle, remove)}
	if c.yields {
		added.kept = memlimit.Keep(int64(added.size), remove)
	}
	c.entries = append(c.entries, added)
	total := 0
	for _, e := range c.entries {
		total += e.size
	}
	for total > c.budget && len(c.entries) > 1 {
		total -= c.entries[0].size
		c.drop(c.entries[0].key)
	}
}

// Delete drops the value under key.
func (c *Cache[V]) Delete(key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.drop(key)
}

func (c *Cache[V]) drop(key string) {
	if e := c.remove(key); e != nil && e.kept != nil {
		e.kept.Forget()
	}
}

// protect keeps a yielding value for as long as the context's memory scope lasts.
func (c *Cache[V]) protect(ctx context.Context, key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if at := slices.IndexFunc(c.entries, func(e *entry[V]) bool { return e.key == key }); at >= 0 && c.yields {
		c.entries[at].kept.Use(ctx)
	}
}

// Load returns the value under key, calling build if there is none. Callers with
// the same key take turns, so a value is built once. Failures are not kept.
// What build reserves of the memory budget is released when it returns.
func (c *Cache[V]) Load(ctx context.Context, key string, build func(context.Context) (V, error)) (V, error) {
	for {
		c.mu.Lock()
		value, ok := c.use(key)
		busy := c.loading[key]
		if !ok && busy == nil {
			c.loading[key] = make(chan struct{})
		}
		c.mu.Unlock()
		if ok {
			c.protect(ctx, key)
			return value, nil
		}
		if busy == nil {
			return c.build(ctx, key, build)
		}
		select {
		case <-busy:
		case <-ctx.Done():
			return value, ctx.Err()
		}
	}
}

func (c *Cache[V]) build(ctx context.Context, key string, build func(context.Context) (V, error)) (V, error) {
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		close(c.loading[key])
		delete(c.loading, key)
	}()
	building, end := memlimit.Scope(ctx)
	defer end()
	value, err := build(building)
	if err == nil {
		c.Put(key, value)
		c.protect(ctx, key)
	}
	return value, err
}

func (c *Cache[V]) use(key string) (value V, ok bool) {
	e := c.remove(key)
	if e == nil {
		return value, false
	}
	e.expiry.Reset(c.idle)
	c.entries = append(c.entries, e)
	return e.value, true
}

func (c *Cache[V]) remove(key string) *entry[V] {
	at := slices.IndexFunc(c.entries, func(e *entry[V]) bool { return e.key == key })
	if at < 0 {
		return nil
	}
	e := c.entries[at]
	e.expiry.Stop()
	c.entries = slices.Delete(c.entries, at, at+1)
	return e
}
