package results

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"tbgo/internal/format/setting"
	"tbgo/internal/logs"
	"tbgo/internal/results/checkpoints"
	"tbgo/internal/runs"
	"tbgo/internal/writers"
	"tbgo/internal/writers/vocabulary"
)

// This file divides the runs into sets that can be compared, and gives each its objective.

// set is runs on the same data, with one objective.
type set struct {
	where   setting.Map
	title   string
	members []*entrant
	// objective is nil if nothing tells, and doubt then says why.
	objective *Objective
	doubt     string
}

func newJudge(ctx context.Context, table *runs.Table, query Query) (*judge, error) {
	if err := query.By.Check(); err != nil {
		return nil, err
	}
	for _, statistic := range query.Statistics {
		if !slices.Contains([]string{"last", "min", "max"}, statistic) {
			return nil, fmt.Errorf("a statistic is last, min or max, and not %q", statistic)
		}
	}
	j := &judge{Query: query, table: table, finder: checkpoints.NewFinder(table)}
	if query.Runs != nil {
		j.asked = map[string]bool{}
		for _, name := range query.Runs {
			j.asked[name] = true
		}
	}
	all := slices.DeleteFunc(j.entrants(ctx), (*entrant).onlyDeclares)
	if by := query.By.Tag; by != "" && !slices.ContainsFunc(all, func(e *entrant) bool { return e.has(by) }) {
		return nil, fmt.Errorf("no run has a metric called %q", by)
	}
	for _, sameData := range byData(all) {
		for _, s := range byObjective(sameData, query.By.Tag != "") {
			j.sets = append(j.sets, byVocabulary(s)...)
		}
	}
	for _, s := range j.sets {
		s.respell()
		if err := s.overrule(query.By); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(j.sets, func(a, b *set) int { return cmp.Or(len(b.members)-len(a.members), strings.Compare(a.title, b.title)) })
	return j, ctx.Err()
}

// entrants reads the runs side by side, since a checkpoint's record may lie on a slow file system.
func (j *judge) entrants(ctx context.Context) []*entrant {
	const workers = 16
	all, stored := make([]*entrant, len(j.table.Runs)), storedChoicesOf(j.table.Stored)
	var group sync.WaitGroup
	for worker := range min(workers, len(all)) {
		group.Go(func() {
			known := monitorOf{}
			for i := worker; i < len(all); i += workers {
				run := j.table.Runs[i]
				e := &entrant{Run: run, settings: j.table.Settings(run), metrics: run.Metrics(j.Aliases), mode: j.Modes[run.Name], writer: run.Writer()}
				e.metrics = slices.DeleteFunc(e.metrics, func(m runs.Metric) bool { return m.Meta.System || logs.IsPlaceholder(m.Tag, m.Newest()) })
				if all[i] = e; ctx.Err() == nil {
					e.recorded = j.findRecorded(e, known)
				}
				choices := []Choice{j.By}
				if j.By.Tag == "" {
					choices = stored.of(run)
				}
				if at := slices.IndexFunc(choices, func(c Choice) bool { return e.has(c.Tag) }); at >= 0 {
					e.chosen, e.chosenTag = e.objectiveOf(choices[at]), choices[at].Tag
				}
			}
		})
	}
	group.Wait()
	return all
}

// objectiveOf fills in what a choice leaves open. The goal may stay "".
func (e *entrant) objectiveOf(choice Choice) *Objective {
	metric, _ := e.metric(choice.Tag)
	goal, _ := e.GoalOf(metric.Name)
	found := Objective{Tag: metric.Name, Goal: goal, At: usualAt(metric.Name, false)}
	if own := e.own(metric.Name); own != nil {
		found = *own
	}
	return &Objective{Tag: found.Tag, Goal: cmp.Or(choice.Goal, found.Goal), At: cmp.Or(choice.At, found.At), Source: logs.Chosen, Why: "You chose it."}
}

// own returns the run's record or its writer's convention for a metric, or nil.
func (e *entrant) own(metric string) *Objective {
	if e.recorded != nil && e.recorded.Tag == metric {
		return e.recorded
	}
	usual := e.usual()
	if at := slices.IndexFunc(usual, func(o Objective) bool { return o.Tag == metric }); at >= 0 {
		return &usual[at]
	}
	return nil
}

// overrule applies a query's goal and place, and refuses what cannot be ranked.
func (s *set) overrule(by Choice) error {
	if s.objective == nil {
		return nil
	}
	hasCurve := func(e *entrant) bool {
		metric, has := e.metric(e.spellingOf(s.objective))
		return has && metric.Written().Len() > 1
	}
	if s.objective.At == AtTail && s.objective.Source != logs.Chosen && !slices.ContainsFunc(s.members, hasCurve) {
		s.objective.At = AtLast // It is the same value, in plainer words.
	}
	if by.Tag == "" && by != (Choice{}) {
		s.objective = &Objective{Tag: s.objective.Tag, Goal: cmp.Or(by.Goal, s.objective.Goal), At: cmp.Or(by.At, s.objective.At), Source: logs.Chosen, Why: "You chose it."}
	}
	switch o := s.objective; {
	case o.Goal == "":
		return fmt.Errorf("nothing tells whether %s should be low or high; give its goal as min or max", o.Tag)
	case o.At == AtBest && isTest(o.Tag):
		return fmt.Errorf("%s is a test, and a step that is selected on it would flatter the result; read it at last or tail", o.Tag)
	}
	return nil
}

// byData parts runs by the settings that name their data or, if those do not differ, by a data set's name in their paths.
func byData(all []*entrant) (sets []*set) {
	namesData, values := map[string]bool{}, map[string]map[setting.Value]bool{}
	wheres := make([]setting.Map, len(all))
	for i, e := range all {
		wheres[i] = setting.Map{}
		for key, value := range e.settings.All() {
			is, known := namesData[key]
			if !known {
				is, values[key] = writers.NamesData(key), map[setting.Value]bool{}
				namesData[key] = is
			}
			if text, isText := value.(string); is && isText {
				wheres[i][key] = writers.DataIn(text)
				values[key][wheres[i][key]] = true
			}
		}
	}
	differs := false
	for _, where := range wheres {
		maps.DeleteFunc(where, func(key string, _ setting.Value) bool { return len(values[key]) < 2 })
		differs = differs || len(where) > 0
	}
	if !differs {
		whereInPaths(all, wheres)
	}
	dropRedundant(wheres)
	byTitle := map[string]*set{}
	for i, e := range all {
		title := Describe(wheres[i])
		if byTitle[title] == nil {
			byTitle[title] = &set{where: wheres[i], title: title}
			sets = append(sets, byTitle[title])
		}
		byTitle[title].members = append(byTitle[title].members, e)
	}
	if others := byTitle[""]; others != nil && len(sets) > 1 {
		others.title = "other runs"
	}
	return sets
}

// dropRedundant removes the keys that part no runs which the others leave together, the longest first.
func dropRedundant(wheres []setting.Map) {
	keys := map[string]bool{}
	for _, where := range wheres {
		for key := range where {
			keys[key] = true
		}
	}
	countWithout := func(dropped string) int {
		distinct := map[string]bool{}
		for _, where := range wheres {
			rest := maps.Clone(where)
			delete(rest, dropped)
			distinct[fmt.Sprint(rest)] = true
		}
		return len(distinct)
	}
	for _, key := range slices.SortedFunc(maps.Keys(keys), func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(b, a)) }) {
		if len(keys) > 1 && countWithout(key) == countWithout("") {
			delete(keys, key)
			for _, where := range wheres {
				delete(where, key)
			}
		}
	}
}

