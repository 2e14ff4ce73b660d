package server

import (
	"context"
	"net"
	"net/http"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"tbgo/internal/util/process"
)

// connectionLimit is for each listener, and leaves descriptors for reading logs.
const connectionLimit = 256

// connection is an accepted socket, and what is known of its other end.
type connection struct {
	net.Conn
	listener *limited
	// own is set for a unix socket opened by this account or by root.
	own bool
	// proven is set once a request on it has been let in.
	proven atomic.Bool
}

// limited keeps a listener within a number of connections. When it is full, the
// oldest stranger makes way, so that idle connections cannot lock the user out.
type limited struct {
	net.Listener
	most int

	mu   sync.Mutex
	open []*connection
}

func limit(listener net.Listener, most int) net.Listener {
	return &limited{Listener: listener, most: most}
}

func (l *limited) Accept() (net.Conn, error) {
	for {
		raw, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		conn := &connection{Conn: raw, listener: l, own: isOwn(raw)}
		evicted := l.admit(conn)
		if evicted != nil {
			evicted.Close()
		}
		if evicted != conn {
			return conn, nil
		}
	}
}

// admit returns the connection that has to go, if any, which may be the new one.
func (l *limited) admit(conn *connection) *connection {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.open = append(l.open, conn); len(l.open) <= l.most {
		return nil
	}
	return l.open[slices.IndexFunc(l.open, func(c *connection) bool { return !c.proven.Load() })]
}

func (c *connection) Close() error {
	c.listener.mu.Lock()
	c.listener.open = slices.DeleteFunc(c.listener.open, func(other *connection) bool { return other == c })
	c.listener.mu.Unlock()
	return c.Conn.Close()
}

// isOwn asks the kernel, since a socket handed over by systemd may be open to all.
func isOwn(conn net.Conn) (own bool) {
	if socket, ok := conn.(*net.UnixConn); ok {
		if raw, err := socket.SyscallConn(); err == nil {
			_ = raw.Control(func(fd uintptr) {
				user, err := process.PeerUser(fd)
				own = err == nil && (user == os.Geteuid() || user == 0)
			})
		}
	}
	return own
}

type connectionKey struct{}

func withConnection(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, connectionKey{}, conn)
}

func connectionOf(r *http.Request) *connection {
	if conn, ok := r.Context().Value(connectionKey{}).(*connection); ok {
		return conn
	}
	return &connection{}
}
