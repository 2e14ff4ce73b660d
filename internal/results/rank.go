package results

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"tbgo/internal/format/setting"
	"tbgo/internal/logs"
	"tbgo/internal/runs"
	"tbgo/internal/store/series"
	"tbgo/internal/writers/vocabulary"
)

func (j *judge) isAsked(e *entrant) bool { return j.asked == nil || j.asked[e.Name] }

// configurationOf returns the name and the title of a run's row.
func (j *judge) configurationOf(run *runs.Run) (name, title string) {
	d := j.table.Distinctions()
	if name = d.Configuration[run.Name]; name != "" {
		return name, cmp.Or(d.ShortConfiguration[name], name)
	}
	return run.Name, j.table.TitleOf(run)
}

func (j *judge) rank(s *set) (*Ranking, error) {
	r := &Ranking{Where: s.where, Title: s.title, Objective: s.objective, Rows: []*Row{}, LeftOut: []LeftOut{}, Of: len(s.members), set: s}
	leaveOut := func(run *runs.Run, reason string) {
		name, _ := j.configurationOf(run)
		r.LeftOut = append(r.LeftOut, LeftOut{Run: run.Name, Reason: reason, Configuration: name})
	}
	seeds := map[*runs.Run]*Seed{}
	var valued []*runs.Run
	for _, e := range s.members {
		if !j.isAsked(e) {
			continue
		}
		if r.Runs == 0 || j.Members {
			r.Members = append(r.Members, e.Name)
		}
		if r.Runs++; s.objective == nil {
			continue
		}
		seed, reason, err := e.read(s.objective)
		switch {
		case err != nil:
			return nil, err
		case j.asked == nil && e.Labels.Hidden:
			leaveOut(e.Run, "you hid it")
		case seed == nil && e.Status().WentNaN == "":
			leaveOut(e.Run, reason)
		default:
			seeds[e.Run], valued = seed, append(valued, e.Run)
		}
	}
	reasons, byName := j.table.LeftOutOfMeans(valued), map[[2]string]*Row{}
	for _, run := range valued {
		if reasons[run] != "" {
			leaveOut(run, reasons[run])
			continue
		}
		name, title := j.configurationOf(run)
		key := [2]string{name, j.table.Distinctions().Configuration[run.Name]}
		if byName[key] == nil {
			byName[key] = &Row{Name: name, Title: s.withoutWhere(title)}
			r.Rows = append(r.Rows, byName[key])
		}
		seeds[run].Seed = j.table.SeedOf(run)
		byName[key].Seeds = append(byName[key].Seeds, seeds[run])
	}
	for _, row := range r.Rows {
		row.keepOneSpelling(s.objective, func(seed *Seed, reason string) { leaveOut(seed.entrant.Run, reason) })
	}
	slices.SortFunc(r.LeftOut, func(a, b LeftOut) int { return strings.Compare(a.Run, b.Run) })
	r.order()
	r.compare(j.Baseline)
	r.Answer = r.answer(s.doubt)
	r.Answer.Sentence = r.Answer.Label + ": " + strings.TrimPrefix(r.Answer.Title+", ", ", ") + r.Answer.Text + "."
	if j.Top > 0 {
		r.Rows = r.Rows[:min(len(r.Rows), j.Top)]
	}
	for _, row := range r.Rows[:max(min(j.Checkpoints, len(r.Rows)), 0)] {
		if row.Kept = j.keep(row.Seeds[0], s.objective); row.Kept.Checkpoint != nil {
			row.Checkpoint = &row.Kept.Checkpoint.Name
		}
	}
	return r, j.addOthers(r)
}

// withoutWhere drops from a title the settings that all of the set's runs share.
func (s *set) withoutWhere(title string) string {
	rest := " " + title + " "
	for key, value := range s.where {
		for _, before := range " ,/" {
			for _, after := range " ,/" {
				rest = strings.Replace(rest, string(before)+key+"="+setting.Format(value)+string(after), string(before), 1)
			}
		}
	}
	return cmp.Or(strings.Trim(rest, " ,/"), title)
}

// withoutData also drops the data's bare name, as in cifar10/adam or adam_cifar10, so that a method has one title on all data.
func (s *set) withoutData(title string) string {
	const separators = " ,/_-"
	rest := " " + s.withoutWhere(title) + " "
	for _, value := range s.where {
		for _, before := range separators {
			for _, after := range separators {
				rest = strings.Replace(rest, string(before)+setting.Format(value)+string(after), string(before), 1)
			}
		}
	}
	return cmp.Or(strings.Trim(rest, separators), title)
}