func whereInPaths(all []*entrant, wheres []setting.Map) {
	names, distinct := make([]string, len(all)), map[string]bool{}
	for i, e := range all {
		if names[i] = writers.DataInPath(e.Name); names[i] != "" {
			distinct[names[i]] = true
		}
	}
	for i := 0; i < len(all) && len(distinct) > 1; i++ {
		if names[i] != "" {
			wheres[i]["dataset"] = names[i]
		}
	}
}

// Describe spells settings as a=1 b=2.
func Describe(settings setting.Map) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		pairs = append(pairs, key+"="+setting.Format(settings[key]))
	}
	return strings.Join(pairs, " ")
}

// byObjective divides runs on one kind of data. With isForced, runs that lack the chosen metric are only left out.
func byObjective(whole *set, isForced bool) (sets []*set) {
	newSet := func(objective *Objective) *set {
		sets = append(sets, &set{where: whole.where, title: whole.title, objective: objective})
		return sets[len(sets)-1]
	}
	byKey := map[[3]string]*set{}
	keyOf := func(o *Objective) [3]string {
		return [3]string{vocabulary.MeaningOf(o.Tag).Key, string(o.Goal), string(o.At)}
	}
	var rest []*entrant
	for _, e := range whole.members {
		own := cmp.Or(e.chosen, e.recorded)
		if own == nil || !e.has(own.Tag) || isForced && e.chosen == nil {
			rest = append(rest, e)
			continue
		}
		if byKey[keyOf(own)] == nil {
			byKey[keyOf(own)] = newSet(own)
		}
		byKey[keyOf(own)].members = append(byKey[keyOf(own)].members, e)
	}
	for {
		slices.SortStableFunc(sets, func(a, b *set) int { return len(b.members) - len(a.members) })
		rest = slices.DeleteFunc(rest, func(e *entrant) bool {
			at := slices.IndexFunc(sets, func(s *set) bool {
				return s.objective != nil && e.has(e.spellingOf(s.objective)) && !e.outranks(s.objective)
			})
			if at >= 0 {
				sets[at].members = append(sets[at].members, e)
			}
			return at >= 0
		})
		known := metricsOf(sets)
		apart := slices.DeleteFunc(slices.Clone(rest), func(e *entrant) bool { return len(sets) > 0 && (isForced || !e.standsApart(known)) })
		if len(apart) == 0 {
			break
		}
		objective, doubt := objectiveAmong(apart)
		if s := newSet(objective); objective == nil || isForced {
			s.members, s.objective, s.doubt = apart, nil, cmp.Or(doubt, "These runs lack the metric that you chose.")
			rest = slices.DeleteFunc(rest, func(e *entrant) bool { return slices.Contains(apart, e) })
		} else {
			lacks := func(e *entrant) bool { return !e.has(e.spellingOf(objective)) }
			s.members = slices.DeleteFunc(apart, lacks)
			taken := map[*entrant]bool{}
			for _, e := range s.members {
				taken[e] = true
			}
			rest = slices.DeleteFunc(rest, func(e *entrant) bool { return taken[e] })
		}
	}
	// What is left has only begun, or crashed. It belongs with the runs that are most like it.
	for _, e := range rest {
		home := slices.MaxFunc(sets, func(a, b *set) int { return e.likeness(a) - e.likeness(b) })
		home.members = append(home.members, e)
	}
	for i := 0; i < len(sets) && len(sets) > 1; i++ {
		by := "runs with no objective"
		if sets[i].objective != nil {
			by = "by " + sets[i].objective.Tag
		}
		sets[i].title = strings.TrimPrefix(sets[i].title+", "+by, ", ")
	}
	return sets
}

