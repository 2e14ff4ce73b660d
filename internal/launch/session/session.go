// Package session ties one tbgo server to one Jupyter server, or to whichever
// process owns the kernels. It names the server's sockets, lets only one
// process serve them, and starts that process for the magic.
package session

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"tbgo/internal/util/process"
	"tbgo/internal/util/userdir"
)

// JupyterVariable holds a Jupyter, in JSON. The Python package sets it in the
// Jupyter server, whose kernels inherit it.
const JupyterVariable = "TBGO_JUPYTER"

const startTimeout = 20 * time.Second

// ErrServed means that another process serves the session.
var ErrServed = errors.New("another process serves this session")

// Jupyter describes a Jupyter server that proxies tbgo.
type Jupyter struct {
	PID    int    `json:"pid"`
	Dir    string `json:"dir"`    // private, for the sockets
	URL    string `json:"url"`    // where browsers find tbgo, such as /user/ada/tbgo/
	Root   string `json:"root"`   // the file browser's top
	Binary string `json:"binary"` // the tbgo installed beside Jupyter
	// Hub is where a link leads each user to their own tbgo, such as /hub/user-redirect/tbgo/. It is "" without a Hub.
	Hub string `json:"hub"`
	// Policy is the Content-Security-Policy that the site gave Jupyter, if it gave one.
	Policy *string `json:"policy"`
	// Hook identifies this Jupyter to saved outputs, whose pictures it brings up to date as it saves them.
	Hook string `json:"hook"`
}

// Session is the place of one server.
type Session struct {
	Dir     string
	Owner   process.Process // the server ends with it
	Jupyter *Jupyter        // nil without jupyter-server-proxy
}

// Find returns the session of the process with this id, and creates its directory.
func Find(ownerPID int) (*Session, error) {
	owner, alive := process.Find(ownerPID)
	if !alive {
		return nil, fmt.Errorf("process %d, which started this kernel, does not run on this host", ownerPID)
	}
	session := &Session{Owner: owner}
	// The variable also reaches terminals, and other programs' kernels started from them.
	var jupyter Jupyter
	if json.Unmarshal([]byte(os.Getenv(JupyterVariable)), &jupyter) == nil && jupyter.PID == ownerPID {
		session.Dir, session.Jupyter = jupyter.Dir, &jupyter
	} else {
		runtime, err := userdir.Runtime()
		if err != nil {
			return nil, err
		}
		session.Dir = filepath.Join(runtime, fmt.Sprintf("%d-%s", owner.PID, owner.Birth))
	}
	return session, userdir.Make(session.Dir)
}

// KernelOwner returns the id of the process that a kernel's server should end
// with: Jupyter if it runs here, or else the fallback.
func KernelOwner(fallback int) int {
	pid, _ := strconv.Atoi(os.Getenv("JPY_PARENT_PID"))
	if _, alive := process.Find(pid); alive {
		return pid
	}
	return fallback
}

// HTTPSocket is the path that jupyter-server-proxy connects to.
func (s *Session) HTTPSocket() string { return filepath.Join(s.Dir, "http") }

// ControlSocket is the path that the magic connects to.
func (s *Session) ControlSocket() string { return filepath.Join(s.Dir, "control") }

// Remove deletes the session's own files, and then its directory if that is empty.
func (s *Session) Remove() {
	for _, path := range []string{s.HTTPSocket(), s.ControlSocket(), s.lockPath(), s.logPath(), s.Dir} {
		_ = os.Remove(path)
	}
}

func (s *Session) lockPath() string { return filepath.Join(s.Dir, "lock") }

// Claim makes this process the session's server. If there is one already, it
// returns ErrServed, or with standby waits to take over.
func (s *Session) Claim(ctx context.Context, standby bool) (release func(), err error) {
	file, err := os.OpenFile(s.lockPath(), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	how := unix.LOCK_EX
	if !standby {
		how |= unix.LOCK_NB
	}
	locked := make(chan error, 1)
	go func() {
		err := error(unix.EINTR)
		for errors.Is(err, unix.EINTR) {
			err = unix.Flock(int(file.Fd()), how)
		}
		locked <- err
	}()
	select {
	case err = <-locked:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if err == nil {
		return func() { file.Close() }, nil
	}
	file.Close()
	if errors.Is(err, unix.EWOULDBLOCK) {
		return nil, ErrServed
	}
	return nil, fmt.Errorf("cannot lock %s (%w); set TMPDIR to a local directory", file.Name(), err)
}

// Start returns the control socket of a process's session, once a server accepts calls there.
func Start(ctx context.Context, ownerPID int) (socket string, err error) {
	session, err := Find(ownerPID)
	if err != nil {
		return "", err
	}
	return session.ControlSocket(), session.ensure(ctx)
}

func (s *Session) ensure(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	var exited <-chan error
	for {
		if conn, err := net.Dial("unix", s.ControlSocket()); err == nil {
			return conn.Close()
		}
		if exited == nil {
			exited = s.start()
		}
		select {
		case err := <-exited:
			if err != nil {
				output, _ := os.ReadFile(s.logPath())
				return fmt.Errorf("the server did not start (%w): %s", err, bytes.TrimSpace(output))
			}
			// It found the lock held, by a server that is either starting or ending.
			exited = nil
			time.Sleep(50 * time.Millisecond)
		case <-time.After(5 * time.Millisecond):
		case <-ctx.Done():
			return fmt.Errorf("the server did not start within %v; its output is in %s", startTimeout, s.logPath())
		}
	}
}

func (s *Session) logPath() string { return filepath.Join(s.Dir, "log") }

// start runs the server in a session of its own, out of reach of the signals that interrupt and restart a kernel.
func (s *Session) start() <-chan error {
	exited := make(chan error, 1)
	go func() {
		log, err := os.OpenFile(s.logPath(), os.O_WRONLY|os.O_CREATE|os.O_APPEND|os.O_TRUNC, 0o600)
		if err != nil {
			exited <- err
			return
		}
		defer log.Close()
		command := exec.Command(s.binary(), "session", "serve", "--owner", strconv.Itoa(s.Owner.PID))
		command.Dir, command.Stderr = "/", log
		command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		exited <- command.Run()
	}()
	return exited
}

// binary prefers Jupyter's own tbgo, so that the tile does not depend on which kernel came first.
func (s *Session) binary() string {
	if s.Jupyter != nil {
		if path, err := exec.LookPath(s.Jupyter.Binary); err == nil {
			return path
		}
	}
	path, _ := os.Executable()
	return path
}
