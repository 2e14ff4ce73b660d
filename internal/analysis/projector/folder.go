package projector

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"tbgo/internal/source"
)

// folder is a directory's path with every link followed. Whoever wrote a config
// chose the paths in it, so they are only ever opened through its folder.
type folder string

var errOutside = errors.New("it lies outside the config's directory; copy it there")

func resolveFolder(dir string) (folder, error) {
	resolved, err := source.Resolve(dir)
	return folder(resolved), err
}

func (f folder) holds(file string) bool {
	return strings.HasPrefix(file, strings.TrimSuffix(string(f), "/")+"/")
}

// inside follows a path's links, and refuses it if it leaves the folder.
func (f folder) inside(file string) (string, error) {
	resolved, err := source.Resolve(file)
	if err != nil {
		return "", err
	}
	if !f.holds(resolved) {
		return "", errOutside
	}
	_, err = source.Stat(resolved) // a bucket resolves any name
	return resolved, err
}

// locate finds the file that a config names, with suffix added, and returns its
// path without the suffix. A path from another machine or working directory is
// tried with ever fewer of its leading folders.
func (f folder) locate(name, suffix string) (string, error) {
	relative := path.Clean(strings.ReplaceAll(name, `\`, "/"))
	if relative == ".." || strings.HasPrefix(relative, "../") {
		return "", fmt.Errorf("%s: %w", name, errOutside)
	}
	for rest, more := strings.TrimPrefix(relative, "/"), true; more; _, rest, more = strings.Cut(rest, "/") {
		file := source.Join(string(f), rest)
		if _, err := f.inside(file + suffix); err == nil {
			return file, nil
		} else if errors.Is(err, errOutside) || errors.Is(err, fs.ErrPermission) {
			return "", fmt.Errorf("%s: %w", name, err)
		}
	}
	return "", fmt.Errorf("%s: %w in the config's directory", name+suffix, fs.ErrNotExist)
}

// find returns the real path of the file that a config names.
func (f folder) find(name string) (string, error) {
	file, err := f.locate(name, "")
	if err != nil {
		return "", err
	}
	return f.inside(file)
}

func (f folder) read(name string, limit int64) ([]byte, error) {
	file, err := f.find(name)
	if err != nil {
		return nil, err
	}
	return source.ReadFile(file, limit)
}

// stamp changes when the named file does.
func (f folder) stamp(name string) string {
	if name == "" {
		return ""
	}
	file, err := f.find(name)
	if err != nil {
		return err.Error()
	}
	return stampOf(file)
}

func stampOf(file string) string {
	info, err := source.Stat(file)
	return fmt.Sprint(file, info.Size, info.ModTime.UnixNano(), err)
}
