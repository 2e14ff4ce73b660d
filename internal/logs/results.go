package logs

import (
	"fmt"
	"path"
	"slices"

	"tbgo/internal/store/index"
	"tbgo/internal/store/series"
	"tbgo/internal/writers"
	"tbgo/internal/writers/vocabulary"
)

// withResults gives files of final results to the training in their folder. Without one, they are a run by themselves.
func withResults(drafts, results []*draft, memo *copyMemo) []*draft {
	if len(results) == 0 {
		return drafts
	}
	homes := map[location]*draft{}
	for _, d := range drafts {
		if above := path.Dir(d.relative); writers.Any(func(w *writers.Writer) bool { return w.EventFolder == path.Base(above) }) {
			homes[location{d.root, path.Dir(above)}] = d // Their names sort by time.
		}
	}
	for _, d := range drafts {
		for _, l := range d.logs {
			if home := homes[l.location()]; l.isMain() && (home == nil || home.folder() != l.location()) {
				homes[l.location()] = d
			}
		}
	}
	for _, d := range drafts {
		homes[d.folder()] = d
	}
	for _, own := range results {
		home, files := homes[own.folder()], own.logs
		if home == nil {
			home, files, drafts = own, files[1:], append(drafts, own)
			home.logs = slices.Clone(home.logs[:1])
		}
		for _, l := range files {
			added := recall(memo, "results", []*Log{l.Log}, plainLogs(home.logs), func() *Log { return l.with(home.lackedOf(l.Log), true) })
			home.logs = append(home.logs, placedLog{Log: added, place: l.place})
		}
	}
	sortByName(drafts)
	return drafts
}

// lackedOf returns the results that the draft does not end with, at its last step.
func (d *draft) lackedOf(results *Log) (lacked []*index.Entry) {
	var step, reached int64
	last := map[string][]float64{}
	for _, l := range d.logs {
		reached = max(reached, l.Facts.Process.ReachedStep)
		for _, entry := range l.Entries {
			if key := vocabulary.MeaningOf(entry.Tag).Key; entry.Numbers && entry.Stepped() {
				// The Trainer's event files have train_loss as train/train_loss.
				for _, each := range []string{key, vocabulary.MeaningOf(path.Base(entry.Tag)).Key} {
					last[each] = append(last[each], entry.Column.Last().Value)
				}
				if !countsOwnSteps(entry.Tag) {
					step = max(step, entry.Column.Last().Step)
				}
			}
		}
	}
	if reached > 0 {
		step = reached
	}
	for _, entry := range results.Entries {
		p, own := entry.Column.Last(), *entry
		known := last[vocabulary.MeaningOf(entry.Tag).Key]
		if slices.ContainsFunc(known, func(value float64) bool { return sameValue(value, p.Value) }) || len(known) > 0 && isCounter(entry.Tag) {
			continue
		}
		if slices.ContainsFunc(d.logs, func(l placedLog) bool { return l.numbersOf(entry.Tag) != nil }) {
			own.Tag = fmt.Sprintf("%s (%s)", own.Tag, path.Base(results.File.Path))
		}
		p.Step = step
		own.Column = *series.SortedSpan([]series.Point{p}).Column
		lacked = append(lacked, &own)
	}
	return lacked
}

// spellAsEvents gives a Trainer's state the names of its event files, if another of the board's trainings has those. They then share their charts.
func spellAsEvents(drafts []*draft, memo *copyMemo) {
	hasEvents := map[*writers.Writer]bool{}
	for _, d := range drafts {
		w := d.logs[0].about().Standing.Writer()
		if w == nil || w.EventTag == nil {
			continue
		}
		if _, known := hasEvents[w]; !known {
			hasEvents[w] = slices.ContainsFunc(drafts, func(other *draft) bool {
				return other.logs[0].about().Standing.Writer() != w && other.logs[0].numbersOf(w.EventTag("epoch")) != nil
			})
		}
		for i := 0; hasEvents[w] && i < len(d.logs); i++ {
			l := d.logs[i]
			d.logs[i].Log = recall(memo, "as events", []*Log{l.Log}, []*Log{l.Log}, func() *Log {
				return l.changed(func(entry *index.Entry) {
					if entry.Numbers {
						entry.Tag = w.EventTag(entry.Tag)
					}
				})
			})
		}
	}
}
