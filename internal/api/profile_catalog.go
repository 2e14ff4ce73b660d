package api

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"tbgo/internal/analysis/profile"
	"tbgo/internal/watch"
)

const (
	// profileSearchPatience is how long the board's state waits to learn whether
	// there is a profile tab. Looking into many JSON files on NFS takes longer.
	profileSearchPatience = 250 * time.Millisecond
	// profileStatLifetime spares a panning timeline a stat for every frame.
	profileStatLifetime = 2 * time.Second
)

// profileCatalogs keeps each board's list of captures.
type profileCatalogs struct {
	finder  profile.Finder
	mutex   sync.Mutex
	byRoots map[string]*profileCatalog
}

// profileCatalog is the captures among one snapshot's folders.
type profileCatalog struct {
	folders []*watch.Folder
	hadData bool // the catalog before this one did

	ready        chan struct{}
	explanations []string
	hasData      bool
	mutex        sync.Mutex
	specs        []profile.Spec
	stattedAt    map[string]time.Time
}

// of starts a search if the folders have changed and none is under way.
func (p *profileCatalogs) of(snapshot *watch.Snapshot) *profileCatalog {
	key := fmt.Sprint(snapshot.Roots())
	p.mutex.Lock()
	defer p.mutex.Unlock()
	known := p.byRoots[key]
	if known != nil && (!known.isReady() || known.covers(snapshot)) {
		return known
	}
	catalog := &profileCatalog{folders: snapshot.Folders, hadData: known != nil && known.hasData, ready: make(chan struct{}), stattedAt: map[string]time.Time{}}
	if p.byRoots == nil {
		p.byRoots = map[string]*profileCatalog{}
	}
	p.byRoots[key] = catalog
	go func() {
		defer close(catalog.ready)
		folders := make([]profile.Folder, len(catalog.folders))
		for i, folder := range catalog.folders {
			folders[i] = profile.Folder{Name: folder.Name, Path: folder.Path, Files: folder.Files}
		}
		catalog.specs, catalog.explanations = p.finder.Find(folders)
		catalog.hasData = len(catalog.specs)+len(catalog.explanations) > 0
	}()
	return catalog
}

// wait returns the catalog of the snapshot, and not that of an earlier one.
func (p *profileCatalogs) wait(ctx context.Context, snapshot *watch.Snapshot) (*profileCatalog, error) {
	for {
		catalog := p.of(snapshot)
		select {
		case <-catalog.ready:
			if catalog.covers(snapshot) {
				return catalog, nil
			}
		case <-ctx.Done():
			return catalog, ctx.Err()
		}
	}
}

func (p *profileCatalogs) hasData(snapshot *watch.Snapshot) bool {
	ctx, cancel := context.WithTimeout(context.Background(), profileSearchPatience)
	defer cancel()
	catalog, err := p.wait(ctx, snapshot)
	if err != nil {
		return catalog.hadData
	}
	return catalog.hasData
}

func (c *profileCatalog) isReady() bool {
	select {
	case <-c.ready:
		return true
	default:
		return false
	}
}

func (c *profileCatalog) covers(snapshot *watch.Snapshot) bool {
	return slices.EqualFunc(c.folders, snapshot.Folders, func(a, b *watch.Folder) bool {
		return a == b || a.Path == b.Path && a.Name == b.Name && a.Revision == b.Revision && slices.Equal(a.Files, b.Files)
	})
}

func (c *profileCatalog) list() []profile.Spec {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return slices.Clone(c.specs)
}

// spec returns a capture's files as they were at most maxAge ago.
func (c *profileCatalog) spec(name string, maxAge time.Duration) (profile.Spec, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	i := slices.IndexFunc(c.specs, func(spec profile.Spec) bool { return spec.Name == name })
	if i < 0 {
		return profile.Spec{}, refusal{http.StatusNotFound, fmt.Sprintf("there is no capture named %q", name)}
	}
	if time.Since(c.stattedAt[name]) >= maxAge {
		c.specs[i], c.stattedAt[name] = c.specs[i].Restat(), time.Now()
	}
	return c.specs[i], nil
}
