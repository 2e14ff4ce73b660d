package hparams

import (
	"cmp"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"tbgo/internal/format/pb"
	"tbgo/internal/format/tfevent"
	"tbgo/internal/watch"
)

// Experiment is what hp.hparams_config says of a sweep as a whole.
type Experiment struct {
	Name        string  `json:"name"`
	Description string  `json:"description"`
	User        string  `json:"user"`
	Created     float64 `json:"timeCreatedSecs"`
}

// Column is one hyperparameter.
type Column struct {
	Name        string `json:"name"`
	DisplayName string `json:"displayName,omitempty"`
	Description string `json:"description,omitempty"`
	// Choices and Interval are its declared domain, if it has one.
	Choices  []Value     `json:"choices,omitempty"`
	Interval *[2]float64 `json:"interval,omitempty"`
	// Levels are its distinct values, in the order of Compare.
	Levels []Value `json:"levels"`
	// Codes give each trial's value as an index into Levels, or -1 if it has none.
	Codes []int32 `json:"codes"`

	declaredType int32
}

// Type is "number" or "bool" if every value is one, and otherwise "string".
func (c *Column) Type() string {
	if len(c.Levels) == 0 {
		return cmp.Or(map[int32]string{2: "bool", 3: "number"}[c.declaredType], "string")
	}
	if first := rank(c.Levels[0]); first == rank(c.Levels[len(c.Levels)-1]) {
		return []string{"number", "bool", "string"}[first]
	}
	return "string"
}

// Metric is a scalar tag of trials, or of their sub-runs.
type Metric struct {
	// Name is Group/Tag, or the tag alone.
	Name string `json:"name"`
	// Group is the sub-run's path below its trial, such as "validation"; "" for the trial's own run.
	Group       string `json:"group"`
	Tag         string `json:"tag"`
	DisplayName string `json:"displayName,omitempty"`
	Description string `json:"description,omitempty"`
	// Declared is set if hparams_config or add_hparams named it as a metric.
	Declared bool `json:"declared,omitempty"`
	// Dataset is "training", "validation" or "".
	Dataset string `json:"dataset,omitempty"`
	// Trials is the number of trials that have it.
	Trials int `json:"trials"`
}

func metricName(group, tag string) string {
	if group == "" {
		return tag
	}
	return group + "/" + tag
}

// declarations are the union of every run's experiment summaries.
type declarations struct {
	Experiment
	columns map[string]*Column
	metrics []Metric
}

func (r *reader) declarations() declarations {
	d := declarations{columns: map[string]*Column{}}
	seenContent, seenMetrics := map[string]bool{}, map[string]bool{}
	for _, run := range r.snapshot.Runs {
		s := run.Find(tfevent.HParams, experimentTag)
		if s == nil {
			continue
		}
		if content, sole := soleContent(s); sole { // add_hparams repeats one for each trial
			if seenContent[content] {
				continue
			}
			seenContent[content] = true
		}
		pick := func(record *pb.HParamsRecord, _ float64) *pb.HParamsExperiment { return record.GetExperiment() }
		for _, experiment := range recordsOf(r, run, experimentTag, &experiments, pick) {
			d.add(experiment, seenMetrics)
		}
	}
	return d
}

func (d *declarations) add(experiment *pb.HParamsExperiment, seenMetrics map[string]bool) {
	d.Experiment = cmp.Or(d.Experiment, Experiment{
		textOf(experiment.GetName()), textOf(experiment.GetDescription()), textOf(experiment.GetUser()), seconds(experiment.GetTimeCreatedSecs()),
	})
	for _, info := range experiment.GetHparams() {
		name := textOf(info.GetName())
		if d.columns[name] == nil {
			d.columns[name] = &Column{Name: name}
		}
		d.columns[name].declare(info)
	}
	for _, info := range experiment.GetMetrics() {
		group, tag := strings.TrimPrefix(path.Clean("/"+textOf(info.GetName().GetGroup())), "/"), textOf(info.GetName().GetTag())
		if name := metricName(group, tag); !seenMetrics[name] {
			seenMetrics[name] = true
			d.metrics = append(d.metrics, Metric{
				Name: name, Group: group, Tag: tag, DisplayName: textOf(info.GetDisplayName()), Description: textOf(info.GetDescription()),
				Declared: true, Dataset: map[int32]string{1: "training", 2: "validation"}[info.GetDatasetType()],
			})
		}
	}
}