// order sums up each row, and puts the best first.
func (r *Ranking) order() {
	for _, row := range r.Rows {
		slices.SortStableFunc(row.Seeds, func(a, b *Seed) int { return r.Objective.compare(a.Value, b.Value) })
		for _, seed := range row.Seeds {
			row.Runs = append(row.Runs, seed.Run)
		}
		row.Mean, row.Step = meanOf(row.sample().values), row.Seeds[0].Step
		row.Interval = row.interval()
	}
	slices.SortStableFunc(r.Rows, func(a, b *Row) int {
		return cmp.Or(r.Objective.compare(*a.Value, *b.Value), b.N-a.N, strings.Compare(a.Name, b.Name))
	})
	means := make([]*Mean, len(r.Rows))
	for i, row := range r.Rows {
		means[i] = &row.Mean
	}
	spell(means, 1)
}

// compare is negative if the first value is better.
func (o *Objective) compare(a, b float64) int {
	if o.Goal == vocabulary.Maximize {
		return cmp.Compare(b, a)
	}
	return cmp.Compare(a, b)
}

func (row *Row) sample() (s sample) {
	for _, seed := range row.Seeds {
		s.seeds, s.values = append(s.seeds, seed.Seed), append(s.values, seed.Value)
	}
	return s
}

func (r *Ranking) compare(baseline string) {
	samples := make([]sample, len(r.Rows))
	for i, row := range r.Rows {
		samples[i] = row.sample()
	}
	for i, behind := range compareWithBest(samples) {
		r.Rows[i].Behind = behind
	}
	isBaseline := func(row *Row) bool { return row.Name == baseline || slices.Contains(row.Runs, baseline) }
	if at := slices.IndexFunc(r.Rows, isBaseline); at >= 0 && baseline != "" {
		for i, row := range r.Rows {
			if i != at {
				row.FromBaseline = differenceOf(samples[i], samples[at])
				row.FromBaseline.Clear = row.FromBaseline.P != nil && *row.FromBaseline.P < risk/float64(len(r.Rows)-1)
			}
		}
	}
}

// read returns a run's value of the objective, or why it has none.
func (e *entrant) read(objective *Objective) (_ *Seed, reason string, err error) {
	track, err := e.track(e.spellingOf(objective))
	if err != nil || track.Len() == 0 {
		if unfinished := e.Unfinished(); unfinished != "" {
			return nil, "it has no " + objective.Tag + " (" + unfinished + ")", err
		}
		return nil, "it has no " + objective.Tag, err
	}
	point, err := readAt(track, objective.At, objective.Goal)
	if !series.Finite(point.Value) {
		return nil, "its " + objective.Tag + " is not finite", err
	}
	return &Seed{Run: e.Name, Value: point.Value, Step: point.Step, Unfinished: e.Unfinished(), entrant: e}, "", err
}

// addOthers reads the further metrics of each row.
func (j *judge) addOthers(r *Ranking) error {
	names := slices.Clone(j.Metrics)
	if j.UsualMetrics && len(r.Rows) > 0 {
		names = usualOthers(r)
	}
	for _, name := range names {
		at := slices.IndexFunc(r.set.members, func(e *entrant) bool { return e.has(name) })
		if at < 0 || len(r.Rows) == 0 {
			continue
		}
		goal, _ := r.set.members[at].GoalOf(name)
		if len(j.Statistics) == 0 {
			r.Metrics = append(r.Metrics, Metric{Name: name, Goal: goal})
		}
		for _, statistic := range j.Statistics {
			r.Metrics = append(r.Metrics, Metric{Name: name, Goal: goal, Statistic: statistic})
		}
	}
	for _, metric := range r.Metrics {
		means := make([]*Mean, len(r.Rows))
		for i, row := range r.Rows {
			readings, err := row.readings(metric, r.Objective)
			if err != nil {
				return err
			}
			var values []float64
			for at, reading := range readings {
				seed := row.Seeds[at]
				if seed.Others = append(seed.Others, reading); reading.Value != nil {
					values = append(values, *reading.Value)
				}
			}
			row.Others = append(row.Others, meanOf(values))
			means[i] = &row.Others[len(row.Others)-1]
		}
		spell(means, 1)
	}
	return nil
}

// usualOthers picks the results that people look at beside the objective: tests first, and then other validations.
func usualOthers(r *Ranking) []string {
	const most = 3
	own, weights := vocabulary.MeaningOf(r.Objective.Tag), map[string]int{}
	for _, metric := range r.Rows[0].Seeds[0].entrant.metrics {
		meaning := metric.Meaning()
		if r.Objective.Source == logs.Convention && meaning.IsLoss && !meaning.IsHeldOut() {
			continue
		}
		if reading, _ := r.Rows[0].Seeds[0].other(Metric{Name: metric.Name}, r.Objective); meaning.Merit > 0 && meaning.Key != own.Key && reading.Value != nil {
			weights[metric.Name] = meaning.Merit + map[vocabulary.Phase]int{vocabulary.Testing: 60, vocabulary.Validation: 40}[meaning.Phase]
		}
	}
	names := slices.SortedFunc(maps.Keys(weights), func(a, b string) int { return cmp.Or(weights[b]-weights[a], strings.Compare(a, b)) })
	return names[:min(len(names), most)]
}
