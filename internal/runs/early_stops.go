package runs

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"tbgo/internal/format/callbacks"
	"tbgo/internal/format/joblog"
	"tbgo/internal/format/setting"
	"tbgo/internal/jobs"
	"tbgo/internal/logs"
	"tbgo/internal/source"
	"tbgo/internal/util/parallel"
	"tbgo/internal/writers"
)

// This file tells a training that stopped itself early from one that was cut short.

// Callbacks are what the latest checkpoints record, by the names of parts.
type Callbacks map[string]checkpointed

type checkpointed struct {
	part   *logs.Part
	latest callbacks.Latest
	// since is when the part was first seen as it is, and lookedAt when its folder was last listed.
	since, lookedAt time.Time
}

// isDue is true ever more seldom. A checkpoint may come long after its log, as when a folder is copied.
func (c checkpointed) isDue(now time.Time) bool {
	const soonest, latest = 10 * time.Second, 10 * time.Minute
	return now.Sub(c.lookedAt) > min(max(c.lookedAt.Sub(c.since), soonest), latest)
}

// ReadCallbacks looks only beside the logs whose outcome is unknown, and opens no checkpoint that known has.
func ReadCallbacks(report *jobs.Report, known Callbacks, now time.Time) Callbacks {
	const readers = 16
	all := Callbacks{}
	var due []checkpointed
	for _, part := range report.Snapshot.Parts {
		if report.States[part.Name].Outcome != joblog.Unknown {
			continue
		}
		found := known[part.Name]
		if found.part == nil || !part.Repeats(found.part) {
			found.since, found.lookedAt = now, time.Time{}
		}
		if found.part = part; found.isDue(now) {
			due = append(due, found)
		}
		all[part.Name] = found
	}
	_ = parallel.Each(len(due), readers, func(i int) error { // What cannot be read records nothing.
		due[i].latest, due[i].lookedAt = callbacks.LatestIn(checkpointFolders(due[i].part), due[i].latest), now
		return nil
	})
	for _, found := range due {
		all[found.part.Name] = found
	}
	return all
}

func checkpointFolders(part *logs.Part) (dirs []string) {
	if w := writers.WithCallbacks(part.Writer(), part.Path); w != nil {
		for _, file := range part.FilePaths {
			dirs = append(dirs, source.Join(source.Dir(file), w.CallbacksIn))
		}
	}
	return slices.Compact(dirs)
}

// sameAs reports whether both say the same of how their trainings stop.
func (c Callbacks) sameAs(other Callbacks) bool {
	within := func(some, all Callbacks) bool {
		for name, found := range some {
			if a, b := found.latest, all[name].latest; a.Step != b.Step || a.StopsEarly != b.StopsEarly || a.StoppedEpoch != b.StoppedEpoch {
				return false
			}
		}
		return true
	}
	return within(c, other) && within(other, c)
}

// withEarlyStop settles an unknown outcome by a checkpoint that recorded the stop. Without that record, a run that has
// early stopping may or may not have been cut short.
func (t *Table) withEarlyStop(state jobs.State, lead *logs.Part) jobs.State {
	if state.Outcome != joblog.Unknown {
		return state
	}
	saved := t.inputs.Callbacks[lead.Name].latest
	// Metrics are logged before their step is counted, and a test after it.
	if step := lead.Status().Step; saved.StoppedEpoch > 0 && (step == saved.Step-1 || step == saved.Step) {
		state.Outcome, state.Short, state.Quotes = joblog.Finished, false, false
		state.Reason = fmt.Sprintf("Its checkpoint records that early stopping ended it in epoch %d", saved.StoppedEpoch)
	} else if saved.StopsEarly || state.Short && t.setsEarlyStopping(lead) {
		state.Short, state.Reason = false, strings.TrimPrefix(state.Reason+". It has early stopping, which may have ended it", ". ")
	}
	return state
}

var turnedOff = regexp.MustCompile(`(?i)^(none|null|false|0|-1|)$`)

// setsEarlyStopping is false for the writers whose logs would show such a stop.
func (t *Table) setsEarlyStopping(lead *logs.Part) (sets bool) {
	if w := lead.Writer(); w != nil && !w.StopsSilently {
		return false
	}
	for key, value := range t.Logs.SettingsOf(lead).All() {
		switch text, name := setting.Format(value), strings.ToLower(key[strings.LastIndexAny(key, "./")+1:]); {
		case !turnedOff.MatchString(text):
			sets = sets || writers.EarlyStopping.MatchString(key) || writers.EarlyStopping.MatchString(text) && strings.Contains(key, "callback")
		case slices.Contains([]string{"early_stopping", "early_stop"}, name): // Its other settings keep their defaults.
			return false
		}
	}
	return sets
}
