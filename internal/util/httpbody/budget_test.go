package httpbody

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"time"

	"tbgo/internal/util/memlimit"
)

func TestAClientThatStopsReadingGivesItsMemoryBack(t *testing.T) {
	ended := make(chan error)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w, r, end := Budgeted(w, r)
		defer end()
		hasty := w.(impatientWriter)
		hasty.patience = 50 * time.Millisecond
		err := memlimit.Reserve(r.Context(), 1<<20, "the answer")
		for part := make([]byte, 1<<20); err == nil; {
			_, err = hasty.Write(part)
		}
		ended <- err
	}))
	defer server.Close()
	var unread io.Closer = io.NopCloser(nil)
	if answer, err := server.Client().Get(server.URL); err == nil { //nolint:bodyclose // It is closed below.
		unread = answer.Body
	}
	defer unread.Close()
	if err := <-ended; !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error(err)
	}
}
