package api

import (
	"context"
	"time"

	"tbgo/internal/analysis/profile"
)

const (
	// profileProgressInterval is how long profile.open waits before it reports progress instead.
	profileProgressInterval = 200 * time.Millisecond
	maxProfileRows          = 50_000
)

type profiler struct {
	catalogs profileCatalogs
	store    profile.Store
}

func (a *API) profileDashboard() dashboard {
	p := &profiler{}
	if a.options.Library != nil {
		p.store.MaxBytes = a.options.Library.MaxMemory()
	}
	return dashboard{name: "profile", hasData: p.catalogs.hasData, methods: []Method{
		NewMethod("profile.captures", p.captures),
		NewMethod("profile.open", p.open),
		NewMethod("profile.overview", p.overview),
		NewMethod("profile.operations", p.operations),
		NewMethod("profile.kernels", p.kernels),
		NewMethod("profile.memory", p.memory),
		NewMethod("profile.compare", p.compare),
		p.timelineMethod("profile.layout", func(_ context.Context, t *profile.Timeline, _ timelineParams) (any, error) {
			return t.Layout(), nil
		}),
		p.timelineMethod("profile.viewport", func(_ context.Context, t *profile.Timeline, params timelineParams) (any, error) {
			return t.Viewport(params.Window, params.Pixels)
		}),
		p.timelineMethod("profile.select", func(ctx context.Context, t *profile.Timeline, params timelineParams) (any, error) {
			return t.Select(ctx, params.Window)
		}),
		p.timelineMethod("profile.details", func(_ context.Context, t *profile.Timeline, params timelineParams) (any, error) {
			return t.Details(params.Place.Track, params.Place.Span)
		}),
		p.timelineMethod("profile.search", func(_ context.Context, t *profile.Timeline, params timelineParams) (any, error) {
			return t.Search(params.Query, params.Place, params.Backward), nil
		}),
	}}
}

type profileParams struct {
	Capture string `json:"capture"`
	// Host is "" for all of the capture's hosts together.
	Host     string           `json:"host"`
	By       profile.Grouping `json:"by"`
	Baseline string           `json:"baseline"`
}

type captureList struct {
	Captures []captureInfo `json:"captures"`
	// Explanations tell of profiler runs that left no capture.
	Explanations []string `json:"explanations"`
}

type captureInfo struct {
	Name  string `json:"name"`
	Path  string `json:"path"`
	Hosts int    `json:"hosts"`
}

func (p *profiler) captures(ctx context.Context, call *Call, _ struct{}) (captureList, error) {
	catalog, err := p.catalogs.wait(ctx, call.Snapshot)
	if err != nil {
		return captureList{}, err
	}
	list := captureList{[]captureInfo{}, append([]string{}, catalog.explanations...)}
	for _, spec := range catalog.list() {
		list.Captures = append(list.Captures, captureInfo{spec.Name, spec.Path, len(spec.Hosts)})
	}
	return list, nil
}

func (p *profiler) load(ctx context.Context, call *Call, name string, maxAge time.Duration) (*profile.Loading, error) {
	catalog, err := p.catalogs.wait(ctx, call.Snapshot)
	if err != nil {
		return nil, err
	}
	spec, err := catalog.spec(name, maxAge)
	if err != nil {
		return nil, err
	}
	return p.store.Open(spec), nil
}

type captureState struct {
	// Ready is false while the files are being read.
	Ready    bool    `json:"ready"`
	Progress float64 `json:"progress"`
	Bytes    int64   `json:"bytes"`
	Version  string  `json:"version"`
	profile.Contents
}

func (p *profiler) open(ctx context.Context, call *Call, params profileParams) (captureState, error) {
	loading, err := p.load(ctx, call, params.Capture, 0)
	if err != nil {
		return captureState{}, err
	}
	state := captureState{Version: loading.Version(), Bytes: loading.Bytes()}
	select {
	case <-loading.Done():
		capture, err := loading.Wait(ctx)
		if err != nil {
			return state, err
		}
		state.Ready, state.Contents = true, capture.Contents()
	case <-time.After(profileProgressInterval):
	}
	state.Progress = loading.Progress()
	return state, nil
}

func (p *profiler) capture(ctx context.Context, call *Call, name string) (*profile.Capture, error) {
	loading, err := p.load(ctx, call, name, profileStatLifetime)
	if err != nil {
		return nil, err
	}
	return loading.Wait(ctx)
}

func (p *profiler) report(ctx context.Context, call *Call, name, host string) (*profile.Report, error) {
	capture, err := p.capture(ctx, call, name)
	if err != nil {
		return nil, err
	}
	return capture.Report(host)
}

func (p *profiler) overview(ctx context.Context, call *Call, params profileParams) (profile.Overview, error) {
	capture, err := p.capture(ctx, call, params.Capture)
	if err != nil {
		return profile.Overview{}, err
	}
	return capture.Overview(params.Host)
}

// profileRows is the head of a ranked list, and how long the whole list is.
type profileRows[T any] struct {
	Rows  []T `json:"rows"`
	Total int `json:"total"`
}

func topProfileRows[T any](rows []T) profileRows[T] {
	return profileRows[T]{append([]T{}, rows[:min(len(rows), maxProfileRows)]...), len(rows)}
}

func (p *profiler) operations(ctx context.Context, call *Call, params profileParams) (rows profileRows[profile.Operation], err error) {
	report, err := p.report(ctx, call, params.Capture, params.Host)
	if err != nil {
		return rows, err
	}
	return topProfileRows(profile.Group(report.Operations, params.By)), nil
}

func (p *profiler) kernels(ctx context.Context, call *Call, params profileParams) (rows profileRows[profile.Kernel], err error) {
	report, err := p.report(ctx, call, params.Capture, params.Host)
	if err != nil {
		return rows, err
	}
	return topProfileRows(report.Kernels), nil
}

func (p *profiler) memory(ctx context.Context, call *Call, params profileParams) ([]profile.Allocator, error) {
	report, err := p.report(ctx, call, params.Capture, params.Host)
	if err != nil {
		return nil, err
	}
	return append([]profile.Allocator{}, report.Memory...), nil
}

type profileComparison struct {
	profile.Comparison
	Operations profileRows[profile.Change] `json:"operations"`
}

func (p *profiler) compare(ctx context.Context, call *Call, params profileParams) (*profileComparison, error) {
	current, err := p.report(ctx, call, params.Capture, "")
	if err != nil {
		return nil, err
	}
	baseline, err := p.report(ctx, call, params.Baseline, "")
	if err != nil {
		return nil, err
	}
	comparison := profile.Compare(baseline, current, params.By)
	return &profileComparison{comparison, topProfileRows(comparison.Operations)}, nil
}

type timelineParams struct {
	profileParams
	profile.Window
	Pixels   int           `json:"pixels"`
	Place    profile.Place `json:"place"`
	Query    string        `json:"query"`
	Backward bool          `json:"backward"`
}

func (p *profiler) timelineMethod(name string, answer func(context.Context, *profile.Timeline, timelineParams) (any, error)) Method {
	return NewMethod(name, func(ctx context.Context, call *Call, params timelineParams) (any, error) {
		capture, err := p.capture(ctx, call, params.Capture)
		if err != nil {
			return nil, err
		}
		timeline, err := p.store.Timeline(ctx, capture, params.Host)
		if err != nil {
			return nil, err
		}
		return answer(ctx, timeline, params)
	})
}
