package api

import (
	"context"
	"encoding/json"
	"net/http"
	"path"
	"slices"

	"tbgo/internal/analysis/hparams"
	"tbgo/internal/export/report"
	"tbgo/internal/watch"
	"tbgo/internal/workspace"
)

func reportDashboard() dashboard {
	return dashboard{name: "report", methods: []Method{NewFile("report.download", reportDownload)}}
}

type reportParams struct {
	View workspace.Settings `json:"view"`
	// Runs and Tags, if given, are all that the report may hold. Tags may also be expressions.
	Runs []string `json:"runs"`
	Tags []string `json:"tags"`
}

func setOf(names []string) map[string]bool {
	set := map[string]bool{}
	for _, name := range names {
		set[name] = true
	}
	return set
}

func reportDownload(w http.ResponseWriter, r *http.Request, call *Call, params reportParams) error {
	options, runs, tags := report.Options{Settings: params.View}, setOf(params.Runs), setOf(params.Tags)
	if params.Runs != nil {
		options.Runs = func(*workspace.Workspace) func(*workspace.Run) bool {
			return func(run *workspace.Run) bool { return runs[run.Name] }
		}
	}
	if params.Tags != nil {
		options.Tags = func(tag string) bool { return tags[tag] }
	}
	made, err := call.api.Report(r.Context(), call.Board, options)
	if err != nil {
		return err
	}
	attach(w, path.Base(call.Board.Roots()[0].Path)+"-report.html", "text/html; charset=utf-8")
	_, _ = w.Write(made.HTML)
	return nil
}

// Report waits until a board is loaded, and makes its report. It fills in the options' Source, Ask and Assets.
func (a *API) Report(ctx context.Context, board *watch.Board, options report.Options) (_ *report.Report, err error) {
	if options.Snapshot, err = board.Loaded(ctx); err != nil {
		return nil, err
	}
	options.Stored, options.Assets = a.store.ReadOn(ctx, options.Snapshot).Values, a.options.Assets
	options.Ask = func(ctx context.Context, snapshot *watch.Snapshot, method string, params any) (json.RawMessage, error) {
		call := &Call{Board: board, Snapshot: snapshot, ReadOnly: true, api: a}
		encoded, err := json.Marshal(params)
		var answer any
		if err == nil {
			answer, err = a.methods[method].run(ctx, call, encoded)
		}
		if err != nil {
			return nil, err
		}
		if state, isState := answer.(*boardState); isState {
			narrowState(state, snapshot)
		}
		return json.Marshal(answer)
	}
	return report.Make(ctx, options)
}

// narrowState makes the state of a whole board that of a report's part of it.
func narrowState(state *boardState, snapshot *watch.Snapshot) {
	state.Runs = slices.DeleteFunc(state.Runs, func(run runState) bool { return snapshot.Run(run.Name) == nil })
	state.RunCount, state.Loading, state.Tabs = len(state.Runs), false, []string{"metrics"}
	state.Problems = append([]watch.Problem{}, snapshot.Problems...)
	if hparams.HasData(snapshot) {
		state.Tabs = append(state.Tabs, "hparams")
	}
}
