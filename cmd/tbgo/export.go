package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tbgo/internal/export/outfile"
	"tbgo/internal/export/table"
	"tbgo/internal/format"
	"tbgo/internal/labels"
	"tbgo/internal/launch/flags"
	"tbgo/internal/logs"
	"tbgo/internal/runs"
	"tbgo/internal/source"
	"tbgo/internal/util/terminal"
	"tbgo/internal/util/userdir"
	"tbgo/internal/workspace"
)

var formatsByExtension = map[string]table.Format{".jsonl": table.JSONL, ".ndjson": table.JSONL, ".parquet": table.Parquet, ".pq": table.Parquet}

// otherFormats are endings under which CSV would be a file that nothing opens.
var otherFormats = strings.Fields(".json .tsv .xls .xlsx .ods .feather .arrow .h5 .hdf5 .npy .npz .pkl .db .sqlite .gz .bz2 .xz .zst .zip")

type exportFlags struct {
	selectionFlags
	output, reduce, samples             string
	format                              table.Format
	wide, superseded, attempts, hparams bool
}

func runExport(ctx context.Context, args []string) error {
	set := flags.New("tbgo export DIR... [-o FILE]", "Writes every scalar point, the hyperparameter table or a logged table, as CSV, JSON Lines or Parquet.")
	var engine flags.Engine
	var f exportFlags
	engine.Register(set)
	f.register(set, "write folders that continue one another as one run, as the page shows them")
	set.StringVar(&f.output, "o", "-", "write to `FILE`, whole or not at all (default: the standard output)")
	set.StringVar(&f.output, "output", "-", "")
	set.StringVar((*string)(&f.format), "format", "", "write this `FORMAT`: csv, jsonl or parquet (default: by FILE's ending, or csv)")
	set.BoolVar(&f.wide, "wide", false, "write a row for each step and a column for each tag")
	set.BoolVar(&f.superseded, "superseded", false, "add the points that a restart superseded")
	set.BoolVar(&f.attempts, "attempts", false, "write every point, attempt by attempt, with the attempt's number")
	set.BoolVar(&f.hparams, "hparams", false, "write a row for each trial, with its hyperparameters and metrics")
	set.StringVar(&f.samples, "samples", "", "write every step's rows of the logged table with this `TAG`, such as completions")
	set.StringVar(&f.reduce, "reduce", "", "with --hparams, take this `VALUE` of each metric: last (default), min or max")
	dirs, err := set.ParseBetween(args, 1, -1)
	if err != nil {
		return err
	}
	ending := strings.ToLower(filepath.Ext(f.output))
	if f.format == "" && slices.Contains(otherFormats, ending) {
		return flags.Usagef("tbgo does not write %s files; end the name in .csv, .jsonl or .parquet, or give --format", ending)
	}
	f.format = cmp.Or(f.format, formatsByExtension[ending], table.CSV)
	if err := f.check(); err != nil {
		return err
	}
	return outfile.Write(f.output, func(out io.Writer) error {
		return withSnapshot(ctx, engine, dirs, func(snapshot *logs.Snapshot) error { return f.export(ctx, snapshot, out) })
	})
}

func (f *exportFlags) check() error {
	switch {
	case !slices.Contains([]table.Format{table.CSV, table.JSONL, table.Parquet, table.Frames}, f.format):
		return flags.Usagef("--format must be csv, jsonl or parquet")
	case f.output == "" || source.IsURL(f.output):
		return flags.Usagef("-o must name a local file")
	case f.format == table.Parquet && f.output == "-" && terminal.Is(os.Stdout):
		return flags.Usagef("Parquet is not for a terminal; name a file with -o")
	case f.attempts && (f.wide || f.superseded || f.hparams):
		return flags.Usagef("--attempts cannot be combined with --wide, --superseded or --hparams")
	case f.samples != "" && (f.wide || f.attempts || f.hparams || f.Tags() != ""):
		return flags.Usagef("--samples cannot be combined with --wide, --attempts, --hparams or --tags")
	case f.hparams && f.wide:
		return flags.Usagef("--hparams cannot be combined with --wide")
	case f.reduce != "" && !f.hparams:
		return flags.Usagef("--reduce needs --hparams")
	case !slices.Contains([]string{"", "last", "min", "max"}, f.reduce):
		return flags.Usagef("--reduce must be last, min or max")
	}
	return nil
}

func (f *exportFlags) export(ctx context.Context, snapshot *logs.Snapshot, out io.Writer) error {
	if err := requireLogs(snapshot); err != nil {
		return err
	}
	mode := logs.ModeCounted
	if f.superseded {
		mode = logs.ModeAll
	} else if f.attempts {
		mode = logs.ModeAttempts
	}
	in := runs.Inputs{Logs: snapshot, Stored: labels.Open(userdir.State()).ReadOn(snapshot).Values, KeepAttemptsApart: !f.join && f.Name == ""}
	if !in.KeepAttemptsApart { // A folder that finished is continued by none. Resource samples are no part of the logs.
		in.Jobs = newLive(ctx).Monitor.Survey(ctx, snapshot)
		in.Jobs.Samples, in.Callbacks = nil, runs.ReadCallbacks(in.Jobs, nil, time.Now())
	}
	view, resolved, err := f.ViewOf(runs.Resolve(in, nil))
	if err != nil {
		return err
	}
	chosen := workspace.SelectFolders(resolved, view, mode, f.join)
	rows, problems, err := f.tableOf(ctx, chosen)
	if err != nil {
		return err
	}
	warnOfEach("tbgo export", slices.Concat(snapshot.Problems, problems))
	if _, total := rows.Progress(); total == 0 {
		warn("tbgo export", "the table is empty: "+f.whyEmpty(chosen))
	}
	if superseded, err := chosen.Superseded(); err != nil {
		return err
	} else if superseded > 0 && f.samples == "" {
		warn("tbgo export", fmt.Sprintf("points that a restart superseded are left out: %d%s", superseded, f.howToAddSuperseded()))
	}
	if !f.hparams && f.samples == "" && f.format != table.Frames && table.LacksTimes(chosen) {
		warn("tbgo export", "wall_time is empty for the points of logs that record no times")
	}
	if !terminal.Is(out) {
		defer terminal.ShowProgress("Writing", rows.Progress)()
	}
	return rows.Write(ctx, out, f.format)
}

// howToAddSuperseded speaks Python when the table is for a data frame, where only tbgo.scalars has the choice.
func (f *exportFlags) howToAddSuperseded() string {
	switch {
	case f.format != table.Frames:
		return "; --superseded adds them"
	case f.hparams:
		return ""
	}
	return "; superseded=True adds them"
}

func (f *exportFlags) tableOf(ctx context.Context, chosen *workspace.Selection) (rows *table.Table, problems []format.Problem, err error) {
	switch {
	case f.samples != "":
		rows, err = samplesOf(ctx, chosen, f.samples)
	case f.hparams:
		return table.HParams(ctx, chosen, f.reduce)
	case f.wide:
		rows, err = table.Wide(chosen)
	default:
		rows, err = table.Long(chosen)
	}
	return rows, nil, err
}

func (f *exportFlags) whyEmpty(chosen *workspace.Selection) string {
	switch {
	case len(chosen.Runs) == 0:
		return chosen.WhyNoRuns()
	case f.samples != "":
		return "the logged tables have no rows"
	case f.hparams:
		return "the runs have no hyperparameters"
	case f.Tags() != "" || f.Name != "":
		return whyNoPoints(chosen, "no scalar tag matches")
	}
	return "the runs have no scalars"
}
