package logs

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
	"sync/atomic"

	"tbgo/internal/format"
	"tbgo/internal/store/index"
)

// content is what a run's logs hold together.
type content struct {
	logs     []*Log
	series   []*Series
	kinds    []format.Kind
	shape    uint64
	problems []format.Problem
	// edition is shared by contents whose logs repeat each other.
	edition uint64

	history lazy[history]
	status  lazy[Status]
	course  lazy[Course]
	key     lazy[string]
	// These are of the part whose content it is.
	correctedLogs lazy[[]*Log]
	corrected     lazy[Part]
}

var editions atomic.Uint64

// part is one log's share of a series.
type part struct {
	entry *index.Entry
	log   *Log
}

// newContent may reuse the run's previous content, which may be nil.
func newContent(logs []*Log, previous *content) *content {
	if previous != nil && len(previous.problems) == 0 && slices.EqualFunc(logs, previous.logs, onlyGrew) {
		return previous.grown(logs)
	}
	c := &content{logs: logs, edition: editions.Add(1)}
	var parts []part
	for _, log := range logs {
		parts = slices.Grow(parts, len(log.Entries))
		for _, entry := range log.Entries {
			parts = append(parts, part{entry: entry, log: log})
		}
	}
	if len(logs) > 1 {
		slices.SortStableFunc(parts, func(a, b part) int { return strings.Compare(a.entry.Tag, b.entry.Tag) })
	}
	for len(parts) > 0 {
		count := 1
		for count < len(parts) && parts[count].entry.Tag == parts[0].entry.Tag {
			count++
		}
		c.addTag(parts[:count])
		parts = parts[count:]
	}
	return c
}

// onlyGrew reports whether a log has the series that it had, with no newer point gone.
func onlyGrew(log, earlier *Log) bool {
	return log == earlier || log.File.Path == earlier.File.Path && slices.EqualFunc(log.Entries, earlier.Entries, func(a, b *index.Entry) bool {
		return a == b || a.ColumnKey == b.ColumnKey && a.Meta == b.Meta && a.Samples == b.Samples && a.Column.Last().Wall > b.Column.Last().Wall
	})
}

// grown is the content of logs that only grew. Its cost follows the logs that changed, however many the run has.
func (c *content) grown(logs []*Log) *content {
	next := &content{logs: logs, series: make([]*Series, len(c.series)), kinds: c.kinds, shape: c.shape, edition: editions.Add(1)}
	var changed []int
	for i, log := range logs {
		if log != c.logs[i] {
			changed = append(changed, i)
		}
	}
	all := make([]Series, len(c.series))
	for i, earlier := range c.series {
		s := &all[i]
		s.description, s.content = earlier.description, next
		for _, at := range changed {
			for _, entry := range logs[at].EntriesOf(s.Tag) {
				if s.holds(entry) {
					s.offerNewest(entry, at)
				}
			}
		}
		next.series[i] = s
	}
	// A commit to a database gives each of its runs a new log, and most of them nothing else.
	if !slices.EqualFunc(logs, c.logs, (*Log).repeats) {
		return next
	}
	next.status.known.Store(c.status.known.Load())
	next.course.known.Store(c.course.known.Load())
	if slices.EqualFunc(logs, c.logs, func(l, was *Log) bool { return l.Facts == was.Facts && l.File.Identity == was.File.Identity }) {
		next.edition = c.edition
		next.key.known.Store(c.key.known.Load())
		if corrected := c.correctedLogs.known.Load(); corrected != nil && slices.Equal(*corrected, c.logs) {
			next.correctedLogs.known.Store(&logs)
		}
	}
	return next
}

// repeats reports whether the log differs from an earlier one only in its file's version, whose time it does not use.
func (l *Log) repeats(was *Log) bool {
	return l == was || !l.Clockless && !was.Clockless && l.Fills == was.Fills && l.Start == was.Start && l.Latest == was.Latest && slices.Equal(l.Entries, was.Entries) &&
		slices.Equal(l.Facts.Marks, was.Facts.Marks) && l.Facts.Process == was.Facts.Process && l.Facts.About == was.Facts.About
}

// addTag settles the kinds of one tag's parts. A tag that was used for several kinds has a series for each.
func (c *content) addTag(parts []part) {
	inherited := format.Unknown
	for _, p := range parts {
		inherited = cmp.Or(inherited, p.entry.Kind)
	}
	inherited = cmp.Or(inherited, format.Scalars) // a lone number needs no metadata to be drawn
	first, logAt := len(c.series), 0
	for _, p := range parts {
		for c.logs[logAt] != p.log {
			logAt++
		}
		kind := cmp.Or(p.entry.Kind, inherited)
		if (kind == format.Scalars) != p.entry.Numbers {
			if len(c.problems) < format.MaxProblemsOfFile {
				c.problems = append(c.problems, misfitProblem(p))
			}
			continue
		}
		at := slices.IndexFunc(c.series[first:], func(s *Series) bool { return s.Kind == kind })
		if at < 0 {
			at = len(c.series) - first
			c.series = append(c.series, &Series{content: c, description: description{Tag: p.entry.Tag, Kind: kind, takesUnknown: kind == inherited}})
		}
		c.series[first+at].describeBy(p.entry, logAt)
	}
	slices.SortFunc(c.series[first:], func(a, b *Series) int { return cmp.Compare(a.Kind, b.Kind) })
	for _, s := range c.series[first:] {
		if !slices.Contains(c.kinds, s.Kind) {
			c.kinds = append(c.kinds, s.Kind)
		}
		c.shape += maphash.String(hashSeed, s.Tag) * (maphash.String(hashSeed, string(s.Kind)) | 1) * uint64(2*s.Samples+1)
	}
}

func misfitProblem(p part) format.Problem {
	problem := format.Problem{
		Path:   p.log.File.Path,
		Cause:  fmt.Sprintf("Values of the tag %q are not shown: they do not have the form of its kind.", p.entry.Tag),
		Remedy: "Log one number for a scalar, and use a tag for one kind of data.",
	}
	if p.entry.Kind == format.Unknown {
		problem.Cause = fmt.Sprintf("Values of the tag %q are not shown: they are tensors without metadata.", p.entry.Tag)
		problem.Remedy = "If the run's first event file is missing, restore it: it holds the metadata."
	}
	if !p.entry.Numbers {
		problem.Offset = format.RefOf(p.entry.Column.First().Value).Offset()
	}
	return problem
}
