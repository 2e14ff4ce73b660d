// Package outfile writes a command's output file whole, or not at all.
package outfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"tbgo/internal/util/wholefile"
)

// Write replaces the file at path with what produce writes, once that has
// succeeded. "-" is the standard output, and a pipe or device is written in place.
func Write(path string, produce func(io.Writer) error) error {
	if path == "-" {
		return produce(os.Stdout)
	}
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err == nil {
			err = errors.Join(produce(file), file.Close())
		}
		return wholefile.Explain(err, path, path)
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	return wholefile.Replace(path, 0o666, func(file *os.File) error {
		if old != nil {
			_ = file.Chmod(old.Mode().Perm()) // Some file systems have no modes.
		}
		if err := produce(file); err != nil {
			return err
		}
		return file.Sync()
	})
}
