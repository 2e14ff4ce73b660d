package watch

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash/maphash"
	"math"
	"path"
	"slices"
	"strings"

	"tbgo/internal/format/tfevent"
	"tbgo/internal/store/index"
)

// content is the merge of one folder's files, shared by every run that shows the folder.
type content struct {
	files    []*index.File
	series   []*Series
	kinds    []tfevent.Kind
	status   Status
	key      string
	shape    uint64
	problems []Problem

	outdated bool // guarded by the library's lock
}

func (c *content) outdate() *content {
	if c != nil {
		c.outdated = true
	}
	return c
}

// part is one file's share of a series.
type part struct {
	entry *index.Entry
	path  string
}

func newContent(files []*eventFile, previous *content) *content {
	c := new(content)
	var parts []part
	for _, file := range files {
		if file.index == nil {
			continue
		}
		c.files = append(c.files, file.index)
		if c.key == "" && file.index.End > 0 {
			sum := sha256.Sum256(fmt.Appendf(nil, "%s\x00%08x", path.Base(file.path), file.index.FirstSum))
			c.key = hex.EncodeToString(sum[:8])
		}
		parts = slices.Grow(parts, len(file.index.Entries))
		for _, entry := range file.index.Entries {
			parts = append(parts, part{entry, file.path})
		}
		if start := file.index.Start; start > 0 && (c.status.Start == 0 || start < c.status.Start) {
			c.status.Start = start
		}
		c.status.Latest = max(c.status.Latest, file.index.Latest)
	}
	if len(c.files) > 1 {
		slices.SortStableFunc(parts, func(a, b part) int { return strings.Compare(a.entry.Tag, b.entry.Tag) })
	}
	var earlier []*Series
	if previous != nil {
		earlier = previous.series
	}
	for len(parts) > 0 {
		count := 1
		for count < len(parts) && parts[count].entry.Tag == parts[0].entry.Tag {
			count++
		}
		c.addTag(parts[:count], earlier)
		parts = parts[count:]
	}
	return c
}

// addTag settles the kinds of one tag's parts. A tag that was used for several kinds has a series for each.
func (c *content) addTag(parts []part, earlier []*Series) {
	inherited := tfevent.Unknown
	for _, p := range parts {
		inherited = cmp.Or(inherited, p.entry.Kind)
	}
	if inherited == tfevent.Unknown {
		inherited = tfevent.Scalars // a lone number needs no metadata to be drawn
	}
	kindOf := func(p part) tfevent.Kind { return cmp.Or(p.entry.Kind, inherited) }
	parts = slices.DeleteFunc(parts, func(p part) bool {
		misfit := (kindOf(p) == tfevent.Scalars) != p.entry.Numbers
		if misfit && len(c.problems) < maxProblemsOfFile {
			c.problems = append(c.problems, misfitProblem(p))
		}
		return misfit
	})
	slices.SortStableFunc(parts, func(a, b part) int { return cmp.Compare(kindOf(a), kindOf(b)) })
	for len(parts) > 0 {
		kind, count := kindOf(parts[0]), 1
		for count < len(parts) && kindOf(parts[count]) == kind {
			count++
		}
		s := findSeries(earlier, kind, parts[0].entry.Tag)
		if s == nil || !slices.Equal(s.parts, parts[:count]) {
			s = newSeries(kind, slices.Clone(parts[:count]))
		}
		c.add(s)
		parts = parts[count:]
	}
}

func misfitProblem(p part) Problem {
	problem := Problem{
		Path:   p.path,
		Cause:  fmt.Sprintf("Values of the tag %q are not shown: they do not have the form of its kind.", p.entry.Tag),
		Remedy: "Log one number for a scalar, and use a tag for one kind of data.",
	}
	if p.entry.Kind == tfevent.Unknown {
		problem.Cause = fmt.Sprintf("Values of the tag %q are not shown: they are tensors without metadata.", p.entry.Tag)
		problem.Remedy = "If the run's first event file is missing, restore it: it holds the metadata."
	}
	if !p.entry.Numbers {
		problem.Offset = index.RefOf(p.entry.Column.Chunk(0).First.Value).Offset()
	}
	return problem
}

func (c *content) add(s *Series) {
	c.series = append(c.series, s)
	if !slices.Contains(c.kinds, s.Kind) {
		c.kinds = append(c.kinds, s.Kind)
	}
	c.shape += maphash.String(hashSeed, s.Tag) * (maphash.String(hashSeed, string(s.Kind)) | 1) * uint64(2*s.Samples+1)
	newest := s.Newest()
	c.status.Step = max(c.status.Step, newest.Step)
	if s.Kind == tfevent.Scalars && c.status.NotFinite == "" && (math.IsNaN(newest.Value) || math.IsInf(newest.Value, 0)) {
		c.status.NotFinite = s.Tag
	}
}
