// Package registry records the user's running servers in the state directory,
// so that `tbgo list` finds them, and their tokens, from any node.
package registry

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"tbgo/internal/util/process"
	"tbgo/internal/util/userdir"
)

// Another node's server counts as running while it keeps touching its record.
const (
	heartbeat = time.Minute
	staleAge  = 5 * heartbeat
	deadAge   = 24 * time.Hour
)

// Server is one record.
type Server struct {
	process.Process
	Host         string    `json:"host"`
	Job          string    `json:"job,omitempty"`
	Started      time.Time `json:"started"`
	Logdir       string    `json:"logdir"`
	Link         string    `json:"link"`
	ReadOnlyLink string    `json:"read_only_link,omitempty"`
	Tunnel       string    `json:"tunnel,omitempty"` // the ssh command that makes the links work elsewhere
}

// Add records this process, until remove is called.
func Add(stateDir string, server Server) (remove func(), err error) {
	server.Process, _ = process.Find(os.Getpid())
	server.Host, _ = os.Hostname()
	server.Started = time.Now().Truncate(time.Second)
	List(stateDir) // Sweeps the records of killed servers, for users who never run `tbgo list`.
	path := filepath.Join(stateDir, "servers", fmt.Sprintf("%s-%d.json", server.Host, server.PID))
	if err := userdir.WriteJSON(path, server); err != nil {
		return nil, err
	}
	removed := make(chan struct{})
	go func() {
		for ticks := time.Tick(heartbeat); ; {
			select {
			case now := <-ticks:
				_ = os.Chtimes(path, now, now)
			case <-removed:
				return
			}
		}
	}()
	return func() { close(removed); _ = os.Remove(path) }, nil
}

// List returns the running servers, oldest first, and deletes the records of dead ones.
func List(stateDir string) []Server {
	servers := []Server{}
	host, _ := os.Hostname()
	dir := filepath.Join(stateDir, "servers")
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		var server Server
		info, err := entry.Info()
		if err != nil || filepath.Ext(path) != ".json" || userdir.ReadJSON(path, &server) != nil || server.PID == 0 {
			continue
		}
		switch age := time.Since(info.ModTime()); {
		case server.Host == host && server.Alive(), server.Host != host && age < staleAge:
			servers = append(servers, server)
		case server.Host == host || age > deadAge: // A suspended job may yet resume.
			_ = os.Remove(path)
		}
	}
	slices.SortStableFunc(servers, func(a, b Server) int { return a.Started.Compare(b.Started) })
	return servers
}
