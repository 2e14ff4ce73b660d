package api

import (
	"context"
	"net/http"

	"tbgo/internal/jobs"
	"tbgo/internal/runs"
	"tbgo/internal/util/memlimit"
)

// jobSize is about how many bytes a row takes while it is encoded.
const jobSize = 2 << 10

func jobsDashboard() dashboard {
	return dashboard{name: "jobs", hasData: func(t *runs.Table) bool { return t.HasJobs }, methods: []Method{
		NewMethod("jobs.list", func(ctx context.Context, call *Call, _ struct{}) (jobs.Listing, error) {
			report, table, err := call.settledJobs(ctx)
			if err != nil {
				return jobs.Listing{}, err
			}
			return table.Named(report.For(!call.ReadOnly)), memlimit.Reserve(ctx, jobSize*int64(len(report.Jobs)), "the list of jobs")
		}),
		NewMethod("jobs.output", jobOutput),
		NewMethod("jobs.news", jobNews),
	}}
}

func (c *Call) jobs(ctx context.Context) (report *jobs.Report, err error) {
	whileWaiting(ctx, func() { report, err = c.api.live.Track(c.Board).Next(ctx, nil) })
	return report, err
}

// settledJobs also returns a table that has all the outcomes which checkpoints add to the report's.
func (c *Call) settledJobs(ctx context.Context) (report *jobs.Report, table *runs.Table, err error) {
	if report, err = c.jobs(ctx); err == nil {
		whileWaiting(ctx, func() { table, err = c.api.live.Settled(ctx, c.Board, report) })
	}
	return report, table, err
}

func jobOutput(ctx context.Context, call *Call, request jobs.OutputRequest) (jobs.OutputPage, error) {
	if call.ReadOnly {
		return jobs.OutputPage{}, refusal{http.StatusForbidden, "a read-only link does not show job output"}
	}
	report, err := call.jobs(ctx)
	if err != nil {
		return jobs.OutputPage{}, err
	}
	return report.ReadOutput(ctx, request)
}

type newsParams struct {
	// After is an earlier answer's Latest. Without it there are no events.
	After *int64 `json:"after"`
}

type jobsNews struct {
	Latest int64 `json:"latest"`
	// Active is set while any job is running or pending, so that more news can come.
	Active bool        `json:"active"`
	Events []newsEvent `json:"events"`
}

type newsEvent struct {
	Text    string `json:"text"`
	Trouble bool   `json:"trouble"`
}

func jobNews(ctx context.Context, call *Call, params newsParams) (jobsNews, error) {
	report, table, err := call.settledJobs(ctx)
	if err != nil {
		return jobsNews{}, err
	}
	news := jobsNews{Active: report.Active(), Events: []newsEvent{}}
	for _, event := range report.News {
		if news.Latest = event.Number; params.After != nil && event.Number > *params.After {
			event = table.NamedEvent(event)
			news.Events = append(news.Events, newsEvent{Text: event.Text(!call.ReadOnly), Trouble: event.Trouble()})
		}
	}
	return news, nil
}
