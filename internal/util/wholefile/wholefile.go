// Package wholefile replaces a file in one step, so that no reader sees a part of it.
package wholefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Replace has fill write a new file beside path, and renames it if that
// succeeds. A fill whose content must outlast a crash ends with Sync.
func Replace(path string, mode fs.FileMode, fill func(*os.File) error) error {
	dir := filepath.Dir(path)
	for _, name := range Abandoned(os.DirFS(dir), ".") {
		_ = os.Remove(filepath.Join(dir, name)) // It may be another user's.
	}
	partial := filepath.Join(dir, PartialName())
	file, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err == nil {
		defer os.Remove(partial)
		err = errors.Join(fill(file), file.Close())
	}
	if err != nil {
		return Explain(err, partial, path)
	}
	return os.Rename(partial, path)
}

// Explain makes a failure to write the file opened speak of name instead. It leaves other errors as they are.
func Explain(err error, opened, name string) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Path == opened {
		return fmt.Errorf("cannot write %s: %w", name, failure.Err)
	}
	return err
}
