package metrics

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"sort"
	"strings"

	"tbgo/internal/format/tfevent"
	"tbgo/internal/store/series"
	"tbgo/internal/watch"
)

func (r RunSpec) folders() []string {
	if len(r.Joined) > 0 {
		return r.Joined
	}
	return []string{r.Name}
}

// Find returns the run's scalars under a tag or else one of its aliases, across its joined folders. It may return nil.
func (r RunSpec) Find(snapshot *watch.Snapshot, tag string, aliases Aliases) *watch.Series {
	var found []*watch.Series
	for _, name := range r.folders() {
		run := snapshot.Run(name)
		s := run.Find(tfevent.Scalars, tag)
		for _, alias := range aliases[tag] {
			s = cmp.Or(s, run.Find(tfevent.Scalars, alias))
		}
		found = append(found, s)
	}
	return watch.Join(found...)
}

// Track returns the points of a series that count under the run's mode, by step.
func (r RunSpec) Track(s *watch.Series) (series.Track, error) {
	merged, err := s.Merged()
	if err != nil {
		return series.Track{}, err
	}
	if r.Mode == ModeAll || r.Mode == ModeAttempts {
		return merged.Everything()
	}
	return merged.Counted, nil
}

var timestampName = regexp.MustCompile(`^\d{10}\.\d+$`)

// FoldedInto recognises a run that a writer split off from its parent:
// add_scalars makes one for each key, and add_hparams one for each call. It
// returns "" for any other. The parent may not exist.
func FoldedInto(run *watch.Run) (parent, key string) {
	dir, base := path.Dir(run.Relative()), path.Base(run.Relative())
	if run.Has(tfevent.HParams) && timestampName.MatchString(base) {
		return run.NameAt(dir), ""
	}
	if len(run.Series) != 1 || run.Series[0].Kind != tfevent.Scalars {
		return "", ""
	}
	tag := run.Series[0].Tag
	if key, found := strings.CutPrefix(base, strings.ReplaceAll(tag, "/", "_")+"_"); found { // PyTorch
		return run.NameAt(dir), key
	}
	if parent, found := strings.CutSuffix("./"+dir, "/"+tag); found { // tensorboardX
		return run.NameAt(path.Clean(parent)), base
	}
	return "", ""
}

// clock measures a run's time from its start, with or without the gaps in which no file was being written.
type clock struct {
	starts, ends []float64
	elapsed      []float64 // running time at each start
}

func (r RunSpec) clock(snapshot *watch.Snapshot) clock {
	var spans [][2]float64
	for _, name := range append(slices.Clone(r.folders()), r.Folded...) {
		if run := snapshot.Run(name); run != nil {
			for _, file := range run.Files {
				if file.Start > 0 {
					spans = append(spans, [2]float64{file.Start, max(file.Start, file.Latest)})
				}
			}
		}
	}
	slices.SortFunc(spans, func(a, b [2]float64) int { return cmp.Compare(a[0], b[0]) })
	if len(spans) == 0 {
		spans = [][2]float64{{}}
	}
	c := clock{[]float64{spans[0][0]}, []float64{spans[0][1]}, []float64{0}}
	for _, span := range spans[1:] {
		if last := len(c.ends) - 1; span[0] <= c.ends[last] {
			c.ends[last] = max(c.ends[last], span[1])
		} else {
			c.elapsed = append(c.elapsed, c.elapsed[last]+c.ends[last]-c.starts[last])
			c.starts, c.ends = append(c.starts, span[0]), append(c.ends, span[1])
		}
	}
	return c
}

func (c clock) relative(wall float64) float64 { return wall - c.starts[0] }

func (c clock) running(wall float64) float64 {
	i := sort.Search(len(c.starts)-1, func(i int) bool { return c.starts[i+1] > wall })
	return c.elapsed[i] + wall - c.starts[i]
}
