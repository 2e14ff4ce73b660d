package runs

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"tbgo/internal/store/series"
)

// history is a run's stints in order, and what each restart did to the earlier ones.
type history struct {
	// logs are the run's, without copies.
	logs   []*Log
	stints []placedStint
	// places holds each stint's index.
	places   map[*stint]int
	restarts []restart
	hasCuts  bool
}

type placedStint struct {
	*stint
	// attempt numbers the stints that have points, from 1.
	attempt int
	// firstLater is the index of the first stint that began after this one ended. Those between are parallel writers.
	firstLater int
	// cut is nil unless the job went back into this stint.
	cut *cut
}

// cut is the moment to which a job went back.
type cut struct {
	wall float64
	// Points from the time stepsFrom on are cut if they have reached step, since the clock cannot tell.
	stepsFrom float64
	step      int64
}

// hides reports whether the point came after the cut. A nil cut hides nothing.
func (c *cut) hides(p series.Point) bool {
	return c != nil && (p.Wall > c.wall || p.Wall >= c.stepsFrom && p.Step >= c.step)
}

// restart is a stint that took over from an earlier one.
type restart struct {
	place int
	// tag is the one in whose unit step is; "" if the stint has only its mark.
	tag  string
	step int64
	wall float64
}

const (
	// maxWitnesses is how many of a stint's dense tags are asked for the moment to which the job went back.
	maxWitnesses = 16
	// maxSuccessors is how many later stints are tried as the one that went back into a stint.
	maxSuccessors = 64
)

func (c *content) getHistory() (*history, error) {
	return c.history.get(func() (*history, error) {
		h, err := orderStints(c.logs)
		if err != nil || len(h.stints) < 2 {
			return h, err
		}
		builder := historyBuilder{history: h, stretches: map[string][]stretch{}, byStep: map[string][]stretch{}}
		if err := builder.findCuts(); err != nil {
			return nil, err
		}
		return h, builder.findRestarts()
	})
}

func orderStints(logs []*Log) (h *history, err error) {
	h = &history{logs: logs, places: map[*stint]int{}}
	if len(logs) > 1 {
		if h.logs, err = withoutCopies(logs); err != nil {
			return nil, err
		}
	}
	for _, log := range h.logs {
		table, err := log.stintTable()
		if err != nil {
			return nil, err
		}
		for _, s := range table.stints {
			if s.hasPoints || s.purges {
				h.stints = append(h.stints, placedStint{stint: s})
			}
		}
	}
	// Without a clock, the order of files and rows stands in: each such stint begins after all before it.
	period := func(s placedStint) (start, end float64) {
		if s.log.Clockless {
			return math.Inf(1), math.Inf(1)
		}
		return s.start, s.end
	}
	startOf := func(s placedStint) float64 {
		start, _ := period(s)
		return start
	}
	slices.SortStableFunc(h.stints, func(a, b placedStint) int { return cmp.Compare(startOf(a), startOf(b)) })
	attempts := 0
	for i := range h.stints {
		s, after := &h.stints[i], h.stints[i+1:]
		_, end := period(*s)
		s.firstLater = i + 1 + sort.Search(len(after), func(n int) bool { return startOf(after[n]) >= end })
		if s.hasPoints {
			attempts++
		}
		s.attempt, h.places[s.stint] = attempts, i
	}
	return h, nil
}

// stretch is one stint's points of one series, and what they do to earlier stints' points.
type stretch struct {
	share
	place int // of its stint in the history
	// opening holds its first steps.
	opening []int64
	// resumes is set once it has logged two steps. Earlier points from resumeStep on are then superseded.
	resumes    bool
	resumeStep int64
}

// stretchesOf orders one series' shares by their stints, and finds where each resumes the series.
func (h *history) stretchesOf(cursor *series.Cursor, shares []share) ([]stretch, error) {
	stretches := make([]stretch, len(shares))
	for i, each := range shares {
		stretches[i] = stretch{share: each, place: h.places[each.stint]}
	}
	slices.SortStableFunc(stretches, func(a, b stretch) int { return a.place - b.place })
	earlierGap := 0.0
	for i := range stretches {
		s := &stretches[i]
		var err error
		if s.opening, err = openingSteps(cursor, s.Span); err != nil {
			return nil, err
		}
		if steps := withoutLoneOpening(s.opening, earlierGap, s.stint.midway); len(steps) > 1 {
			s.resumes, s.resumeStep, earlierGap = true, steps[0], usualGap(steps)
		}
	}
	return stretches, nil
}

