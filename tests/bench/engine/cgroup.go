package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// confine moves a process into a new cgroup below this one's, where the kernel kills it past a limit.
// It fails where the machine has no cgroups that this user may make.
func confine(pid int, limit int64) (remove func(), err error) {
	parent, limitFile := "", ""
	for line := range strings.Lines(string(must(os.ReadFile("/proc/self/cgroup")))) {
		switch fields := strings.SplitN(strings.TrimSpace(line), ":", 3); {
		case fields[1] == "memory":
			parent, limitFile = "/sys/fs/cgroup/memory"+fields[2], "memory.limit_in_bytes"
		case fields[1] == "" && parent == "":
			parent, limitFile = "/sys/fs/cgroup"+fields[2], "memory.max"
		}
	}
	dir := filepath.Join(parent, fmt.Sprint("tbgo-bench-", pid))
	remove = func() { _ = os.Remove(dir) }
	if err = os.Mkdir(dir, 0o700); err == nil {
		err = os.WriteFile(filepath.Join(dir, limitFile), strconv.AppendInt(nil, limit, 10), 0o600)
	}
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "cgroup.procs"), []byte(strconv.Itoa(pid)), 0o600)
	}
	return remove, err
}
