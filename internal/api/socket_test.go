package api

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gorilla/websocket"
)

func TestOnlyLongPollsPassTheSocketsLimit(t *testing.T) {
	s := serveRun(t, "a")
	var running atomic.Int32
	started, release := make(chan int32), make(chan struct{})
	s.Add(NewMethod("test.heavy", func(context.Context, *Call, struct{}) (any, error) {
		started <- running.Add(1)
		<-release
		running.Add(-1)
		return true, nil
	}))
	conn, response, err := websocket.DefaultDialer.Dial(strings.Replace(s.url, "http", "ws", 1)+"/api/ws", nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	defer conn.Close()
	const heavy = 5 * maxRunning
	for id := range 2 * heavy {
		request := map[string]any{"id": id, "method": "test.heavy"}
		if id < heavy {
			request["method"], request["params"] = "board.state", stateParams{Since: s.options.Default.Snapshot().Version}
		}
		if err := conn.WriteJSON(request); err != nil {
			t.Fatal(err)
		}
	}
	for count := 1; count <= heavy; count++ {
		if at := <-started; at > maxRunning {
			t.Errorf("%d requests computed at once", at)
		}
		if count >= maxRunning {
			release <- struct{}{}
		}
	}
	close(release)
}
