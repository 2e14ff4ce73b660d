package listing

import (
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"tbgo/internal/results/quota"
	"tbgo/internal/runs"
	"tbgo/internal/util/terminal"
	"tbgo/internal/util/words"
)

// SizeLines lays out what runs take, with their total and what lies in no run's own folder.
func SizeLines(table *runs.Table, uses []*quota.Use, rest quota.Rest, style Style) []string {
	const mostPlaces = 3
	bytes := func(size quota.Size) string { return words.Bytes(size.Bytes) }
	row := func(name string, use *quota.Use) []string {
		spare := bytes(use.Spare)
		if use.Unsure != "" {
			spare = "?"
		}
		return []string{terminal.Printable(name), bytes(use.Logs), bytes(use.Checkpoints), spare, humanize.Comma(use.Logs.Files + use.Checkpoints.Files)}
	}
	rows, doubts := [][]string{{"RUN", "LOGS", "CHECKPOINTS", "SPARE", "FILES"}}, map[string]int{}
	var total quota.Use
	for _, use := range uses {
		rows = append(rows, row(use.Run, use))
		total.Logs.Add(use.Logs)
		total.Checkpoints.Add(use.Checkpoints)
		if total.Spare.Add(use.Spare); use.Unsure != "" {
			doubts[use.Unsure]++
		}
	}
	rows = append(rows, row("total", &total))
	widths := fit(rows, style.Columns, []int{0})
	// As in a list of runs, the page's labels say more where paths would be cut.
	if slices.ContainsFunc(uses, func(use *quota.Use) bool { return cells(use.Run) > widths[0] || use.Run == "." }) {
		for i, use := range uses {
			rows[i+1][0] = terminal.Printable(table.TitleOf(table.Run(use.Run)))
		}
		widths = fit(rows, style.Columns, []int{0})
	}
	lines := append(layOut(rows, widths, []int{1, 2, 3, 4}), "")
	if rest.Files > 0 {
		lines = append(lines, fmt.Sprintf("In no run's own folder: %s in %s.", bytes(rest.Size), english.Plural(int(rest.Files), "file", "")))
		for _, place := range rest.Places[:min(len(rest.Places), mostPlaces)] {
			lines = append(lines, "  "+bytes(place.Size)+" in "+terminal.Printable(place.Name))
		}
	}
	for _, doubt := range slices.Sorted(maps.Keys(doubts)) {
		lines = append(lines, fmt.Sprintf("? marks a run if %s (%s).", doubt, english.Plural(doubts[doubt], "run", "")))
	}
	return append(lines, "Spare checkpoints are neither a run's best nor its last; --spare prints their paths.")
}
