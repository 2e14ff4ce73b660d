package api

import (
	"context"
	"fmt"
	"slices"

	"tbgo/internal/analysis/hparams"
	"tbgo/internal/format/setting"
	"tbgo/internal/runs"
	"tbgo/internal/workspace/access"
)

type hparamsParams struct {
	// Runs are those that the user has joined or given a mode.
	Runs    []runs.Spec  `json:"runs"`
	Aliases runs.Aliases `json:"aliases"`
	Metric  string       `json:"metric"`
	At      string       `json:"at"`
	// Packed asks for the table's long lists of numbers as bytes, and for no wait until the trials' outcomes are known.
	Packed bool `json:"packed"`
}

type stretchParams struct {
	Metric  string       `json:"metric"`
	Aliases runs.Aliases `json:"aliases"`
	Trials  []string     `json:"trials"`
	Range   *[2]float64  `json:"range"`
}

func trialStretches(ctx context.Context, call *Call, params stretchParams) ([]hparams.TrialCurve, error) {
	const width, maxTrials = 600, 100
	if len(params.Trials) > maxTrials {
		return nil, fmt.Errorf("%d trials are more than the limit of %d", len(params.Trials), maxTrials)
	}
	wanted := func(name string) bool { return slices.Contains(params.Trials, name) }
	return hparams.ReadTrials(call.Snapshot, nil, params.Aliases).Stretches(ctx, params.Metric, wanted, params.Range, width)
}

func trialTable(ctx context.Context, call *Call, params hparamsParams) (*hparams.TrialTable, error) {
	if params.Packed { // The page asks again when the runs have been judged.
		table := hparams.Read(call.Snapshot, params.Runs, params.Aliases).Wire()
		table.Pack()
		return table, nil
	}
	judged, err := call.jobs(ctx)
	if err != nil {
		return nil, err
	}
	snapshot := access.Snapshot(ctx, judged.Annotate(call.Board.Current(ctx)))
	return hparams.Read(snapshot, params.Runs, params.Aliases).Wire(), nil
}

func hparamsDashboard() dashboard {
	return dashboard{name: "hparams", hasData: (*runs.Snapshot).HasSettings, methods: []Method{
		NewMethod("hparams.table", trialTable),
		NewMethod("hparams.values", func(ctx context.Context, call *Call, params hparamsParams) (*hparams.MetricValues, error) {
			return hparams.ReadTrials(call.Snapshot, params.Runs, params.Aliases).Values(ctx, params.Metric, params.At)
		}),
		NewMethod("hparams.stretches", trialStretches),
		NewMethod("hparams.byRun", func(_ context.Context, call *Call, _ struct{}) (map[string]setting.Values, error) {
			return call.Snapshot.SettingsByRun(), nil
		}),
	}}
}
