package logs

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"time"

	"tbgo/internal/format"
	"tbgo/internal/store/series"
	"tbgo/internal/writers/vocabulary"
)

// Status is a part's progress.
type Status struct {
	// Start and Latest are the wall times of the first and the newest record, or 0.
	Start, Latest float64
	// Modified is when the newest of its logs without a clock was changed, or 0. It stands in for a start when runs are put in order.
	Modified float64
	// Step is how far training has come, leaving out what a restart superseded and tags that count in another unit.
	Step int64
	// Unlogged is how many more steps it may have taken, in episodes that have not ended.
	Unlogged int64
	// Lead is the tag whose steps are the training's, or "" if none has several. LeadPoints is the number of its points.
	Lead       string
	LeadPoints int
	// NotFinite names a scalar tag whose newest value is NaN or infinite, if there is one.
	NotFinite string
	// WentNaN names the tag which shows that the training ends in NaN, if it does. Such a run is never the best.
	WentNaN string
}

// Status returns what the part's files say of its progress.
func (r *Part) Status() Status {
	c := r.content
	status, err := c.status.get(func() (*Status, error) {
		h, err := c.getHistory()
		if err != nil {
			return nil, err
		}
		return c.statusBy(h)
	})
	if err != nil { // Reading the points reports it.
		status, _ = c.statusBy(new(history))
	}
	return *status
}

// Start returns the wall time of the part's first record, or 0. It is quicker than Status.
func (r *Part) Start() float64 {
	start, _ := periodOf(r.Logs)
	return start
}

// LastWrite returns when the newest of the part's files was changed.
func (r *Part) LastWrite() (at time.Time) {
	for _, log := range r.Logs {
		if log.File.ModTime.After(at) {
			at = log.File.ModTime
		}
	}
	return at
}

// periodOf returns zeros if no log has a clock.
func periodOf(logs []*Log) (start, latest float64) {
	for _, log := range logs {
		if log.Clockless {
			continue
		}
		if log.Start > 0 && (start == 0 || log.Start < start) {
			start = log.Start
		}
		latest = max(latest, log.Latest)
	}
	return start, latest
}

func (c *content) statusBy(h *history) (*Status, error) {
	status := new(Status)
	status.Start, status.Latest = periodOf(c.logs)
	for _, log := range c.logs {
		if log.Clockless && log.isMain() {
			status.Modified = max(status.Modified, float64(log.File.ModTime.Unix()))
		}
	}
	var scalars, ofTraining []*Series
	for _, s := range c.series {
		newestIn := h.stintOfNewest(s)
		if s.Meta.System || h.hasCuts && !s.Kind.Stepped() || newestIn.cut.hides(s.newest) {
			continue
		}
		if !newestIn.evaluates {
			ofTraining = append(ofTraining, s)
		}
		if s.Kind != format.Scalars {
			continue
		}
		if scalars = append(scalars, s); !series.Finite(s.newest.Value) {
			status.NotFinite = cmp.Or(status.NotFinite, s.Tag)
		}
	}
	status.WentNaN = wentNaN(scalars)
	err := c.findStep(status, h.leadTag(), ofTraining)
	var ofAllEnvironments int64
	for _, log := range c.logs {
		if process := &log.Facts.Process; process.UnloggedSteps > 0 {
			ofAllEnvironments, status.Unlogged = ofAllEnvironments+process.ReachedStep, status.Unlogged+process.UnloggedSteps
		}
		status.Step = max(status.Step, log.Facts.Process.ReachedStep, ofAllEnvironments)
	}
	return status, err
}

// stintOfNewest returns the zero value where the history makes no difference.
func (h *history) stintOfNewest(s *Series) (none placedStint) {
	log := s.content.logs[s.newestLog]
	if len(h.stints) < 2 || log.Fills || !s.Stepped() {
		return none
	}
	table, err := log.stintTable()
	for _, entry := range log.EntriesOf(s.Tag) {
		if err == nil && s.holds(entry) {
			shares := table.sharesOf(entry)
			if place, known := h.places[shares[len(shares)-1].stint]; known {
				return h.stints[place]
			}
		}
	}
	return none
}

// leadTag returns the most logged tag of the latest stint that trained. Of equals it is the one with the lowest steps,
// since the others count samples or tokens, and then a loss.
func (h *history) leadTag() string {
	for _, s := range slices.Backward(h.stints) {
		if s.evaluates || len(s.dense) == 0 {
			continue
		}
		measured := slices.DeleteFunc(slices.Clone(s.dense), func(each share) bool { return isCounter(each.entry.Tag) })
		if len(measured) == 0 {
			measured = s.dense
		}
		most := measured[0].Len()
		rank := func(each share) [3]int64 {
			rarer, other := int64(0), int64(1)
			if 10*each.Len() < 9*most {
				rarer = 1
			}
			if vocabulary.MeaningOf(each.entry.Tag).IsLoss {
				other = 0
			}
			return [3]int64{rarer, int64(bits.Len64(uint64(each.Column.Last().Step))), other}
		}
		return slices.MinFunc(measured, func(a, b share) int {
			x, y := rank(a), rank(b)
			return slices.Compare(x[:], y[:])
		}).entry.Tag
	}
	return ""
}

// findStep starts from the lead tag's last step. Another tag adds to that if it counts in the same unit.
func (c *content) findStep(status *Status, leadTag string, ofTraining []*Series) error {
	var lead series.Track
	if at := slices.IndexFunc(c.series, func(s *Series) bool { return s.Tag == leadTag && s.Stepped() }); at >= 0 && leadTag != "" {
		merged, err := c.series[at].Merged()
		if err != nil {
			return err
		}
		lead = merged.Counted
	}
	if lead.Len() < 2 {
		for _, s := range ofTraining {
			status.Step = max(status.Step, s.newest.Step)
		}
		return nil
	}
	first, last, err := lead.Ends()
	status.Step, status.Lead, status.LeadPoints = last.Step, leadTag, lead.Len()
	reach := float64(last.Step) + 2*math.Ceil((float64(last.Step)-float64(first.Step))/float64(lead.Len()-1))
	var cursor series.Cursor
	for _, s := range ofTraining {
		if s.newest.Step <= status.Step || !s.Stepped() || countsOwnSteps(s.Tag) {
			continue
		}
		if float64(s.newest.Step) <= reach || s.newest.Wall > last.Wall && goesOnFrom(&cursor, s, last.Wall, reach) {
			status.Step = s.newest.Step
		}
	}
	return err
}

// goesOnFrom reports whether a series that is logged after a time had not passed a step by then, as that of a later phase has not.
func goesOnFrom(cursor *series.Cursor, s *Series, wall, step float64) bool {
	written := s.Written()
	span := written.Spans[len(written.Spans)-1]
	at, err := cursor.Search(span, func(p series.Point) bool { return p.Wall > wall })
	if err != nil || at == span.From {
		return err == nil && span.Len() > 1
	}
	p, err := cursor.At(span.Column, at-1)
	return err == nil && float64(p.Step) <= step
}

// Evaluates reports whether one of the part's logs only evaluates what an earlier one trained, and so is no attempt.
func (r *Part) Evaluates(log *Log) bool {
	h, err := r.content.getHistory()
	own := func(s placedStint) bool { return s.log == log }
	return err == nil && slices.ContainsFunc(h.stints, own) && !slices.ContainsFunc(h.stints, func(s placedStint) bool { return own(s) && !s.evaluates })
}