// byVocabulary parts runs that are judged by a training loss, if their models have different vocabularies: a loss a token then has another unit.
func byVocabulary(whole *set) (sets []*set) {
	o := whole.objective
	if o == nil || o.Source == logs.Chosen || !vocabulary.MeaningOf(o.Tag).IsLoss || vocabulary.MeaningOf(o.Tag).IsHeldOut() {
		return []*set{whole}
	}
	bySize := map[setting.Value]*set{}
	var unknown []*entrant
	for _, e := range whole.members {
		size := e.settings.Get(writers.VocabularySize)
		if size == nil {
			unknown = append(unknown, e)
			continue
		} else if bySize[size] == nil {
			where := setting.Map{writers.VocabularySize: size}
			title := strings.TrimPrefix(whole.title+", "+Describe(where), ", ")
			maps.Copy(where, whole.where)
			bySize[size] = &set{where: where, title: title, objective: new(*o)}
			sets = append(sets, bySize[size])
		}
		bySize[size].members = append(bySize[size].members, e)
	}
	switch {
	case len(sets) < 2:
		return []*set{whole}
	case slices.ContainsFunc(unknown, func(e *entrant) bool { return e.has(e.spellingOf(o)) }):
		return append(sets, &set{where: whole.where, title: strings.TrimPrefix(whole.title+", other runs", ", "), objective: o, members: unknown})
	}
	sets[0].members = append(sets[0].members, unknown...) // They are only left out.
	return sets
}

// outranks reports whether the run would be misjudged by an objective that it has: its writer has a measure of its own, or
// the objective is one of training and the run validates.
func (e *entrant) outranks(objective *Objective) bool {
	if objective.Source == logs.Guessed && len(e.usual()) > 0 && e.own(objective.Tag) == nil {
		return true
	}
	return objective.Source != logs.Chosen && objective.At == AtTail && e.own(e.spellingOf(objective)) == nil &&
		slices.ContainsFunc(e.metrics, func(m runs.Metric) bool { return m.Meaning().Merit > 0 && m.Meaning().Phase == vocabulary.Validation })
}

