package usage

import (
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"sync"
	"syscall"
	"time"
)

// witnessWait is how long a signal may take to reach the witness too.
const witnessWait = 150 * time.Millisecond

// relayed returns the signals that end a process by default and that people or schedulers send.
func relayed() []os.Signal {
	signals := []os.Signal{
		syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2,
		syscall.SIGALRM, syscall.SIGVTALRM, syscall.SIGXCPU, syscall.SIGABRT,
	}
	// Go keeps the real-time signals below these for C libraries.
	const firstRealTime, lastRealTime = 35, 64
	for number := firstRealTime; number <= lastRealTime && runtime.GOOS == "linux"; number++ {
		signals = append(signals, syscall.Signal(number))
	}
	return signals
}

// relay gives the command each signal exactly once.
//
// Slurm and terminals signal every process of a job, so forwarding those would deliver them twice, and a second
// SIGINT or SIGUSR1 aborts a checkpoint or requeues again. A signal does not say who else got it. So an idle
// child, the witness, stands beside the command: if the signal kills it, the command has had its own.
type relay struct {
	signals chan os.Signal

	lock    sync.Mutex
	witness *witness
}

type witness struct {
	input io.Closer
	// died gets the signal that killed it.
	died chan syscall.Signal
}

func newRelay() *relay {
	r := &relay{signals: make(chan os.Signal, 16), witness: newWitness()}
	for _, each := range relayed() {
		if !signal.Ignored(each) { // Listening would undo nohup for the command.
			signal.Notify(r.signals, each)
		}
	}
	return r
}

// newWitness returns one that never dies if it cannot be started, so that every signal is forwarded.
func newWitness() *witness {
	command := exec.Command("/bin/sh", "-c", "ulimit -c 0; read line")
	input, err := command.StdinPipe()
	w := &witness{input: input, died: make(chan syscall.Signal, 1)}
	if err == nil && command.Start() == nil {
		go func() {
			_ = command.Wait() // The status tells.
			w.died <- command.ProcessState.Sys().(syscall.WaitStatus).Signal()
		}()
	}
	return w
}

func (r *relay) forwardTo(command *os.Process) {
	for received := range r.signals {
		everyoneGotIt := false
		r.lock.Lock()
		select {
		case killer := <-r.witness.died:
			everyoneGotIt, r.witness = killer == received, newWitness()
		case <-time.After(witnessWait):
		}
		r.lock.Unlock()
		// A command that has left our process group, as `timeout` does, misses a terminal's signals.
		if group, _ := syscall.Getpgid(command.Pid); !everyoneGotIt || group != syscall.Getpgrp() && os.Getenv("SLURM_JOB_ID") == "" {
			_ = command.Signal(received) // It may have ended.
		}
	}
}

func (r *relay) close() {
	r.lock.Lock() // and never unlocked, so that no new witness starts
	if r.witness.input != nil {
		r.witness.input.Close()
	}
}
