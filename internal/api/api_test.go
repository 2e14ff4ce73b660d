package api

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/binary"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"tbgo/internal/format/tfevent/eventtest"
	"tbgo/internal/logs"
	"tbgo/internal/runs/runstest"
	"tbgo/internal/util/httpbody"
	"tbgo/internal/watch"
	"tbgo/internal/workspace"
	"tbgo/internal/workspace/access"
)

type served struct {
	*API
	*testing.T
	url, log string
}

func serveRun(t *testing.T, run string) served {
	dir := t.TempDir()
	log := filepath.Join(dir, run, eventtest.FileName)
	eventtest.Write(t, log, eventtest.Points("loss", 0, 3, 0))
	library := watch.NewLibrary(watch.Options{})
	t.Cleanup(library.Close)
	a := New(Options{Library: library, Default: library.Open(logs.Root{Path: dir}), StateDir: t.TempDir()})
	a.Add(NewMethod("test.panic", func(context.Context, *Call, struct{}) (any, error) { panic("boom") }),
		NewMethod("test.big", func(_ context.Context, _ *Call, size int) (string, error) { return strings.Repeat("x", size), nil }))
	server := httptest.NewServer(a)
	t.Cleanup(server.Close)
	s := served{a, t, server.URL, log}
	s.request("POST", "/api/call/board.state", `{"loaded":true}`)
	return s
}

func (s served) request(method, path, body string) (int, string) {
	s.Helper()
	request, _ := http.NewRequest(method, s.url+path, strings.NewReader(body))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

func TestRefusalsNameTheirCauseAndTheServerGoesOn(t *testing.T) {
	s := serveRun(t, "a")
	for _, c := range []struct {
		path, body string
		status     int
		text       string
	}{
		{"test.panic", "", 500, "boom"},
		{"nothing", "", 404, `no method "nothing"`},
		{"board.tags?board=gone", "", 404, "not open"},
		{"metrics.chart", `{"width":"wide"}`, 400, "bad parameters"},
		{"metrics.chart", strings.Repeat(" ", httpbody.MaxRequest+1), 413, "limit of 8 MB"},
		{"metrics.summary", `{"tags":["loss"]}`, 200, `"last":2.0`},
	} {
		if status, text := s.request("POST", "/api/call/"+c.path, c.body); status != c.status || !strings.Contains(text, c.text) {
			t.Errorf("%s: got %d %q", c.path, status, text)
		}
	}
	if _, err := s.Invoke(access.AsGuest(t.Context()), "", "views.write", []byte(`{"a":1}`)); statusOf(err) != http.StatusForbidden {
		t.Errorf("a read-only write gave %v", err)
	}
}

func TestDownloadsNeedTheirSignatureAndKeepNamesAsText(t *testing.T) {
	s := serveRun(t, "=cmd,x")
	for _, padding := range []int{0, 2 * maxLinkParams} {
		_, encoded := s.request("POST", "/api/call/board.link",
			`{"name":"metrics.download","params":{"pad":"`+strings.Repeat("x", padding)+`","runs":[{"name":"=cmd,x"}],"quantities":[{"tag":"loss"}]}}`)
		var link string
		_ = json.Unmarshal([]byte(encoded), &link)
		want := "run,tag,step,wall_time,value\n\"'=cmd,x\",loss,0,1700000000,0\n\"'=cmd,x\",loss,1,1700000001,1\n\"'=cmd,x\",loss,2,1700000002,2\n"
		if _, text := s.request("GET", "/"+link, ""); text != want || len(link) > maxLinkParams {
			t.Errorf("got %q", text)
		}
		for _, forged := range []string{link + "x", strings.Replace(link, "metrics.download", "other", 1), "api/file/"} {
			if status, _ := s.request("GET", "/"+forged, ""); status != http.StatusUnauthorized {
				t.Errorf("%.40s: got %d", forged, status)
			}
		}
	}
}

type socketAnswer struct {
	Tag    string
	Result json.RawMessage
}

func (s served) dial() (ask func(id int, method string, params any, known string), receive func() (int, socketAnswer)) {
	conn, response, err := websocket.DefaultDialer.Dial("ws"+s.url[4:]+"/api/ws", nil)
	if err != nil {
		s.Fatal(err)
	}
	_ = response.Body.Close()
	s.Cleanup(func() { _ = conn.Close() })
	conn.SetReadLimit(10 << 20) // jupyter-server-proxy's
	ask = func(id int, method string, params any, known string) {
		_ = conn.WriteJSON(map[string]any{"id": id, "method": method, "params": params, "known": known})
	}
	return ask, func() (id int, answer socketAnswer) {
		var whole []byte
		for {
			_, part, err := conn.ReadMessage()
			if err != nil {
				s.Fatal(err)
			}
			if whole = append(whole, part[5:]...); part[4]&flagMore != 0 {
				continue
			}
			if part[4]&flagGzip != 0 {
				reader, _ := gzip.NewReader(bytes.NewReader(whole))
				whole, _ = io.ReadAll(reader)
			}
			if err := json.Unmarshal(whole, &answer); err != nil {
				s.Fatal(err)
			}
			return int(binary.LittleEndian.Uint32(part)), answer
		}
	}
}

func TestTheSocketSplitsBigAnswersAndSkipsKnownOnes(t *testing.T) {
	ask, receive := serveRun(t, "a").dial()
	for i, size := range []int{10, 100_000, 11 << 20} {
		ask(2*i, "test.big", size, "")
		_, first := receive()
		ask(2*i+1, "test.big", size, first.Tag)
		if _, again := receive(); len(first.Result) != size+2 || again.Result != nil {
			t.Errorf("%d bytes: got %d and then %d", size, len(first.Result), len(again.Result))
		}
	}
}

func TestALongPollEndsWithTheChangeWhileAStalledPageHoldsNothingUp(t *testing.T) {
	s := serveRun(t, "a")
	stalled, _ := s.dial()
	for id := range 4 {
		stalled(id, "test.big", 4<<20, "")
	}
	ask, receive := s.dial()
	eventtest.Append(t, s.log, eventtest.Points("loss", 3, 8, 0))
	var state workspace.BoardState
	for id := 0; !slices.ContainsFunc(state.Runs, func(run workspace.RunState) bool { return run.Step == 7 }); id++ {
		if id == 5 {
			t.Fatal("the new points did not come")
		}
		ask(id, "board.state", stateParams{Since: state.Version}, "")
		_, answer := receive()
		_ = json.Unmarshal(answer.Result, &state)
	}
}

func TestADownloadWaitsUntilRememberedPointsAreChecked(t *testing.T) {
	library, board, release := runstest.Reopened(t)
	server := httptest.NewServer(New(Options{Library: library, Default: board, StateDir: t.TempDir()}))
	t.Cleanup(server.Close)
	s := served{T: t, url: server.URL}
	_, encoded := s.request("POST", "/api/call/board.link", `{"name":"metrics.download","params":{"runs":[{"name":"run"}],"quantities":[{"tag":"loss"}]}}`)
	var link string
	_ = json.Unmarshal([]byte(encoded), &link)
	release()
	if _, text := s.request("GET", "/"+link, ""); text != "run,tag,step,wall_time,value\nrun,loss,5,1700000005,5\n" {
		t.Errorf("got %q", text)
	}
}
