package server

import (
	"cmp"
	"slices"
	"strconv"
	"sync"
	"syscall"

	"tbgo/internal/watch"
	"tbgo/kernelproxy"
)

// shownBoards remembers which notebook showed which board, so that a notebook closes only its own.
type shownBoards struct {
	lock     sync.Mutex
	showings []showing // the latest last
}

type showing struct {
	notebook, board string
	kernel          int
}

// notebookOf stays the same when the notebook's kernel is restarted.
func notebookOf(request kernelproxy.Request) string {
	return cmp.Or(request.Connection, strconv.Itoa(request.Kernel))
}

func (s *shownBoards) add(request kernelproxy.Request, board *watch.Board) {
	s.leave(request, board)
	s.lock.Lock()
	defer s.lock.Unlock()
	s.showings = append(s.showings, showing{notebookOf(request), board.ID(), request.Kernel})
}

// latest returns nil if the notebook has shown none of the open boards.
func (s *shownBoards) latest(request kernelproxy.Request, open []*watch.Board) *watch.Board {
	s.lock.Lock()
	defer s.lock.Unlock()
	for _, shown := range slices.Backward(s.showings) {
		at := slices.IndexFunc(open, func(board *watch.Board) bool { return board.ID() == shown.board })
		if shown.notebook == notebookOf(request) && at >= 0 {
			return open[at]
		}
	}
	return nil
}

// leave reports whether another notebook's living kernel still shows the board.
func (s *shownBoards) leave(request kernelproxy.Request, board *watch.Board) (stillShown bool) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.showings = slices.DeleteFunc(s.showings, func(shown showing) bool {
		return shown.notebook == notebookOf(request) && shown.board == board.ID()
	})
	return slices.ContainsFunc(s.showings, func(shown showing) bool {
		return shown.board == board.ID() && (shown.kernel <= 0 || syscall.Kill(shown.kernel, 0) == nil)
	})
}

// forget is for a board that was closed, which no notebook shows any more.
func (s *shownBoards) forget(board *watch.Board) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.showings = slices.DeleteFunc(s.showings, func(shown showing) bool { return shown.board == board.ID() })
}
