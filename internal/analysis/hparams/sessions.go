package hparams

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"tbgo/internal/format/tfevent"
	"tbgo/internal/watch"
)

// Session is a run with a summary, as TensorBoard sees it: unfolded, and with its first call alone.
type Session struct {
	Name, Group, ModelURI, MonitorURL string
	Values                            Values
	Status                            Status
	// Start and End are the times that the writer stated, or 0.
	Start, End float64
}

// Sweep is TensorBoard's view of a snapshot, except that its columns are the union over all runs.
type Sweep struct {
	Experiment
	Sessions []Session
	// Columns that differ come first.
	Columns []*Column
	// Metrics are those declared or, if none is, every scalar of a session or its sub-runs.
	Metrics []Metric
}

// Sessions reads a snapshot's summaries, and no side file.
func Sessions(snapshot *watch.Snapshot) *Sweep {
	r := newReader(snapshot)
	declared := r.declarations()
	sweep := &Sweep{Experiment: declared.Experiment, Metrics: declared.metrics}
	var rows []Values
	places := map[string]bool{}
	for _, run := range snapshot.Runs {
		if calls := r.callsOf(run); len(calls) > 0 {
			c := calls[0]
			sweep.Sessions = append(sweep.Sessions, Session{run.Name, c.group, c.modelURI, c.monitorURL, c.values, c.end.status, c.started, c.end.stated})
			rows, places[path.Clean(run.Name)] = append(rows, c.values), true
		}
	}
	sweep.Columns = r.columnsOf(declared.columns, rows)
	slices.SortStableFunc(sweep.Columns, func(a, b *Column) int { return min(max(len(b.Levels), 1), 2) - min(max(len(a.Levels), 1), 2) })
	if len(sweep.Metrics) == 0 {
		sweep.Metrics = scalarsBelow(snapshot, places)
	}
	return sweep
}

func scalarsBelow(snapshot *watch.Snapshot, places map[string]bool) []Metric {
	found := map[Metric]bool{}
	for _, run := range snapshot.Runs {
		place := path.Clean(run.Name)
		for !places[place] && place != "." {
			place = path.Dir(place)
		}
		for _, s := range run.Series {
			if group := groupOf(run.Name, place); places[place] && s.Kind == tfevent.Scalars {
				found[Metric{Name: metricName(group, s.Tag), Group: group, Tag: s.Tag}] = true
			}
		}
	}
	return slices.SortedFunc(maps.Keys(found), func(a, b Metric) int {
		return cmp.Or(strings.Compare(a.Tag, b.Tag), strings.Compare(a.Group, b.Group))
	})
}

// SessionScalars returns a session's metric, or nil.
func SessionScalars(snapshot *watch.Snapshot, session, group, tag string) *watch.Series {
	if path.Clean(group) != "." {
		session = path.Join(session, group)
	}
	return snapshot.Run(session).Find(tfevent.Scalars, tag)
}
