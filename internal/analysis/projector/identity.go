package projector

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"

	"tbgo/internal/format/sheet"
)

// Stored labels and bookmarks are found by these hashes, so what goes into them must not change.

// identityOf lets an embedding's steps share an identity only on evidence that a row stays one point:
// they are one variable of a checkpoint, or a column gives every row the same name of its own.
func (e Embedding) identityOf(d *Dataset) string {
	var names []string
	if e.Checkpoint == "" {
		at := slices.IndexFunc(d.Columns, namesEachRow)
		if at < 0 || d.Mismatched {
			return d.identityByValues()
		}
		names = d.Columns[at].Values
	}
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %d", e.home, e.Title, d.Total)
	for _, name := range names {
		fmt.Fprintf(hash, " %q", name)
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}

// identityByValues reads only leading values, since --max_memory decides how many more are loaded.
func (d *Dataset) identityByValues() string {
	const leading = 1 << 18
	values := FloatBytes(d.matrix.Data[:min(len(d.matrix.Data), leading)])
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(values, " %d %d", d.Total, d.Dims)))
}

// namesEachRow reports whether a column's labels all differ, and do more than count the rows.
func namesEachRow(column sheet.Column) bool {
	seen, counts := make(map[string]bool, len(column.Values)), true
	for row, value := range column.Values {
		if seen[value] {
			return false
		}
		seen[value], counts = true, counts && (value == strconv.Itoa(row) || value == strconv.Itoa(row+1))
	}
	return !counts
}
