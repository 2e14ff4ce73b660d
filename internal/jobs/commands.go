package jobs

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"time"

	"tbgo/internal/jobs/usage"
)

// A writer that opens its file for each point is never seen at work, and its log may name no node. Such a run is tied
// to a `tbgo run` by its folder and its times, since MLflow calls a run finished even after a crash.

// commandIndex holds jobs by the real working directory of their latest `tbgo run`.
type commandIndex map[string][]*dossier

func commandsByDir(all []*dossier) commandIndex {
	index, resolved := commandIndex{}, map[string]string{}
	for _, d := range all {
		if len(d.records) == 0 {
			continue
		}
		if record := d.lastRecord(); record.Wrapped && record.Dir != "" {
			if resolved[record.Dir] == "" {
				resolved[record.Dir] = realPath(record.Dir)
			}
			index[resolved[record.Dir]] = append(index[resolved[record.Dir]], d)
		}
	}
	return index
}

func (d *dossier) lastRecord() *usage.Record { return d.records[len(d.records)-1] }

// covering returns the jobs whose command worked in or above a run's folder from its first record to its last.
// A run without times has none, since a copy of it would look like training.
func (index commandIndex) covering(t *training, now time.Time) (found []*dossier) {
	if t.start == 0 {
		return nil
	}
	for dir, below := t.realPath, ""; dir != below; dir, below = path.Dir(dir), dir {
		for _, d := range index[dir] {
			if record := d.lastRecord(); record.Start <= t.start+1 && (record.Alive(now) || t.latest <= cmp.Or(record.End, seconds(record.Written)+clockSlack)+1) {
				found = append(found, d)
			}
		}
	}
	return found
}

// commandsEndingWith returns those of the covering jobs whose end is evidence that they wrote the run. Unless its tracker
// recorded its end, a run may still be logging, or its writer may have worked on after its last point.
func (s *survey) commandsEndingWith(t *training, covering []*dossier) []*dossier {
	if t.statedExit().outcome == "" && (len(covering) > 1 || s.isActive(t)) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(covering), func(d *dossier) bool {
		end := d.lastRecord().End
		return end == 0 || end > t.latest+sameMoment || len(d.trainings) > 0
	})
}

var scriptName = regexp.MustCompile(`^[\w./][\w./-]*\.(?:py|sh|jl|R)$`)

// scriptOf returns the name of the script that an interpreter runs, or "".
func scriptOf(command []string) string {
	at := slices.IndexFunc(command, func(word string) bool { return word == "-m" || scriptName.MatchString(word) })
	if at <= 0 || command[at] == "-m" {
		return ""
	}
	return path.Base(command[at])
}
