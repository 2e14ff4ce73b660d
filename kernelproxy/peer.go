// Package kernelproxy is tbgo's ZeroMQ side: the control socket that the %tbgo
// magic calls, and a proxy that gives the magic to any Jupyter kernel.
//
// It uses zmq4 one connection at a time instead of through zmq4's sockets, on
// which one silent or stalled peer holds up all the others.
package kernelproxy

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"
)

const (
	handshakeTimeout = 10 * time.Second
	handshakeLimit   = 64 << 10
)

// peer is one ZMTP connection. Any goroutine may send; one receives.
type peer struct {
	wire    *wire
	conn    *zmq4.Conn
	sending sync.Mutex
}

// shakeHands starts ZMTP on a connection that then accepts messages of up to limit bytes.
func shakeHands(raw net.Conn, kind zmq4.SocketType, identity string, limit uint64) (p *peer, err error) {
	defer func() {
		if cause := recover(); cause != nil { // zmq4 indexes past the end of malformed metadata.
			p, err = nil, fmt.Errorf("malformed ZeroMQ handshake: %v", cause)
		}
	}()
	p = &peer{wire: &wire{Conn: raw, in: bufio.NewReader(raw), limit: handshakeLimit}}
	_ = raw.SetDeadline(time.Now().Add(handshakeTimeout))
	if p.conn, err = zmq4.Open(p.wire, null.Security(), kind, zmq4.SocketIdentity(identity), false, nil); err != nil {
		return nil, err
	}
	p.wire.limit, p.wire.onCommand = limit, p.answerPing
	return p, raw.SetDeadline(time.Time{})
}

func (p *peer) send(frames [][]byte) error {
	p.sending.Lock()
	defer p.sending.Unlock()
	return p.conn.SendMsg(zmq4.NewMsgFrom(frames...))
}

func (p *peer) receive() ([][]byte, error) {
	message, err := p.conn.RecvMsg()
	return message.Frames, err
}

// answerPing replaces zmq4's own answer, which could land in the middle of a message being sent.
func (p *peer) answerPing(command []byte) error {
	const timeToLive = 2
	body, isPing := bytes.CutPrefix(command, []byte("\x04PING"))
	if !isPing || len(body) < timeToLive {
		return nil
	}
	p.sending.Lock()
	defer p.sending.Unlock()
	return p.conn.SendCmd(zmq4.CmdPong, body[timeToLive:])
}

// wire shows zmq4 a frame only once it has arrived whole, because zmq4
// allocates whatever size a header declares.
type wire struct {
	net.Conn
	in        *bufio.Reader
	ready     bytes.Buffer
	greeted   bool
	limit     uint64
	used      uint64 // by the earlier frames of this message
	onCommand func([]byte) error
}

const (
	greetingSize = 64
	moreFlag     = 1
	longFlag     = 2
	commandFlag  = 4
	// frameOverhead makes endless empty frames count against the limit.
	frameOverhead = 64
)

func (w *wire) Read(p []byte) (int, error) {
	for w.ready.Len() == 0 {
		if err := w.fill(); err != nil {
			w.ready.Reset()
			return 0, err
		}
	}
	n, err := w.ready.Read(p)
	if w.ready.Len() == 0 && w.ready.Cap() > 1<<20 {
		w.ready = bytes.Buffer{}
	}
	return n, err
}

func (w *wire) fill() error {
	if !w.greeted {
		w.greeted = true
		_, err := io.CopyN(&w.ready, w.in, greetingSize)
		return err
	}
	header, err := w.in.Peek(2)
	if err != nil {
		return err
	}
	flags, size := header[0], uint64(header[1])
	if flags&longFlag != 0 {
		if header, err = w.in.Peek(9); err != nil {
			return err
		}
		size = binary.BigEndian.Uint64(header[1:])
	}
	if size > w.limit || w.used+size > w.limit {
		return fmt.Errorf("a message is larger than the limit of %d bytes", w.limit)
	}
	w.used += size + frameOverhead
	if flags&moreFlag == 0 {
		w.used = 0
	}
	if _, err := io.CopyN(&w.ready, w.in, int64(len(header))+int64(size)); err != nil {
		return err
	}
	if flags&commandFlag != 0 && w.onCommand != nil {
		return w.onCommand(w.ready.Next(w.ready.Len())[len(header):])
	}
	return nil
}

// acceptAll gives each connection a goroutine, until ctx ends.
func acceptAll(ctx context.Context, listener net.Listener, serve func(net.Conn)) {
	defer context.AfterFunc(ctx, func() { listener.Close() })()
	for {
		raw, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil { // Out of descriptors, for now.
			time.Sleep(50 * time.Millisecond)
			continue
		}
		go func() {
			defer raw.Close()
			defer context.AfterFunc(ctx, func() { raw.Close() })()
			serve(raw)
		}()
	}
}
