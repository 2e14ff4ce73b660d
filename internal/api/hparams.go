package api

import (
	"context"
	"encoding/json"
	"slices"

	"tbgo/internal/analysis/hparams"
	"tbgo/internal/analysis/metrics"
	"tbgo/internal/util/jsonnum"
	"tbgo/internal/watch"
)

func hparamsDashboard() dashboard {
	return dashboard{name: "hparams", hasData: hparams.HasData, methods: []Method{
		NewMethod("hparams.table", hparamsTable),
		NewMethod("hparams.values", hparamsValues),
		NewMethod("hparams.byRun", func(_ context.Context, call *Call, _ struct{}) (map[string]hparams.Values, error) {
			return hparams.ReadTrials(call.Snapshot, nil).ByRun(), nil
		}),
	}}
}

type hparamsParams struct {
	// Runs are those that the user has joined or given a mode.
	Runs   []metrics.RunSpec `json:"runs"`
	Metric string            `json:"metric"`
	At     string            `json:"at"`
}

// trialRow holds nothing that changes with every point, so that a live page is seldom sent the table again.
type trialRow struct {
	Name    string         `json:"name"`
	Group   string         `json:"group,omitempty"`
	Status  hparams.Status `json:"status"`
	Ended   float64        `json:"ended,omitempty"`
	Runs    []string       `json:"runs"`
	Sources []trialSource  `json:"sources"`
}

type trialSource struct {
	Name string `json:"name"`
	// Keys are left out of the last source, which supplied all the rest.
	Keys []string `json:"keys,omitempty"`
}

func hparamsTable(_ context.Context, call *Call, params hparamsParams) (any, error) {
	table := hparams.Read(call.Snapshot, params.Runs)
	rows := make([]trialRow, len(table.Trials))
	for i, trial := range table.Trials {
		rows[i] = trialRow{trial.Name, trial.Group, trial.Status, trial.Ended, trial.Runs(), sourcesOf(trial)}
	}
	return map[string]any{
		"experiment": table.Experiment, "trials": rows, "columns": table.Columns, "metrics": table.Metrics,
		"problems": append([]watch.Problem{}, table.Problems...),
	}, nil
}

// sourcesOf lists the sources that supplied a value, the largest last.
func sourcesOf(trial *hparams.Trial) (sources []trialSource) {
	if len(trial.Sources) == 1 {
		return []trialSource{{Name: trial.Sources[0].Name}}
	}
	keys := map[string][]string{}
	for key := range trial.Values {
		keys[trial.SourceOf(key)] = append(keys[trial.SourceOf(key)], key)
	}
	for _, source := range trial.Sources {
		if supplied := keys[source.Name]; supplied != nil {
			slices.Sort(supplied)
			sources, keys[source.Name] = append(sources, trialSource{source.Name, supplied}), nil
		}
	}
	slices.SortStableFunc(sources, func(a, b trialSource) int { return len(a.Keys) - len(b.Keys) })
	sources[len(sources)-1].Keys = nil
	return sources
}

// hparamsValues answers with lists that follow "trials": last, min and max or, given At, atMin and atMax. A missing value is null.
func hparamsValues(ctx context.Context, call *Call, params hparamsParams) (any, error) {
	table := hparams.ReadTrials(call.Snapshot, params.Runs)
	measured, err := table.Measure(ctx, params.Metric, params.At)
	if err != nil {
		return nil, err
	}
	list := func(pick func(hparams.Measurement) hparams.Reading) json.RawMessage {
		out := []byte{'['}
		for i, m := range measured {
			if i > 0 {
				out = append(out, ',')
			}
			if reading := pick(m); reading.Found {
				out = jsonnum.Append(out, reading.Value)
			} else {
				out = append(out, "null"...)
			}
		}
		return append(out, ']')
	}
	names := make([]string, len(table.Trials))
	for i, trial := range table.Trials {
		names[i] = trial.Name
	}
	answer := map[string]any{"trials": names}
	if params.At == "" {
		answer["last"] = list(func(m hparams.Measurement) hparams.Reading { return m.Last })
		answer["min"] = list(func(m hparams.Measurement) hparams.Reading { return m.Min })
		answer["max"] = list(func(m hparams.Measurement) hparams.Reading { return m.Max })
	} else {
		answer["atMin"] = list(func(m hparams.Measurement) hparams.Reading { return m.AtMin })
		answer["atMax"] = list(func(m hparams.Measurement) hparams.Reading { return m.AtMax })
	}
	return answer, nil
}
