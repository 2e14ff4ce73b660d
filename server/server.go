// Package server puts the dashboards on sockets: listeners, authentication,
// routing and the life of the process, on its own and under Jupyter.
package server

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"time"

	"tbgo/internal/launch/flags"
	"tbgo/internal/watch"
)

const (
	headerTimeout = 10 * time.Second
	// maxHeader is twice what Jupyter passes on. Strangers can make each connection hold that much.
	maxHeader   = 128 << 10
	idleTimeout = 2 * time.Minute
	// stopTimeout is for requests, and again for links. With the cache's second, SIGTERM takes under two.
	stopTimeout = 400 * time.Millisecond
)

// Config is what Serve needs from the command line.
type Config struct {
	Flags *flags.Serve
	// Args are the flags as typed.
	Args []string
	// AsTensorBoard makes the server announce itself as TensorBoard does.
	AsTensorBoard bool
	Stderr        *os.File
}

// Serve shows the log directories until ctx ends.
func Serve(ctx context.Context, config Config) error {
	options := config.Flags
	roots, err := options.Roots("")
	if err != nil {
		return err
	}
	guard, err := newGuard(options)
	if err != nil {
		return err
	}
	listeners, err := listen(options)
	if err != nil {
		return err
	}
	defer closeAll(listeners)
	app, err := newApp(options, roots, false, config.Stderr)
	if err != nil {
		return err
	}
	defer app.library.Close()
	app.addLinkMethods("")
	app.addShareMethods(guard)
	if len(roots) == 0 {
		go app.links.keep(ctx, "")
		defer app.links.finish()
	}
	board := app.home()

	announcement := newAnnouncement(listeners[0].Addr(), options, guard, app.location)
	defer announcement.record(config.Stderr)()
	if config.AsTensorBoard {
		defer writeTensorBoardInfo(config, announcement.port)()
	}
	announcement.print(config)
	go explainEmpty(ctx, board, config.Stderr)

	defer notifySystemd(ctx, app.library)()
	return serveHTTP(ctx, listeners, app.router(guard, options.PathPrefix), config.Stderr)
}

func explainEmpty(ctx context.Context, board *watch.Board, stderr io.Writer) {
	if snapshot, err := board.Loaded(ctx); err == nil && snapshot.Empty() != "" {
		say(stderr, snapshot.Empty())
	}
}

// say prints a line about the server, unless it is empty.
func say(stderr io.Writer, line string) {
	if line != "" {
		fmt.Fprintln(stderr, "tbgo:", line)
	}
}

// serveHTTP returns nil once ctx has ended and requests have had a moment to finish.
func serveHTTP(ctx context.Context, listeners []net.Listener, handler http.Handler, stderr io.Writer) error {
	requests, endRequests := context.WithCancel(context.WithoutCancel(ctx))
	defer endRequests()
	server := &http.Server{
		Handler:           recovering(handler, stderr),
		ReadHeaderTimeout: headerTimeout,
		MaxHeaderBytes:    maxHeader,
		IdleTimeout:       idleTimeout,
		ErrorLog:          log.New(stderr, "tbgo: ", 0),
		BaseContext:       func(net.Listener) context.Context { return requests },
		ConnContext:       withConnection,
	}
	defer server.Close()
	failed := make(chan error, len(listeners))
	for _, listener := range listeners {
		go func() { failed <- server.Serve(limit(listener, connectionLimit)) }()
	}
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(requests, stopTimeout)
	defer cancel()
	_ = server.Shutdown(grace) // Long polls do not finish by themselves; Close ends them.
	return nil
}
