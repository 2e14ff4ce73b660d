package runs

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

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
	states callbacks.States
}

// ReadCallbacks looks only beside the logs whose outcome is unknown, and takes from known those that have not changed.
func ReadCallbacks(report *jobs.Report, known Callbacks) Callbacks {
	const readers = 16
	parts := slices.DeleteFunc(slices.Clone(report.Snapshot.Parts), func(part *logs.Part) bool { return report.States[part.Name].Outcome != joblog.Unknown })
	found := make([]checkpointed, len(parts))
	_ = parallel.Each(len(parts), readers, func(i int) error { // What cannot be read records nothing.
		part := parts[i]
		if found[i] = known[part.Name]; found[i].part == part {
			return nil
		}
		found[i] = checkpointed{part: part}
		if w := writers.WithCallbacks(part.Writer(), part.Path); w != nil {
			var dirs []string
			for _, file := range part.FilePaths {
				dirs = append(dirs, source.Join(source.Dir(file), w.CallbacksIn))
			}
			found[i].states = callbacks.Latest(slices.Compact(dirs))
		}
		return nil
	})
	all := Callbacks{}
	for i, part := range parts {
		all[part.Name] = found[i]
	}
	return all
}

func (c Callbacks) sameAs(other Callbacks) bool {
	return maps.EqualFunc(c, other, func(a, b checkpointed) bool { return a.part == b.part })
}

// withEarlyStop settles an unknown outcome by a checkpoint that recorded the stop. Without that record, a run that has
// early stopping may or may not have been cut short.
func (t *Table) withEarlyStop(state jobs.State, lead *logs.Part) jobs.State {
	if state.Outcome != joblog.Unknown {
		return state
	}
	saved := t.inputs.Callbacks[lead.Name].states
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
