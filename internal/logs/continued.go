package logs

import (
	"fmt"
	"slices"
	"strings"

	"tbgo/internal/store/index"
	"tbgo/internal/store/series"
)

// continueCounts numbers the rows of a tracker's later start on from the earlier's. Offline, W&B counts from 0 at each start.
func (d *draft) continueCounts(memo *copyMemo) {
	if len(d.logs) < 2 || !d.tracked {
		return
	}
	var next int64
	var ended float64
	for i, l := range d.logs {
		if l.about().Launch == "" || !l.isMain() {
			continue
		}
		if shift := next; l.about().CountsCalls && shift > 0 && l.Start >= ended {
			d.logs[i].Log = recall(memo, fmt.Sprint("shifted by ", shift), []*Log{l.Log}, []*Log{l.Log}, func() *Log { return l.shifted(shift) })
		}
		for _, entry := range d.logs[i].Entries {
			if takesRowsStep(entry) {
				next = max(next, entry.Column.Last().Step+1)
			}
		}
		ended = max(ended, l.Latest)
	}
}

func takesRowsStep(entry *index.Entry) bool {
	return entry.Stepped() && !entry.Meta.OwnAxis && !entry.Final
}

func (l *Log) shifted(steps int64) *Log {
	return l.changed(func(entry *index.Entry) {
		if !takesRowsStep(entry) && !entry.Final {
			return
		}
		if points := pointsOf(entry); len(points) == entry.Column.Len() {
			for i := range points {
				points[i].Step += steps
			}
			entry.Column = *series.SpanOf(points).Column
		}
	})
}

// changed returns the log with a change made to a copy of each entry.
func (l *Log) changed(change func(*index.Entry)) *Log {
	indexed := *l.Log
	indexed.Entries = make([]*index.Entry, len(l.Entries))
	for i, entry := range l.Entries {
		indexed.Entries[i] = new(*entry)
		change(indexed.Entries[i])
	}
	slices.SortStableFunc(indexed.Entries, func(a, b *index.Entry) int { return strings.Compare(a.Tag, b.Tag) })
	return &Log{Log: &indexed, File: l.File, Fills: l.Fills, Copies: l.Copies}
}
