package memlimit

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

const megabyte = 1 << 20

// withBudget leaves 50 MB to share, and 70 MB to a request that is alone.
func withBudget(t *testing.T, test func(t *testing.T)) {
	before := process.target
	SetTarget(80 * megabyte)
	defer SetTarget(before)
	synctest.Test(t, test)
	if process.used != 0 || len(process.holders)+len(process.queue) != 0 {
		t.Errorf("%d bytes are still counted, for %d holders", process.used, len(process.holders))
	}
}

func reserve(ctx context.Context, t *testing.T, megabytes int64) {
	t.Helper()
	if err := Reserve(ctx, megabytes*megabyte, "a test"); err != nil {
		t.Error(err)
	}
}

func TestRequestsQueueAndLeaveTheQueueWithTheirClient(t *testing.T) {
	withBudget(t, func(t *testing.T) {
		first, endFirst := Scope(t.Context())
		reserve(first, t, 40)
		leaving, leave := context.WithCancel(t.Context())
		var granted, left atomic.Int32
		for _, parent := range []context.Context{leaving, t.Context()} {
			go func() {
				ctx, end := Scope(parent)
				defer end()
				if err := Reserve(ctx, 20*megabyte, "a test"); err == nil {
					granted.Add(1)
				} else if errors.Is(err, context.Canceled) {
					left.Add(1)
				}
			}()
		}
		synctest.Wait()
		leave()
		synctest.Wait()
		if granted.Load() != 0 || left.Load() != 1 {
			t.Errorf("with the budget spent, %d were granted and %d left", granted.Load(), left.Load())
		}
		endFirst()
		synctest.Wait()
		if granted.Load() != 1 {
			t.Error("the waiting request was not granted")
		}
	})
}

func TestWhatCanNeverFitIsRefusedWithTheFlag(t *testing.T) {
	withBudget(t, func(t *testing.T) {
		ctx, end := Scope(t.Context())
		defer end()
		reserve(ctx, t, 60)
		if err := Reserve(ctx, 20*megabyte, "the chart"); err == nil || !strings.Contains(err.Error(), "the chart needs") || !strings.Contains(err.Error(), "--max_memory") {
			t.Errorf("got %v", err)
		}
	})
}

func TestHoldersThatAllWantMoreDoNotDeadlock(t *testing.T) {
	withBudget(t, func(t *testing.T) {
		var holding, done sync.WaitGroup
		holding.Add(2)
		for range 2 {
			done.Go(func() {
				ctx, end := Scope(t.Context())
				defer end()
				reserve(ctx, t, 20)
				holding.Done()
				holding.Wait()
				reserve(ctx, t, 20)
			})
		}
		done.Wait()
	})
}

func TestKeptMemoryGivesWayUnlessItIsInUse(t *testing.T) {
	withBudget(t, func(t *testing.T) {
		var dropped atomic.Bool
		user, endUser := Scope(t.Context())
		Keep(40*megabyte, func() { dropped.Store(true) }).Use(user)
		go func() {
			ctx, end := Scope(t.Context())
			defer end()
			reserve(ctx, t, 30)
		}()
		synctest.Wait()
		if dropped.Load() {
			t.Error("it was dropped while in use")
		}
		endUser()
		synctest.Wait()
		if !dropped.Load() {
			t.Error("it did not give way")
		}
	})
}
