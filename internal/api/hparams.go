package api

import (
	"context"

	"tbgo/internal/analysis/hparams"
	"tbgo/internal/format/setting"
	"tbgo/internal/runs"
)

type hparamsParams struct {
	// Runs are those that the user has joined or given a mode.
	Runs   []runs.Spec `json:"runs"`
	Metric string      `json:"metric"`
	At     string      `json:"at"`
}

func hparamsDashboard() dashboard {
	return dashboard{name: "hparams", hasData: (*runs.Snapshot).HasSettings, methods: []Method{
		NewMethod("hparams.table", func(_ context.Context, call *Call, params hparamsParams) (*hparams.TrialTable, error) {
			return hparams.Read(call.Snapshot, params.Runs).Wire(), nil
		}),
		NewMethod("hparams.values", func(ctx context.Context, call *Call, params hparamsParams) (*hparams.MetricValues, error) {
			return hparams.ReadTrials(call.Snapshot, params.Runs).Values(ctx, params.Metric, params.At)
		}),
		NewMethod("hparams.byRun", func(_ context.Context, call *Call, _ struct{}) (map[string]setting.Values, error) {
			return call.Snapshot.SettingsByRun(), nil
		}),
	}}
}
