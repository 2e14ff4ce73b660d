package server

import (
	"slices"
	"sync"
	"syscall"

	"tbgo/internal/watch"
)

// shownBoards remembers which kernel showed which board, so that a notebook closes only its own.
type shownBoards struct {
	lock     sync.Mutex
	showings []showing // the latest last
}

type showing struct {
	kernel int
	board  *watch.Board
}

func (s *shownBoards) add(kernel int, board *watch.Board) {
	s.leave(kernel, board)
	s.lock.Lock()
	defer s.lock.Unlock()
	s.showings = append(s.showings, showing{kernel, board})
}

// latest returns nil if the kernel has shown none of the open boards.
func (s *shownBoards) latest(kernel int, open []*watch.Board) *watch.Board {
	s.lock.Lock()
	defer s.lock.Unlock()
	for _, shown := range slices.Backward(s.showings) {
		if shown.kernel == kernel && slices.Contains(open, shown.board) {
			return shown.board
		}
	}
	return nil
}

// leave reports whether a living kernel still shows the board.
func (s *shownBoards) leave(kernel int, board *watch.Board) (stillShown bool) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.showings = slices.DeleteFunc(s.showings, func(shown showing) bool {
		return shown == showing{kernel, board} || shown.kernel > 0 && syscall.Kill(shown.kernel, 0) != nil
	})
	return slices.ContainsFunc(s.showings, func(shown showing) bool { return shown.board == board })
}