type historyBuilder struct {
	*history
	cursor series.Cursor
	// stretches are by tag, in the stints' order. byStep has only those that resume, by their step and then the latest first.
	stretches, byStep map[string][]stretch
}

func (b *historyBuilder) stretchesOfTag(tag string) (stretches []stretch, err error) {
	if known, found := b.stretches[tag]; found {
		return known, nil
	}
	var shares []share
	for _, s := range b.stints {
		if found := s.shareOf(tag); found.Len() > 0 {
			shares = append(shares, found)
		}
	}
	if stretches, err = b.stretchesOf(&b.cursor, shares); err != nil {
		return nil, err
	}
	resuming := slices.DeleteFunc(slices.Clone(stretches), func(s stretch) bool { return !s.resumes })
	slices.SortFunc(resuming, func(x, y stretch) int { return cmp.Or(cmp.Compare(x.resumeStep, y.resumeStep), y.place-x.place) })
	b.stretches[tag], b.byStep[tag] = stretches, resuming
	return stretches, nil
}

// stretchAt returns a stint's stretch of a tag, or nil.
func (b *historyBuilder) stretchAt(tag string, place int) (*stretch, error) {
	stretches, err := b.stretchesOfTag(tag)
	if at, found := slices.BinarySearchFunc(stretches, place, func(s stretch, place int) int { return s.place - place }); found {
		return &stretches[at], nil
	}
	return nil, err
}

func (b *historyBuilder) findCuts() error {
	// lowestPurge[i] is the stint, of those from i on, that purges from the lowest step.
	lowestPurge := make([]*stint, len(b.stints)+1)
	for i, s := range slices.Backward(b.stints) {
		lowestPurge[i] = lowestPurge[i+1]
		if s.purges && (lowestPurge[i] == nil || s.purgeStep < lowestPurge[i].purgeStep) {
			lowestPurge[i] = s.stint
		}
	}
	for i := range b.stints {
		s := &b.stints[i]
		var err error
		if s.cut, err = b.cutByResuming(s); err != nil {
			return err
		}
		if purging := lowestPurge[s.firstLater]; purging != nil {
			purged, err := b.cutByPurging(s.stint, purging.purgeStep)
			if err != nil {
				return err
			}
			if purged != nil && (s.cut == nil || purged.wall <= s.cut.wall) {
				s.cut = purged
			}
		}
		b.hasCuts = b.hasCuts || s.cut != nil
	}
	return nil
}

// cutByResuming finds the later stint that went back furthest, of those that resume every dense tag of an earlier one.
func (b *historyBuilder) cutByResuming(earlier *placedStint) (*cut, error) {
	if len(earlier.dense) == 0 || earlier.firstLater == len(b.stints) {
		return nil, nil
	}
	lead := earlier.dense[0]
	if _, err := b.stretchesOfTag(lead.entry.Tag); err != nil {
		return nil, err
	}
	tried := 0
	for _, later := range b.byStep[lead.entry.Tag] {
		if later.place < earlier.firstLater {
			continue
		}
		at, err := firstReaching(&b.cursor, lead.Span, later.resumeStep)
		if tried++; err != nil || at == lead.To || tried > maxSuccessors {
			return nil, err
		}
		if found, err := b.cutByStint(earlier.stint, later.place); found != nil || err != nil {
			return found, err
		}
	}
	return nil, nil
}

func (b *historyBuilder) cutByStint(earlier *stint, later int) (*cut, error) {
	var passings []passing
	for i, dense := range earlier.dense {
		if i >= maxWitnesses {
			if several, err := hasSeveralSteps(&b.cursor, b.stints[later].shareOf(dense.entry.Tag).Span); !several {
				return nil, err
			}
			continue
		}
		resuming, err := b.stretchAt(dense.entry.Tag, later)
		if resuming == nil || !resuming.resumes {
			return nil, err
		}
		passed, err := passingOf(&b.cursor, dense.Span, resuming.resumeStep)
		if err != nil {
			return nil, err
		}
		passings = append(passings, passed)
	}
	found := agreedCut(passings)
	if found != nil {
		found.stepsFrom = found.wall
	}
	return found, nil
}

