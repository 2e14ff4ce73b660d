package share

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"tbgo/internal/source"
	"tbgo/internal/util/userdir"
)

// This file remembers where a share's links led, since a link may be gone or changed by the time that it is revoked.

// lead says that sharing the path From gave an account entries at the real path To.
type lead struct {
	User int    `json:"user"`
	From string `json:"from"`
	To   string `json:"to"`
}

func recordPath() string { return filepath.Join(userdir.State(), "shares.json") }

// Remember must succeed before the changes of Grant are made.
func (a Account) Remember(files *Files) error {
	var leads []lead
	add := func(from, path string) {
		if to, err := filepath.EvalSymlinks(path); err == nil {
			leads = append(leads, lead{a.user, from, to})
		}
	}
	inRoot := func(path string) bool {
		return slices.ContainsFunc(files.Roots, func(root string) bool { return source.Within(path, root) })
	}
	seen := map[string]bool{}
	for _, file := range slices.Concat(files.Roots, files.Read, files.Withheld) {
		for _, root := range files.Roots {
			if file == root || !inRoot(file) { // A log may point to media elsewhere.
				add(root, file)
			}
		}
		for path := file; inRoot(path) && !seen[path]; path = filepath.Dir(path) {
			seen[path] = true
			if _, err := os.Readlink(path); err == nil {
				dir, _ := filepath.EvalSymlinks(filepath.Dir(path)) // It holds the link.
				add(filepath.Join(dir, filepath.Base(path)), path)
			}
		}
	}
	return userdir.UpdateJSON(recordPath(), func(all *[]lead) {
		*all = slices.Compact(slices.SortedFunc(slices.Values(append(*all, leads...)), func(a, b lead) int {
			return cmp.Or(a.User-b.User, cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To))
		}))
	})
}

// Forget is for when the changes of Revoke have been made.
func (a Account) Forget(files *Files) error {
	return userdir.UpdateJSON(recordPath(), func(all *[]lead) { _, *all = a.follow(*all, files.Roots) })
}

// follow returns the directories with all that they led to, and the leads that have nothing to do with them.
func (a Account) follow(all []lead, roots []string) (places []string, rest []lead) {
	reached := map[string]bool{}
	for _, root := range roots {
		reached[root] = true
		// Of a link that is gone, the folder that held it may be left.
		if dir, err := filepath.EvalSymlinks(filepath.Dir(root)); err == nil {
			reached[filepath.Join(dir, filepath.Base(root))] = true
		}
		if resolved, err := filepath.EvalSymlinks(root); err == nil {
			reached[resolved] = true
		}
	}
	for before := -1; before != len(all); {
		before, all = len(all), slices.DeleteFunc(all, func(l lead) bool {
			for path := l.From; l.User == a.user && path != filepath.Dir(path); path = filepath.Dir(path) {
				if reached[path] {
					reached[l.To] = true
					return true
				}
			}
			return false
		})
	}
	return slices.Sorted(maps.Keys(reached)), all
}
