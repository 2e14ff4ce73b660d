package index

import (
	"slices"
	"strings"
	"unique"

	"tbgo/internal/format"
	"tbgo/internal/store/series"
)

// fileSink takes the records of one pass through a file. It never changes the index that it continues.
type fileSink struct {
	packer  *series.Packer
	logs    []*logSink
	byPlace map[string]*logSink
	// withOpenSettings are the logs whose settings are in maps, the oldest first.
	withOpenSettings   []*logSink
	entries            int
	refused, refusedAt int64
	// about spares each UpdateAbout an allocation.
	about format.About
}

type logSink struct {
	file *fileSink
	// log is the latest that was handed out, or else the one that is continued.
	log *Log
	// next holds what will differ in the next one, apart from the columns.
	next      Log
	ownsFacts bool

	columns []*columnSink
	byTag   map[string][]*columnSink
	// finals are those that no log has yet.
	finals map[format.ColumnKey]series.Point
	// removed are the tags whose final values the log is to lose.
	removed map[string]bool
	// settings are nil until some are added, and then hold the log's own too.
	settings        []format.Settings
	settingsChanged bool
}

type columnSink struct {
	// Each point sets changed, which so shares a cache line with the builder's first field.
	changed bool
	builder series.Builder
	samples int
	entry   *Entry
	isNew   bool // no log has it yet
}

func newFileSink(store *series.Store, base *File) *fileSink {
	s := &fileSink{packer: store.NewPacker(), byPlace: map[string]*logSink{}, refused: base.Refused, refusedAt: base.RefusedAt}
	for _, log := range base.Logs {
		s.add(log)
	}
	return s
}

func (s *fileSink) add(log *Log) *logSink {
	added := &logSink{file: s, log: log, next: *log}
	s.logs = append(s.logs, added)
	s.byPlace[log.Place] = added
	s.entries += len(log.Entries)
	return added
}

func (s *fileSink) Run(place string) format.RunSink {
	if known := s.byPlace[place]; known != nil {
		return known
	}
	return s.add(&Log{Place: place, Facts: &noFacts})
}

func (s *fileSink) release() {
	for _, log := range s.logs {
		for _, c := range log.columns {
			c.builder.Release()
		}
	}
}

func (s *logSink) FirstKind(tag string) format.Kind {
	if earlier := s.log.EntriesOf(tag); len(earlier) > 0 {
		return earlier[0].Kind
	}
	if added := s.byTag[tag]; len(added) > 0 {
		return added[0].entry.Kind
	}
	return format.Unknown
}

// LostError means that the earlier index can no longer be read, and must be dropped.
type LostError struct{ error }

func (s *logSink) Column(key format.ColumnKey, meta format.Meta, offset int64) (_ format.Column, isNew bool, err error) {
	earlier := s.log.EntriesOf(key.Tag)
	kinds := len(earlier)
	for _, c := range s.byTag[key.Tag] {
		if c.entry.ColumnKey == key {
			return c, false, nil
		}
		if c.isNew {
			kinds++
		}
	}
	c := new(columnSink)
	switch at := slices.IndexFunc(earlier, func(entry *Entry) bool { return entry.ColumnKey == key && !entry.Final }); {
	case at >= 0:
		c.entry, c.samples = earlier[at], earlier[at].Samples
	case len(key.Tag) > MaxTagLength || len(key.Kind) > MaxTagLength || s.file.entries >= MaxEntries || kinds >= maxKindsOfTag:
		if s.file.refused == 0 {
			s.file.refusedAt = offset
		}
		s.file.refused++
		return nil, false, nil
	default:
		c.entry, c.isNew = newEntry(key, meta), true
		s.file.entries++
	}
	if err := c.builder.Resume(s.file.packer, &c.entry.Column); err != nil {
		return nil, false, &LostError{err}
	}
	if s.byTag == nil {
		s.byTag = map[string][]*columnSink{}
	}
	s.columns = append(s.columns, c)
	s.byTag[c.entry.Tag] = append(s.byTag[c.entry.Tag], c)
	return c, c.isNew, nil
}

var noMeta format.Meta

// newEntry lets the files of a sweep share their tags' text.
func newEntry(key format.ColumnKey, meta format.Meta) *Entry {
	intern := func(text string) string { return unique.Make(text).Value() }
	entry := &Entry{ColumnKey: format.ColumnKey{Tag: intern(key.Tag), Kind: format.Kind(intern(string(key.Kind))), Numbers: key.Numbers}, Meta: &noMeta}
	if meta != noMeta {
		entry.Meta = &format.Meta{DisplayName: intern(meta.DisplayName), Description: intern(meta.Description), Mesh: meta.Mesh, System: meta.System, OwnAxis: meta.OwnAxis}
	}
	return entry
}

