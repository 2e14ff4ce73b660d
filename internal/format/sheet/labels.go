package sheet

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
)

const (
	maxColumns = 1000
	maxCells   = 1 << 24
)

// Column holds one label a point.
type Column struct {
	Name   string   `json:"name"`
	Values []string `json:"values"`
}

// Labels is a metadata file.
type Labels struct {
	Columns []Column
	Notes   []string
	// Mismatch says why the rows cannot be matched to the points. Columns then holds
	// the rows from the top, which may belong to other points.
	Mismatch string
}

// ReadLabels reads the labels of a known number of points. A file can often be
// read in several ways (is a comma a separator? is the first line a header?);
// the reading that gives one row a point is taken.
func ReadLabels(data []byte, points int) (Labels, error) {
	text := Text(data)
	invalid := describeInvalid(text)
	text = strings.ToValidUTF8(text, "\ufffd")
	if strings.ContainsRune(text, 0) {
		return Labels{}, fmt.Errorf("it is not text; save it as tab-separated UTF-8")
	}
	if first, rest, _ := strings.Cut(text, "\n"); isSeparatorHint(first) {
		text = rest
	}
	if cells := strings.Count(text, "\n") + strings.Count(text, "\t") + strings.Count(text, ",") + strings.Count(text, ";"); cells > maxCells {
		return Labels{}, fmt.Errorf("it has more than %d cells", maxCells)
	}
	labels, err := bestReading(text, points)
	if invalid != "" {
		labels.Notes = append(labels.Notes, invalid)
	}
	return labels, err
}

func bestReading(text string, points int) (Labels, error) {
	var first *grid
	for g := range readings(text, points) {
		if first == nil {
			first = &g
		}
		if header, note, ok := g.fit(points); ok {
			return g.labels(header, note)
		}
	}
	header := first.width() > 1 || first.startsWithHeader()
	labels, err := first.labels(header, "")
	rows := len(first.rows)
	if header {
		rows--
	}
	labels.Mismatch = fmt.Sprintf("it has %d rows of labels for %d points", rows, points)
	if line := first.raggedRow(); line > 0 {
		labels.Mismatch += fmt.Sprintf(", and row %d has %d cells where the first has %d", line+1, len(first.rows[line]), first.width())
	}
	return labels, err
}

// grid is one way to split a file into cells.
type grid struct {
	rows [][]string
	note string
}

// readings yields the likeliest reading first, and always at least one.
func readings(text string, points int) func(yield func(grid) bool) {
	return func(yield func(grid) bool) {
		separator := separatorFor(text, points)
		if rows, ok := splitQuoted(text, separator); ok && !yield(grid{rows: withoutBlanks(rows)}) {
			return
		}
		var rows [][]string
		for line := range strings.Lines(text) {
			rows = append(rows, strings.Split(strings.TrimSuffix(line, "\n"), string(separator)))
		}
		if yield(grid{rows: withoutBlanks(rows)}) && len(rows) > 0 {
			yield(grid{rows, "its blank lines were taken as empty labels, which gives one row a point"})
		}
	}
}

// separatorFor picks tabs, unless commas or semicolons split every line alike.
// One line a point, with no header, is a column of labels that contain them.
func separatorFor(text string, points int) rune {
	if first, _, _ := strings.Cut(strings.TrimLeft(text, " \n"), "\n"); strings.Contains(first, "\t") {
		return '\t'
	}
	for _, separator := range ";," {
		if !strings.ContainsRune(text, separator) {
			continue
		}
		rows, ok := splitQuoted(text, separator)
		g := grid{rows: withoutBlanks(rows)}
		if !ok || len(g.rows) == 0 || len(g.rows[0]) < 2 || g.raggedRow() > 0 {
			continue
		}
		if len(g.rows) != points || g.width() == 1 || g.startsWithHeader() {
			return separator
		}
	}
	return '\t'
}

// splitQuoted follows a spreadsheet's quoting. It fails where quotes are plain
// text, as in a vocabulary.
func splitQuoted(text string, separator rune) ([][]string, bool) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord = separator, -1
	rows, err := reader.ReadAll()
	return rows, err == nil
}

