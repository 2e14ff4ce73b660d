package runstest

import (
	"context"
	"errors"
	"path/filepath"
	"testing"
	"time"

	"tbgo/internal/format/tfevent/eventtest"
	"tbgo/internal/logs"
	"tbgo/internal/source"
	"tbgo/internal/watch"
)

// heldDisk opens no file until it is released.
type heldDisk struct {
	source.Local
	released chan struct{}
}

func (d heldDisk) Open(path string) (source.File, error) {
	<-d.released
	return d.Local.Open(path)
}

// Reopened returns a board that remembers step 0 of the loss of "run", whose file now has only step 5.
// The file can be read a moment after release is called.
func Reopened(t *testing.T) (library *watch.Library, board *watch.Board, release func()) {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	dir, err := filepath.EvalSymlinks(Write(t, map[string][]byte{"run/": eventtest.Points("loss", 0, 1, 0)}).Path)
	check(err)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	options := watch.Options{CacheDir: t.TempDir(), Recall: true}
	for packs := []string(nil); len(packs) == 0; { // Closing gives up on the cache if the machine is slow.
		first := watch.NewLibrary(options)
		_, err = first.Open(logs.Root{Path: dir}).Loaded(ctx)
		check(errors.Join(err, ctx.Err()))
		first.Close()
		packs, err = filepath.Glob(filepath.Join(options.CacheDir, "*.pack"))
		check(err)
	}

	eventtest.Write(t, filepath.Join(dir, "run", eventtest.FileName), eventtest.Points("loss", 5, 6, 0))
	disk := heldDisk{released: make(chan struct{})}
	t.Cleanup(source.Mount(dir, disk))
	library = watch.NewLibrary(options)
	t.Cleanup(library.Close)
	board = library.Open(logs.Root{Path: dir})
	_, err = board.Await(ctx, func(snapshot *logs.Snapshot) bool { return snapshot.Remembered })
	check(err)
	return library, board, func() { time.AfterFunc(200*time.Millisecond, func() { close(disk.released) }) }
}
