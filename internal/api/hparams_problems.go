package api

import (
	"context"
	"log"
	"sync"
	"time"

	"tbgo/internal/analysis/hparams"
	"tbgo/internal/watch"
)

// recheckSideFiles is how long findings hold while no run or folder comes or goes.
const recheckSideFiles = 5 * time.Second

// sideProblems finds malformed files of hyperparameters without holding a board's state up for a slow file system.
type sideProblems struct {
	lock   sync.Mutex
	boards map[string]*sideCheck
}

type sideCheck struct {
	shape    uint64
	folders  int
	ended    time.Time
	running  chan struct{}
	problems []watch.Problem
}

// of returns the latest findings. If they are old it looks again, and waits a moment or, if patient, to the end.
func (s *sideProblems) of(ctx context.Context, board string, snapshot *watch.Snapshot, patient bool) []watch.Problem {
	if patient {
		return hparams.Problems(snapshot)
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.boards == nil {
		s.boards = map[string]*sideCheck{}
	}
	if s.boards[board] == nil {
		s.boards[board] = new(sideCheck)
	}
	check := s.boards[board]
	stale := check.shape != snapshot.Shape || check.folders != len(snapshot.Folders) || len(check.problems) > 0 || time.Since(check.ended) > recheckSideFiles
	if stale && check.running == nil && !snapshot.Loading {
		done := make(chan struct{})
		check.shape, check.folders, check.running = snapshot.Shape, len(snapshot.Folders), done
		go func() {
			var problems []watch.Problem
			defer func() {
				if cause := recover(); cause != nil {
					log.Printf("tbgo: reading hyperparameters failed: %v", cause)
				}
				s.lock.Lock()
				defer s.lock.Unlock()
				check.problems, check.ended, check.running = problems, time.Now(), nil
				close(done)
			}()
			problems = hparams.Problems(snapshot)
		}()
		s.lock.Unlock()
		select {
		case <-done:
		case <-ctx.Done():
		case <-time.After(50 * time.Millisecond):
		}
		s.lock.Lock()
	}
	return check.problems
}
