// Package logdirlink keeps /tmp/$USER/tf-logs, the folder of links to a user's
// log directories. It creates the folder, checks that no other account controls
// it, and remembers its links so that the next job finds them on any node.
package logdirlink

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"tbgo/internal/util/userdir"
)

// tempRoot is not $TMPDIR, because the convention that users know is the literal path.
var tempRoot = "/tmp"

// Folder is a folder of links. Its methods are safe for concurrent use, also
// from several processes.
type Folder struct {
	path      string
	notice    string
	statePath string

	mu sync.Mutex
	// held is the directory that seen describes. While it is open, no new one can get its inode.
	held     *os.File
	restored atomic.Int64      // how many links last vanished together
	seen     map[string]string // the links at the last look, to notice those removed by hand
}

// Open returns the folder at path, or at /tmp/$USER/tf-logs if path is empty,
// creating it if needed. If that place cannot be trusted, it returns a private
// folder instead, and Notice says why. Links are remembered in stateDir.
func Open(path, stateDir string) (*Folder, error) {
	folder := &Folder{statePath: filepath.Join(stateDir, "links.json")}
	var err error
	if path == "" {
		path = filepath.Join(tempRoot, userdir.UserName(), "tf-logs")
		err = userdir.Make(filepath.Dir(path))
	} else {
		err = makeSharedParent(filepath.Dir(path))
	}
	folder.path = path
	if err == nil {
		err = folder.prepare()
	}
	if err == nil {
		return folder, nil
	}
	folder.path = filepath.Join(stateDir, "tf-logs")
	if privateErr := folder.prepare(); privateErr != nil {
		return nil, fmt.Errorf("no folder for links: %w; %w", err, privateErr)
	}
	folder.notice = fmt.Sprintf("Not using %s: %v. Links are kept in %s instead.", path, err, folder.path)
	return folder, nil
}

// makeSharedParent also accepts a parent such as /tmp or /scratch, where no
// other account can replace what we put there.
func makeSharedParent(dir string) error {
	info, err := os.Stat(dir)
	if err == nil && (userdir.Owner(info) == 0 || userdir.Owns(info)) &&
		(info.Mode()&fs.ModeSticky != 0 || !userdir.OthersCanWrite(info)) {
		return nil
	}
	return userdir.Make(dir)
}

func (f *Folder) prepare() error {
	if f.ownTarget() != "" {
		return nil
	}
	return userdir.Make(f.path)
}

// ownTarget returns where the folder leads if it is itself the user's link,
// as after `ln -s` without the `mkdir`.
func (f *Folder) ownTarget() string {
	if info, err := os.Lstat(f.path); err != nil || !userdir.Owns(info) {
		return ""
	}
	target, _ := os.Readlink(f.path)
	return target
}

var errIsLink = errors.New("tbgo writes nothing inside it")

// writable checks the folder again before each change, since /tmp may have been cleaned meanwhile.
func (f *Folder) writable() error {
	if target := f.ownTarget(); target != "" {
		return fmt.Errorf("%s is your own link to %s, and %w. To show several folders, remove that link and link each one",
			f.path, target, errIsLink)
	}
	return cmp.Or(makeSharedParent(filepath.Dir(f.path)), userdir.Make(f.path))
}

// Path returns the folder's location.
func (f *Folder) Path() string { return f.path }

// Notice says why the folder is not where it was asked for, and whether links had to be restored. It may be empty.
func (f *Folder) Notice() string {
	if count := f.restored.Load(); count > 0 {
		return strings.TrimSpace(fmt.Sprintf("%s %d links vanished at once, as when /tmp is cleaned, and were restored. "+
			"To remove them, unlink each one.", f.notice, count))
	}
	return f.notice
}

// present maps the names of the links in the folder to their absolute targets.
func (f *Folder) present() map[string]string {
	links := map[string]string{}
	entries, _ := os.ReadDir(f.path)
	for _, entry := range entries {
		if target, err := os.Readlink(f.at(entry.Name())); err == nil {
			if !filepath.IsAbs(target) {
				target = filepath.Join(f.path, target)
			}
			links[entry.Name()] = filepath.Clean(target)
		}
	}
	return links
}

func (f *Folder) at(name string) string { return filepath.Join(f.path, name) }
