package logdir

import (
	"os"
	"path"
	"runtime/debug"
	"strconv"
	"strings"
)

// DefaultMaxMemory returns the lesser of 1 GB and a quarter of the cgroup's limit.
func DefaultMaxMemory() int64 { return min(1<<30, cgroupLimit("/")/4) }

// limitHeap has the collector hold the process to its target. The heap is
// mostly chunks without pointers, so collecting early costs little.
func limitHeap(target int64) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		// The binary's own pages count towards the target, and not towards Go's limit.
		debug.SetMemoryLimit(max(target-32<<20, 32<<20))
	}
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
