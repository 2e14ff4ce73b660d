package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"tbgo/internal/jobs"
	"tbgo/internal/launch/flags"
	"tbgo/internal/logs"
	"tbgo/internal/runs"
	"tbgo/internal/source"
	"tbgo/internal/terminal/listing"
	"tbgo/internal/util/terminal"
)

type jobsFlags struct {
	json, watch, all, summary bool
	limit                     listing.Limit
}

func runJobs(ctx context.Context, args []string) error {
	set := flags.New("tbgo jobs [DIR...] [--since WHEN] [--top N] [--all] [--watch] [--json]",
		"Says what became of each job, trouble first, and whether those that run will finish in time.\n"+
			"DIR is the working directory unless you name one. It may also be one output file.")
	var engine flags.Engine
	var f jobsFlags
	engine.Register(set)
	f.limit.Register(set, "jobs")
	set.BoolVar(&f.json, "json", false, "print a JSON list with one object a job")
	set.BoolVar(&f.watch, "watch", false, "keep the list live, until Ctrl-C")
	set.BoolVar(&f.all, "all", false, "list every task of an array, other projects' jobs, and each job's use of resources")
	set.BoolVar(&f.summary, "with-summary", false, "") // for the Python package
	dirs, err := set.Parse(args)
	if err != nil {
		return err
	} else if len(dirs) == 0 {
		dirs = []string{"."}
	}
	if info, err := source.Stat(dirs[0]); err == nil && !info.IsDir && len(dirs) == 1 {
		return f.showFile(ctx, dirs[0])
	}
	if f.watch {
		show, done := f.live()
		defer done()
		return followJobs(ctx, "tbgo jobs", engine, dirs, show)
	}
	return withSnapshot(ctx, engine, dirs, func(snapshot *logs.Snapshot) error {
		if err := requireRoots(snapshot); err != nil {
			return err
		}
		warnOfEach("tbgo jobs", snapshot.Problems)
		table, report := newLive(ctx).Once(ctx, snapshot)
		return f.print(table, named(table, report))
	})
}

// named returns a report that calls the runs as the table does.
func named(table *runs.Table, whole *jobs.Report) *jobs.Report {
	report := *whole
	report.Listing, report.News = table.Named(whole.Listing), slices.Clone(whole.News)
	for i, event := range report.News {
		report.News[i] = table.NamedEvent(event)
	}
	return &report
}

func (f *jobsFlags) showFile(ctx context.Context, file string) error {
	file, err := source.Abs(file, "")
	if err != nil {
		return err
	}
	monitor := newLive(ctx).Monitor
	show, done := f.live()
	defer done()
	for {
		report, err := monitor.SurveyFile(ctx, file)
		if err == nil {
			err = show(nil, report)
		}
		if err != nil || !f.watch {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(watchEvery):
		}
	}
}

// followJobs hands each new report to use, until ctx ends.
func followJobs(ctx context.Context, command string, engine flags.Engine, dirs []string, use func(*runs.Table, *jobs.Report) error) error {
	library, board, err := openBoard(&engine, dirs...)
	if err != nil {
		return err
	}
	defer library.Close()
	snapshot, err := awaitLoaded(ctx, board)
	if err != nil {
		return err
	}
	warnOfEach(command, snapshot.Problems)
	live := newLive(library.Context())
	for report := (*jobs.Report)(nil); err == nil; {
		if report, err = live.Track(board).Next(ctx, report); err == nil {
			var table *runs.Table
			if table, err = live.Settled(ctx, board, report); err == nil {
				err = use(table, named(table, report))
			}
		}
	}
	if ctx.Err() != nil {
		return nil //nolint:nilerr // Ctrl-C is how it is meant to end.
	}
	return err
}

func (f *jobsFlags) print(table *runs.Table, report *jobs.Report) error {
	listed := f.limit.Jobs(report.Listing)
	for _, note := range listed.Notes {
		warn("tbgo jobs", note)
	}
	if !f.json {
		_, err := fmt.Println(strings.Join(listing.JobLines(listed, table, f.all, screenStyle()), "\n"))
		return err
	}
	encoder := json.NewEncoder(os.Stdout)
	if f.summary {
		return encoder.Encode(listed)
	} else if !f.watch {
		encoder.SetIndent("", "  ")
	}
	if f.all {
		return encoder.Encode(append(slices.Clip(listed.Jobs), listed.Others...))
	}
	return encoder.Encode(listed.Jobs)
}

// live returns what redraws a terminal. To anything else it prints the list again when an outcome, a step or a finding changes.
func (f *jobsFlags) live() (show func(*runs.Table, *jobs.Report) error, done func()) {
	if !f.watch || f.json || !terminal.Is(os.Stdout) || os.Getenv("TERM") == "dumb" {
		printed := ""
		return func(table *runs.Table, report *jobs.Report) error {
			if state := listing.JobStates(f.limit.Jobs(report.Listing)); state != printed {
				printed = state
				return f.print(table, report)
			}
			return nil
		}, func() {}
	}
	fmt.Print(enterScreen)
	return func(table *runs.Table, report *jobs.Report) error {
		listed := f.limit.Jobs(report.Listing)
		_, rows := terminal.Size(os.Stdout)
		lines, footer := listing.JobLines(listed, table, f.all, screenStyle()), time.Now().Format(time.TimeOnly)+"  Ctrl-C ends."
		if room := max(rows-2, 1); len(lines) > room {
			lines, footer = lines[:room], footer+fmt.Sprintf(" %d more lines.", len(lines)-room)
		}
		drawScreen(append(lines, terminal.Printable(strings.Join(listed.Notes, "; ")), footer))
		return nil
	}, func() { fmt.Print(leaveScreen) }
}
