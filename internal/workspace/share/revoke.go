package share

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"tbgo/internal/util/userdir"
)

// Revoke plans how the account loses every entry in some directories, and on the way to their files, even deleted ones.
// If the record of where links led cannot be read, the changes are those that can be found without it.
func (a Account) Revoke(files *Files) (changes []Change, err error) {
	var leads []lead
	err = userdir.ReadJSON(recordPath(), &leads)
	places, _ := a.follow(leads, files.Roots)
	way := needsOf(files.Roots, slices.Concat(files.Read, files.Withheld))
	paths := map[string]bool{}
	for _, root := range places {
		way.add(nearestExisting(root), mayEnter)
		a.collect(root, way, paths)
	}
	for path := range way {
		paths[path] = true
		if readACL(path, accessAttribute).has(a.user) {
			a.collectBeside(path, paths)
		}
	}
	// The outermost folder closes first, before what it protects is opened again.
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		if list := readACL(path, accessAttribute); list.has(a.user) {
			changes = append(changes, Change{path, Revokes, accessAttribute, list.without(a.user)})
		}
		if list := readACL(path, defaultAttribute); list.has(a.user) {
			changes = append(changes, a.withoutDefault(path, list))
		}
	}
	return changes, err
}

// collect finds all that lies in a tree. It follows a link as far as a share has.
func (a Account) collect(root string, way needs, paths map[string]bool) {
	resolved, err := filepath.EvalSymlinks(root)
	if err != nil || paths[resolved] {
		return
	}
	_ = filepath.WalkDir(resolved, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // What cannot be listed is another's.
		}
		if entry.Type()&fs.ModeSymlink == 0 {
			paths[path] = true
		} else if target, err := filepath.EvalSymlinks(path); err != nil {
			way.add(nearestExisting(path), mayEnter)
		} else if way[target]&mayRead != 0 || a.wasListed(target) {
			way.add(target, mayEnter)
			a.collect(target, way, paths)
		}
		return nil
	})
}

func (a Account) wasListed(dir string) bool {
	bits, _ := readACL(dir, accessAttribute).entryOf(a.user)
	return bits&mayRead != 0
}

// collectBeside finds what was closed in a folder on the way, and the trees that have inherited its bar.
func (a Account) collectBeside(dir string, paths map[string]bool) {
	entries, _ := os.ReadDir(dir) // A file has none.
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if entry.Type()&fs.ModeSymlink != 0 || paths[path] {
			continue
		}
		if paths[path] = true; entry.IsDir() && readACL(path, defaultAttribute).shutsOut(a.user) {
			a.collectBeside(path, paths)
		}
	}
}

// nearestExisting returns the path, or else the last folder that is left on the way to it or to its link's target.
func nearestExisting(path string) string {
	const mostLinks = 40
	for links := 0; ; {
		if _, err := os.Stat(path); err == nil || path == filepath.Dir(path) {
			return path
		}
		target, err := os.Readlink(path)
		if path = filepath.Dir(path); err == nil && links < mostLinks {
			if links++; !filepath.IsAbs(target) {
				path, _ = filepath.EvalSymlinks(path) // It holds the link.
				target = filepath.Join(path, target)
			}
			path = target
		}
	}
}

func (a Account) withoutDefault(dir string, list acl) Change {
	if list = list.without(a.user); len(list) == len(aclOfMode(0)) {
		list = nil // so that the umask holds again
	}
	return Change{dir, Revokes, defaultAttribute, list}
}
