package api

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"hash/maphash"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"tbgo/internal/util/httpbody"
	"tbgo/internal/util/memlimit"
)

// The page sends JSON text: a socketRequest. An answer is JSON too, sent in
// binary messages that each start with the request's id (4 bytes,
// little-endian) and a byte of flags.
const (
	flagMore = 1 // further parts follow
	flagGzip = 2 // the joined parts are compressed

	// partSize stays well under jupyter-server-proxy's 10 MiB a message.
	partSize = 1 << 20
	// Compression pays between these sizes; the proxy offers browsers none of its own.
	minGzip, maxGzip = 8 << 10, 2 << 20

	maxInFlight = 256
	// maxRunning is how many of a page's requests compute at once. See whileWaiting.
	maxRunning   = 4
	writeTimeout = 30 * time.Second
	pingInterval = 25 * time.Second
)

type socketRequest struct {
	ID     uint32          `json:"id"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
	// Known is the tag of the result that the page has; an equal one is not sent again.
	Known  string `json:"known"`
	Cancel bool   `json:"cancel"`
}

// The server has checked Origin, knowing what proxies are in the way.
var upgrader = websocket.Upgrader{Subprotocols: []string{"tbgo"}, CheckOrigin: func(*http.Request) bool { return true }}

var tagSeed = maphash.MakeSeed()

type socket struct {
	api     *API
	board   string
	conn    *websocket.Conn
	running chan struct{}
	writing sync.Mutex

	lock    sync.Mutex
	cancels map[uint32]context.CancelFunc
}

func (a *API) serveSocket(w http.ResponseWriter, r *http.Request) {
	conn, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return // Upgrade has answered
	}
	defer conn.Close()
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	s := &socket{api: a, board: r.URL.Query().Get("board"), conn: conn, running: make(chan struct{}, maxRunning), cancels: map[uint32]context.CancelFunc{}}
	conn.SetReadLimit(httpbody.MaxRequest)
	go s.ping(ctx)
	for {
		var request socketRequest
		if conn.ReadJSON(&request) != nil {
			return
		}
		s.start(ctx, request)
	}
}

// ping keeps proxies from closing an idle connection, and ends it with the server.
func (s *socket) ping(ctx context.Context) {
	defer s.conn.Close()
	ticker := time.NewTicker(pingInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			if s.conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(writeTimeout)) != nil {
				return
			}
		}
	}
}

func (s *socket) start(ctx context.Context, request socketRequest) {
	s.lock.Lock()
	earlier, crowded := s.cancels[request.ID], len(s.cancels) >= maxInFlight
	if earlier == nil && !crowded && !request.Cancel {
		ctx, s.cancels[request.ID] = context.WithCancel(ctx)
		go s.answer(ctx, request)
	}
	s.lock.Unlock()
	if earlier != nil {
		earlier()
	} else if crowded && !request.Cancel {
		s.send(request.ID, encodeError(refusal{http.StatusTooManyRequests, "too many requests at once; the limit is " + strconv.Itoa(maxInFlight)}))
	}
}

func (s *socket) answer(ctx context.Context, request socketRequest) {
	defer func() {
		s.lock.Lock()
		defer s.lock.Unlock()
		s.cancels[request.ID]()
		delete(s.cancels, request.ID)
	}()
	ctx, end := memlimit.Scope(ctx)
	defer end()
	select {
	case s.running <- struct{}{}:
	case <-ctx.Done():
		return
	}
	place := &place{running: s.running, held: true}
	defer place.leave()
	result, err := s.api.Invoke(context.WithValue(ctx, placeKey{}, place), s.board, request.Method, request.Params)
	if ctx.Err() != nil {
		return
	}
	if err != nil {
		s.send(request.ID, encodeError(err))
		return
	}
	tag := strconv.FormatUint(maphash.Bytes(tagSeed, result), 36)
	message := []byte(`{"tag":"` + tag + `"`)
	if tag != request.Known {
		message = append(append(message, `,"result":`...), result...)
	}
	s.send(request.ID, append(message, '}'))
}

func encodeError(err error) []byte {
	message, _ := json.Marshal(map[string]any{"error": err.Error(), "status": statusOf(err)})
	return message
}

func (s *socket) send(id uint32, message []byte) {
	var flags byte
	if len(message) >= minGzip && len(message) <= maxGzip {
		message, flags = httpbody.Gzip(message), flagGzip
	}
	for len(message) > 0 {
		part := message[:min(len(message), partSize)]
		head := append(binary.LittleEndian.AppendUint32(nil, id), flags)
		if message = message[len(part):]; len(message) > 0 {
			head[4] |= flagMore
		}
		s.writing.Lock()
		_ = s.conn.SetWriteDeadline(time.Now().Add(writeTimeout))
		err := s.conn.WriteMessage(websocket.BinaryMessage, append(head, part...))
		s.writing.Unlock()
		if err != nil {
			_ = s.conn.Close()
			return
		}
	}
}

// place is a request's turn among those of its page that compute at once.
type place struct {
	running chan struct{}
	held    bool
}

type placeKey struct{}

func (p *place) leave() {
	if p.held {
		<-p.running
		p.held = false
	}
}

// whileWaiting gives up the request's place for a wait that computes nothing, such as a long poll.
func whileWaiting(ctx context.Context, wait func()) {
	p, limited := ctx.Value(placeKey{}).(*place)
	if !limited {
		wait()
		return
	}
	p.leave()
	wait()
	select {
	case p.running <- struct{}{}:
		p.held = true
	case <-ctx.Done():
	}
}
