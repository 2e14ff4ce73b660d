// Package memlimit finds how much memory the job allows, shares it out among requests, and holds the garbage collector to it.
package memlimit

import (
	"os"
	"path"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strconv"
	"strings"
)

// Default returns the lesser of 1 GB and a quarter of the cgroup's limit.
func Default() int64 { return min(1<<30, cgroupLimit("/")/4) }

// Apply has the collector hold the process to its target. The heap is
// mostly chunks without pointers, so collecting early costs little.
func Apply(target int64) {
	SetTarget(target)
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		// The binary's own pages count towards the target, and not towards Go's limit.
		limit := max(target-32<<20, 32<<20)
		debug.SetMemoryLimit(limit)
		afterEachCollection(func() bool { leaveHeadroom(limit, limit+target/5); return true })
	}
}

// leaveHeadroom lifts the limit while what must stay, such as an open profile, all
// but fills it. The collector would otherwise run without pause, and free nothing.
// Near the ceiling it leaves little room, since slowness is better than the job's end.
func leaveHeadroom(limit, ceiling int64) {
	read := func(name string) int64 {
		sample := []metrics.Sample{{Name: name}}
		metrics.Read(sample)
		return int64(sample[0].Value.Uint64())
	}
	overhead := read("/memory/classes/total:bytes")
	for _, class := range []string{"objects", "free", "released"} {
		overhead -= read("/memory/classes/heap/" + class + ":bytes")
	}
	// A collection costs as much as the heap has pointers, so those earn most of the room.
	live := read("/gc/heap/live:bytes")
	least, ample := overhead+live*33/32, overhead+live*17/16+read("/gc/scan/heap:bytes")/4
	needed := min(ample, ceiling+2*max(least-ceiling, 0))
	if wanted := max(limit, needed); wanted != read("/gc/gomemlimit:bytes") {
		debug.SetMemoryLimit(wanted)
	}
}

// afterEachCollection calls do until it returns false.
func afterEachCollection(do func() bool) {
	runtime.AddCleanup(new(*int), func(struct{}) {
		if do() {
			afterEachCollection(do)
		}
	}, struct{}{})
}

// cgroupLimit returns the tightest memory limit on this process's cgroup and its ancestors.
func cgroupLimit(root string) int64 {
	limit := int64(1 << 62)
	memberships, _ := os.ReadFile(path.Join(root, "proc/self/cgroup"))
	for line := range strings.Lines(string(memberships)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) < 3 || !path.IsAbs(fields[2]) {
			continue
		}
		mount, name := "sys/fs/cgroup", "memory.max"
		if strings.Contains(fields[1], "memory") {
			mount, name = "sys/fs/cgroup/memory", "memory.limit_in_bytes"
		} else if fields[1] != "" {
			continue
		}
		for group := fields[2]; ; group = path.Dir(group) {
			text, _ := os.ReadFile(path.Join(root, mount, group, name))
			if value, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil && value > 0 {
				limit = min(limit, value)
			}
			if group == "/" {
				break
			}
		}
	}
	return limit
}
