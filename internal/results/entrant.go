package results

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"tbgo/internal/format"
	"tbgo/internal/format/setting"
	"tbgo/internal/logs"
	"tbgo/internal/runs"
	"tbgo/internal/store/series"
	"tbgo/internal/writers"
	"tbgo/internal/writers/vocabulary"
)

// This file finds what one run says of its objective.

// entrant is a run that is being judged.
type entrant struct {
	*runs.Run
	settings setting.Values
	metrics  []runs.Metric
	mode     logs.Mode
	writer   *writers.Writer
	// recorded is the run's own objective, and chosen the user's. Either may be nil.
	recorded, chosen *Objective
	// chosenTag is the user's own spelling.
	chosenTag string
}

// metric finds one by its name, by another spelling of it, or as the first with that tag.
func (e *entrant) metric(name string) (runs.Metric, bool) {
	if at, found := slices.BinarySearchFunc(e.metrics, name, func(m runs.Metric, name string) int { return strings.Compare(m.Name, name) }); found {
		return e.metrics[at], true
	}
	key := vocabulary.MeaningOf(name).Key
	if at := slices.IndexFunc(e.metrics, func(m runs.Metric) bool { return m.Meaning().Key == key }); at >= 0 {
		return e.metrics[at], true
	}
	if all := e.MetricsOf(name, nil); len(all) > 0 {
		return all[0], true
	}
	return runs.Metric{}, false
}

func (e *entrant) has(name string) bool { _, found := e.metric(name); return found }

// track returns the points of a metric that count. There are none if the run lacks it.
func (e *entrant) track(name string) (series.Track, error) {
	if metric, found := e.metric(name); found {
		return metric.Track(e.mode)
	}
	return series.Track{}, nil
}

// isTest goes by the name, as in test/acc.
func isTest(metric string) bool { return vocabulary.MeaningOf(metric).Phase == vocabulary.Testing }

// usualAt reads a metric at its best only if it is one of validation, or one whose best checkpoint is kept.
func usualAt(metric string, keepsBest bool) At {
	switch phase := vocabulary.MeaningOf(metric).Phase; {
	case phase == vocabulary.Testing:
		return AtLast
	case phase == vocabulary.Validation || keepsBest && phase != vocabulary.Training:
		return AtBest
	}
	return AtTail
}

// monitorOf pairs a setting's name with the writers' Monitor that it is, if it is one.
type monitorOf map[string]*writers.Monitor

func (known monitorOf) get(key string) *writers.Monitor {
	monitor, seen := known[key]
	for i := 0; !seen && i < len(writers.All); i++ {
		if at := slices.IndexFunc(writers.All[i].Monitors, func(m writers.Monitor) bool { return m.Name.MatchString(key) }); at >= 0 {
			monitor, seen = &writers.All[i].Monitors[at], true
		}
		known[key] = monitor
	}
	return monitor
}

// recordedInSettings returns the metrics that a run's settings name as its objective.
func (e *entrant) recordedInSettings(monitors monitorOf) (all []format.Objective) {
	for key, value := range e.settings.All() {
		name, isText := value.(string)
		if !isText || slices.Contains([]string{"", "none", "null", "auto"}, strings.ToLower(name)) {
			continue
		}
		monitor := monitors.get(key)
		if monitor == nil {
			continue
		}
		tag := monitor.Prefixes[0] + strings.TrimPrefix(name, monitor.Prefixes[0])
		if at := slices.IndexFunc(monitor.Prefixes, func(prefix string) bool { return e.has(prefix + name) }); at >= 0 && monitor.Prefixes[at] != "" {
			tag = monitor.Prefixes[at] + name
		}
		goal := writers.GoalNamed(setting.Format(cmp.Or[setting.Value](e.settings.Get(key[:strings.LastIndexAny(key, "./")+1]+monitor.GoalKey), "")))
		if goal == "" && monitor.NeedsGoal {
			continue
		} else if goal == "" && monitor.Goal != nil {
			goal = monitor.Goal(name)
		}
		all = append(all, format.Objective{Tag: tag, Goal: cmp.Or(goal, vocabulary.GoalOf(tag)), Selects: true, Record: "the setting " + key})
	}
	return all
}

