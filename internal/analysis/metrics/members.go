package metrics

import (
	"fmt"
	"slices"
)

// This file says how many of a group's runs stand behind each part of its line. Each Row has its N.

// Stretch is a part of a line.
type Stretch struct {
	Rows []Row
	// Fewer is set where some of a group's members have no value, since they ended, began later or went NaN.
	Fewer bool
}

// Stretches splits a line into the parts with all members and those with fewer. One with fewer includes the rows
// on either side of it, so that together they draw the whole line. A line that is no group's is one stretch.
func (l Line) Stretches() (all []Stretch) {
	fewer := func(at int) bool { return l.Rows[at].N < l.Members }
	for start, end := 0, 0; start < len(l.Rows); start = end {
		for end < len(l.Rows) && fewer(end) == fewer(start) {
			end++
		}
		if fewer(start) {
			all = append(all, Stretch{Rows: l.Rows[max(start-1, 0):min(end+1, len(l.Rows))], Fewer: true})
		} else {
			all = append(all, Stretch{Rows: l.Rows[start:end]})
		}
	}
	return all
}

// End returns the row that stands for a line's result: a run's last, and a group's last with the most members.
func (l Line) End() Row {
	end := l.Rows[len(l.Rows)-1]
	for _, row := range slices.Backward(l.Rows) {
		if l.Members > 0 && row.N > end.N {
			end = row
		}
	}
	return end
}

// DescribeN says how many runs a group's values rest on: "n = 3", "n = 1 to 3" or "n = 2 of 3". It is "" for a run.
func (l Line) DescribeN() string {
	if l.Members == 0 {
		return ""
	}
	most := l.End().N
	fewest := most
	for _, row := range l.Rows {
		if row.N > 0 {
			fewest = min(fewest, row.N)
		}
	}
	text := fmt.Sprintf("n = %d", fewest)
	if fewest < most {
		text += fmt.Sprintf(" to %d", most)
	}
	if most < l.Members {
		text += fmt.Sprintf(" of %d", l.Members)
	}
	return text
}
