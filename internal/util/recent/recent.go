// Package recent keeps a few large values that are costly to make, and lets go of
// them when they go unused, so that their memory returns to the user's job.
package recent

import (
	"context"
	"slices"
	"sync"
	"time"
)

// Cache holds values up to a total size. The newest stays whatever its size.
type Cache[V any] struct {
	budget int
	idle   time.Duration
	size   func(V) int

	mu      sync.Mutex
	entries []*entry[V] // least recently used first
	loading map[string]chan struct{}
}

type entry[V any] struct {
	key    string
	value  V
	size   int
	expiry *time.Timer
}

// New returns a cache that drops a value after idle time without use.
func New[V any](budget int, idle time.Duration, size func(V) int) *Cache[V] {
	return &Cache[V]{budget: budget, idle: idle, size: size, loading: map[string]chan struct{}{}}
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
	c.remove(key)
	c.entries = append(c.entries, &entry[V]{key: key, value: value, size: c.size(value), expiry: time.AfterFunc(c.idle, func() { c.Delete(key) })})
	total := 0
	for _, e := range c.entries {
		total += e.size
	}
	for total > c.budget && len(c.entries) > 1 {
		total -= c.remove(c.entries[0].key).size
	}
}

// Delete drops the value under key.
func (c *Cache[V]) Delete(key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.remove(key)
}

// Load returns the value under key, calling build if there is none. Callers with
// the same key take turns, so a value is built once. Failures are not kept.
func (c *Cache[V]) Load(ctx context.Context, key string, build func() (V, error)) (V, error) {
	for {
		c.mu.Lock()
		value, ok := c.use(key)
		busy := c.loading[key]
		if !ok && busy == nil {
			c.loading[key] = make(chan struct{})
		}
		c.mu.Unlock()
		if ok {
			return value, nil
		}
		if busy == nil {
			return c.build(key, build)
		}
		select {
		case <-busy:
		case <-ctx.Done():
			return value, ctx.Err()
		}
	}
}

func (c *Cache[V]) build(key string, build func() (V, error)) (V, error) {
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		close(c.loading[key])
		delete(c.loading, key)
	}()
	value, err := build()
	if err == nil {
		c.Put(key, value)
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
