package watch

import (
	"path"
	"strings"

	"tbgo/internal/source"
)

// suggestion finds what a missing directory may be a slip for.
type suggestion struct {
	path string
	// above is the nearest folder that exists. It is listed only when it has changed.
	above source.Info
}

func (s suggestion) update(missing string) suggestion {
	if source.IsURL(missing) {
		return s
	}
	dir, name, rest := path.Dir(missing), path.Base(missing), ""
	info, err := source.Stat(dir)
	for ; isGone(err) && dir != path.Dir(dir); info, err = source.Stat(dir) {
		dir, name, rest = path.Dir(dir), path.Base(dir), path.Join(name, rest)
	}
	if info == s.above {
		return s
	}
	s = suggestion{above: info}
	entries, _ := source.List(dir)
	for _, entry := range entries {
		candidate := path.Join(dir, entry.Name, rest)
		if (entry.IsDir || entry.IsLink) && isSlip(name, entry.Name) && (s.path == "" || candidate < s.path) {
			s.path = candidate
		}
	}
	return s
}

// isSlip reports whether two names differ only in case, in one letter, or by a swap of two.
// Digits do not count, since run2 is usually not a slip for run1.
func isSlip(typed, name string) bool {
	a, b := []rune(strings.ToLower(typed)), []rune(strings.ToLower(name))
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	swapped := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
	return typed != name && len(typed) > 2 && (len(a) <= 1 && len(b) <= 1 || swapped) && !strings.ContainsAny(string(a)+string(b), "0123456789")
}
