package httpbody

import (
	"context"
	"net/http"
	"slices"
	"time"

	"tbgo/internal/util/memlimit"
)

// A client whose request holds memory must take stallPart bytes within stallTimeout, since others may be waiting for it.
const (
	stallPart    = 64 << 10
	stallTimeout = 30 * time.Second
)

// Budgeted gives a request a scope in the memory budget, until end is called.
func Budgeted(w http.ResponseWriter, r *http.Request) (_ http.ResponseWriter, _ *http.Request, end func()) {
	ctx, end := memlimit.Scope(r.Context())
	return impatientWriter{w, ctx, stallTimeout}, r.WithContext(ctx), end
}

// impatientWriter gives up on a client that stops reading, as a suspended laptop does.
type impatientWriter struct {
	http.ResponseWriter
	ctx      context.Context
	patience time.Duration
}

func (w impatientWriter) Write(data []byte) (written int, err error) {
	if !memlimit.Holds(w.ctx) {
		return w.ResponseWriter.Write(data)
	}
	// A writer without deadlines has no client to wait for.
	connection := http.NewResponseController(w.ResponseWriter)
	for part := range slices.Chunk(data, stallPart) {
		_ = connection.SetWriteDeadline(time.Now().Add(w.patience))
		n, err := w.ResponseWriter.Write(part)
		if written += n; err != nil {
			return written, err
		}
	}
	_ = connection.SetWriteDeadline(time.Time{})
	return written, nil
}

// Unwrap is for http.ResponseController.
func (w impatientWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
