// Package sqlite reads the tables of a SQLite file without taking a lock, which would block its writer's commits.
// No SQLite library does that safely: told not to lock, they trust pages that change under them. Here each short
// read is checked afterwards, and tried again if a commit came between.
package sqlite

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"tbgo/internal/source"
)

// Magic starts every database.
const Magic = "SQLite format 3\x00"

const (
	headerSize = 100
	// A writer's journal starts with journalMagic from just before it changes the database until it has finished.
	journalMagic = "\xd9\xd5\x05\xf9\x20\xa1\x63\xd7"
	// patience is how long a read waits for a moment between two commits, and pause how long between two tries.
	patience, pause = 5 * time.Second, time.Millisecond
)

// The ways in which a read fails, apart from the storage's.
var (
	ErrBusy      = errors.New("its writer never paused long enough for it to be read")
	ErrMalformed = errors.New("the database is malformed")
	errSchema    = errors.New("its tables changed while it was read")
)

// Version differs after every commit.
type Version struct {
	Counter, Schema uint32
	Size            int64
	// Modified is only for a database with a write-ahead log, whose counter stands still.
	Modified int64
}

// DB is a database that is opened anew for each read, so that NFS checks its cache.
type DB struct {
	Path string
	// Fixed, if set, is the file of a database that cannot change, such as an object in S3.
	Fixed source.File
	// Heartbeat, if set, is called while a read waits.
	Heartbeat func()

	// Version is that of the last read, and UsesLog is set if commits go to a write-ahead log first.
	Version Version
	UsesLog bool
	// Abandoned is set if a writer died in a commit. That commit may be seen in part.
	Abandoned bool

	batch int
}

func (db *DB) look(use func(*pages) error) (version Version, err error) {
	file := db.Fixed
	if file == nil {
		if file, err = source.Open(db.Path); err != nil {
			return version, err
		}
		defer file.Close()
	}
	var header [headerSize]byte
	if _, err := file.ReadAt(header[:], 0); errors.Is(err, io.EOF) {
		return version, ErrMalformed
	} else if err != nil {
		return version, err
	}
	version = Version{Counter: binary.BigEndian.Uint32(header[24:]), Schema: binary.BigEndian.Uint32(header[40:]), Size: file.Info().Size}
	if db.UsesLog = header[18] == 2; db.UsesLog {
		version.Modified = file.Info().ModTime.UnixNano()
	}
	if use == nil {
		return version, nil
	}
	p, err := newPages(file, header[:])
	if err != nil {
		return version, err
	}
	return version, use(p)
}

// isCommitting also returns the journal's age.
func (db *DB) isCommitting() (bool, time.Duration, error) {
	if db.Fixed != nil {
		return false, 0, nil
	}
	journal, err := source.Open(db.Path + "-journal")
	if errors.Is(err, fs.ErrNotExist) {
		return false, 0, nil
	} else if err != nil {
		return false, 0, err
	}
	defer journal.Close()
	head := make([]byte, len(journalMagic))
	if _, err = journal.ReadAt(head, 0); errors.Is(err, io.EOF) {
		err = nil
	}
	// Over NFS, a journal that goes away while it is read gives an error.
	return err != nil || string(head) == journalMagic, time.Since(journal.Info().ModTime), nil
}

// tryRead reports whether no commit touched the file while use read it.
func (db *DB) tryRead(use func(*pages) error) (undisturbed bool, err error) {
	const abandonedAfter = time.Minute
	quiet := func() (bool, error) {
		committing, age, err := db.isCommitting()
		db.Abandoned = committing && age > abandonedAfter
		return !committing || db.Abandoned, err
	}
	before, err := db.look(nil)
	if err != nil {
		return true, err
	}
	if ok, err := quiet(); !ok || err != nil {
		return err != nil, err
	}
	_, useErr := db.look(use)
	if ok, err := quiet(); !ok || err != nil {
		return err != nil, err
	}
	if db.Version, err = db.look(nil); err != nil {
		return true, err
	}
	return db.Version == before, useErr
}

// read calls use until it has seen the database between two commits. Only the last call's findings may be kept.
func (db *DB) read(use func(*pages) error) error {
	for deadline, malformed := time.Now().Add(patience), 0; time.Now().Before(deadline); time.Sleep(pause) {
		undisturbed, err := db.tryRead(use)
		// NFS may serve a stale page once.
		if undisturbed && errors.Is(err, ErrMalformed) {
			malformed++
		}
		if undisturbed && malformed != 1 || undisturbed && err == nil {
			return err
		}
		if db.Heartbeat != nil {
			db.Heartbeat()
		}
	}
	return ErrBusy
}

// Copy writes the whole file as it was between two commits. It passes through a temporary file.
func (db *DB) Copy(ctx context.Context, out io.Writer) error {
	held, err := os.CreateTemp("", "tbgo-database-")
	if err != nil {
		return err
	}
	defer held.Close()
	if err := os.Remove(held.Name()); err != nil {
		return err
	}
	var size int64
	err = db.read(func(p *pages) (err error) {
		if size, err = io.Copy(io.NewOffsetWriter(held, 0), source.NewReader(p.file)); err != nil {
			return err
		}
		return ctx.Err()
	})
	if err != nil {
		return fmt.Errorf("the database cannot be copied: %w", err)
	}
	_, err = io.Copy(out, io.NewSectionReader(held, 0, size))
	return err
}
