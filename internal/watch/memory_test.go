package watch

import (
	"runtime"
	"runtime/debug"
	"testing"
	"time"
)

func TestTheHeapLimitYieldsToWhatMustStayAndComesBack(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
	const limit = 128 << 20
	stop, stopped := make(chan struct{}), make(chan struct{})
	afterEachCollection(func() bool {
		select {
		case <-stop:
			close(stopped)
			return false
		default:
			leaveHeadroom(limit)
			return true
		}
	})
	collectUntil := func(what string, holds func(limit int64) bool) {
		for deadline := time.Now().Add(patience); !holds(debug.SetMemoryLimit(-1)); runtime.GC() {
			if time.Now().After(deadline) {
				t.Fatalf("the limit is %d, and not %s", debug.SetMemoryLimit(-1), what)
			}
		}
	}
	profile := make([]byte, 2*limit)
	collectUntil("a little above the profile", func(now int64) bool { return now >= 2*limit*17/16 && now < 3*limit })
	runtime.KeepAlive(profile)
	collectUntil("the target", func(now int64) bool { return now == limit })
	close(stop)
	collectUntil("left alone", func(int64) bool {
		select {
		case <-stopped:
			return true
		default:
			return false
		}
	})
}
