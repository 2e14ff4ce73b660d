package logs

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"tbgo/internal/format"
	"tbgo/internal/format/joblog"
	"tbgo/internal/format/printed"
)

// A printed log is a run only if its training has no other log. docs/rules.md states when it has.

// IsPrinted reports whether the file is read as a program's printed output.
func (f *File) IsPrinted() bool {
	_, is := f.Format.(printed.Format)
	return is
}

// IsPrinted reports whether its curves were read from printed output.
func (r *Part) IsPrinted() bool { return r.Logs[0].File.IsPrinted() }

// IsReadByPattern reports whether one of the user's patterns gave some of its curves.
func (r *Part) IsReadByPattern() bool { return slices.ContainsFunc(r.Logs, (*Log).byPattern) }

func (l *Log) byPattern() bool { return l.about().ByPattern }

// PrintedFile is a text that is read for curves, whether or not it has any.
type PrintedFile struct {
	*File
	// Name is its path, as runs are named. Root is the directory through which the board reaches it.
	Name, Root string
	// Relative is its folder, below the Root.
	Relative string
}

// PrintedFiles returns them by name. A redacted snapshot has none.
func (s *Snapshot) PrintedFiles() (files []PrintedFile) {
	for _, place := range cmp.Or(s.found, new(Findings)).Places {
		for _, file := range place.Files {
			if file.IsPrinted() {
				name := place.Root.nameOf(format.EscapeInvalid(path.Join(place.Relative, path.Base(file.Path))))
				files = append(files, PrintedFile{File: file, Name: name, Root: place.Root.Path, Relative: place.Relative})
			}
		}
	}
	return files
}

// HasPrintedFiles is a quicker way to ask whether there are any PrintedFiles.
func (s *Snapshot) HasPrintedFiles() bool {
	return s.found != nil && slices.ContainsFunc(s.found.Places, func(place Place) bool { return slices.ContainsFunc(place.Files, (*File).IsPrinted) })
}

func (d *draft) isJobOutput() bool {
	name, isOutput := joblog.ParseName(path.Base(d.logs[0].File.Path))
	return isOutput && (!name.Doubtful || len(name.Job) >= joblog.DistinctID)
}

// hasCurves is false of a run that has only settings, media or single results.
func (d *draft) hasCurves() bool {
	return slices.ContainsFunc(d.logs, func(l placedLog) bool { return len(curvesOf(l.Log, 1)) > 0 })
}

// withPrinted adds the printed logs that repeat no other to the drafts.
func withPrinted(drafts, all []*draft, choices FormatChoices, memo *copyMemo) []*draft {
	if len(all) == 0 {
		return drafts
	}
	var files, outputs []*draft
	for _, d := range all {
		for _, each := range d.byProgram(memo) {
			if each.isJobOutput() {
				outputs = append(outputs, each)
			} else {
				files = append(files, each)
			}
		}
	}
	taken := make(map[string]bool, len(drafts)+len(all))
	for _, d := range drafts {
		taken[d.name] = true
	}
	// A job's output may in turn repeat the log that its script wrote.
	for _, group := range [][]*draft{files, outputs} {
		if len(group) == 0 {
			continue
		}
		originals := newOriginals(drafts, group, memo)
		for _, d := range group {
			if originals.repeatedBy(d, choices) {
				continue
			}
			for l := d.logs[0]; taken[d.name]; {
				own := d.below(path.Base(l.File.Path))
				own.logs, d = d.logs, own
			}
			drafts, taken[d.name] = append(drafts, d), true
		}
	}
	sortByName(drafts)
	return drafts
}

// byProgram divides the printed logs of one place. A job's output and its errors stay together, unless one repeats the other.
func (d *draft) byProgram(memo *copyMemo) (each []*draft) {
	if len(d.logs) == 1 {
		return []*draft{d}
	}
	slices.SortStableFunc(d.logs, func(a, b placedLog) int { return len(b.Entries) - len(a.Entries) })
	for _, l := range d.logs {
		own := *d
		own.logs = []placedLog{l}
		at := slices.IndexFunc(each, func(other *draft) bool { return other.isJobOutput() && own.isJobOutput() })
		if at < 0 {
			each = append(each, &own)
		} else if !memo.repeats(&own, each[at]) {
			each[at].logs = append(each[at].logs, l)
		}
	}
	return each
}

