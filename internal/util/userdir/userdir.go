// Package userdir finds the user's own directories and keeps what is written
// there away from other accounts.
package userdir

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// State returns the directory for links, boards and saved views. It may not exist yet.
func State() string { return xdg("XDG_STATE_HOME", ".local/state") }

// Cache returns the directory for indexes. It may not exist yet.
func Cache() string { return xdg("XDG_CACHE_HOME", ".cache") }

// xdg returns "" only if the account has no home and no temporary directory either.
func xdg(variable, inHome string) string {
	if base := os.Getenv(variable); filepath.IsAbs(base) {
		return filepath.Join(base, "tbgo")
	}
	home, _ := os.UserHomeDir()
	if account, err := user.Current(); home == "" && err == nil {
		home = account.HomeDir
	}
	if filepath.IsAbs(home) {
		return filepath.Join(home, inHome, "tbgo")
	}
	runtime, err := Runtime()
	if err != nil {
		return ""
	}
	return filepath.Join(runtime, filepath.Base(inHome))
}

// UserName returns a name for the account that is safe in a path. Batch jobs
// and containers often lack $USER, a passwd entry, or both.
func UserName() string {
	usable := func(name string) bool { return filepath.IsLocal(name) && name != "." && !strings.Contains(name, "/") }
	for _, variable := range []string{"USER", "LOGNAME"} {
		if name := os.Getenv(variable); usable(name) {
			return name
		}
	}
	if account, err := user.Current(); err == nil && usable(account.Username) {
		return account.Username
	}
	return strconv.Itoa(os.Getuid())
}

// longestTempDir leaves room for a session's sockets within the 103 bytes that macOS allows.
const longestTempDir = 50

// Runtime returns a private, node-local directory for sockets and locks, creating it if needed.
func Runtime() (string, error) {
	base := os.TempDir()
	if info, err := os.Stat(base); err != nil || !info.IsDir() || len(base) > longestTempDir {
		base = "/tmp"
	}
	name := "tbgo-" + strconv.Itoa(os.Getuid())
	if dir := filepath.Join(base, name); Make(dir) == nil {
		return dir, nil
	}
	// Another account took the name, so use one that could not be guessed.
	earlier, _ := filepath.Glob(filepath.Join(base, name+"-*"))
	for _, dir := range earlier {
		if Check(dir) == nil {
			return dir, nil
		}
	}
	return os.MkdirTemp(base, name+"-")
}

// Make creates a directory with mode 0700, and checks it if it was there already.
func Make(dir string) error {
	made := os.MkdirAll(dir, 0o700)
	err := Check(dir)
	if made != nil && os.IsNotExist(err) {
		return made
	}
	return err
}

// Check returns an error unless the path leads to a directory that only this account can change.
func Check(dir string) error {
	info, err := os.Lstat(dir)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 && Owns(info) {
		info, err = os.Stat(dir)
	}
	switch {
	case err != nil:
		return err
	case !Owns(info):
		return fmt.Errorf("%s belongs to another account", dir)
	case !info.IsDir():
		return fmt.Errorf("%s is not a directory", dir)
	case OthersCanWrite(info):
		return fmt.Errorf("other accounts can write to %s (mode %04o)", dir, info.Mode().Perm())
	}
	return nil
}

// Owner returns a file's user id.
func Owner(info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Uid) }

// Owns reports whether a file belongs to this account.
func Owns(info fs.FileInfo) bool { return Owner(info) == os.Geteuid() }

// OthersCanWrite reads a file's mode. A group named after the user counts as
// the user, since such systems make everything group-writable by default.
func OthersCanWrite(info fs.FileInfo) bool {
	if mode := info.Mode(); mode&0o020 == 0 || mode&0o002 != 0 {
		return mode&0o002 != 0
	}
	return int(info.Sys().(*syscall.Stat_t).Gid) != privateGroup()
}

// privateGroup returns the id of the account's main group if that has the account's name, or else -1.
// It asks id(1), since a static binary cannot see the groups of a directory service such as LDAP.
var privateGroup = sync.OnceValue(func() int {
	ask := func(flag string) string {
		answer, err := exec.Command("id", flag).Output()
		if err != nil {
			return ""
		}
		return string(answer)
	}
	if name := ask("-un"); name == "" || name != ask("-gn") {
		return -1
	}
	return os.Getegid()
})