func metricsOf(sets []*set) map[string]bool {
	keys := map[string]bool{}
	for _, s := range sets {
		for _, e := range s.members {
			for _, metric := range e.metrics {
				keys[metric.Meaning().Key] = true
			}
		}
	}
	return keys
}

// standsApart reports whether a run has a measure of its own, which the ranked runs lack altogether.
func (e *entrant) standsApart(known map[string]bool) bool {
	return slices.ContainsFunc(e.usual(), func(o Objective) bool { return !known[vocabulary.MeaningOf(o.Tag).Key] }) ||
		slices.ContainsFunc(e.metrics, func(m runs.Metric) bool {
			meaning := m.Meaning()
			return meaning.Merit > 0 && meaning.IsHeldOut() && !known[meaning.Key]
		})
}

func (e *entrant) likeness(s *set) (shared int) {
	for _, metric := range e.metrics {
		if s.members[0].has(metric.Name) {
			shared++
		}
	}
	return shared
}

// objectiveAmong goes by the runs' writers, and then by the names of their metrics.
func objectiveAmong(all []*entrant) (_ *Objective, doubt string) {
	// A run that went NaN counts in no ranking, and so does not decide how the others are judged.
	if sound := slices.DeleteFunc(slices.Clone(all), func(e *entrant) bool { return e.Status().WentNaN != "" }); len(sound) > 0 {
		all = sound
	}
	if first := slices.IndexFunc(all, func(e *entrant) bool { return len(e.usual()) > 0 }); first >= 0 {
		// A run that has not been evaluated yet must not decide.
		fullest := slices.MaxFunc(all[first:], func(a, b *entrant) int { return a.countUsual(all[first].writer) - b.countUsual(all[first].writer) })
		return &fullest.usual()[0], ""
	}
	type tally struct {
		runs.Metric
		runs, curves int
	}
	tallies, tests, isAdversarial := map[string]*tally{}, map[string]bool{}, false
	for _, e := range all {
		for _, metric := range e.metrics {
			switch meaning := metric.Meaning(); {
			case meaning.Merit == 0:
			case meaning.Phase == vocabulary.Testing:
				tests[metric.Name] = true
			case meaning.IsAdversarial && meaning.IsLoss:
				isAdversarial = true
			default:
				t := cmp.Or(tallies[meaning.Key], &tally{Metric: metric})
				t.runs, t.curves, tallies[meaning.Key] = t.runs+1, t.curves+min(metric.Written().Len()-1, 1), t
			}
		}
	}
	// A name that few runs have, or that is logged only once beside curves, is less likely.
	score := func(t *tally) int {
		own := likelihood(t.Name) + 30*t.runs/len(all) + 5*min(t.curves, 1)
		if meaning := t.Meaning(); meaning.Phase != vocabulary.Validation && meaning.IsLoss {
			own += 15 // On the training data, a score says no more than the loss.
		}
		return own
	}
	candidates := slices.SortedFunc(maps.Values(tallies), func(a, b *tally) int { return cmp.Or(score(b)-score(a), strings.Compare(a.Name, b.Name)) })
	validates := len(candidates) > 0 && candidates[0].Meaning().Phase == vocabulary.Validation
	switch {
	case !validates && len(tests) > 0:
		return nil, "Their only held-out results are tests, such as " + slices.MaxFunc(slices.Sorted(maps.Keys(tests)), func(a, b string) int { return likelihood(a) - likelihood(b) }) +
			", and nothing is selected on a test unasked."
	case isAdversarial && (len(candidates) == 0 || !validates && candidates[0].Meaning().IsLoss):
		return nil, "Their losses are adversarial or from reinforcement learning, and so say nothing of which is better."
	case len(candidates) == 0:
		return nil, "No metric's name says whether it should be low or high."
	}
	name := candidates[0].Name
	return &Objective{Tag: name, Goal: vocabulary.GoalOf(name), At: usualAt(name, false), Source: logs.Guessed, Why: "The logs name no objective, so this is a guess from the metrics' names."}, ""
}

func (e *entrant) countUsual(writer *writers.Writer) int {
	if e.writer != writer {
		return 0
	}
	return len(e.usual())
}
