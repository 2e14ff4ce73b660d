package markdown

import (
	"regexp"
	"strings"
)

// Text past one of these limits is shown as it is.
const (
	maxLength = 256 << 10
	// maxScanned bounds the bytes that a parser may search in vain for closing marks. It is about 0.2 s of work.
	maxScanned = 200_000_000
	// maxCells counts the empty cells too with which a table's short rows are filled up.
	maxCells = 1 << 16
	// maxNesting bounds lists and quotes within each other. Every line, even an empty one, is tried on all that are open.
	maxNesting = 32
)

// containers matches the marks of the lists and quotes at a line's start.
var containers = regexp.MustCompile(`^(?:[ \t]*(?:>|(?:[-+*]|\d{1,9}[.)])(?:[ \t\r\n]|$)))+`)

// nestingOf bounds from above how deep a line opens lists and quotes. A level takes a mark, or two columns.
func nestingOf(line string) int {
	marks := containers.FindString(line)
	return (len(marks) + strings.Count(marks, ">") + 3*strings.Count(marks, "\t")) / 2
}

// isCostly bounds the work of rendering from above, paragraph by paragraph.
func isCostly(text string) bool {
	if len(text) > maxLength {
		return true
	}
	var scanned, cells int64
	var openers, columns int64 // of the paragraph so far
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) == "" {
			openers, columns = 0, 0
			continue
		}
		if nestingOf(line) > maxNesting {
			return true
		}
		// A table's cells are parsed one by one.
		if columns > 0 {
			openers = 0
		}
		for i := range len(line) {
			if strings.IndexByte("[]<>`*_~", line[i]) >= 0 {
				openers++
			}
			scanned += openers
		}
		if strings.Contains(line, "|") && strings.Contains(line, "-") && strings.Trim(line, "|-:> \t\r\n") == "" {
			columns = max(columns, int64(strings.Count(line, "|"))+1)
		}
		cells += columns
	}
	return scanned > maxScanned || cells > maxCells
}