func isBlank(cell string) bool { return strings.TrimSpace(cell) == "" }

func isFilled(cell string) bool { return !isBlank(cell) }

func withoutBlanks(rows [][]string) [][]string {
	return slices.DeleteFunc(slices.Clone(rows), func(row []string) bool { return !slices.ContainsFunc(row, isFilled) })
}

// width leaves out the empty columns that spreadsheets add on the right.
func (g grid) width() int {
	width := 1
	if len(g.rows) > 0 {
		for i, cell := range g.rows[0] {
			if isFilled(cell) {
				width = i + 1
			}
		}
	}
	return width
}

// raggedRow returns the first row with text beyond the first row's cells, or 0.
func (g grid) raggedRow() int {
	for i, row := range g.rows {
		if len(row) > len(g.rows[0]) && slices.ContainsFunc(row[len(g.rows[0]):], isFilled) {
			return i
		}
	}
	return 0
}

func (g grid) cell(row, column int) string {
	if column < len(g.rows[row]) {
		return strings.TrimSpace(g.rows[row][column])
	}
	return ""
}

// firstRowEvidence looks for signs that the first row is data (it repeats below,
// or is a number above numbers) or a header (it is a word above numbers, or a
// one-off above a few repeating classes).
func (g grid) firstRowEvidence() (data, header bool) {
	if len(g.rows) < 2 {
		return false, false
	}
	for column := range min(g.width(), maxColumns) {
		top, counts, numeric := g.cell(0, column), map[string]int{}, true
		for row := 1; row < len(g.rows); row++ {
			cell := g.cell(row, column)
			counts[cell]++
			if numeric && cell != "" {
				_, numeric = number(cell)
			}
		}
		_, topNumeric := number(top)
		switch {
		case top == "":
		case numeric && topNumeric, counts[top] > 1:
			data = true
		case numeric, counts[top] == 0 && len(counts)*20 < len(g.rows) && allRepeat(counts):
			header = true
		}
	}
	return data, header
}

func allRepeat(counts map[string]int) bool {
	for _, count := range counts {
		if count < 2 {
			return false
		}
	}
	return true
}

func (g grid) startsWithHeader() bool {
	data, header := g.firstRowEvidence()
	return header && !data
}

// fit reports whether the grid has one row a point, and whether a header comes first.
func (g grid) fit(points int) (header bool, note string, ok bool) {
	extra := len(g.rows) - points
	if extra < 0 || extra > 1 || g.raggedRow() > 0 {
		return false, "", false
	}
	data, _ := g.firstRowEvidence()
	switch single := g.width() == 1; {
	case single && extra == 0:
		return false, "", !g.startsWithHeader()
	case single:
		return true, fmt.Sprintf("its first line, %s, was taken as a header", quoted(g.cell(0, 0))), !data && isFilled(g.cell(0, 0))
	case extra == 0:
		return false, "it has no header, so its columns are numbered", data
	}
	return true, "", true
}

func (g grid) labels(header bool, note string) (Labels, error) {
	width := g.width()
	if width > maxColumns || width*len(g.rows) > maxCells {
		return Labels{}, fmt.Errorf("it has %d columns of %d rows; the limits are %d columns and %d cells", width, len(g.rows), maxColumns, maxCells)
	}
	labels := Labels{Notes: slices.DeleteFunc([]string{g.note, note}, isBlank)}
	top, taken := 0, map[string]bool{}
	if header {
		top = 1
	}
	for column := range width {
		name := fmt.Sprintf("column %d", column+1)
		if header && isFilled(g.cell(0, column)) {
			name = g.cell(0, column)
		} else if width == 1 {
			name = "label"
		}
		if taken[name] {
			name = fmt.Sprintf("%s (%d)", name, column+1)
		}
		taken[name] = true
		values := make([]string, len(g.rows)-top)
		for row := range values {
			values[row] = g.cell(top+row, column)
		}
		labels.Columns = append(labels.Columns, Column{name, values})
	}
	return labels, nil
}