func (c *columnSink) AddNumber(step int64, wall, value float64) {
	c.builder.Append(series.Point{Step: step, Wall: wall, Value: value})
	c.changed = true
}

func (c *columnSink) AddRef(step int64, wall float64, ref format.Ref) {
	c.samples = max(c.samples, ref.Samples())
	c.AddNumber(step, wall, ref.Float())
}

func (s *logSink) SetPeriod(start, latest float64) { s.next.Start, s.next.Latest = start, latest }
func (s *logSink) Period() (start, latest float64) { return s.next.Start, s.next.Latest }
func (s *logSink) SetClockless()                   { s.next.Clockless = true }

// facts returns facts that no log holds yet.
func (s *logSink) facts() *Facts {
	if !s.ownsFacts {
		old := s.next.Facts
		s.next.Facts = &Facts{
			Settings: old.Settings, Trials: slices.Clip(old.Trials), Sweeps: slices.Clip(old.Sweeps),
			Marks: slices.Clip(old.Marks), Objectives: old.Objectives, Problems: slices.Clip(old.Problems), Process: old.Process, About: old.About,
		}
		s.ownsFacts = true
	}
	return s.next.Facts
}

func (s *logSink) UpdateAbout(change func(*format.About)) {
	about := &s.file.about
	*about = s.next.Facts.About
	if change(about); *about != s.next.Facts.About {
		s.facts().About = *about
	}
}

func (s *logSink) UpdateProcess(change func(*format.Process)) {
	process := s.next.Facts.Process
	if change(&process); process != s.next.Facts.Process {
		s.facts().Process = process
	}
}

func (s *logSink) AddTrial(trial format.Trial) { s.facts().Trials = append(s.facts().Trials, trial) }

func (s *logSink) AddMark(mark format.Mark) {
	mark.BeforeAnyPoint = !slices.ContainsFunc(s.log.Entries, func(entry *Entry) bool { return entry.Kind.Stepped() }) &&
		!slices.ContainsFunc(s.columns, func(c *columnSink) bool { return c.entry.Kind.Stepped() })
	s.facts().Marks = append(s.facts().Marks, mark)
}

func (s *logSink) AddSweep(sweep format.EncodedSweep) {
	if known := s.next.Facts.Sweeps; len(known) == 0 || known[len(known)-1] != sweep {
		s.facts().Sweeps = append(s.facts().Sweeps, sweep)
	}
}

func (s *logSink) AddObjective(added format.Objective) {
	others := slices.DeleteFunc(slices.Clone(s.next.Facts.Objectives), func(known format.Objective) bool { return known.Tag == added.Tag })
	if len(others) < format.MaxObjectives {
		s.facts().Objectives = append(others, added)
	}
}

func (s *logSink) AddProblem(problem format.Problem) {
	if len(s.next.Facts.Problems) < format.MaxProblemsOfFile {
		s.facts().Problems = append(s.facts().Problems, problem)
	}
}

// snapshot returns the logs so far. Logs and entries without new records keep their identity.
// With growing set, more points are expected.
func (s *fileSink) snapshot(growing bool) []*Log {
	logs := make([]*Log, len(s.logs))
	for i, log := range s.logs {
		logs[i] = log.snapshot(growing)
	}
	s.packer.Flush()
	return logs
}

func (s *logSink) snapshot(growing bool) *Log {
	s.settleSettings()
	old, next := s.log, s.next
	changed := len(s.finals)+len(s.removed) > 0 || slices.ContainsFunc(s.columns, func(c *columnSink) bool { return c.changed })
	if !changed && !s.ownsFacts && next.Start == old.Start && next.Latest == old.Latest && next.Clockless == old.Clockless {
		return old
	}
	next.Entries = slices.Clone(old.Entries)
	for _, c := range s.columns {
		if !c.changed {
			continue
		}
		if c.isNew {
			next.Entries = append(next.Entries, c.entry)
		} else {
			first := old.firstOf(c.entry.Tag)
			at := first + slices.Index(old.Entries[first:], c.entry)
			c.entry = new(*c.entry)
			next.Entries[at] = c.entry
		}
		c.entry.Samples, c.entry.Column = c.samples, c.builder.Column(growing)
		c.changed, c.isNew = false, false
	}
	if len(next.Entries) > len(old.Entries) {
		slices.SortStableFunc(next.Entries, func(a, b *Entry) int { return strings.Compare(a.Tag, b.Tag) })
	}
	s.settleFinals(&next)
	s.log, s.ownsFacts = &next, false
	return s.log
}
