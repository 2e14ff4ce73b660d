package usage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// finishTimeout is how long the record's last write may delay the exit, as on a hung home directory.
const finishTimeout = 3 * time.Second

// Wrap runs a command as if tbgo were not there, records what it uses in dir, and returns its exit status.
// If a signal ended the command, Wrap ends this process with the same one.
func Wrap(dir string, args []string, warn func(error)) int {
	relay := newRelay()
	start := time.Now()
	command, err := startCommand(args)
	if err != nil {
		warn(err)
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
			return 127 // as a shell does
		}
		return 126
	}
	go relay.forwardTo(command.Process)

	ctx, stop := context.WithCancel(context.Background())
	var status syscall.WaitStatus
	recorded := make(chan struct{})
	go func() {
		defer close(recorded)
		var warning sync.Once
		failed := func(err error) {
			warning.Do(func() { warn(fmt.Errorf("nothing is recorded, but the command goes on: %w", err)) })
		}
		defer func() {
			if cause := recover(); cause != nil {
				failed(fmt.Errorf("internal error: %v", cause))
			}
		}()
		s := newSampler(dir, command.Process.Pid, os.Environ(), start)
		s.header.Wrapped, s.header.Command = true, args
		s.header.Dir, _ = os.Getwd() // It may have been deleted.
		s.record(ctx, &status, failed)
	}()
	_ = command.Wait() // The status tells.
	status = command.ProcessState.Sys().(syscall.WaitStatus)
	stop()
	select {
	case <-recorded:
	case <-time.After(finishTimeout):
	}
	relay.close()
	if status.Signaled() {
		// Go's runtime would catch most signals, but a new program starts with their defaults.
		_ = syscall.Exec("/bin/sh", []string{"sh", "-c", "ulimit -c 0; kill -" + strconv.Itoa(int(status.Signal())) + " $$"}, nil)
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}

func startCommand(args []string) (*exec.Cmd, error) {
	command := exec.Command(args[0], args[1:]...)
	if errors.Is(command.Err, exec.ErrDot) {
		command.Err = nil // The user's PATH says so.
	}
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	err := command.Start()
	if errors.Is(err, syscall.ENOEXEC) { // a script without "#!"
		return startCommand(append([]string{"/bin/sh", command.Path}, args[1:]...))
	}
	return command, err
}

// record keeps the record until ctx ends, and then adds the status.
func (s *sampler) record(ctx context.Context, status *syscall.WaitStatus, failed func(error)) {
	s.header.Commit = commitOf()
	if err := s.writer.add(&s.header, nil); err != nil {
		failed(err)
	} else {
		prune(s.dir)
	}
	s.follow(ctx, func() bool { return true }, failed)
	s.header.End, s.header.OutOfMemory = seconds(time.Now()), s.group.kills() > s.kills
	if status.Signaled() {
		s.header.Signal = int(status.Signal())
	} else {
		s.header.Exit = new(status.ExitStatus())
	}
	if err := s.writer.add(&s.header, nil); err != nil {
		failed(err)
	}
}

// commitOf returns the working directory's git commit, or "".
func commitOf() string {
	ctx, cancel := context.WithTimeout(context.Background(), finishTimeout/2)
	defer cancel()
	commit, _ := exec.CommandContext(ctx, "git", "rev-parse", "--verify", "--quiet", "HEAD").Output()
	return strings.TrimSpace(string(commit))
}
