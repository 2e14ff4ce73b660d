package kernelproxy

import (
	"context"
	"net"
	"time"

	"github.com/go-zeromq/zmq4"
)

// messageLimit is above what Jupyter's websocket lets through.
const messageLimit = 1 << 30

// filter turns one message into those to send on.
type filter func(frames [][]byte) [][][]byte

// channel is one of a kernel's five sockets.
type channel struct {
	name                 string // as in the connection file, before "_port"
	kind                 zmq4.SocketType
	toKernel, fromKernel filter
}

func channels(c *cells) []channel {
	return []channel{
		{name: "shell", kind: zmq4.Router, toKernel: c.toKernel, fromKernel: c.fromKernel},
		{name: "control", kind: zmq4.Router, toKernel: c.toKernel, fromKernel: unchanged},
		{name: "stdin", kind: zmq4.Router, toKernel: c.toKernel, fromKernel: unchanged},
		{name: "iopub", kind: zmq4.Pub, toKernel: unchanged, fromKernel: c.fromKernel},
		{name: "hb", kind: zmq4.Router, toKernel: unchanged, fromKernel: unchanged},
	}
}

// relay gives a client its own connection to the kernel, under its own
// identity. So replies and stdin find their way as they would without a proxy,
// and a client that stops reading fills only its own queue in the kernel.
func (ch channel) relay(ctx context.Context, outer net.Conn, kernelSocket string) {
	client, err := shakeHands(outer, ch.kind, "", messageLimit)
	if err != nil {
		return
	}
	inner, err := dialWhenReady(ctx, kernelSocket)
	if err != nil {
		return
	}
	defer inner.Close()
	claims := client.conn.Peer.Meta
	kernel, err := shakeHands(inner, zmq4.SocketType(claims["Socket-Type"]), claims["Identity"], messageLimit)
	if err != nil {
		return
	}
	ended := make(chan struct{}, 2)
	go func() { pump(client, kernel, ch.toKernel); ended <- struct{}{} }()
	go func() { pump(kernel, client, ch.fromKernel); ended <- struct{}{} }()
	<-ended
}

func pump(from, to *peer, convert filter) {
	for {
		frames, err := from.receive()
		if err != nil {
			return
		}
		for _, converted := range convert(frames) {
			if to.send(converted) != nil {
				return
			}
		}
	}
}

// dialWhenReady waits for a kernel that is still starting.
func dialWhenReady(ctx context.Context, path string) (net.Conn, error) {
	for {
		if conn, err := net.Dial("unix", path); err == nil {
			return conn, nil
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(10 * time.Millisecond):
		}
	}
}