// declared returns the metrics that a run gave a better end or listed for a sweep, the likeliest objective first.
func (e *entrant) declared(listed []format.DeclaredMetric) (all []format.Objective) {
	for _, objective := range e.Objectives() {
		for _, metric := range e.metrics {
			if role := metric.Meaning().Role; runs.Covers(objective, metric.Name) && role != vocabulary.Bookkeeping && role != vocabulary.Internal {
				goal, _ := e.GoalOf(metric.Name)
				all = append(all, format.Objective{Tag: metric.Name, Goal: goal, Record: objective.Record})
			}
		}
	}
	for _, metric := range listed {
		name := strings.TrimPrefix(metric.Group+"/"+metric.Tag, "/")
		if metric.Dataset != "training" {
			all = append(all, format.Objective{
				Tag: name, Goal: vocabulary.GoalOf(name), Selects: metric.Dataset == "validation", Record: "the metrics that it lists with its hyperparameters",
			})
		}
	}
	// Such a list often has every metric, so it cannot prefer a test to a validation that is logged, or the training to either.
	validates := slices.ContainsFunc(e.metrics, func(m runs.Metric) bool { return m.Meaning().Merit > 0 && m.Meaning().Phase == vocabulary.Validation })
	all = slices.DeleteFunc(all, func(o format.Objective) bool {
		return isTest(o.Tag) || validates && vocabulary.MeaningOf(o.Tag).Phase == vocabulary.Training || !e.has(o.Tag)
	})
	slices.SortStableFunc(all, func(a, b format.Objective) int { return likelihood(b.Tag) - likelihood(a.Tag) })
	return all
}

// listedFor returns the metrics of add_hparams or hparams_config, which is often called once, in a folder above the trials.
func (j *judge) listedFor(e *entrant) []format.DeclaredMetric {
	parts := e.Parts()
	for dir := e.Name; dir != "." && dir != "/"; {
		if dir = path.Dir(dir); j.table.Logs.Part(dir) != nil {
			parts = append(parts, j.table.Logs.Part(dir))
		}
	}
	for _, part := range parts {
		for _, log := range part.Logs {
			for _, encoded := range log.Facts.Sweeps {
				sweep, known := j.sweeps.Load(encoded)
				if !known {
					sweep, _ = j.sweeps.LoadOrStore(encoded, format.DecodeSweep(encoded))
				}
				if metrics := sweep.(format.Sweep).Metrics; len(metrics) > 0 {
					return metrics
				}
			}
		}
	}
	return nil
}

// onlyDeclares reports whether a run holds nothing but a sweep's declaration.
func (e *entrant) onlyDeclares() bool {
	return len(e.metrics) == 0 && e.settings.Len() == 0 && slices.ContainsFunc(e.First().Logs, func(log *logs.Log) bool { return len(log.Facts.Sweeps) > 0 })
}

// findRecorded takes the first record that names a metric with a better end. One that has been logged comes first.
func (j *judge) findRecorded(e *entrant, monitors monitorOf) *Objective {
	all := append(e.recordedInSettings(monitors), slices.DeleteFunc(e.Objectives(), func(o format.Objective) bool { return !o.Selects })...)
	if len(all) == 0 {
		all = j.finder.Monitors(e.Run)
	}
	// A callback may watch the step, so as to keep the latest checkpoints.
	all = slices.DeleteFunc(slices.Clone(all), func(o format.Objective) bool { return vocabulary.MeaningOf(o.Tag).Role == vocabulary.Bookkeeping })
	isListed := len(all) == 0
	if isListed {
		all = e.declared(j.listedFor(e))
	}
	all = slices.DeleteFunc(all, func(o format.Objective) bool { return o.Goal == "" })
	if len(all) == 0 {
		return nil
	}
	found := all[max(slices.IndexFunc(all, func(o format.Objective) bool { return e.has(j.Aliases.NameOf(o.Tag)) }), 0)]
	tag := j.Aliases.NameOf(found.Tag)
	if metric, has := e.metric(tag); has {
		tag = metric.Name
	}
	why := "The training recorded it, in " + found.Record + "."
	if isListed && slices.ContainsFunc(all, func(o format.Objective) bool { return o.Tag != found.Tag }) {
		why += " It names others too, and this one was picked by its name."
	}
	return &Objective{Tag: tag, Goal: found.Goal, At: usualAt(tag, found.Selects), Source: logs.Recorded, Why: why}
}

// usual returns what the run's writer judges by, the most telling first.
func (e *entrant) usual() (all []Objective) {
	if e.writer == nil {
		return nil
	}
	for _, objective := range e.writer.Objectives {
		if at := slices.IndexFunc(objective.Tags, e.has); at >= 0 {
			metric, _ := e.metric(objective.Tags[at])
			all = append(all, Objective{
				Tag: metric.Name, Goal: objective.Goal, At: usualAt(metric.Name, objective.KeepsBest), Source: logs.Convention,
				Why: "That is the usual measure for " + e.writer.Name + ".",
			})
		}
	}
	return all
}

// spellingOf returns the run's own name for an objective, since a writer's formats and versions have different ones.
func (e *entrant) spellingOf(objective *Objective) string {
	if e.writer != nil && !e.has(objective.Tag) {
		for _, usual := range e.writer.Objectives {
			if at := slices.IndexFunc(usual.Tags, e.has); at >= 0 && slices.Contains(usual.Tags, objective.Tag) {
				return usual.Tags[at]
			}
		}
	}
	return objective.Tag
}

// likelihood orders the guesses at an objective: any validation comes before all else.
func likelihood(metric string) int {
	meaning := vocabulary.MeaningOf(metric)
	if meaning.Phase == vocabulary.Validation {
		return 1000 + meaning.Merit
	}
	return meaning.Merit
}
