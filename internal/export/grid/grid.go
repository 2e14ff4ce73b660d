// Package grid lays results out as tables for people: in Markdown, LaTeX and HTML, and as CSV.
package grid

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"tbgo/internal/results"
	"tbgo/internal/runs"
	"tbgo/internal/util/words"
)

// Grid is a table of texts.
type Grid struct {
	// Before and After are sentences above and below it. A table for a paper has its caption in After.
	Before []string `json:"-"`
	After  []string `json:"after"`
	// Heads are the rows of headings. Equal neighbours in all but the last are one heading.
	Heads [][]string `json:"heads"`
	Rows  [][]Cell   `json:"rows"`
	// Names is how many columns hold names. The rest hold numbers.
	Names int `json:"names"`
}

// Cell is one text.
type Cell struct {
	Text string `json:"text"`
	Bold bool   `json:"bold,omitempty"`
}

// UsualRows is how many rows of a ranking are shown unasked.
const UsualRows = 10

const missing = "–"

// OfTable lays out the table of a paper.
func OfTable(t *results.Table) *Grid {
	g := &Grid{After: []string{t.Caption}, Names: len(t.Rows)}
	above, below := make([]string, g.Names), slices.Clone(t.Rows)
	for _, head := range t.ColHeads {
		for _, metric := range t.Metrics {
			above, below = append(above, strings.Join(head, ", ")), append(below, metric)
		}
	}
	switch g.Heads = [][]string{below}; {
	case len(t.Cols) > 0 && len(t.Metrics) > 1:
		g.Heads = [][]string{above, below}
	case len(t.Cols) > 0:
		copy(below[g.Names:], above[g.Names:])
	}
	for _, head := range t.RowHeads {
		row := slices.Repeat([]Cell{{Text: missing}}, len(below))
		for i, text := range head {
			row[i].Text = text
		}
		g.Rows = append(g.Rows, row)
	}
	for _, cell := range t.Cells {
		if cell.N > 0 {
			g.Rows[cell.Line][g.Names+cell.Column] = Cell{Text: cell.Text, Bold: cell.Bold}
		}
	}
	return g
}

// OfRanking lays out at most so many rows of a ranking, with its answer and its checkpoint.
func OfRanking(r *results.Ranking, most int) *Grid {
	const mostLeftOut = 10
	g := &Grid{Before: []string{strings.TrimPrefix(r.Title+". ", ". ") + r.Answer.Sentence}, Names: 1}
	if r.Objective == nil {
		g.Before = append(g.Before, "Name a metric with --by.")
		return g
	}
	if g.Before = append(g.Before, r.Answer.Basis); r.Runs < r.Of {
		g.Before = append(g.Before, "This covers "+strconv.Itoa(r.Runs)+" of "+english.Plural(r.Of, "run", "")+".")
	}
	head := []string{"run", r.Objective.Tag, "seeds", "step"}
	for _, metric := range r.Metrics {
		head = append(head, strings.TrimSpace(metric.Name+" "+metric.Statistic))
	}
	for _, row := range r.Rows[:min(len(r.Rows), most)] {
		cells := []Cell{{Text: row.Title}, {Text: row.Text}, {Text: strconv.Itoa(row.N)}, {Text: words.Count(row.Step)}}
		for _, other := range row.Others {
			switch cells = append(cells, Cell{Text: other.Text}); {
			case other.N == 0:
				cells[len(cells)-1].Text = missing
			case other.N < row.N:
				cells[len(cells)-1].Text += " (n = " + strconv.Itoa(other.N) + ")"
			}
		}
		g.Heads, g.Rows = [][]string{head}, append(g.Rows, cells)
	}
	if len(r.Rows) > most {
		g.After = append(g.After, "And "+strconv.Itoa(len(r.Rows)-most)+" more; --top shows them.")
	}
	if len(r.Rows) > 0 && r.Rows[0].Kept != nil {
		if kept := r.Rows[0].Kept; kept.Checkpoint != nil {
			g.After = append(g.After, "Checkpoint: "+kept.Checkpoint.Path+" ("+words.Bytes(kept.Checkpoint.Bytes)+")")
		}
		if note := r.Rows[0].Kept.Note; note != "" {
			g.After = append(g.After, note)
		}
	}
	for _, left := range r.LeftOut[:min(len(r.LeftOut), mostLeftOut)] {
		g.After = append(g.After, "Left out: "+left.Run+": "+left.Reason+".")
	}
	if more := len(r.LeftOut) - mostLeftOut; more > 0 {
		g.After = append(g.After, "Left out: "+strconv.Itoa(more)+" more, which --json lists.")
	}
	return g
}

// FlatHead returns the headings as one row.
func (g *Grid) FlatHead() []string {
	flat := slices.Clone(g.Heads[len(g.Heads)-1])
	for i := 0; i < len(flat) && len(g.Heads) > 1; i++ {
		flat[i] = strings.TrimSpace(g.Heads[0][i] + " " + flat[i])
	}
	return flat
}

// span is a heading over some columns.
type span struct {
	text        string
	from, count int
}

func (g *Grid) spans(head int) (all []span) {
	for i, text := range g.Heads[head] {
		if last := len(all) - 1; head < len(g.Heads)-1 && i > g.Names && all[last].text == text {
			all[last].count++
		} else {
			all = append(all, span{text: text, from: i, count: 1})
		}
	}
	return all
}

// Paper is the table of a paper in each form that the page offers.
type Paper struct {
	Cells    []*results.Cell `json:"cells"`
	Grid     *Grid           `json:"grid"`
	Markdown string          `json:"markdown"`
	LaTeX    string          `json:"latex"`
	CSV      string          `json:"csv"`
}

// MakePaper makes the table that a query asks for.
func MakePaper(ctx context.Context, table *runs.Table, query results.TableQuery) (*Paper, error) {
	made, err := results.Tabulate(ctx, table, query)
	if err != nil {
		return nil, err
	}
	g := OfTable(made)
	return &Paper{Cells: made.Cells, Grid: g, Markdown: g.Markdown(), LaTeX: g.LaTeX(), CSV: CSV(made)}, nil
}
