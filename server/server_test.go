package server

import (
	"encoding/base64"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"tbgo/internal/format/tfevent/eventtest"
	"tbgo/internal/launch/flags"
)

const testToken = "a token/with+signs"

func isolate(t *testing.T) (home string) {
	home = t.TempDir()
	t.Setenv("XDG_STATE_HOME", filepath.Join(home, "state"))
	t.Setenv("XDG_CACHE_HOME", filepath.Join(home, "cache"))
	t.Setenv("TBGO_LINK_DIR", filepath.Join(home, "tf-logs"))
	t.Setenv(tokenVariable, testToken)
	t.Setenv(flagsVariable, "--no_cache")
	for _, variable := range []string{"SLURM_JOB_ID", "PBS_JOBID", "SLURM_SUBMIT_HOST", "PBS_O_HOST", "TBGO_LOGIN_HOST"} {
		t.Setenv(variable, "")
	}
	eventtest.Write(t, filepath.Join(home, "logs", "run", eventtest.FileName), eventtest.Points("loss", 0, 3, 0))
	return home
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parseFlags(line string) *flags.Serve {
	return must(flags.ParseServe(flags.New("tbgo", ""), strings.Fields(line)))
}

type testServer struct {
	*testing.T
	address string
	guard   *guard
}

func start(t *testing.T, line string) testServer {
	home := isolate(t)
	options := parseFlags("--no_cache --port 0 --logdir " + home + "/logs " + line)
	guard, listeners := must(newGuard(options)), must(listen(options))
	app := must(newApp(options, must(options.Roots("")), false, io.Discard))
	app.addLinkMethods("")
	app.addShareMethods(guard)
	served := make(chan error)
	go func() { served <- serveHTTP(t.Context(), listeners, app.router(guard, options.PathPrefix), io.Discard) }()
	t.Cleanup(func() {
		if err := <-served; err != nil {
			t.Error(err)
		}
		app.library.Close()
	})
	return testServer{t, listeners[0].Addr().String(), guard}
}

// expect sends "METHOD /path [body]" with headers given as "Name: value".
func (s testServer) expect(status int, request string, headers ...string) http.Header {
	s.Helper()
	parts := append(strings.Fields(request), "")
	r := must(http.NewRequest(parts[0], "http://"+s.address+parts[1], strings.NewReader(parts[2])))
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		if r.Header.Set(name, value); name == "Host" {
			r.Host = value
		}
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(r)
	if err != nil {
		s.Fatal(err)
	}
	defer response.Body.Close()
	if response.StatusCode != status {
		s.Errorf("%s %q gave %d, want %d: %s", request, headers, response.StatusCode, status, must(io.ReadAll(response.Body)))
	}
	return response.Header
}

const authorized = "Authorization: token " + testToken

func TestAStrangersRequestCostsLittle(t *testing.T) {
	s := start(t, "")
	s.expect(404, "GET "+strings.Repeat("/experiment/1", 2)+"/data/runs")
	s.expect(431, "GET /", "Filler: "+strings.Repeat("x", 2*maxHeader))

	// The refusal does not wait for the body.
	conn := must(net.Dial("tcp", s.address))
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(30 * time.Second))
	must(io.WriteString(conn, "POST /api/file/unsigned HTTP/1.1\r\nHost: localhost\r\nContent-Length: 8000000\r\n\r\n"))
	if answer := must(io.ReadAll(io.LimitReader(conn, 12))); string(answer) != "HTTP/1.1 401" {
		t.Errorf("got %q", answer)
	}
}

func TestDataNeedsTheToken(t *testing.T) {
	s := start(t, "")
	for _, request := range []string{"GET /data/runs", "GET /experiment/1/data/runs", "POST /api/call/board.state"} {
		s.expect(401, request)
		s.expect(401, request, "Authorization: token ")
		s.expect(401, request, "Authorization: token wrong")
		s.expect(401, request, "Cookie: token="+testToken)
		s.expect(200, request, authorized)
		s.expect(200, request, "Authorization: token "+s.guard.readOnlyToken(""))
	}
	s.expect(401, "GET /api/file/unsigned")
	s.expect(403, "POST /api/call/links.remove", "Authorization: token "+s.guard.readOnlyToken(""))
	s.expect(404, "POST /api/call/links.add", authorized)
	if policy := s.expect(200, "GET /").Get("Content-Security-Policy"); !strings.Contains(policy, "script-src 'self';") {
		t.Errorf("the page's policy is %q", policy)
	}
}

