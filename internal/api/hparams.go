package api

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"tbgo/internal/hparams"
	"tbgo/internal/jsonnum"
	"tbgo/internal/logdir"
	"tbgo/internal/metrics"
	"tbgo/internal/recent"
)

// hparamsFresh is how long a table is reused while its board stands still: side files can change unseen.
const hparamsFresh = 5 * time.Second

func hparamsDashboard() dashboard {
	tables := recent.New(2, hparamsFresh, func(*hparams.Table) int { return 1 })
	read := func(ctx context.Context, call *Call, choices []metrics.RunSpec) (*hparams.Table, error) {
		key := fmt.Sprintf("%d %d %q", call.Snapshot.Version, time.Now().Truncate(hparamsFresh).Unix(), choices)
		return tables.Load(ctx, call.Board.ID()+key, func() (*hparams.Table, error) { return hparams.Read(call.Snapshot, choices), nil })
	}
	method := func(name string, answer func(context.Context, *hparams.Table, hparamsParams) (any, error)) Method {
		return NewMethod(name, func(ctx context.Context, call *Call, params hparamsParams) (any, error) {
			table, err := read(ctx, call, params.Runs)
			if err != nil {
				return nil, err
			}
			return answer(ctx, table, params)
		})
	}
	return dashboard{name: "hparams", hasData: hparams.HasData, methods: []Method{
		method("hparams.table", hparamsTable),
		method("hparams.values", hparamsValues),
		method("hparams.byRun", func(_ context.Context, table *hparams.Table, _ hparamsParams) (any, error) { return table.ByRun(), nil }),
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

func hparamsTable(_ context.Context, table *hparams.Table, _ hparamsParams) (any, error) {
	rows := make([]trialRow, len(table.Trials))
	for i, trial := range table.Trials {
		rows[i] = trialRow{trial.Name, trial.Group, trial.Status, trial.Ended, trial.Runs(), sourcesOf(trial)}
	}
	return map[string]any{
		"experiment": table.Experiment, "trials": rows, "columns": table.Columns, "metrics": table.Metrics,
		"problems": append([]logdir.Problem{}, table.Problems...),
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
func hparamsValues(ctx context.Context, table *hparams.Table, params hparamsParams) (any, error) {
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

// sideProblems finds malformed files of hyperparameters without holding a board's state up for a slow file system.
type sideProblems struct {
	lock   sync.Mutex
	boards map[string]*sideCheck
}

type sideCheck struct {
	shape    uint64
	folders  int
	ended    time.Time
	running  chan struct{}
	problems []logdir.Problem
}

// of returns the latest findings. If they are old it looks again, and waits a moment or, if patient, to the end.
func (s *sideProblems) of(ctx context.Context, board string, snapshot *logdir.Snapshot, patient bool) []logdir.Problem {
	if patient {
		return hparams.Problems(snapshot)
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.boards == nil {
		s.boards = map[string]*sideCheck{}
	}
	if s.boards[board] == nil {
		s.boards[board] = new(sideCheck)
	}
	check := s.boards[board]
	stale := check.shape != snapshot.Shape || check.folders != len(snapshot.Folders) || len(check.problems) > 0 || time.Since(check.ended) > hparamsFresh
	if stale && check.running == nil && !snapshot.Loading {
		done := make(chan struct{})
		check.shape, check.folders, check.running = snapshot.Shape, len(snapshot.Folders), done
		go func() {
			defer close(done)
			problems := hparams.Problems(snapshot)
			s.lock.Lock()
			defer s.lock.Unlock()
			check.problems, check.ended, check.running = problems, time.Now(), nil
		}()
		s.lock.Unlock()
		select {
		case <-done:
		case <-ctx.Done():
		case <-time.After(50 * time.Millisecond):
		}
		s.lock.Lock()
	}
	return check.problems
}
