// Package outfile writes a command's output file whole, or not at all.
package outfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces the file at path with what produce writes, once that has
// succeeded. "-" is the standard output, and a pipe or device is written in place.
func Write(path string, produce func(io.Writer) error) error {
	if path == "-" {
		return produce(os.Stdout)
	}
	target := path
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		return fill(path, path, 0, produce)
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		target = resolved
	}
	partial := filepath.Join(filepath.Dir(target), ".tbgo-"+rand.Text())
	defer os.Remove(partial)
	err = fill(path, partial, os.O_CREATE|os.O_EXCL, func(w io.Writer) error {
		if old != nil {
			_ = os.Chmod(partial, old.Mode().Perm()) // Some file systems have no modes.
		}
		if err := produce(w); err != nil {
			return err
		}
		return w.(*os.File).Sync()
	})
	if err != nil {
		return err
	}
	return os.Rename(partial, target)
}

// fill's errors speak of name, and not of a temporary file.
func fill(name, path string, flags int, produce func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|flags, 0o666)
	if err == nil {
		err = errors.Join(produce(file), file.Close())
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Path == path {
		return fmt.Errorf("cannot write %s: %w", name, failure.Err)
	}
	return err
}
