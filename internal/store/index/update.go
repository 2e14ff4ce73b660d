package index

import (
	"errors"
	"hash/crc32"
	"io"
	"time"

	"tbgo/internal/format/tfevent"
	"tbgo/internal/source"
	"tbgo/internal/store/series"
)

const (
	headSize = 4096
	// rereadSize is the size up to which a file that changed without growing
	// is read again in full. Beyond it the fingerprints decide.
	rereadSize = 64 << 20
	// progressInterval is the least time between two partial indexes.
	progressInterval = 150 * time.Millisecond
	// progressPerEntry is added to it, since a partial index copies every entry's last chunk.
	progressPerEntry = 100 * time.Microsecond
)

// Job brings one file's index up to date.
type Job struct {
	Store *series.Store
	Path  string
	File  source.File
	// Alive, if set, is called every few megabytes, and stops the job by returning false.
	Alive func() bool

	base *File // the part of the earlier index that still holds
	head []byte
}

// Prepare decides whether the file still starts with what previous indexed;
// previous may be nil. It returns the number of bytes left for Run to read.
func (j *Job) Prepare(previous *File) (int64, error) {
	info := j.File.Info()
	j.head = make([]byte, min(headSize, info.Size))
	n, err := j.File.ReadAt(j.head, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	j.head, j.base = j.head[:n], &File{Path: j.Path}
	if previous != nil {
		holds, err := j.continues(previous)
		if err != nil {
			return 0, err
		}
		if holds {
			j.base = previous
		}
	}
	return info.Size - j.base.End, nil
}

// Restarted reports, after Prepare, that nothing of the earlier index is kept.
func (j *Job) Restarted() bool { return j.base.End == 0 }

func (j *Job) continues(previous *File) (bool, error) {
	info := j.File.Info()
	rewritten := info.Size <= previous.Size && !info.ModTime.Equal(previous.ModTime) && info.Size <= rereadSize
	switch {
	case previous.End == 0:
		return info.Size == previous.Size && !rewritten, nil
	case rewritten, info.Size < previous.End, int64(len(j.head)) < previous.head.position,
		crc32.ChecksumIEEE(j.head[:previous.head.position]) != previous.head.sum,
		previous.MoreGaps > 0 && info.Size != previous.Size && info.Size <= rereadSize:
		return false, nil
	}
	payload, err := tfevent.ReadRecord(j.File, info.Size, previous.last.position)
	if isDamage(err) {
		return false, nil
	}
	if err != nil || tfevent.Sum(payload) != previous.last.sum {
		return false, err
	}
	return j.gapsRemain(previous.Gaps)
}

// gapsRemain reports whether a fresh read would skip exactly the same ranges.
func (j *Job) gapsRemain(gaps []Gap) (bool, error) {
	if len(gaps) == 0 {
		return true, nil
	}
	reader := j.newReader()
	defer reader.Close()
	var event tfevent.Event
	for _, gap := range gaps {
		reader.MoveTo(gap.Offset)
		payload, err := reader.Next()
		if err == nil {
			err = event.Parse(payload)
		}
		if !errors.Is(err, gap.Cause) {
			if isDamage(err) || errors.Is(err, io.EOF) {
				return false, nil
			}
			return false, err
		}
		found, err := skipDamage(reader, gap.Offset, &event)
		if err != nil || !found || reader.Offset() != gap.End {
			return false, err
		}
	}
	return true, nil
}

func (j *Job) newReader() *tfevent.Reader {
	reader := tfevent.NewReader(j.File, j.File.Info().Size)
	if j.Alive != nil {
		reader.Pulse = func() { j.Alive() }
	}
	return reader
}

func isDamage(err error) bool {
	_, damaged := errors.AsType[tfevent.Damage](err)
	return damaged
}

func skipDamage(reader *tfevent.Reader, offset int64, scratch *tfevent.Event) (bool, error) {
	reader.MoveTo(offset)
	return reader.Resync(func(payload []byte) bool { return scratch.Parse(payload) == nil })
}

// Run reads the rest of the file. If progress is not nil, it gets partial
// indexes on the way. The result is the
// earlier index itself if nothing changed, and is valid even with an error.
func (j *Job) Run(progress func(*File)) (*File, error) {
	info := j.File.Info()
	if j.base.End == info.Size && j.base.Size == info.Size && j.base.ModTime.Equal(info.ModTime) && !j.base.Unfinished {
		return j.base, nil
	}
	pass := newPass(j.Store, j.base, j.head)
	defer pass.release()
	pass.file.Size, pass.file.ModTime = info.Size, info.ModTime
	reader := j.newReader()
	defer reader.Close()
	reader.MoveTo(j.base.End)

	reported := time.Now()
	for {
		done, err := pass.read(reader, 4<<20)
		if done || err != nil {
			return j.keepIfSame(pass.snapshot(err != nil)), err
		}
		if j.Alive != nil && !j.Alive() {
			return pass.snapshot(true), nil
		}
		if progress != nil && time.Since(reported) > progressInterval+time.Duration(len(pass.slots))*progressPerEntry {
			progress(pass.snapshot(true))
			reported = time.Now()
		}
	}
}

func (j *Job) keepIfSame(file *File) *File {
	base := j.base
	if file.End == base.End && file.Size == base.Size && file.Tail == base.Tail &&
		file.Unfinished == base.Unfinished && file.ModTime.Equal(base.ModTime) {
		return base
	}
	return file
}

// Build indexes an open file from its start.
func Build(store *series.Store, path string, file source.File) (*File, error) {
	job := Job{Store: store, Path: path, File: file}
	if _, err := job.Prepare(nil); err != nil {
		return nil, err
	}
	return job.Run(nil)
}
