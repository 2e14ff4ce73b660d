package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/coreos/go-systemd/v22/activation"
	"golang.org/x/sys/unix"

	"tbgo/internal/launch/flags"
	"tbgo/internal/util/userdir"
)

const (
	firstDefaultPort = 6006
	portsTried       = 100
)

// listen returns at least one listener: systemd's, a unix socket, or a port.
func listen(options *flags.Serve) ([]net.Listener, error) {
	activated, err := activation.Listeners()
	if activated = slices.DeleteFunc(activated, func(l net.Listener) bool { return l == nil }); len(activated) > 0 {
		return activated, err
	}
	if options.UnixSocket != "" {
		listener, err := userdir.ListenUnix(options.UnixSocket)
		return []net.Listener{listener}, err
	}
	return listenTCP(options)
}

func listenTCP(options *flags.Serve) ([]net.Listener, error) {
	for attempt := range portsTried {
		port := options.Port
		if port == flags.DefaultPort {
			port = firstDefaultPort + attempt
		}
		listeners, err := bind(options, port)
		switch {
		case !errors.Is(err, syscall.EADDRINUSE):
			return listeners, err
		case options.Port > 0:
			return nil, fmt.Errorf("could not bind to port %d, it was already in use; without --port, tbgo finds a free one", port)
		}
	}
	return nil, fmt.Errorf("ports %d to %d are all in use; --port 0 takes any free one", firstDefaultPort, firstDefaultPort+portsTried-1)
}

func bind(options *flags.Serve, port int) ([]net.Listener, error) {
	var config net.ListenConfig
	if options.ReusePort {
		config.Control = func(_, _ string, raw syscall.RawConn) (err error) {
			return errors.Join(raw.Control(func(fd uintptr) {
				err = unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_REUSEPORT, 1)
			}), err)
		}
	}
	on := func(host string, port int) (net.Listener, error) {
		return config.Listen(context.Background(), "tcp", net.JoinHostPort(host, strconv.Itoa(port)))
	}
	if options.BindAll || options.Host != "" && options.Host != "localhost" {
		listener, err := on(strings.Trim(options.Host, "[]"), port)
		return []net.Listener{listener}, err
	}
	// "localhost" is two addresses. Whoever held the other one would be sent the token.
	four, err := on("127.0.0.1", port)
	if err != nil {
		return nil, err
	}
	six, err := on("::1", four.Addr().(*net.TCPAddr).Port)
	switch {
	case err == nil:
		return []net.Listener{four, six}, nil
	case errors.Is(err, syscall.EADDRINUSE):
		four.Close()
		return nil, err
	}
	return []net.Listener{four}, nil // The node has no IPv6.
}

func closeAll(listeners []net.Listener) {
	for _, listener := range listeners {
		listener.Close()
	}
}
