package share

import (
	"context"
	"encoding/binary"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"tbgo/internal/util/shellwords"
)

// Permission bits, as in a mode's last digit.
const mayRead, mayEnter = 4, 1

// mostObstacles are named at a time. Further ones show once these are gone.
const mostObstacles = 8

// Reader is an account. The zero value is any account that the files do not single out.
type Reader struct {
	name   string
	user   int
	groups []int
}

// FindReader asks id(1), which also knows the accounts of a directory service.
func FindReader(ctx context.Context, name string) (Reader, error) {
	reader := Reader{name: name}
	if name == "" {
		return reader, nil
	}
	var numbers []int
	for _, flag := range []string{"-u", "-G"} {
		output, err := exec.CommandContext(ctx, "id", flag, "--", name).Output()
		if err != nil {
			return reader, fmt.Errorf("this machine knows no account named %q", name)
		}
		for word := range strings.FieldsSeq(string(output)) {
			number, _ := strconv.Atoi(word)
			numbers = append(numbers, number)
		}
	}
	reader.user, reader.groups = numbers[0], numbers[1:]
	return reader, nil
}

// Obstacle is a folder or file that keeps a reader from some logs.
type Obstacle struct {
	Path string `json:"path"`
	// Command would open it. It is for the path's owner to run.
	Command string `json:"command"`
}

// Obstacles checks the way to a folder, and to some of its files. The folders in all paths are real ones,
// so what is reached through a link lies elsewhere, and has a way of its own.
func (r Reader) Obstacles(dir string, files []string) []Obstacle {
	found := r.obstaclesTo(dir, files)
	add := func(more []Obstacle) {
		for _, obstacle := range more {
			if len(found) < mostObstacles && !slices.ContainsFunc(found, func(known Obstacle) bool { return known.Command == obstacle.Command }) {
				found = append(found, obstacle)
			}
		}
	}
	for _, file := range files {
		if !strings.HasPrefix(file, dir+"/") {
			add(r.obstaclesTo(filepath.Dir(file), []string{file}))
		}
		if target, err := filepath.EvalSymlinks(file); err == nil && target != file {
			add(r.obstaclesTo(target, nil))
		}
	}
	return found
}

func (r Reader) obstaclesTo(dir string, files []string) (found []Obstacle) {
	for above := dir; above != "/"; {
		if above = filepath.Dir(above); !r.may(above, mayEnter) {
			found = slices.Insert(found, 0, Obstacle{above, r.command("chmod o+x", "setfacl -m u:%s:x", above)})
		}
	}
	needed := []string{dir}
	for _, file := range files {
		for path := file; strings.HasPrefix(path, dir+"/"); path = filepath.Dir(path) {
			needed = append(needed, path)
		}
	}
	slices.Sort(needed)
	for _, path := range slices.Compact(needed) {
		if !r.may(path, mayRead|mayEnter) {
			// The default entry covers the runs that are still to come.
			return append(found, Obstacle{path, r.command("chmod -R o+rX", "setfacl -R -m u:%[1]s:rX,d:u:%[1]s:rX", dir)})
		}
	}
	return found
}

func (r Reader) command(forAnyone, forOne, path string) string {
	if r.name == "" {
		return forAnyone + " " + shellwords.Quote(path)
	}
	return fmt.Sprintf(forOne, shellwords.Quote(r.name)) + " " + shellwords.Quote(path)
}

// may follows the order of checks in acl(5). A path that is gone blocks nothing.
func (r Reader) may(path string, wanted uint16) bool {
	info, err := os.Stat(path)
	if err != nil {
		return true
	}
	if !info.IsDir() {
		wanted &^= mayEnter
	}
	stat, mode := info.Sys().(*syscall.Stat_t), uint16(info.Mode()&fs.ModePerm)
	grants := func(bits uint16) bool { return bits&wanted == wanted }
	if r.name == "" {
		return grants(mode)
	}
	if r.user == int(stat.Uid) {
		return grants(mode >> 6)
	}
	// With a list, the mode's group bits are its mask.
	inGroup, granted := false, false
	for _, entry := range accessList(path) {
		switch {
		case entry.Tag == namedUser && int(entry.ID) == r.user:
			return grants(entry.Bits & (mode >> 3))
		case entry.Tag == owningGroup && slices.Contains(r.groups, int(stat.Gid)), entry.Tag == namedGroup && slices.Contains(r.groups, int(entry.ID)):
			inGroup, granted = true, granted || grants(entry.Bits&(mode>>3))
		}
	}
	return granted || !inGroup && grants(mode)
}

// aclEntry and its tags are Linux's form of a POSIX access list.
type aclEntry struct {
	Tag, Bits uint16
	ID        uint32
}

const namedUser, owningGroup, namedGroup = 2, 4, 8

func accessList(path string) []aclEntry {
	const headerSize, entrySize = 4, 8
	data := make([]byte, 8<<10)
	size, err := unix.Getxattr(path, "system.posix_acl_access", data)
	if err != nil || size < headerSize {
		return []aclEntry{{Tag: owningGroup, Bits: 7}}
	}
	entries := make([]aclEntry, (size-headerSize)/entrySize)
	_, _ = binary.Decode(data[headerSize:size], binary.LittleEndian, entries) // The size fits.
	return entries
}
