package memlimit

import (
	"path/filepath"
	"runtime"
	"runtime/debug"
	"testing"
	"time"

	"tbgo/internal/format/tfevent/eventtest"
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
			leaveHeadroom(limit, limit+limit/5)
			return true
		}
	})
	collectUntil := func(what string, holds func(limit int64) bool) {
		for deadline := time.Now().Add(time.Minute); !holds(debug.SetMemoryLimit(-1)); runtime.GC() {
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

func TestTheMemoryTargetFollowsTheTightestCgroup(t *testing.T) {
	for name, files := range map[string]map[string]string{
		"v2": {"proc/self/cgroup": "0::/slurm/job/step\n", "sys/fs/cgroup/slurm/job/step/memory.max": "max\n", "sys/fs/cgroup/slurm/job/memory.max": "2000\n"},
		"v1": {"proc/self/cgroup": "5:cpu:/x\n4:memory:/job\n", "sys/fs/cgroup/memory/job/memory.limit_in_bytes": "2000\n"},
	} {
		root := t.TempDir()
		for path, text := range files {
			eventtest.Write(t, filepath.Join(root, path), []byte(text))
		}
		if got := cgroupLimit(root); got != 2000 {
			t.Errorf("%s: got %d", name, got)
		}
	}
}
