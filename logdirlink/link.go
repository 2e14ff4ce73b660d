package logdirlink

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"tbgo/internal/source"
	"tbgo/internal/util/userdir"
)

const (
	longestName = 200
	// seenPrecision keeps List from rewriting the state on every call.
	seenPrecision = 10 * time.Minute
	probeTimeout  = time.Second
)

// Link is one entry of the folder.
type Link struct {
	Name     string    `json:"name"`
	Target   string    `json:"target"`
	Gone     bool      `json:"gone"`              // the target does not exist
	LastSeen time.Time `json:"lastSeen,omitzero"` // when it last did, if ever
}

// Link adds a link to dir, an absolute path, and returns the link's name. With
// an empty name it picks one. A directory that is linked already keeps its one
// link, renamed if a name is given.
func (f *Folder) Link(dir, name string) (string, error) {
	if name != "" && name != cleanName(name) {
		return "", fmt.Errorf("%q cannot name a link: use up to %d bytes, without a slash or a leading dot", name, longestName)
	}
	if err := f.checkTarget(dir); err != nil {
		return "", err
	}
	err := f.update(func(s *state) (err error) {
		name, err = f.add(s, filepath.Clean(dir), name)
		return err
	})
	return name, err
}

func (f *Folder) checkTarget(dir string) error {
	if source.IsURL(dir) {
		return fmt.Errorf("%s is not a local directory, so it cannot be linked; open it with --logdir", dir)
	}
	resolved, err := filepath.EvalSymlinks(dir)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	if err != nil {
		return fmt.Errorf("%s: %w", dir, err)
	}
	if info, err := os.Stat(resolved); err != nil || !info.IsDir() {
		return fmt.Errorf("%s is not a directory", dir)
	}
	if folder, err := filepath.EvalSymlinks(f.path); err == nil && strings.HasPrefix(resolved+"/", folder+"/") {
		return fmt.Errorf("%s is shown already, as part of %s", dir, f.path)
	}
	return nil
}

func (f *Folder) add(s *state, target, name string) (string, error) {
	known := s.leadingTo(target)
	if known < 0 {
		known = s.sameDirectory(target)
	}
	if known >= 0 && (name == "" || name == s.Links[known].Name) {
		return s.Links[known].Name, nil
	}
	if name == "" {
		name = f.freeName(s, target)
	} else if f.taken(s, name) {
		return "", fmt.Errorf("%s is taken; choose another name, or unlink it first", f.at(name))
	}
	if known >= 0 {
		if err := os.Rename(f.at(s.Links[known].Name), f.at(name)); err != nil {
			return "", err
		}
		s.Links[known].Name = name
		return name, nil
	}
	if err := os.Symlink(target, f.at(name)); err != nil {
		return "", err
	}
	delete(s.Removed, target)
	s.Links = append(s.Links, remembered{Name: name, Target: target, LastSeen: time.Now()})
	return name, nil
}

// sameDirectory finds a link that reaches the target by another path.
func (s *state) sameDirectory(target string) int {
	found := probe(append(s.targets(), target))
	return slices.IndexFunc(s.Links, func(link remembered) bool {
		return os.SameFile(found[link.Target].info, found[target].info)
	})
}

func (s *state) targets() (targets []string) {
	for _, link := range s.Links {
		targets = append(targets, link.Target)
	}
	return targets
}

func (f *Folder) taken(s *state, name string) bool {
	_, err := os.Lstat(f.at(name))
	return err == nil || s.named(name) >= 0
}

// freeName tries "logs", "project-logs", "user-project-logs" and so on, then numbers.
func (f *Folder) freeName(s *state, target string) string {
	parts := strings.Split(target, "/")
	for first := len(parts) - 1; first > 0; first-- {
		if name := cleanName(strings.Join(parts[first:], "-")); name != "" && !f.taken(s, name) {
			return name
		}
	}
	for number := 2; ; number++ {
		if name := fmt.Sprintf("%s-%d", cleanName(parts[len(parts)-1]), number); !f.taken(s, name) {
			return name
		}
	}
}

// cleanName drops a leading dot too, since hidden entries are not read as logs.
func cleanName(name string) string {
	name = strings.Map(func(r rune) rune {
		if r == '/' || unicode.IsControl(r) {
			return '-'
		}
		return r
	}, strings.TrimLeft(name, "."))
	return strings.ToValidUTF8(name[:min(len(name), longestName)], "")
}

// Unlink removes the link with this name, or with this absolute path or target.
// It never removes anything but a link.
func (f *Folder) Unlink(link string) error {
	return f.update(func(s *state) error {
		index := slices.IndexFunc(s.Links, func(known remembered) bool {
			return link == known.Name || link == known.Target || link == f.at(known.Name)
		})
		if index < 0 {
			return &NoLinkError{Folder: f.path, Link: link}
		}
		path := f.at(s.Links[index].Name)
		if _, err := os.Readlink(path); err == nil {
			if err := os.Remove(path); err != nil {
				return err
			}
		}
		s.forget(index)
		f.restored.Store(0)
		return nil
	})
}

// Removed returns the targets of the links that were removed, the latest first.
func (f *Folder) Removed() []string {
	var s state
	_ = userdir.ReadJSON(f.statePath, &s) // List reports a damaged file.
	return slices.SortedFunc(maps.Keys(s.Removed), func(a, b string) int { return s.Removed[b].Compare(s.Removed[a]) })
}

// NoLinkError is Unlink's answer to a name that is not a link.
type NoLinkError struct{ Folder, Link string }

func (e *NoLinkError) Error() string { return fmt.Sprintf("%s has no link %q", e.Folder, e.Link) }

// List returns the links by name, and notes which targets exist. It is empty
// when the folder is itself a link.
func (f *Folder) List() ([]Link, error) {
	links := []Link{}
	err := f.update(func(s *state) error {
		found := probe(s.targets())
		for index := range s.Links {
			link := &s.Links[index]
			if found[link.Target].info != nil && time.Since(link.LastSeen) > seenPrecision {
				link.LastSeen = time.Now()
			}
			links = append(links, Link{Name: link.Name, Target: link.Target, Gone: errors.Is(found[link.Target].err, fs.ErrNotExist), LastSeen: link.LastSeen})
		}
		return nil
	})
	if errors.Is(err, errIsLink) {
		err = nil
	}
	slices.SortFunc(links, func(a, b Link) int { return strings.Compare(a.Name, b.Name) })
	return links, err
}

type probed struct {
	path string
	info fs.FileInfo
	err  error
}

// probe stats the paths at once, and leaves out those on a mount that does not answer.
func probe(paths []string) map[string]probed {
	answers := make(chan probed, len(paths))
	asked := 0
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		if _, stuck := probing.LoadOrStore(path, nil); stuck {
			continue
		}
		asked++
		go func() {
			info, err := os.Stat(path)
			probing.Delete(path)
			answers <- probed{path: path, info: info, err: err}
		}()
	}
	found := map[string]probed{}
	for deadline := time.After(probeTimeout); len(found) < asked; {
		select {
		case answer := <-answers:
			found[answer.path] = answer
		case <-deadline:
			return found
		}
	}
	return found
}

// probing holds the paths with a stat in flight, so that a hung mount costs one thread and no more.
var probing sync.Map