func TestWebsocketsNeedTheTokenAndOurOrigin(t *testing.T) {
	s := start(t, "")
	for _, test := range []struct {
		token, origin string
		status        int
	}{
		{testToken, "http://" + s.address, 101}, {"wrong", "http://" + s.address, 401}, {testToken, "http://127.0.0.1:1", 403},
	} {
		dialer := websocket.Dialer{Subprotocols: []string{"tbgo", "token." + base64.RawURLEncoding.EncodeToString([]byte(test.token))}}
		conn, response, _ := dialer.Dial("ws://"+s.address+"/api/ws", http.Header{"Origin": {test.origin}})
		if response.Body.Close(); response.StatusCode != test.status {
			t.Errorf("%+v gave %d", test, response.StatusCode)
		}
		if conn != nil {
			conn.Close()
		}
	}
}

func TestWithoutATokenHostAndOriginStillCount(t *testing.T) {
	s := start(t, "--no_auth --allow_host portal.test")
	for _, host := range []string{"localhost:6006", "0.0.0.0:6006", "[::1]:6006", "Portal.test", must(os.Hostname())} {
		s.expect(200, "GET /data/runs", "Host: "+host)
	}
	s.expect(403, "GET /data/runs", "Host: rebound.test", "X-Forwarded-Host: localhost")
	const change = "POST /api/call/board.state"
	s.expect(403, change, "Origin: null")
	s.expect(403, change, "Host: localhost:6006", "Origin: http://localhost:6007")
	s.expect(403, change, "Sec-Fetch-Site: same-site")
	s.expect(200, change, "Origin: https://portal.test")
	s.expect(200, change, "Origin: https://hub.test", "X-Forwarded-Host: hub.test, inner")
}

func TestPathPrefix(t *testing.T) {
	s := start(t, "--path_prefix /node/n1/8000/")
	s.expect(200, "GET /node/n1/8000/")
	s.expect(200, "GET /node/n1/8000/data/runs", authorized)
	s.expect(404, "GET /data/runs", authorized)
	s.expect(404, "GET /node/n1/80001/")
	if location := s.expect(301, "GET /node/n1/8000?board=1").Get("Location"); location != "./8000/?board=1" {
		t.Errorf("redirected to %q", location)
	}
}

func TestTicketsWorkOnceAndExpire(t *testing.T) {
	s := start(t, "")
	fresh, old := s.guard.newTicket(), s.guard.newTicket()
	s.guard.mu.Lock()
	s.guard.tickets[old] = time.Now().Add(-time.Second)
	s.guard.mu.Unlock()
	s.expect(200, "POST /auth/ticket "+fresh)
	for _, ticket := range []string{fresh, old, ""} {
		s.expect(401, "POST /auth/ticket "+ticket)
	}
}

func TestAFullListenerDropsStrangersFirst(t *testing.T) {
	listener := limit(must(net.Listen("tcp", "127.0.0.1:0")), 2)
	defer listener.Close()
	connect := func() net.Conn {
		client := must(net.Dial("tcp", listener.Addr().String()))
		t.Cleanup(func() { client.Close() })
		_ = client.SetDeadline(time.Now().Add(time.Minute))
		return client
	}
	expectClosed := func(client net.Conn) {
		t.Helper()
		if _, err := io.ReadAll(client); err != nil {
			t.Error(err)
		}
	}
	connect()
	user := must(listener.Accept()).(*connection)
	user.proven.Store(true)
	stranger := connect()
	must(listener.Accept())
	connect()
	must(listener.Accept()).(*connection).proven.Store(true)
	expectClosed(stranger)

	go func() { _, _ = listener.Accept() }()
	expectClosed(connect())
	if _, err := user.Write([]byte("still open")); err != nil {
		t.Error(err)
	}
}

func TestAPanicBecomesAnAnswer(t *testing.T) {
	var output strings.Builder
	response := httptest.NewRecorder()
	recovering(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic("on purpose") }), &output).
		ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/", nil))
	if response.Code != 500 || !strings.Contains(output.String(), "on purpose") {
		t.Errorf("got %d and %q", response.Code, output.String())
	}
}

func TestTunnels(t *testing.T) {
	isolate(t)
	t.Setenv("USER", "ada")
	loopback, everywhere := &net.TCPAddr{IP: net.IPv6loopback, Port: 6007}, &net.TCPAddr{IP: net.IPv6zero, Port: 6007}
	expect := func(addr *net.TCPAddr, host, want string) {
		t.Helper()
		if got := tunnel(addr, host, "gpu7"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	expect(loopback, "localhost", "")
	expect(everywhere, "gpu7", "ssh -L 6007:gpu7:6007 -N ada@gpu7")
	t.Setenv("PBS_JOBID", "1.pbs")
	t.Setenv("PBS_O_HOST", "login2")
	expect(everywhere, "gpu7", "ssh -L 6007:gpu7:6007 -N ada@login2")
	expect(loopback, "::1", "ssh -L '6007:[::1]:6007' -N -J ada@login2 ada@gpu7")
	t.Setenv("TBGO_LOGIN_HOST", "a;b")
	expect(everywhere, "gpu7", "ssh -L 6007:gpu7:6007 -N 'ada@a;b'")
}
