// Package httpbody reads and writes HTTP bodies the same way for every route.
package httpbody

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
)

// MaxRequest is the largest request body, or websocket message, that is read.
const MaxRequest = 8 << 20

// worthCompressing is the size from which gzip saves more than it costs.
const worthCompressing = 8 << 10

// Read returns a request's whole body. If that fails it answers, and returns false.
// Every handler of a POST calls it first: behind jupyter-server-proxy, an unread body causes sporadic errors.
func Read(w http.ResponseWriter, r *http.Request) ([]byte, bool) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxRequest))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		http.Error(w, fmt.Sprintf("the request is larger than the limit of %d MB", MaxRequest>>20), http.StatusRequestEntityTooLarge)
	} else if err != nil {
		http.Error(w, "reading the request: "+err.Error(), http.StatusBadRequest)
	}
	return body, err == nil
}

var compressors = sync.Pool{New: func() any {
	writer, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed)
	return writer
}}

// Gzip compresses quickly.
func Gzip(data []byte) []byte {
	var out bytes.Buffer
	writer := compressors.Get().(*gzip.Writer)
	defer compressors.Put(writer)
	writer.Reset(&out)
	_, _ = writer.Write(data)
	_ = writer.Close()
	return out.Bytes()
}

// AcceptsGzip reports whether the client takes compressed answers.
func AcceptsGzip(r *http.Request) bool {
	return strings.Contains(r.Header.Get("Accept-Encoding"), "gzip")
}

// Inert marks an answer as data, which a browser must never sniff, run or keep.
func Inert(w http.ResponseWriter) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; sandbox")
	w.Header().Set("Cache-Control", "no-store")
}

// Write answers with a body, compressed if it is text and the client agrees.
func Write(w http.ResponseWriter, r *http.Request, contentType string, body []byte) {
	w.Header().Set("Content-Type", contentType)
	isText := strings.HasPrefix(contentType, "text/") || strings.HasPrefix(contentType, "application/json")
	if isText && len(body) >= worthCompressing && AcceptsGzip(r) {
		w.Header().Set("Content-Encoding", "gzip")
		body = Gzip(body)
	}
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	_, _ = w.Write(body)
}

// Stream answers with text of unknown length, compressed if the client agrees. Close the result after use.
func Stream(w http.ResponseWriter, r *http.Request, contentType string) io.WriteCloser {
	w.Header().Set("Content-Type", contentType)
	if !AcceptsGzip(r) {
		return plainStream{bufio.NewWriterSize(w, 64<<10)}
	}
	w.Header().Set("Content-Encoding", "gzip")
	compressor, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // The level is valid.
	return compressor
}

type plainStream struct{ *bufio.Writer }

func (s plainStream) Close() error { return s.Flush() }
