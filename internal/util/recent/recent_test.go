package recent

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func sized(budget int) *Cache[int] { return New(budget, time.Minute, func(v int) int { return v }) }

func TestDropsTheLeastRecentlyUsed(t *testing.T) {
	c := sized(10)
	c.Put("a", 4)
	c.Put("b", 4)
	c.Get("a")
	c.Put("c", 4)
	for key, want := range map[string]bool{"a": true, "b": false, "c": true} {
		if _, ok := c.Get(key); ok != want {
			t.Errorf("%s kept: %v", key, ok)
		}
	}
	c.Put("huge", 99)
	if _, ok := c.Get("huge"); !ok {
		t.Error("the newest value was dropped")
	}
}

func TestDropsIdleValues(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := sized(10)
		c.Put("used", 1)
		c.Put("idle", 1)
		time.Sleep(40 * time.Second)
		c.Get("used")
		time.Sleep(40 * time.Second)
		_, used := c.Get("used")
		if _, idle := c.Get("idle"); idle || !used {
			t.Errorf("idle kept: %v, used kept: %v", idle, used)
		}
	})
}

func TestBuildsOnceAndForgetsFailures(t *testing.T) {
	c := sized(10)
	if _, err := c.Load(t.Context(), "k", func(context.Context) (int, error) { return 0, errors.New("no") }); err == nil {
		t.Fatal("the failure was lost")
	}
	var builds atomic.Int32
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			if v, err := c.Load(t.Context(), "k", func(context.Context) (int, error) { return int(builds.Add(1)), nil }); v != 1 || err != nil {
				t.Errorf("got %d, %v", v, err)
			}
		})
	}
	callers.Wait()
}
