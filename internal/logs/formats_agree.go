package logs

import (
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"tbgo/internal/format/setting"
	"tbgo/internal/source"
	"tbgo/internal/store/index"
	"tbgo/internal/store/series"
	"tbgo/internal/writers"
	"tbgo/internal/writers/vocabulary"
)

// This file weighs whether a record and a draft are one training.

const (
	// leastEqual is how many measured values must be equal, and leastShare what share of each log they must be.
	leastEqual, leastShare = 3, 0.8
	// clockSlack is by how many seconds two records of one training may miss each other.
	clockSlack = 1
	// A log is still growing for growingFor seconds after its last sign. Writers flush every two minutes by default.
	growingFor = 180
)

// agreement is how the numbers of a record and a draft compare.
type agreement struct {
	// equal is the most points that one measured tag has in both, and share what part of the longer series they are.
	equal int
	share float64
	// holdsEnd is set if that tag's last point in the record is among them.
	holdsEnd bool
	// differs is set if some tag has different values in the two.
	differs bool
}

// isMeasured reports whether equal values of an entry speak for equal trainings.
func isMeasured(entry *index.Entry) bool {
	if !entry.Numbers || entry.Meta.System || entry.Final {
		return false
	}
	first, last := entry.Column.First().Value, entry.Column.Last().Value
	isCount := first == math.Trunc(first) && last == math.Trunc(last)
	return !isCount && (first != last || entry.Column.Len() == 1) && !vocabulary.MeaningOf(entry.Tag).IsPlanned
}

func compareNumbers(logs []placedLog, d *draft, c *comparer) (a agreement) {
	type tally struct {
		equal, own, other int
		holdsEnd          bool
	}
	finder, tallies := newEntryFinder(d), map[string]tally{}
	for _, l := range logs {
		for _, entry := range l.Entries {
			namesakes := finder.byTag[entry.Tag]
			if !isMeasured(entry) {
				a.differs = a.differs || slices.ContainsFunc(namesakes, func(other *index.Entry) bool { return plansDiffer(entry, other) })
				continue
			}
			t, twins := tallies[entry.Tag], finder.twinsOf(entry, c)
			t.own, t.holdsEnd = t.own+entry.Column.Len(), false
			for _, twin := range twins {
				t.equal, t.other = t.equal+twin.Len(), 0
				t.holdsEnd = t.holdsEnd || twin.To == entry.Column.Len()
				for _, other := range finder.byTag[twin.entry.Tag] {
					t.other += other.Column.Len()
				}
			}
			tallies[entry.Tag] = t
			a.differs = a.differs || len(namesakes) > 0 && !slices.ContainsFunc(twins, func(t twin) bool { return t.whole })
		}
	}
	for _, tag := range slices.Sorted(maps.Keys(tallies)) {
		if t := tallies[tag]; t.equal > a.equal {
			a.equal, a.share, a.holdsEnd = t.equal, float64(t.equal)/float64(max(t.own, t.other)), t.holdsEnd
		}
	}
	return a
}

// plansDiffer reports whether a schedule, such as the learning rate's, has different values at the first or last step of both.
func plansDiffer(a, b *index.Entry) bool {
	differ := func(p, q series.Point) bool {
		return p.Step == q.Step && !sameValue(p.Value, q.Value) && !sameValue(q.Value, p.Value)
	}
	return a.Numbers && b.Numbers && a.Stepped() && !a.Final && !isCounter(a.Tag) &&
		(differ(a.Column.First(), b.Column.First()) || differ(a.Column.Last(), b.Column.Last()))
}

// lastSignOf returns when logs were last written: by their clocks, or else by their files' times.
func lastSignOf(logs []placedLog) (wall float64) {
	for _, l := range logs {
		if l.Clockless {
			wall = max(wall, float64(l.File.ModTime.Unix()))
		} else {
			wall = max(wall, l.Latest)
		}
	}
	return wall
}

func (m *formatMerger) isGrowing(logs []placedLog) bool {
	return math.Abs(m.now-lastSignOf(logs)) < growingFor
}

// couldBeConcurrent is false if one ended before the other began. A program that is run twice can write the same
// numbers twice, but not at the same time. A copied file is younger than its last row, but never older.
func couldBeConcurrent(a, b []placedLog) bool {
	follows := func(first, second []placedLog) bool {
		start, _ := periodOf(plainLogs(second))
		return start > lastSignOf(first)+clockSlack
	}
	return !follows(a, b) && !follows(b, a)
}