// cutByPurging asks the dense tags when they reached the step or, if none did, every tag.
func (b *historyBuilder) cutByPurging(earlier *stint, step int64) (*cut, error) {
	ask := func(shares []share) (*cut, error) {
		var passings []passing
		for _, each := range shares {
			passed, err := passingOf(&b.cursor, each.Span, step)
			if err != nil {
				return nil, err
			}
			if !math.IsInf(passed.at, 1) {
				passings = append(passings, passed)
			}
		}
		return agreedCut(passings), nil
	}
	if found, err := ask(earlier.dense[:min(len(earlier.dense), maxWitnesses)]); found != nil || err != nil {
		return found, err
	}
	var shares []share
	for _, entry := range earlier.log.Entries {
		if found := earlier.shareOf(entry.Tag); entry.Kind.Stepped() && found.entry == entry {
			shares = append(shares, found)
		}
	}
	found, err := ask(shares)
	if found != nil && len(earlier.dense) > 0 {
		// A tag that reached the step while the dense ones did not may count in another unit. Only what it logged last can go.
		last, err := b.cursor.At(earlier.dense[0].Column, earlier.dense[0].To-1)
		found.wall, found.stepsFrom = math.Inf(1), last.Wall
		return found, err
	}
	return found, err
}

// passing is when a tag first reached a step: at a point's time, or +Inf if never, and after the point before.
type passing struct {
	after, at float64
	step      int64
}

func passingOf(cursor *series.Cursor, span series.Span, step int64) (passing, error) {
	passed := passing{after: math.Inf(-1), at: math.Inf(1), step: step}
	index, err := firstReaching(cursor, span, step)
	var p series.Point
	if err == nil && index > span.From {
		p, err = cursor.At(span.Column, index-1)
		passed.after = p.Wall
	}
	if err == nil && index < span.To {
		p, err = cursor.At(span.Column, index)
		passed.at = p.Wall
	}
	return passed, err
}

// agreedCut returns the first passing that no other tag contradicts, or nil. A tag whose count
// starts from 0 at every restart passes early, and must not take the others' good points with it.
func agreedCut(passings []passing) (found *cut) {
	after := math.Inf(-1)
	for _, passed := range passings {
		after = max(after, passed.after)
	}
	for _, passed := range passings {
		if passed.at >= after && !math.IsInf(passed.at, 1) && (found == nil || passed.at < found.wall) {
			found = &cut{wall: passed.at, stepsFrom: after, step: passed.step}
		}
	}
	return found
}

// findRestarts lists one restart for all the ranks that began together.
func (b *historyBuilder) findRestarts() error {
	firstPossible := len(b.stints)
	for place, s := range b.stints {
		if place >= firstPossible {
			found, err := b.restartAt(place)
			if err != nil {
				return err
			}
			if found != nil {
				b.restarts, firstPossible = append(b.restarts, *found), s.firstLater
			}
		} else if s.hasPoints && len(b.restarts) == 0 {
			firstPossible = min(firstPossible, s.firstLater)
		}
	}
	return nil
}

// restartAt returns nil for a stint that takes over nothing, such as a test after training.
func (b *historyBuilder) restartAt(place int) (*restart, error) {
	s, before := b.stints[place], b.stints[place-1]
	if s.purges && s.log == before.log && before.cut == nil {
		return nil, nil // TF1 marks every new session, also one that simply goes on
	}
	for _, dense := range s.dense[:min(len(s.dense), maxWitnesses)] {
		own, err := b.stretchAt(dense.entry.Tag, place)
		if err != nil {
			return nil, err
		}
		if first := b.stretches[dense.entry.Tag][0]; own.resumes && b.stints[first.place].firstLater <= place {
			opening, err := b.cursor.At(own.Column, own.From)
			found := &restart{place: place, tag: dense.entry.Tag, step: own.resumeStep, wall: opening.Wall}
			if s.purges {
				found.step = s.purgeStep
			}
			return found, err
		}
	}
	if s.purges {
		return &restart{place: place, step: s.purgeStep, wall: s.start}, nil
	}
	return nil, nil
}
