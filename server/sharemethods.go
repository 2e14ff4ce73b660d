package server

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"tbgo/internal/api"
	"tbgo/internal/launch/flags"
	"tbgo/internal/runs"
	"tbgo/internal/source"
	"tbgo/internal/workspace"
	"tbgo/internal/workspace/share"
)

// mostFilesChecked bounds the look at permissions on a network file system.
const mostFilesChecked = 200

// shareMethods lets the page offer its board to a colleague, and open one that was offered.
type shareMethods struct {
	app   *app
	guard *guard
}

func (a *app) addShareMethods(guard *guard) {
	m := shareMethods{a, guard}
	a.api.Add(api.NewWriteMethod("share.offer", m.offer), api.NewWriteMethod("share.inspect", m.inspect), api.NewWriteMethod("share.accept", m.accept))
}

type offerParams struct {
	View workspace.Settings `json:"view"`
	// Without lists folders to leave out, by path.
	Without []string `json:"without"`
	// Reader is the colleague's account, or "" for any.
	Reader string `json:"reader"`
}

type shareOffer struct {
	Folders []string `json:"folders"`
	// Link is set on a Hub, and ReadOnlyToken on a port.
	Link          string           `json:"link"`
	ReadOnlyToken string           `json:"readOnlyToken"`
	Command       string           `json:"command"`
	Obstacles     []share.Obstacle `json:"obstacles"`
	// Checked is false if permissions could not be looked at.
	Checked bool     `json:"checked"`
	Notes   []string `json:"notes"`
}

// rootsForOthers returns real paths, since the way through the owner's links is closed to others.
func (m shareMethods) rootsForOthers(roots []runs.Root) []runs.Root {
	if m.app.links != nil && slices.Equal(roots, m.app.roots) {
		if links, _ := m.app.links.folder.List(); len(links) > 0 {
			roots = nil
			for _, link := range links {
				roots = append(roots, runs.Root{Name: link.Name, Path: link.Target})
			}
		}
	}
	roots = slices.Clone(roots)
	for i, root := range roots {
		if resolved, err := filepath.EvalSymlinks(root.Path); err == nil {
			roots[i].Path = resolved
		}
	}
	return roots
}

func (m shareMethods) offer(ctx context.Context, call *api.Call, params offerParams) (shareOffer, error) {
	offer := shareOffer{Folders: []string{}, Obstacles: []share.Obstacle{}, Notes: []string{}}
	reader, err := share.FindReader(ctx, strings.TrimSpace(params.Reader))
	if err != nil {
		offer.Notes = append(offer.Notes, "Permissions were not checked: "+err.Error()+".")
	}
	invitation, stored := share.Invitation{View: params.View, Labels: workspace.Stored{}}, m.app.api.Store().ReadOn(call.Snapshot).Values
	for _, root := range m.rootsForOthers(call.Board.Roots()) {
		if offer.Folders = append(offer.Folders, root.Path); slices.Contains(params.Without, root.Path) {
			continue
		}
		invitation.Roots = append(invitation.Roots, root)
		files := addLabels(invitation.Labels, stored, call.Snapshot, root)
		if err == nil && !source.IsURL(root.Path) {
			offer.Checked = true
			offer.Obstacles = appendNew(offer.Obstacles, reader.Obstacles(root.Path, files))
		}
	}
	offer.Command = commandFor(invitation.Roots)
	switch {
	case m.app.jupyter == nil && !m.guard.open:
		offer.ReadOnlyToken = m.guard.readOnlyToken(call.Board.ID())
	case m.app.jupyter != nil && m.app.jupyter.Hub != "" && len(invitation.Roots) > 0:
		code, leftOut, err := invitation.Encode()
		if err != nil {
			return offer, err
		}
		if offer.Link = m.app.jupyter.Hub + "?share=" + code; leftOut != "" {
			offer.Notes = append(offer.Notes, leftOut)
		}
	}
	return offer, nil
}

// commandFor keeps the roots' names, since the runs are called by them.
func commandFor(roots []runs.Root) string {
	words := flags.RootArguments(roots)
	if len(words) > 0 && !strings.HasPrefix(words[0], "--") {
		return "tbgo --logdir " + strings.Join(words, " --logdir ")
	}
	return strings.Join(append([]string{"tbgo"}, words...), " ")
}

// addLabels copies those of one root's runs, and returns a sample of their files.
func addLabels(labels, stored workspace.Stored, snapshot *runs.Snapshot, root runs.Root) (files []string) {
	for _, run := range snapshot.Runs {
		if root.Name != "" && !strings.HasPrefix(run.Name+"/", root.Name+"/") {
			continue
		}
		for _, log := range run.Logs {
			files = append(files, log.File.Path)
		}
		for _, field := range workspace.LabelFields {
			for _, key := range workspace.LabelKeys(run, field) {
				if stored[key] != nil {
					labels[key] = stored[key]
				}
			}
		}
	}
	var sample []string
	for part := range slices.Chunk(files, len(files)/mostFilesChecked+1) {
		sample = append(sample, part[len(part)-1])
	}
	return sample
}

func appendNew(known, found []share.Obstacle) []share.Obstacle {
	return append(known, slices.DeleteFunc(found, func(obstacle share.Obstacle) bool { return slices.Contains(known, obstacle) })...)
}

type invitationParams struct {
	Code string `json:"code"`
}

type offeredFolder struct {
	Path string `json:"path"`
	// Problem says why this account cannot read it, or is "".
	Problem string `json:"problem"`
}

func (m shareMethods) decode(code string) (share.Invitation, error) {
	if m.app.jupyter == nil { // A token opens only the directories that its server shows.
		return share.Invitation{}, errors.New("a shared link opens only in the tbgo of a Jupyter server")
	}
	return share.Decode(code)
}

func (m shareMethods) inspect(_ context.Context, _ *api.Call, params invitationParams) ([]offeredFolder, error) {
	invitation, err := m.decode(params.Code)
	var folders []offeredFolder
	for _, root := range invitation.Roots {
		folder := offeredFolder{Path: root.Path}
		if !source.IsURL(root.Path) { // No store is asked before the user has agreed.
			folder.Problem = whyUnreadable(root.Path)
		}
		folders = append(folders, folder)
	}
	return folders, err
}

type acceptedShare struct {
	Board string             `json:"board"`
	View  workspace.Settings `json:"view"`
}

func (m shareMethods) accept(ctx context.Context, _ *api.Call, params invitationParams) (acceptedShare, error) {
	invitation, err := m.decode(params.Code)
	if err != nil {
		return acceptedShare{}, err
	}
	board, _ := m.app.boards.show(invitation.Roots) // The link opens a board again that could not be remembered.
	accepted := acceptedShare{Board: board.ID(), View: workspace.Settings{}}
	if maps.Copy(accepted.View, invitation.View); len(invitation.Labels) == 0 {
		return accepted, nil
	}
	snapshot, err := board.Loaded(ctx)
	if err != nil {
		return accepted, err
	}
	store := m.app.api.Store()
	return accepted, store.Write(invitation.LabelsToKeep(snapshot, store.ReadOn(snapshot).Values))
}
