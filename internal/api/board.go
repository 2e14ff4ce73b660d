package api

import (
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"time"

	"tbgo/internal/analysis/media"
	"tbgo/internal/analysis/metrics"
	"tbgo/internal/format/tfevent"
	"tbgo/internal/watch"
)

// longPoll ends a wait before any proxy would, and tells the page that the connection lives.
const longPoll = 20 * time.Second

func (a *API) boardDashboard() dashboard {
	return dashboard{name: "board", methods: []Method{
		NewMethod("board.state", a.boardState),
		NewMethod("board.tags", boardTags),
		NewMethod("board.ping", func(_ context.Context, call *Call, _ struct{}) (string, error) { return call.Board.ID(), nil }),
		NewMethod("board.link", boardLink),
	}}
}

type stateParams struct {
	// Since is a version: wait for another, and list only the runs that changed after it.
	Since int64 `json:"since"`
	// Loaded waits until everything found has been read.
	Loaded bool `json:"loaded"`
}

type boardState struct {
	ID       string          `json:"id"`
	Title    string          `json:"title"`
	Server   string          `json:"server"`
	ReadOnly bool            `json:"readOnly"`
	Roots    []watch.Root    `json:"roots"`
	Version  int64           `json:"version"`
	Shape    string          `json:"shape"`
	Now      float64         `json:"now"`
	Loading  bool            `json:"loading"`
	Bytes    int64           `json:"bytes"`
	Unread   int64           `json:"unread"`
	Empty    string          `json:"empty"`
	Tabs     []string        `json:"tabs"`
	Problems []watch.Problem `json:"problems"`
	RunCount int             `json:"runCount"`
	Runs     []runState      `json:"runs"`
}

type runState struct {
	Name      string  `json:"name"`
	Key       string  `json:"key"`
	Version   int64   `json:"version"`
	Start     float64 `json:"start"`
	Latest    float64 `json:"latest"`
	Step      int64   `json:"step,string"`
	NotFinite string  `json:"notFinite,omitempty"`
	// Parent names the run that this one folds into.
	Parent string `json:"parent,omitempty"`
}

func (a *API) boardState(ctx context.Context, call *Call, params stateParams) (*boardState, error) {
	wait, cancel := context.WithTimeout(ctx, longPoll)
	defer cancel()
	snapshot, err := call.Board.Next(wait, params.Since)
	if errors.Is(err, context.DeadlineExceeded) {
		snapshot, err = call.Board.Snapshot(), nil
	}
	if err == nil && params.Loaded {
		snapshot, err = call.Board.Loaded(ctx)
	}
	if err != nil {
		return nil, err
	}
	state := &boardState{
		ID: call.Board.ID(), Title: a.options.Title, Server: a.options.Version, ReadOnly: call.ReadOnly, Roots: snapshot.Roots(),
		Version: snapshot.Version, Shape: strconv.FormatUint(snapshot.Shape, 36), Now: float64(time.Now().UnixMilli()) / 1000,
		Loading: snapshot.Loading, Bytes: snapshot.Bytes, Unread: snapshot.Unread, Empty: snapshot.Empty(), RunCount: len(snapshot.Runs),
		Tabs: []string{}, Problems: append([]watch.Problem{}, snapshot.Problems...), Runs: []runState{},
	}
	state.Problems = append(state.Problems, a.sideFiles.of(ctx, state.ID, snapshot, params.Loaded)...)
	for _, d := range a.dashboards {
		if d.hasData != nil && d.hasData(snapshot) {
			state.Tabs = append(state.Tabs, d.name)
		}
	}
	for _, run := range snapshot.Runs {
		if status := run.Status(); run.Version > params.Since {
			parent, _ := metrics.FoldedInto(run)
			state.Runs = append(state.Runs, runState{run.Name, run.Key(), run.Version, status.Start, status.Latest, status.Step, status.NotFinite, parent})
		}
	}
	return state, nil
}

// cardKinds are what the metrics page shows.
var cardKinds = []tfevent.Kind{
	tfevent.Scalars, tfevent.Images, tfevent.Audio, tfevent.Histograms, tfevent.Text, tfevent.PRCurves, tfevent.Mesh, tfevent.CustomScalars,
}

func boardTags(_ context.Context, call *Call, _ struct{}) (*watch.Catalog, error) {
	return media.GroupMeshes(call.Snapshot, call.Snapshot.Catalog(cardKinds...)), nil
}

type linkParams struct {
	Name   string          `json:"name"`
	Params json.RawMessage `json:"params"`
}

func boardLink(_ context.Context, call *Call, params linkParams) (string, error) {
	if call.api.methods[params.Name].serve == nil {
		return "", errors.New("there is no file called " + strconv.Quote(params.Name))
	}
	return call.Link(params.Name, params.Params)
}
