package kernelproxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"tbgo/internal/util/process"
	"tbgo/internal/util/userdir"
)

const (
	// drainTimeout is how long the kernel's last messages get to reach their clients.
	drainTimeout = 500 * time.Millisecond
	killTimeout  = 2 * time.Second
)

// Wrap runs a kernel's command behind the sockets that connectionFile names,
// until the kernel exits or ctx ends. The kernel gets private sockets, and a
// file describing them wherever its command names connectionFile. A kernel
// that fails gives an *exec.ExitError.
func Wrap(ctx context.Context, connectionFile string, command []string, magic Magic) error {
	connection, err := readConnection(connectionFile)
	if err != nil {
		return err
	}
	runtime, err := userdir.Runtime()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp(runtime, "kernel-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	innerFile := filepath.Join(dir, "connection.json")
	kernel := kernelCommand(ctx, command, connectionFile, innerFile)
	cells := &cells{key: signer(connection.text("key")), ask: func(request Request) Reply {
		request.WorkDir, request.Connection = workDir(kernel.Process.Pid), connectionFile
		return magic.answer(ctx, request)
	}}
	inner := maps.Clone(connection)
	inner["transport"], inner["ip"] = "ipc", filepath.Join(dir, "socket")
	var listeners []net.Listener
	for index, ch := range channels(cells) {
		listener, err := connection.listen(ch.name)
		if err != nil {
			return err
		}
		defer listener.Close()
		listeners = append(listeners, listener)
		inner[ch.name+"_port"] = float64(index + 1)
	}
	if err := userdir.WriteJSON(innerFile, inner); err != nil {
		return err
	}

	// Jupyter interrupts the whole process group. Ignoring the signal instead would be inherited by the kernel.
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	if err := kernel.Start(); err != nil {
		return fmt.Errorf("cannot start the kernel: %w", err)
	}
	relaying, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	var relays sync.RWMutex // each relay holds it for reading
	for index, ch := range channels(cells) {
		go acceptAll(relaying, listeners[index], func(outer net.Conn) {
			relays.RLock()
			defer relays.RUnlock()
			ch.relay(relaying, outer, inner.ipcPath(ch.name))
		})
	}
	err = kernel.Wait()
	defer time.AfterFunc(drainTimeout, stop).Stop()
	relays.Lock()
	defer relays.Unlock()
	return err
}

func kernelCommand(ctx context.Context, command []string, outerFile, innerFile string) *exec.Cmd {
	var args []string
	for _, arg := range command[1:] {
		args = append(args, strings.ReplaceAll(arg, outerFile, innerFile))
	}
	kernel := exec.CommandContext(ctx, command[0], args...)
	kernel.Stdin, kernel.Stdout, kernel.Stderr = os.Stdin, os.Stdout, os.Stderr
	kernel.SysProcAttr = process.DiesWithParent()
	kernel.Cancel = func() error { return kernel.Process.Signal(syscall.SIGTERM) }
	kernel.WaitDelay = killTimeout
	return kernel
}

// workDir follows the kernel's own changes of directory where the system shows them.
func workDir(pid int) string {
	ours, _ := os.Getwd()
	return cmp.Or(process.WorkDir(pid), ours)
}

// connection is a kernel's connection file, kept whole since kernels read keys that we do not know.
type connection map[string]any

func readConnection(path string) (connection, error) {
	var c connection
	if err := userdir.ReadJSON(path, &c); err != nil {
		return nil, err
	}
	switch {
	case c == nil:
		return nil, fmt.Errorf("the connection file %s is missing or empty", path)
	case c.text("curve_secretkey") != "" || c.text("curve_publickey") != "":
		return nil, errors.New("this Jupyter encrypts kernel traffic with CURVE, which tbgo's kernel proxy does not support; use the original kernel")
	case c.text("key") != "" && cmp.Or(c.text("signature_scheme"), "hmac-sha256") != "hmac-sha256":
		return nil, fmt.Errorf("the signature scheme %q is not supported; use hmac-sha256", c.text("signature_scheme"))
	}
	return c, nil
}

func (c connection) text(key string) string {
	value, _ := c[key].(string)
	return value
}

func (c connection) port(channel string) string {
	number, _ := c[channel+"_port"].(float64)
	return strconv.Itoa(int(number))
}

func (c connection) ipcPath(channel string) string { return c.text("ip") + "-" + c.port(channel) }

func (c connection) listen(channel string) (net.Listener, error) {
	if c.port(channel) == "0" {
		return nil, fmt.Errorf("the connection file gives no %s_port", channel)
	}
	if c.text("transport") == "ipc" {
		return userdir.ListenUnix(c.ipcPath(channel))
	}
	return net.Listen("tcp", net.JoinHostPort(cmp.Or(c.text("ip"), "127.0.0.1"), c.port(channel)))
}
