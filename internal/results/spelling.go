package results

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tbgo/internal/logs"
)

// That val_acc is val/acc is a guess from the names. It may rank runs beside each other, but only one name goes into a
// mean, as only one goes into a group's curve. An alias is the user's word that they are the same.

// spellingsOf counts the runs under each of their names for a metric.
func spellingsOf(all []*entrant, nameIn func(*entrant) string) map[string]int {
	counts := map[string]int{}
	for _, e := range all {
		if metric, has := e.metric(nameIn(e)); has {
			counts[metric.Name]++
		}
	}
	return counts
}

// commonest returns the wanted name if some run has it, and otherwise the one that most have.
func commonest(counts map[string]int, wanted string) string {
	if counts[wanted] > 0 || len(counts) == 0 {
		return wanted
	}
	return slices.MinFunc(slices.Collect(maps.Keys(counts)), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
}

// respell names the objective as the user did or, if it is a guess, as most of the runs do.
func (s *set) respell() {
	o := s.objective
	if o == nil || o.Source != logs.Chosen && o.Source != logs.Guessed {
		return
	}
	wanted := ""
	if at := slices.IndexFunc(s.members, func(e *entrant) bool { return e.chosen == o }); at >= 0 {
		wanted = s.members[at].chosenTag
	}
	o.Tag = cmp.Or(commonest(spellingsOf(s.members, func(*entrant) string { return o.Tag }), wanted), o.Tag)
}

func spelledApart(own, others string) string {
	return fmt.Sprintf("it logs %s and other seeds log %s; an alias makes them one", own, others)
}

// keepOneSpelling drops the seeds that have the objective under another name than the row's.
func (row *Row) keepOneSpelling(objective *Objective, leaveOut func(seed *Seed, reason string)) {
	nameIn := func(e *entrant) string { return e.spellingOf(objective) }
	kept := commonest(spellingsOf(row.entrants(), nameIn), objective.Tag)
	row.Seeds = slices.DeleteFunc(row.Seeds, func(seed *Seed) bool {
		own, _ := seed.entrant.metric(nameIn(seed.entrant))
		if own.Name != kept {
			leaveOut(seed, spelledApart(own.Name, kept))
		}
		return own.Name != kept
	})
}

func (row *Row) entrants() (all []*entrant) {
	for _, seed := range row.Seeds {
		all = append(all, seed.entrant)
	}
	return all
}

// readings returns another metric of each of the row's seeds, for their mean.
func (row *Row) readings(metric Metric, objective *Objective) ([]Reading, error) {
	kept := commonest(spellingsOf(row.entrants(), func(*entrant) string { return metric.Name }), metric.Name)
	all := make([]Reading, len(row.Seeds))
	for i, seed := range row.Seeds {
		var err error
		if own, has := seed.entrant.metric(metric.Name); has && own.Name != kept {
			all[i].Reason = spelledApart(own.Name, kept)
		} else if all[i], err = seed.other(metric, objective); err != nil {
			return nil, err
		}
	}
	return all, nil
}