// originals finds the runs that printed logs repeat.
type originals struct {
	memo *copyMemo
	// at has the runs whose logs name a place, and within those that lie in a folder or below it.
	at, within map[location][]*draft
	// printedIn counts the printed logs of each folder.
	printedIn map[location]int
	values    *valueIndex
}

func newOriginals(drafts, group []*draft, memo *copyMemo) *originals {
	o := &originals{memo: memo, at: map[location][]*draft{}, within: map[location][]*draft{}, printedIn: map[location]int{}}
	drafts = slices.DeleteFunc(slices.Clone(drafts), func(d *draft) bool { return !d.hasCurves() })
	add := func(index map[location][]*draft, place location, d *draft) {
		if known := index[place]; len(known) == 0 || known[len(known)-1] != d {
			index[place] = append(known, d)
		}
	}
	for _, d := range drafts {
		for _, l := range d.logs {
			if !l.isMain() || l.File.IsPrinted() {
				continue
			}
			add(o.at, l.location(), d)
			for dir, done := l.place.Relative, false; !done; dir = path.Dir(dir) {
				add(o.within, location{d.root, dir}, d)
				done = dir == "."
			}
		}
	}
	for _, d := range group {
		o.printedIn[location{d.root, d.logs[0].place.Relative}]++
	}
	o.values = newValueIndex(drafts, len(group))
	return o
}

// location is the place that it names.
func (l placedLog) location() location {
	return location{l.place.Root, path.Join(".", path.Join("/", l.place.Relative, l.Place))}
}

// fitsOf returns the runs that a printed log may repeat.
func (o *originals) fitsOf(d *draft) (found []*draft, source Evidence, why string) {
	l := d.logs[0]
	if found = o.at[d.folder()]; len(found) > 0 && !d.isJobOutput() {
		return found, Recorded, "It was printed into the run's own folder."
	}
	found = slices.DeleteFunc(o.values.candidatesFor(d), func(other *draft) bool { return !o.memo.repeats(d, other) })
	if len(found) > 0 {
		return found, Guessed, "It prints the run's own values."
	}
	folder := location{d.root, l.place.Relative}
	if found = o.at[folder]; len(found) == 1 && (o.printedIn[folder] == 1 || printed.HasOwnName(l.File.Path) || !d.isJobOutput() && strings.Contains(path.Base(l.File.Path), "rank")) {
		return found, Convention, "It was printed into the run's own folder."
	}
	if d.isJobOutput() || o.printedIn[folder] > 1 {
		return nil, "", ""
	}
	// Programs keep their text beside the folders of their other logs, or in a sibling of those.
	if base := path.Base(folder.relative); len(o.within[folder]) == 0 && (base == "log" || base == "logs") {
		folder.relative = path.Dir(folder.relative)
	}
	const mostParts = 4
	if found = o.within[folder]; len(found) <= mostParts && (printed.HasOwnName(l.File.Path) || len(found) == 1) &&
		slices.ContainsFunc(found, func(other *draft) bool { return other.endedWith(l.File) }) {
		return found, Convention, "It is the one printed log beside the run's folder, and they ended together."
	}
	return nil, "", ""
}

func (d *draft) endedWith(file *File) bool {
	const within = 3600
	return slices.ContainsFunc(d.logs, func(l placedLog) bool { return l.File.ModTime.Sub(file.ModTime).Abs().Seconds() < within })
}

// repeatedBy reports whether a printed log only repeats some run, and notes that on the run. One that a pattern reads was asked for.
func (o *originals) repeatedBy(d *draft, choices FormatChoices) (repeats bool) {
	if slices.ContainsFunc(d.logs, placedLog.byPattern) {
		return false
	}
	found, evidence, why := o.fitsOf(d)
	if len(found) == 0 {
		return false
	}
	l := d.logs[0]
	note := Copy{Key: keyOf(plainLogs(d.logs)), File: l.typedPath(), Merged: true, Source: evidence, Why: why}
	for _, home := range found {
		if len(choices) == 0 {
			break
		}
		if merged, chosen := choices[keyOf(plainLogs(home.logs))][note.Key]; chosen {
			note.Merged, note.Source = note.Merged && merged, Chosen
		}
	}
	for _, home := range found {
		home.copies = append(home.copies, note)
	}
	return note.Merged
}
