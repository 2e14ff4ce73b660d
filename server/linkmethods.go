package server

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"tbgo/internal/api"
	"tbgo/internal/source"
	"tbgo/logdirlink"
)

// Bounds on the suggestions for a half-typed path.
const (
	mostEntriesRead = 5000
	mostSuggestions = 50
)

// linkMethods lets the page manage the folder of links.
type linkMethods struct {
	app *app
	// root is Jupyter's. Without one the page cannot add folders: there a token
	// opens only the logs, while Jupyter's login already opens every file.
	root string
}

type linkList struct {
	// Shown is false for a board other than the folder of links.
	Shown  bool              `json:"shown"`
	CanAdd bool              `json:"canAdd"`
	Folder string            `json:"folder"`
	Root   string            `json:"root"`
	Notice string            `json:"notice"`
	Links  []logdirlink.Link `json:"links"`
}

type linkParams struct {
	Path string `json:"path"`
	Name string `json:"name"`
}

func (a *app) addLinkMethods(root string) {
	m := linkMethods{a, root}
	a.api.Add(api.NewMethod("links.list", m.list), api.NewWriteMethod("links.remove", m.remove))
	if root != "" {
		a.api.Add(api.NewWriteMethod("links.add", m.add), api.NewWriteMethod("links.suggest", m.suggest))
	}
}

func (m linkMethods) list(_ context.Context, call *api.Call, _ struct{}) (linkList, error) {
	if m.app.links == nil || !slices.Equal(call.Board.Roots(), m.app.roots) {
		return linkList{Links: []logdirlink.Link{}}, nil
	}
	folder := m.app.links.folder
	list := linkList{Shown: true, CanAdd: m.root != "", Folder: folder.Path(), Root: m.root, Notice: folder.Notice()}
	var err error
	if list.Links, err = folder.List(); err != nil {
		list.Notice = strings.TrimSpace(list.Notice + " " + err.Error())
	}
	return list, nil
}

func (m linkMethods) add(ctx context.Context, call *api.Call, params linkParams) (linkList, error) {
	typed := strings.TrimSpace(params.Path)
	if typed == "" {
		return linkList{}, errors.New("give the path of a folder")
	}
	dir, err := source.Abs(typed, m.root)
	if err == nil {
		_, err = m.app.links.folder.Link(dir, strings.TrimSpace(params.Name))
	}
	return m.changed(ctx, call, err)
}

func (m linkMethods) remove(ctx context.Context, call *api.Call, params linkParams) (linkList, error) {
	if m.app.links == nil {
		return linkList{}, errors.New("this server shows no links")
	}
	return m.changed(ctx, call, m.app.links.folder.Unlink(params.Name))
}

func (m linkMethods) changed(ctx context.Context, call *api.Call, err error) (linkList, error) {
	if err != nil && !errors.Is(err, logdirlink.ErrNotRemembered) {
		return linkList{}, err
	}
	call.Board.Refresh()
	return m.list(ctx, call, struct{}{})
}

// suggest completes the last part of a path, in the form in which it was typed.
func (m linkMethods) suggest(_ context.Context, _ *api.Call, params linkParams) ([]string, error) {
	typedDir, start := filepath.Split(params.Path)
	dir, err := source.Abs(typedDir, m.root)
	if err != nil {
		return nil, err
	}
	suggestions := []string{}
	for _, entry := range someEntries(dir) {
		name := entry.Name()
		if !strings.HasPrefix(name, start) || start == "" && name[0] == '.' {
			continue
		}
		if entry.IsDir() || entry.Type()&os.ModeSymlink != 0 {
			suggestions = append(suggestions, typedDir+name+"/")
		}
	}
	slices.Sort(suggestions)
	return suggestions[:min(len(suggestions), mostSuggestions)], nil
}

func someEntries(dir string) []os.DirEntry {
	file, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil
	}
	defer file.Close()
	entries, _ := file.ReadDir(mostEntriesRead)
	return entries
}