// weigh reports whether nothing speaks against two being one training, and how much speaks for it.
func (m *formatMerger) weigh(r *record, d *draft) (found fit, fits bool) {
	if !couldBeConcurrent(r.logs, d.logs) {
		return found, false
	}
	a := m.memo.agreementOf(r.logs, d, &m.comparer)
	least := leastEqual
	if r.folder() == d.folder() || d.liesBelow(r.folder()) {
		least = 1
	}
	if a.differs || a.equal < least || recordsDisagree(r.logs, d.logs) || m.configurations.disagree(r.logs[0].place, d.logs[0].place) {
		return found, false
	}
	found = fit{draft: d, source: Guessed, why: "They have the same values at the same steps, and no id, time or setting disagrees."}
	if r.logs[0].about().Revision > 0 && a.holdsEnd && namesOutputFolder(d.logs, r.origin) {
		return fit{draft: d, source: Recorded, why: "Its settings name the other's folder as their output, and their values agree."}, true
	}
	if a.share < leastShare && (!m.isGrowing(r.logs) || !m.isGrowing(d.logs)) {
		found.likely, found.why = true, "They begin with the same values, but one is much longer. Two trainings with one seed do that too."
	}
	return found, true
}

// namesOutputFolder goes by the last name in the path, since the folder may have moved.
func namesOutputFolder(logs []placedLog, output *draft) bool {
	name := path.Base(source.Join(output.root.Path, output.relative))
	for key, value := range loggedSettings(logs).All() {
		if folder, _ := value.(string); writers.KindOfSetting(key) == writers.OutputFolder && path.Base(folder) == name {
			return true
		}
	}
	return false
}

// recordsDisagree compares what two formats recorded of their id, their job and their settings. Texts are left out, since
// each tracker spells them its own way.
func recordsDisagree(mine, theirs []placedLog) bool {
	for _, l := range mine {
		own := l.about()
		isAnotherRun := func(other placedLog) bool {
			return other.about().ID != "" && other.about().ID != own.ID && other.about().Standing.Tracker() == own.Standing.Tracker()
		}
		if own.ID != "" && l.isMain() && slices.ContainsFunc(theirs, isAnotherRun) {
			return true
		}
	}
	jobsOf := func(logs []placedLog) (ids []string) {
		for _, l := range logs {
			if id := l.Facts.Process.JobID; id != "" {
				ids = append(ids, id)
			}
		}
		return ids
	}
	a, b := jobsOf(mine), jobsOf(theirs)
	if a != nil && b != nil && !slices.ContainsFunc(a, func(id string) bool { return slices.Contains(b, id) }) {
		return true
	}
	others := loggedSettings(theirs)
	for key, value := range loggedSettings(mine).All() {
		x, isNumber := value.(float64)
		y, isOtherNumber := others.Get(key).(float64)
		if isNumber && isOtherNumber && !sameValue(x, y) && !writers.KindOfSetting(key).IsIncidental() {
			return true
		}
	}
	return false
}

func loggedSettings(logs []placedLog) setting.Values {
	part := Part{Logs: plainLogs(logs)}
	sources := part.loggedSources()
	if calls := part.Calls(); len(calls) == 1 {
		sources = append(sources, Source{Values: calls[0].Values})
	}
	return MergeSources(sources)
}

// configurations holds the side files of folders, by their real paths.
type configurations map[string][]*SideFile

func configurationsOf(places []Place) configurations {
	all := configurations{}
	for _, place := range places {
		if len(place.SideFiles) > 0 {
			all[place.RealPath] = place.SideFiles
		}
	}
	return all
}

// disagree reports whether two places disagree in a configuration file of one name, at the same height above each.
func (c configurations) disagree(first, second *Place) bool {
	parent := func(dir string) string { return dir[:max(strings.LastIndexByte(dir, '/'), 0)] } // It may be a URL.
	for a, b := first.RealPath, second.RealPath; a != "" && b != ""; a, b = parent(a), parent(b) {
		if source.Within(a, b) || source.Within(b, a) {
			return false // A checkpoint's configuration may differ from its own run's.
		}
		inner := func(name string) bool { return filesDisagree(c[a+"/"+name], c[b+"/"+name]) }
		if filesDisagree(c[a], c[b]) || slices.ContainsFunc(writers.SettingsFolders, inner) {
			return true
		}
	}
	return false
}

// filesDisagree passes over a key that only one has, since Lightning's loggers save their settings at different moments.
// Two logs of one start name the same checkpoint, though each may name its own folder.
func filesDisagree(mine, theirs []*SideFile) bool {
	others := &Folder{Files: theirs}
	for _, file := range mine {
		other := others.File(file.Name)
		if other == nil {
			continue
		}
		for key, value := range file.Settings.All() {
			if second, has := other.Settings.Lookup(key); has && value != second && writers.KindOfSetting(key) < writers.OutputFolder {
				return true
			}
		}
	}
	return false
}
