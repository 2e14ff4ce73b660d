// Package hparams turns runs into a table of trials, with their hyperparameters and metrics.
//
// Read returns the table, and Table.Measure one metric's values. Sessions gives TensorBoard's
// narrower view, for its routes.
package hparams

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"tbgo/internal/analysis/metrics"
	"tbgo/internal/format/tfevent"
	"tbgo/internal/watch"
)

// Table is a snapshot's trials. It is immutable.
type Table struct {
	Experiment Experiment
	// Trials, Columns and Metrics are sorted by name.
	Trials []*Trial
	// Columns are the union over all trials.
	Columns []*Column
	// Metrics are the scalars that any trial has. Measure gives their values.
	Metrics []Metric
	// Problems are the files and records that could not be read.
	Problems []watch.Problem

	snapshot *watch.Snapshot
}

// Trial is one set of hyperparameters, and the runs that were trained with it.
type Trial struct {
	// Name is its run's. Further trials of one run end in " #2", " #3" and so on.
	Name string
	// Values holds the hyperparameters that it has.
	Values Values
	// Sources say where the values came from; the first that has a key supplied it.
	Sources []Source
	// Group is the writer's name for trials that repeat each other, or "".
	Group  string
	Status Status
	// Ended is the wall time at which Status was written, or 0.
	Ended float64
	// Parts are its own run, if it has one, and its sub-runs.
	Parts []Part

	// reports are the runs that add_hparams made for it.
	reports []string
	// turns is set if it shares its parts with other trials, and turn is then its number among them.
	turns *turns
	turn  int
}

// Part is a run that holds some of a trial's metrics.
type Part struct {
	// Group is its path below the trial; "" for the trial's own run.
	Group string
	Run   metrics.RunSpec
}

// SourceOf returns the name of the source that supplied a hyperparameter, or "".
func (t *Trial) SourceOf(hparam string) string {
	for _, source := range t.Sources {
		if _, has := source.Values[hparam]; has {
			return source.Name
		}
	}
	return ""
}

// Runs returns the names of the snapshot's runs that belong to the trial.
func (t *Trial) Runs() []string {
	names := slices.Clone(t.reports)
	for _, part := range t.Parts {
		names = append(names, part.runs()...)
	}
	return names
}

func (p Part) runs() []string {
	if len(p.Run.Joined) > 0 {
		return p.Run.Joined
	}
	return []string{p.Run.Name}
}

// HasData reports whether a snapshot may hold a sweep. It reads no file.
func HasData(snapshot *watch.Snapshot) bool {
	return hasConfigs(snapshot) || slices.ContainsFunc(snapshot.Runs, func(run *watch.Run) bool {
		return run.Has(tfevent.HParams) || argumentsOf(run) != nil || hasSettingInPath(run.Name)
	})
}

// Read returns the table of a snapshot's trials. Choices, which may be nil, name the runs that the
// user has joined or given a mode. What cannot be read is listed in the table's Problems.
func Read(snapshot *watch.Snapshot, choices []metrics.RunSpec) *Table {
	r := newReader(snapshot)
	t, declared := r.table(choices), r.declarations()
	t.Experiment = declared.Experiment
	rows := make([]Values, len(t.Trials))
	for i, trial := range t.Trials {
		rows[i] = trial.Values
	}
	t.Columns = slices.DeleteFunc(r.columnsOf(declared.columns, rows), func(c *Column) bool { return len(c.Levels) == 0 })
	t.Metrics = t.listMetrics(declared.metrics)
	t.Problems = r.sortedProblems()
	return t
}

// ReadTrials is a quicker Read that fills in Trials alone, which is enough for Measure and ByRun.
func ReadTrials(snapshot *watch.Snapshot, choices []metrics.RunSpec) *Table {
	return newReader(snapshot).table(choices)
}

func (r *reader) table(choices []metrics.RunSpec) *Table {
	t := &Table{Trials: follow(r.trials(), choices), snapshot: r.snapshot}
	slices.SortFunc(t.Trials, func(a, b *Trial) int { return strings.Compare(a.Name, b.Name) })
	return t
}

// Problems returns the side files and summaries of trials that cannot be read.
func Problems(snapshot *watch.Snapshot) []watch.Problem {
	r := newReader(snapshot)
	r.trials()
	return r.sortedProblems()
}

// ByRun returns the values of each run that belongs to a trial. A run that several trials share has the last one's.
func (t *Table) ByRun() map[string]Values {
	byRun := map[string]Values{}
	for _, trial := range t.Trials {
		names := trial.reports
		if trial.turns == nil || trial.turn == trial.turns.last() {
			names = trial.Runs()
		}
		for _, name := range names {
			byRun[name] = trial.Values
		}
	}
	return byRun
}

// reader knows runs and folders by place, which is a name cleaned of the "/." that ends a named root's.
type reader struct {
	snapshot *watch.Snapshot
	runs     map[string]*watch.Run
	folders  map[string][]*watch.Folder

	lock     sync.Mutex
	problems map[watch.Problem]bool
}

func newReader(snapshot *watch.Snapshot) *reader {
	r := &reader{snapshot: snapshot, runs: map[string]*watch.Run{}, folders: map[string][]*watch.Folder{}, problems: map[watch.Problem]bool{}}
	for _, run := range snapshot.Runs {
		r.runs[path.Clean(run.Name)] = run
	}
	for _, folder := range snapshot.Folders {
		if place, names := configsIn(folder); len(names) > 0 {
			r.folders[place] = append(r.folders[place], folder)
		}
	}
	return r
}

const maxProblems = 200

func (r *reader) note(problems ...watch.Problem) {
	for _, problem := range problems {
		r.lock.Lock()
		r.problems[problem] = true
		r.lock.Unlock()
	}
}

func (r *reader) sortedProblems() []watch.Problem {
	problems := slices.SortedFunc(maps.Keys(r.problems), func(a, b watch.Problem) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.Cause, b.Cause), cmp.Compare(a.Offset, b.Offset))
	})
	if len(problems) > maxProblems {
		problems = append(problems[:maxProblems], watch.Problem{
			Path: r.snapshot.Roots()[0].Path, Cause: "More files of hyperparameters have problems than are listed.", Remedy: "Run tbgo doctor on a smaller folder.",
		})
	}
	return problems
}

// inParallel overlaps the waits of a network file system. A panic is raised again in the caller.
func inParallel(count int, do func(int)) {
	var workers sync.WaitGroup
	var next atomic.Int64
	var failure atomic.Pointer[any]
	for range min(count, 8) {
		workers.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					failure.Store(&cause)
				}
			}()
			for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
				do(i)
			}
		})
	}
	workers.Wait()
	if cause := failure.Load(); cause != nil {
		panic(*cause)
	}
}
