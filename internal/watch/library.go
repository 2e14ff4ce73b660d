// Package watch finds runs under log directories, follows their files, merges
// each run's files into series, lists problems, and signals change.
//
// A Library holds a graph of nodes (links, folders and event files) that is
// shared, by real path, between its boards. Workers poll the nodes; a publisher
// turns the graph into immutable snapshots.
package watch

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"tbgo/internal/store/index"
	"tbgo/internal/store/series"
)

// Options configure a Library. The zero value works, without a cache.
type Options struct {
	// CacheDir holds the indexes between starts; "" turns the cache off.
	CacheDir string
	// CacheLimit is the cache's size in bytes; 0 means 2 GB.
	CacheLimit int64
	// MaxMemory is the process's memory target in bytes; 0 means DefaultMaxMemory.
	MaxMemory int64
	// OwnsProcess lets the library tune the garbage collector to MaxMemory.
	OwnsProcess bool
	// PollOnly turns file notifications off.
	PollOnly bool
	// Exclude holds globs. One without a slash matches a file's or folder's
	// name; any other, a folder's path below the root.
	Exclude []string
	// Interval, if set, is the time between looks at quiet runs.
	Interval time.Duration
	// Once loads everything once and follows nothing.
	Once bool
}

// CheckExclude returns an error for a malformed Options.Exclude.
func CheckExclude(globs []string) error {
	for _, glob := range globs {
		if !doublestar.ValidatePattern(glob) {
			return fmt.Errorf("%q is not a valid glob", glob)
		}
	}
	return nil
}

// Library follows the log directories of any number of boards.
type Library struct {
	options Options
	store   *series.Store
	cache   *index.Cache // nil without one
	notify  *notifier    // nil without one

	ctx     context.Context
	cancel  context.CancelFunc
	publish chan struct{}
	saver   saver

	// lock guards what follows, and every node and board. No I/O happens under it.
	lock       sync.Mutex
	boards     []*Board
	roots      map[string]*link
	folders    map[string]*folder
	reshaped   bool     // the graph changed since it was last walked
	generation int      // of that walk
	unwatch    []string // dropped folders that the notifier has yet to forget
	scheduler
}

// NewLibrary starts a library. Close it after use.
func NewLibrary(options Options) *Library {
	if options.MaxMemory == 0 {
		options.MaxMemory = DefaultMaxMemory()
	}
	if options.OwnsProcess {
		limitHeap(options.MaxMemory)
	}
	if options.CacheLimit == 0 {
		options.CacheLimit = index.DefaultCacheLimit
	}
	l := &Library{options: options, publish: make(chan struct{}, 1), roots: map[string]*link{}, folders: map[string]*folder{}}
	l.ctx, l.cancel = context.WithCancel(context.Background())
	// The rest is for summaries, queries and the garbage collector's headroom.
	l.store = series.NewStore(options.MaxMemory*2/5, spillDirs(options.CacheDir)...)
	if options.CacheDir != "" {
		l.cache = index.OpenCache(options.CacheDir, options.CacheLimit, l.store)
	}
	if !options.PollOnly && !options.Once && options.Interval <= slowInterval {
		l.notify = newNotifier(l.notice)
	}
	l.scheduler = scheduler{lanes: map[laneKey]*lane{}, wake: make(chan struct{}, 1), loaders: min(max(runtime.GOMAXPROCS(0), 2), 6)}
	go l.dispatch()
	go l.publishLoop()
	return l
}

// spillDirs puts directories on disk first: files on a tmpfs count as the job's memory.
func spillDirs(cacheDir string) []string {
	dirs := []string{os.TempDir(), "/var/tmp"}
	if cacheDir != "" {
		dirs = append(dirs, cacheDir)
	}
	return append(slices.DeleteFunc(slices.Clone(dirs), isInMemory), dirs...)
}

// Close stops following, and gives the cache up to a second to be written.
// Snapshots must not be read afterwards.
func (l *Library) Close() {
	if l.ctx.Err() != nil {
		return
	}
	l.cancel()
	l.notify.close()
	if l.cache != nil {
		l.saveBeforeClose()
		l.cache.Close()
	}
}

// Open returns the board that shows the given roots, and starts loading it.
func (l *Library) Open(roots ...Root) *Board {
	id := BoardID(roots)
	l.lock.Lock()
	defer l.lock.Unlock()
	board := l.board(id)
	if board == nil {
		board = newBoard(l, id, roots)
		l.boards = append(l.boards, board)
		l.reshape()
	}
	board.touch()
	return board
}

// Board returns an open board by its id, or nil.
func (l *Library) Board(id string) *Board {
	l.lock.Lock()
	defer l.lock.Unlock()
	return l.board(id)
}

func (l *Library) board(id string) *Board {
	for _, board := range l.boards {
		if board.id == id {
			return board
		}
	}
	return nil
}

// Boards returns the open boards, oldest first.
func (l *Library) Boards() []*Board {
	l.lock.Lock()
	defer l.lock.Unlock()
	return slices.Clone(l.boards)
}

func (l *Library) excludes(name, relative string) bool {
	for _, glob := range l.options.Exclude {
		glob = strings.Trim(strings.TrimPrefix(glob, "./"), "/")
		subject := name
		if strings.Contains(glob, "/") {
			subject = relative
		}
		if matched, _ := doublestar.Match(glob, subject); matched {
			return true
		}
	}
	return false
}

func signal(channel chan struct{}) {
	select {
	case channel <- struct{}{}:
	default:
	}
}

// changed asks for new snapshots.
func (l *Library) changed() { signal(l.publish) }

// reshape asks for a new walk of the graph.
func (l *Library) reshape() {
	l.reshaped = true
	l.changed()
}

// MaxMemory returns the memory target in force, for analyses that hold data of their own.
func (l *Library) MaxMemory() int64 { return l.options.MaxMemory }
