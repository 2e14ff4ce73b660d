package process

import (
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

func birthOf(pid int) (string, bool) {
	const zombie = 5
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || pid <= 0 || int(info.Proc.P_pid) != pid || info.Proc.P_stat == zombie {
		return "", false
	}
	return strconv.FormatInt(info.Proc.P_starttime.Sec, 10), true
}

// WorkDir returns a process's working directory, or "" if the system does not tell.
func WorkDir(int) string { return "" }

// DiesWithParent returns attributes for a child that must not be orphaned. macOS has none.
func DiesWithParent() *syscall.SysProcAttr { return nil }

// PeerUser returns the user id at the other end of a unix socket.
func PeerUser(fd uintptr) (int, error) {
	credentials, err := unix.GetsockoptXucred(int(fd), unix.SOL_LOCAL, unix.LOCAL_PEERCRED)
	if err != nil {
		return 0, err
	}
	return int(credentials.Uid), nil
}
