package kernelproxy

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-zeromq/zmq4"
)

func startControl(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "s")
	listener, err := net.Listen("unix", path)
	if err != nil {
		t.Fatal(err)
	}
	go ServeControl(t.Context(), listener, func(_ context.Context, request Request) Reply {
		switch request.Line {
		case "panic":
			panic("on purpose")
		case "big":
			request.Line = strings.Repeat("x", 4<<20)
		}
		return Reply{Data: map[string]any{"text/plain": request.Line}}
	})
	return path
}

func dial(t *testing.T, path string) net.Conn {
	conn, err := net.Dial("unix", path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	return conn
}

func dealer(t *testing.T, path string) *peer {
	client, err := shakeHands(dial(t, path), zmq4.Dealer, "", replyLimit)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func expectEcho(t *testing.T, path string) {
	t.Helper()
	// Shorter than a silent peer's time to shake hands, which the call must not wait out.
	ctx, cancel := context.WithTimeout(t.Context(), handshakeTimeout-time.Second)
	defer cancel()
	if reply, err := Call(ctx, path, Request{Line: "hello"}); err != nil || reply.Data["text/plain"] != "hello" {
		t.Fatalf("got %+v, %v", reply, err)
	}
}

func TestSilentAndStalledClientsHoldUpNobody(t *testing.T) {
	path := startControl(t)
	dial(t, path)
	stalled := dealer(t, path)
	if err := stalled.send([][]byte{[]byte(`{"line": "big"}`)}); err != nil {
		t.Fatal(err)
	}
	if _, err := stalled.wire.in.Peek(1); err != nil {
		t.Fatal(err)
	}
	expectEcho(t, path)
}

func TestBadRequestsGetErrors(t *testing.T) {
	client := dealer(t, startControl(t))
	for body, want := range map[string]string{`{"line": "panic"}`: "on purpose", `{`: "not valid JSON"} {
		_ = client.send([][]byte{nil, []byte(body)})
		if frames, err := client.receive(); err != nil || len(frames) != 2 || !strings.Contains(string(frames[1]), want) {
			t.Errorf("%s gave %q, %v", body, frames, err)
		}
	}
}

func TestMalformedFramesEndOnlyTheirConnection(t *testing.T) {
	path := startControl(t)
	greeting := make([]byte, greetingSize)
	copy(greeting, "\xff\x00\x00\x00\x00\x00\x00\x00\x00\x7f\x03\x00NULL")
	for name, send := range map[string]struct {
		conn net.Conn
		data []byte
	}{
		"huge frame":      {dealer(t, path).wire.Conn, binary.BigEndian.AppendUint64([]byte{longFlag}, 1<<62)},
		"endless message": {dealer(t, path).wire.Conn, bytes.Repeat([]byte{moreFlag, 0}, 2*requestLimit/frameOverhead)},
		"short metadata":  {dial(t, path), append(greeting, "\x04\x08\x05READY\x01k"...)},
	} {
		_ = send.conn.SetDeadline(time.Now().Add(time.Minute))
		_, _ = send.conn.Write(send.data)
		if _, err := io.Copy(io.Discard, send.conn); errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("%s: the connection stayed open", name)
		}
	}
	expectEcho(t, path)
}

func TestHeartbeatsAreAnswered(t *testing.T) {
	client := dealer(t, startControl(t))
	client.wire.onCommand = nil
	_ = client.conn.SendCmd(zmq4.CmdPing, []byte("\x00\x00context"))
	if pong, err := client.conn.RecvCmd(); err != nil || pong.Name != zmq4.CmdPong || string(pong.Body) != "context" {
		t.Errorf("got %+v, %v", pong, err)
	}
}
