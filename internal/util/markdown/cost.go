package markdown

import "strings"

// Text past one of these limits is shown as it is.
const (
	maxLength = 256 << 10
	// maxScanned bounds the bytes that a parser may search in vain for closing marks. It is about 0.2 s of work.
	maxScanned = 200_000_000
	// maxCells counts the empty cells too with which a table's short rows are filled up.
	maxCells = 1 << 16
)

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
