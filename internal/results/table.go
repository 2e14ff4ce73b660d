package results

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tbgo/internal/format/setting"
	"tbgo/internal/runs"
	"tbgo/internal/writers"
)

// RunKey stands for a configuration's own title among a table's keys, unless a setting has that name.
const RunKey = "run"

// TableQuery asks for the table of a paper. Its Metrics are those in the cells; with none, each has the objective.
type TableQuery struct {
	Query
	// Rows and Cols are settings, each by its name or the last part of it.
	Rows    []string `json:"rows"`
	Cols    []string `json:"cols,omitempty"`
	Percent bool     `json:"percent,omitempty"`
}

// Table has a line for each of RowHeads, and a column for each of ColHeads and Metrics.
type Table struct {
	Rows     []string   `json:"rows"`
	Cols     []string   `json:"cols"`
	Metrics  []string   `json:"metrics"`
	RowHeads [][]string `json:"rowHeads"`
	ColHeads [][]string `json:"colHeads"`
	// Cells are in reading order. There is none where no run was made.
	Cells   []*Cell `json:"cells"`
	Caption string  `json:"caption"`
}

// Cell is one metric of the configuration that validation picked, among those with its row's and its column's settings.
type Cell struct {
	Row    setting.Map `json:"row"`
	Col    setting.Map `json:"col"`
	Metric string      `json:"metric"`
	Value  *float64    `json:"mean"`
	Std    *float64    `json:"std"`
	N      int         `json:"n"`
	Text   string      `json:"text"`
	// Bold is set for the best of its column, and for whatever cannot be told from that.
	Bold    bool        `json:"bold"`
	Runs    []string    `json:"runs"`
	Chosen  setting.Map `json:"chosen"`
	LeftOut []LeftOut   `json:"left_out"`
	// Line and Column are its place in the table.
	Line   int `json:"line"`
	Column int `json:"column"`

	sample sample
	mean   Mean
}

// slot is the runs with one row's and one column's settings.
type slot struct {
	row, col []setting.Value
	ranking  *Ranking
	// rivals are the configurations that it may show, the best first.
	rivals  []*Row
	leftOut []LeftOut
}

// Tabulate makes the table.
func Tabulate(ctx context.Context, table *runs.Table, query TableQuery) (*Table, error) {
	if query.Top, query.UsualMetrics = 0, false; len(query.Rows) == 0 {
		query.Rows = []string{RunKey}
	}
	j, err := newJudge(ctx, table, query.Query)
	if err != nil {
		return nil, err
	}
	t := &Table{Metrics: query.Metrics, Cols: []string{}, Cells: []*Cell{}}
	if t.Rows, err = j.keysNamed(query.Rows); err != nil {
		return nil, err
	}
	if t.Cols, err = j.keysNamed(query.Cols); err != nil {
		return nil, err
	}
	rankings, err := j.rankForTable()
	if err != nil {
		return nil, err
	}
	slots, err := j.slotsOf(rankings, t)
	if err != nil {
		return nil, err
	}
	if len(t.Metrics) == 0 {
		for _, r := range rankings {
			if !slices.Contains(t.Metrics, r.Objective.Tag) {
				t.Metrics = append(t.Metrics, r.Objective.Tag)
			}
		}
	}
	// Runs that crashed before they logged their settings make no line and no column. The caption names them.
	shown := slices.DeleteFunc(slices.Clone(slots), func(s *slot) bool {
		return len(s.rivals) == 0 && slices.Contains(slices.Concat(s.row, s.col), nil)
	})
	if err := j.fill(t, shown); err != nil {
		return nil, err
	}
	j.emphasize(t, query.Percent)
	t.Caption = caption(t, slots, query.Percent)
	return t, ctx.Err()
}

func (j *judge) everyone() (all []*entrant) {
	for _, s := range j.sets {
		all = append(all, slices.DeleteFunc(slices.Clone(s.members), func(e *entrant) bool { return !j.isAsked(e) })...)
	}
	return all
}

// keysNamed returns the whole names of some settings.
func (j *judge) keysNamed(typed []string) (keys []string, err error) {
	known := map[string]bool{}
	for _, s := range j.sets {
		for key := range s.where {
			known[key] = true
		}
	}
	for _, e := range j.everyone() {
		for key := range e.settings.All() {
			known[key] = true
		}
	}
	keys, differing := []string{}, j.table.Distinctions().Settings
	for _, name := range typed {
		fits := func(key string) bool { return strings.HasSuffix(key, "."+name) || strings.HasSuffix(key, "/"+name) }
		found := slices.DeleteFunc(slices.Sorted(maps.Keys(known)), func(key string) bool { return !fits(key) })
		if telling := slices.DeleteFunc(slices.Clone(differing), func(key string) bool { return !fits(key) }); len(telling) > 0 {
			found = telling
		}
		switch {
		case known[name] || name == RunKey:
			found = []string{name}
		case len(found) == 0:
			return nil, fmt.Errorf("no run has a setting called %q; they differ in: %s", name, strings.Join(append(slices.Clone(differing[:min(len(differing), 20)]), RunKey), ", "))
		case len(found) > 1:
			return nil, fmt.Errorf("%q may mean %s", name, strings.Join(found, " or "))
		}
		if writers.KindOfSetting(found[0]) == writers.Seed {
			return nil, fmt.Errorf("a cell is a mean over seeds, so %s cannot be a row or a column", found[0])
		}
		keys = append(keys, found[0])
	}
	return keys, nil
}

