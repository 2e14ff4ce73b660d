package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tbgo/internal/export/figure"
	"tbgo/internal/export/outfile"
	"tbgo/internal/launch/flags"
	"tbgo/internal/runs"
	"tbgo/internal/workspace"
)

const (
	mostCharts = 36
	// pngScale gives about 300 dots an inch.
	pngScale = 3
)

func runPlot(ctx context.Context, args []string) error {
	set := flags.New("tbgo plot DIR... [--tags REGEX] -o FILE.svg|FILE.png", "Draws a figure with one chart for each scalar tag.")
	var engine flags.Engine
	var chosen workspace.Flags
	var layout figure.Layout
	engine.Register(set)
	chosen.RegisterFilters(set)
	chosen.RegisterLooks(set)
	output := set.String("o", "", "write to `FILE`, which ends in .svg or .png; - prints SVG")
	set.StringVar(output, "output", "", "")
	overlay := set.Bool("overlay", false, "draw all the tags in one chart")
	title := set.String("title", "", "give a single chart this `TITLE`")
	set.IntVar(&layout.Columns, "columns", 0, "put `N` charts in a row")
	set.IntVar(&layout.Width, "width", 0, "make each chart so many `PIXELS` wide")
	set.IntVar(&layout.Height, "height", 0, "make each chart so many `PIXELS` high")
	dirs, err := set.ParseBetween(args, 1, -1)
	format := strings.ToLower(filepath.Ext(*output))
	switch {
	case err != nil:
		return err
	case format != ".svg" && format != ".png" && *output != "-":
		return flags.Usagef("-o must name a file that ends in .svg or .png")
	case layout.Columns < 0:
		return flags.Usagef("--columns must be 1 or more")
	}
	for _, pixels := range []int{layout.Width, layout.Height} {
		if pixels != 0 && (pixels < 160 || pixels > 4000) {
			return flags.Usagef("--width and --height must be from 160 to 4000 pixels")
		}
	}
	settings, err := chosen.Settings(storedFor(dirs))
	if err != nil {
		return err
	}
	return outfile.Write(*output, func(out io.Writer) error {
		return withSnapshot(ctx, engine, dirs, func(snapshot *runs.Snapshot) error {
			if err := requireLogs(snapshot); err != nil {
				return err
			}
			warnOfProblems("tbgo plot", snapshot)
			shown := workspace.Open(sourceOf(snapshot), settings.View())
			cards, err := cardsToPlot(shown, *overlay, *title)
			if err != nil {
				return err
			}
			drawn, err := figure.Main(ctx, shown, cards, mostCharts, layout)
			if err == nil && format == ".png" {
				_, err = out.Write(drawn.PNG(pngScale))
			} else if err == nil {
				_, err = out.Write(drawn.SVG())
			}
			return err
		})
	})
}

func cardsToPlot(shown *workspace.Workspace, overlay bool, title string) ([]workspace.Card, error) {
	cards, rule := shown.Cards(), shown.View.GroupBy
	switch {
	case len(cards) == 0:
		return nil, errors.New(shown.WhyEmpty())
	case rule != "" && !slices.ContainsFunc(shown.Runs, func(run *workspace.Run) bool { return run.Group != "" }):
		return nil, fmt.Errorf("the rule %q puts no run in a group; the runs have names like %q", rule, shown.Runs[0].Name)
	case overlay && len(cards) > mostCharts:
		return nil, fmt.Errorf("%d tags are more than the %d that --overlay draws; choose some with --tags", len(cards), mostCharts)
	case overlay:
		for _, card := range cards[1:] {
			cards[0].Title, cards[0].Quantities = cards[0].Title+", "+card.Title, append(cards[0].Quantities, card.Quantities...)
		}
		cards = cards[:1]
	case title != "" && len(cards) > 1:
		return nil, fmt.Errorf("--title is for one chart, and there are %d; narrow --tags, or add --overlay", len(cards))
	case len(cards) > mostCharts:
		fmt.Fprintf(os.Stderr, "tbgo plot: drawing %d of %d charts; choose others with --tags\n", mostCharts, len(cards))
	}
	cards[0].Title = cmp.Or(title, cards[0].Title)
	return cards, nil
}

func warnOfProblems(command string, snapshot *runs.Snapshot) {
	if len(snapshot.Problems) > 0 {
		fmt.Fprintf(os.Stderr, "%s: these logs have problems (%d), which `tbgo doctor` lists\n", command, len(snapshot.Problems))
	}
}
