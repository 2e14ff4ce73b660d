package userdir

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// lockPatience bounds the wait for a job that holds a lock and has been suspended.
const lockPatience = 5 * time.Second

// WriteJSON replaces a file in one step, with mode 0600.
func WriteJSON(path string, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".new-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(append(data, '\n'))
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// ReadJSON decodes a file. A missing or empty one leaves the value as it is.
func ReadJSON(path string, value any) error {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff")))
	if err != nil || len(data) == 0 {
		return err
	}
	if err := json.Unmarshal(data, value); err != nil {
		return fmt.Errorf("%s is damaged (%w); repair or delete it", path, err)
	}
	return nil
}

// UpdateJSON reads a file, calls change and writes the result back if it
// differs, while other processes wait. A file that cannot be read is left alone.
func UpdateJSON[T any](path string, change func(*T)) error {
	unlock, err := lock(path + ".lock")
	if err != nil {
		return err
	}
	defer unlock()
	var value T
	if err := ReadJSON(path, &value); err != nil {
		return err
	}
	before, _ := json.Marshal(value)
	change(&value)
	if after, _ := json.Marshal(value); bytes.Equal(before, after) {
		return nil
	}
	return WriteJSON(path, value)
}

func lock(path string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	// Any other error means a file system without locks, such as Lustre mounted with noflock.
	deadline := time.Now().Add(lockPatience)
	for errors.Is(unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK) {
		if time.Now().After(deadline) {
			file.Close()
			return nil, fmt.Errorf("another process has held %s for %v", path, lockPatience)
		}
		time.Sleep(5 * time.Millisecond)
	}
	return func() { file.Close() }, nil
}