// rankForTable reads the table's first metric at its last point in runs that have no objective. Nothing is chosen on it.
func (j *judge) rankForTable() (rankings []*Ranking, err error) {
	for _, name := range j.Metrics {
		if !slices.ContainsFunc(j.everyone(), func(e *entrant) bool { return e.has(name) }) {
			return nil, fmt.Errorf("no run has a metric called %q", name)
		}
	}
	metrics := j.Metrics
	j.Metrics = nil
	for _, s := range j.sets {
		if s.objective == nil && len(metrics) > 0 {
			s.objective = &Objective{Tag: metrics[0], At: AtLast}
		}
		r, err := j.rank(s)
		if err != nil {
			return nil, err
		}
		isShown := func(e *entrant) bool {
			return j.isAsked(e) && (len(metrics) == 0 || slices.ContainsFunc(metrics, e.has))
		}
		if r.Objective != nil && slices.ContainsFunc(s.members, isShown) {
			rankings = append(rankings, r)
		}
	}
	if len(rankings) == 0 {
		return nil, errors.New("nothing tells what to judge these runs by; name a metric")
	}
	return rankings, nil
}

func (j *judge) valuesOf(e *entrant, r *Ranking, keys []string, titles map[string]string) (values []setting.Value) {
	for _, key := range keys {
		value := cmp.Or(r.Where[key], e.settings.Get(key))
		if value == nil && key == RunKey {
			_, title := j.configurationOf(e.Run)
			value = cmp.Or(titles[title], title)
		}
		values = append(values, value)
	}
	return values
}

// titlesAcrossData drops a set's data from its configurations' titles, if the table's keys name it. A method then has one line.
// It returns none if two would become the same.
func (j *judge) titlesAcrossData(s *set, keys []string) map[string]string {
	for key := range s.where {
		if !slices.Contains(keys, key) {
			return nil
		}
	}
	titles, whole := map[string]string{}, map[string]string{}
	for _, e := range s.members {
		_, title := j.configurationOf(e.Run)
		short := s.withoutData(title)
		if cmp.Or(whole[short], title) != title {
			return nil
		}
		titles[title], whole[short] = short, title
	}
	return titles
}

// slotsOf sorts the configurations into cells. If runs on different data would share one, their data becomes a column.
func (j *judge) slotsOf(rankings []*Ranking, t *Table) (slots []*slot, err error) {
	byPlace := map[string]*slot{}
	for _, r := range rankings {
		members := map[string]*entrant{}
		for _, e := range r.set.members {
			members[e.Name] = e
		}
		titles := j.titlesAcrossData(r.set, slices.Concat(t.Rows, t.Cols))
		var clash *Ranking
		slotOf := func(run string) *slot {
			own := &slot{row: j.valuesOf(members[run], r, t.Rows, titles), col: j.valuesOf(members[run], r, t.Cols, titles), ranking: r}
			place := fmt.Sprintf("%#v%#v", own.row, own.col)
			if byPlace[place] == nil {
				byPlace[place], slots = own, append(slots, own)
			} else if byPlace[place].ranking != r {
				clash = byPlace[place].ranking
			}
			return byPlace[place]
		}
		for _, row := range r.Rows {
			home := slotOf(row.Runs[0])
			home.rivals = append(home.rivals, row)
		}
		for _, left := range r.LeftOut {
			home := slotOf(left.Run)
			home.leftOut = append(home.leftOut, left)
		}
		if clash == nil {
			continue
		}
		for _, key := range slices.Concat(slices.Sorted(maps.Keys(r.Where)), slices.Sorted(maps.Keys(clash.Where))) {
			if r.Where[key] != clash.Where[key] && !slices.Contains(t.Cols, key) {
				t.Cols = append(t.Cols, key)
				return j.slotsOf(rankings, t)
			}
		}
		return nil, fmt.Errorf("runs that are judged by %s and by %s would share a cell; choose one objective, or fewer runs", clash.Objective.Tag, r.Objective.Tag)
	}
	return slots, nil
}

func compareHeads(a, b []setting.Value) int {
	return slices.CompareFunc(a, b, func(x, y setting.Value) int {
		if x == nil || y == nil {
			return cmp.Compare(fmt.Sprint(x == nil), fmt.Sprint(y == nil))
		}
		return setting.Compare(x, y)
	})
}

// headsOf returns the distinct lists in order, and their texts.
func headsOf(slots []*slot, of func(*slot) []setting.Value) (heads [][]setting.Value, texts [][]string) {
	for _, s := range slots {
		heads = append(heads, of(s))
	}
	slices.SortFunc(heads, compareHeads)
	heads = slices.CompactFunc(heads, slices.Equal)
	for _, head := range heads {
		own := []string{}
		for _, value := range head {
			own = append(own, setting.Format(cmp.Or[setting.Value](value, "unset")))
		}
		texts = append(texts, own)
	}
	return heads, texts
}

