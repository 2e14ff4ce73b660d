package server

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"

	"github.com/gorilla/websocket"
)

const (
	// proxyLimit is just under what jupyter-server-proxy buffers of one answer. Beyond that it fails without a message.
	proxyLimit = 100_000_000
	// heldInMemory is the part of an answer that needs no temporary file.
	heldInMemory = 4 << 20
)

var errTooLarge = errors.New("the answer is too large")

// withinProxyLimit holds each answer back until its size is known, as the proxy would anyway.
func withinProxyLimit(next http.Handler, limit int) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if websocket.IsWebSocketUpgrade(r) {
			next.ServeHTTP(w, r)
			return
		}
		held := &heldAnswer{ResponseWriter: w, status: http.StatusOK, room: limit}
		defer held.discard()
		held.take(next, r)
		if held.err == nil {
			held.send()
			return
		}
		for _, name := range []string{"Content-Encoding", "Content-Disposition", "Cache-Control"} {
			w.Header().Del(name)
		}
		if !errors.Is(held.err, errTooLarge) {
			http.Error(w, "The answer could not be kept in a temporary file: "+held.err.Error(), http.StatusInternalServerError)
			return
		}
		http.Error(w, fmt.Sprintf("This is more than the %d MB that Jupyter's proxy passes on. In a terminal, run: "+
			"tbgo export DIR --tags REGEX -o data.csv", limit/1e6), http.StatusRequestEntityTooLarge)
	})
}

type heldAnswer struct {
	http.ResponseWriter
	status, room int
	start        bytes.Buffer
	rest         *os.File
	err          error
}

func (h *heldAnswer) take(next http.Handler, r *http.Request) {
	defer func() {
		if h.err != nil {
			_ = recover() // A handler aborts a download that it cannot finish.
		}
	}()
	next.ServeHTTP(h, r)
}

func (h *heldAnswer) WriteHeader(status int) { h.status = status }

func (h *heldAnswer) Write(data []byte) (int, error) {
	if h.room -= len(data); h.room < 0 {
		h.err = errTooLarge
	}
	if h.err == nil && h.rest == nil {
		if h.start.Len()+len(data) <= heldInMemory {
			return h.start.Write(data)
		}
		if h.rest, h.err = os.CreateTemp("", ".tbgo-answer-"); h.err == nil {
			h.err = os.Remove(h.rest.Name())
		}
	}
	if h.err == nil {
		_, h.err = h.rest.Write(data)
	}
	if h.err != nil {
		return 0, h.err
	}
	return len(data), nil
}

func (h *heldAnswer) send() {
	h.ResponseWriter.WriteHeader(h.status)
	if _, err := h.start.WriteTo(h.ResponseWriter); err == nil && h.rest != nil {
		if _, err := io.Copy(h.ResponseWriter, io.NewSectionReader(h.rest, 0, math.MaxInt64)); err != nil {
			panic(http.ErrAbortHandler)
		}
	}
}

func (h *heldAnswer) discard() {
	if h.rest != nil {
		_ = h.rest.Close()
	}
}