func (c *Column) declare(info *pb.HParamsExperiment_HParam) {
	c.DisplayName = cmp.Or(c.DisplayName, textOf(info.GetDisplayName()))
	c.Description = cmp.Or(c.Description, textOf(info.GetDescription()))
	c.declaredType = cmp.Or(c.declaredType, info.GetType())
	for _, choice := range info.GetDiscrete().GetValues() {
		c.Choices = append(c.Choices, valueOf(choice))
	}
	slices.SortFunc(c.Choices, Compare)
	c.Choices = slices.Compact(c.Choices)
	if low, high := info.GetInterval().GetMin(), info.GetInterval().GetMax(); low < high && !math.IsInf(high-low, 0) {
		if c.Interval != nil {
			low, high = min(low, c.Interval[0]), max(high, c.Interval[1])
		}
		c.Interval = &[2]float64{low, high}
	}
}

// MaxColumns is the most hyperparameters in a table; those that the fewest trials have are left out.
const MaxColumns = 2000

// columnsOf returns the union of what was declared and what the rows hold, by name.
func (r *reader) columnsOf(declared map[string]*Column, rows []Values) []*Column {
	// One pass by row: looking a column up in thousands of maps misses the processor's cache every time.
	byName := map[string]*cells{}
	for name := range declared {
		byName[name] = new(cells)
	}
	for i, row := range rows {
		for name, value := range row {
			found := byName[name]
			if found == nil {
				found = new(cells)
				byName[name] = found
			}
			found.add(i, value)
		}
	}
	names := slices.Sorted(maps.Keys(byName))
	if len(names) > MaxColumns {
		r.note(watch.Problem{
			Path:   r.snapshot.Roots()[0].Path,
			Cause:  tooMany("The trials have", MaxColumns) + "; the rarest are left out.",
			Remedy: "Open one sweep at a time.",
		})
		slices.SortStableFunc(names, func(a, b string) int { return byName[b].count - byName[a].count })
		names = slices.Sorted(slices.Values(names[:MaxColumns]))
	}
	columns := make([]*Column, len(names))
	inParallel(len(names), func(i int) {
		columns[i] = cmp.Or(declared[names[i]], &Column{Name: names[i]})
		columns[i].fill(byName[names[i]], len(rows))
	})
	return columns
}

// cells are one column's values. Numbers, which are mostly distinct in a random search, get sorted; others are looked up.
type cells struct {
	count   int
	numbers []numberCell
	others  map[Value][]int
}

type numberCell struct {
	number float64
	row    int
}

func (c *cells) add(row int, value Value) {
	c.count++
	if number, isNumber := value.(float64); isNumber {
		c.numbers = append(c.numbers, numberCell{number, row})
	} else if value != nil {
		if c.others == nil {
			c.others = map[Value][]int{}
		}
		c.others[value] = append(c.others[value], row)
	}
}

func (c *Column) fill(from *cells, rows int) {
	numbers, others := from.numbers, from.others
	c.Levels, c.Codes = []Value{}, slices.Repeat([]int32{-1}, rows)
	slices.SortFunc(numbers, func(a, b numberCell) int { return cmp.Compare(a.number, b.number) })
	for i, cell := range numbers {
		if i == 0 || cell.number != numbers[i-1].number {
			c.Levels = append(c.Levels, cell.number)
		}
		c.Codes[cell.row] = int32(len(c.Levels) - 1)
	}
	for _, value := range slices.SortedFunc(maps.Keys(others), Compare) {
		for _, row := range others[value] {
			c.Codes[row] = int32(len(c.Levels))
		}
		c.Levels = append(c.Levels, value)
	}
}