func settingsOf(keys []string, values []setting.Value) setting.Map {
	settings := setting.Map{}
	for i, key := range keys {
		settings[key] = values[i]
	}
	return settings
}

func (j *judge) fill(t *Table, slots []*slot) error {
	rows, rowHeads := headsOf(slots, func(s *slot) []setting.Value { return s.row })
	cols, colHeads := headsOf(slots, func(s *slot) []setting.Value { return s.col })
	t.RowHeads, t.ColHeads = rowHeads, colHeads
	for _, s := range slots {
		objective := s.ranking.Objective
		if len(s.rivals) > 1 && (objective.Goal == "" || isTest(objective.Tag)) {
			return fmt.Errorf("%s and %s fall in one cell, and nothing is chosen on a test; add what they differ in to the rows, or name a validation metric as the objective",
				s.rivals[0].Title, s.rivals[1].Title)
		}
		line, _ := slices.BinarySearchFunc(rows, s.row, compareHeads)
		column, _ := slices.BinarySearchFunc(cols, s.col, compareHeads)
		for m, metric := range t.Metrics {
			cell := &Cell{
				Row: settingsOf(t.Rows, s.row), Col: settingsOf(t.Cols, s.col), Metric: metric, Runs: []string{}, Chosen: j.chosenIn(s),
				LeftOut: append([]LeftOut{}, s.leftOut...), Line: line, Column: column*len(t.Metrics) + m,
			}
			if len(s.rivals) > 0 {
				if err := cell.read(s.rivals[0], objective); err != nil {
					return err
				}
			}
			t.Cells = append(t.Cells, cell)
		}
	}
	slices.SortFunc(t.Cells, func(a, b *Cell) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	return nil
}

func (c *Cell) read(row *Row, objective *Objective) error {
	readings, err := row.readings(Metric{Name: c.Metric}, objective)
	if err != nil {
		return err
	}
	for at, seed := range row.Seeds {
		reading := readings[at]
		if reading.Value == nil {
			c.LeftOut = append(c.LeftOut, LeftOut{Run: seed.Run, Reason: reading.Reason, Configuration: row.Name})
			continue
		}
		c.Runs, c.sample.seeds, c.sample.values = append(c.Runs, seed.Run), append(c.sample.seeds, seed.Seed), append(c.sample.values, *reading.Value)
	}
	c.mean = meanOf(c.sample.values)
	c.Value, c.Std, c.N = c.mean.Value, c.mean.Std, c.mean.N
	return nil
}

// chosenIn returns the settings in which a slot's best differs from its rivals, or else its title.
func (j *judge) chosenIn(s *slot) setting.Map {
	chosen := setting.Map{}
	if len(s.rivals) < 2 {
		return chosen
	}
	subjects := make([]*runs.Subject, len(s.rivals))
	for i, rival := range s.rivals {
		subjects[i] = j.table.SubjectOf(rival.Seeds[0].entrant.Run)
	}
	for _, key := range runs.DifferingSettings(subjects) {
		if writers.KindOfSetting(key) != writers.Seed {
			chosen[key] = subjects[0].Settings.Get(key)
		}
	}
	if len(chosen) == 0 {
		chosen[RunKey] = s.rivals[0].Title
	}
	return chosen
}

// emphasize gives each column's cells their texts, and marks the best. Rows on different data are not compared.
func (j *judge) emphasize(t *Table, percent bool) {
	setOf := map[string]*set{}
	for _, s := range j.sets {
		for _, e := range s.members {
			setOf[e.Name] = s
		}
	}
	type place struct {
		column int
		set    *set
	}
	columns := map[place][]*Cell{}
	for _, cell := range t.Cells {
		if cell.N > 0 {
			at := place{cell.Column, setOf[cell.Runs[0]]}
			columns[at] = append(columns[at], cell)
		}
	}
	for at, cells := range columns {
		order := Objective{Goal: at.set.objective.Goal}
		if cells[0].Metric != at.set.objective.Tag || order.Goal == "" {
			order.Goal, _ = j.table.Run(cells[0].Runs[0]).GoalOf(cells[0].Metric)
		}
		slices.SortStableFunc(cells, func(a, b *Cell) int { return order.compare(*a.Value, *b.Value) })
		means, samples := make([]*Mean, len(cells)), make([]sample, len(cells))
		for i, cell := range cells {
			means[i], samples[i] = &cell.mean, cell.sample
		}
		spell(means, map[bool]float64{false: 1, true: 100}[percent])
		for i, behind := range compareWithBest(samples) {
			// With one seed there is no test, and only the best is marked.
			tied := behind == nil || behind.Value == 0 || behind.P != nil && !behind.Clear
			cells[i].Text, cells[i].Bold = means[i].Text, order.Goal != "" && len(cells) > 1 && tied
		}
	}
}
