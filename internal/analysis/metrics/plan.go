package metrics

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"tbgo/internal/logs"
	"tbgo/internal/runs"
	"tbgo/internal/store/series"
)

const (
	// maxAttempts is how many attempts of one run get lines of their own.
	maxAttempts = 64
	maxRestarts = 200
	// maxSupersededLines keeps the longest of a run's hidden stretches.
	maxSupersededLines = 32
)

// Identity says what a line shows.
type Identity struct {
	// Run is the run's name or, if Members is set, the group's.
	Run string `json:"run"`
	// Quantity is an index into the spec's.
	Quantity int `json:"quantity"`
	// Label tells apart one run's attempts, or its branches.
	Label string `json:"label,omitempty"`
	// Metric is the name of a branch's tag, where that is not the tag itself.
	Metric string `json:"metric,omitempty"`
	// Faint marks a stretch that a restart superseded.
	Faint bool `json:"faint,omitempty"`
	// Members is the number of runs in a group.
	Members int `json:"members,omitempty"`
	// Count is the number of points behind the line, and Superseded the number that restarts hid.
	Count      int `json:"count"`
	Superseded int `json:"superseded,omitempty"`
	// Banded is set for groups, parallel writers and margin charts.
	Banded bool `json:"banded,omitempty"`
	// Smoothed is set if Y is smoothed, which the spec alone does not tell. SmoothedBand is set if Low and High are too.
	Smoothed     bool `json:"smoothed,omitempty"`
	SmoothedBand bool `json:"smoothedBand,omitempty"`
	// Writers is set when parallel writers are drawn as their mean.
	Writers bool `json:"writers,omitempty"`
	// Arrival is set when the tag was always logged at one step, and x counts its points instead.
	Arrival bool `json:"arrival,omitempty"`
	// Restarts holds the x of each restart, and RestartWalls its time.
	Restarts     []float64 `json:"restarts,omitempty"`
	RestartWalls []float64 `json:"-"`
	// Diverged holds the x at which members of a group first had NaN or an infinity.
	Diverged []float64 `json:"diverged,omitempty"`
}

// plan is a line that is yet to be computed.
type plan struct {
	Identity
	curve curve
	// plain is set if the curve is track's points, placed by x (nil for the step).
	plain bool
	track series.Track
	x     func(series.Point) float64
	// placed is set if only running the curve tells x, as when that comes from another tag.
	placed bool
	group  string
	// workBytes is the memory that running the curve takes, beyond a few batches.
	workBytes int64
	// extent, if set, gives the range of x without running the curve.
	extent func() (low, high float64, err error)
}

type planner struct {
	*Spec
	table *runs.Table
	plans []*plan
	found map[string]bool // the tags that some run has
	notes []string
}

func (p *planner) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(p.notes, note) && len(p.notes) < 20 {
		p.notes = append(p.notes, note)
	}
}

func makePlans(table *runs.Table, spec *Spec) (*planner, error) {
	if err := spec.check(); err != nil {
		return nil, err
	}
	p := &planner{Spec: spec, table: table, found: map[string]bool{}}
	apart := p.apartFromGroups()
	for index, quantity := range spec.Quantities {
		formula := &expression{tags: []string{quantity.Tag}}
		if quantity.Expression != "" {
			var err error
			if formula, err = parseExpression(quantity.Expression); err != nil {
				return nil, err
			}
		}
		for _, run := range spec.Runs {
			if apart[run.Name] {
				run.Group = ""
			}
			if err := p.addRun(run, index, formula); err != nil {
				return nil, err
			}
		}
		for _, tag := range append(formula.tags, quantity.Low, quantity.High) {
			if tag != "" && !p.found[tag] && len(spec.Runs) > 0 {
				p.note("No selected run has the tag %q.", tag)
			}
		}
	}
	return p, nil
}

// apartFromGroups returns the runs that count in no mean. They get lines of their own, so that a group's curve has the members of its mean.
func (p *planner) apartFromGroups() map[string]bool {
	var grouped []*runs.Run
	for _, spec := range p.Runs {
		if run := p.table.Run(spec.Name); run != nil && spec.Group != "" {
			grouped = append(grouped, run)
		}
	}
	if grouped == nil {
		return nil
	}
	apart, reasons := map[string]bool{}, p.table.LeftOutOfMeans(grouped)
	for _, run := range grouped {
		if reasons[run] != "" {
			apart[run.Name] = true
			p.note("%s is drawn apart from its group: %s.", run.Name, reasons[run])
		}
	}
	return apart
}

func (p *planner) addRun(spec runs.Spec, quantity int, formula *expression) error {
	run := p.table.Run(spec.Name)
	if run == nil {
		return nil
	}
	// Lines are in the order of their branches' names, whichever counts the steps.
	for _, branch := range slices.SortedStableFunc(slices.Values(run.Branches), func(a, b runs.Branch) int { return cmp.Compare(a.Label, b.Label) }) {
		identity := Identity{Run: spec.Name, Quantity: quantity, Label: branch.Label}
		if branch.Label != "" && formula.evaluate == nil {
			identity.Metric = branch.MetricName(formula.tags[0])
		}
		if err := p.addOrigin(origin{planner: p, spec: spec, run: run, branch: branch.Part, identity: identity, formula: formula}); err != nil {
			return err
		}
	}
	return nil
}

// origin is one quantity in one branch of a run.
type origin struct {
	*planner
	spec     runs.Spec
	run      *runs.Run
	branch   *logs.Part
	identity Identity
	formula  *expression
	// partlyTimed is set if some points have no place on the axis of time.
	partlyTimed bool
}

func (p *planner) addOrigin(s origin) error {
	first := s.find(s.formula.tags[0])
	if first == nil {
		return nil
	}
	merged, err := first.Merged()
	if err != nil {
		return err
	}
	if all, some := first.HasTimes(); s.IsByTime() && !all {
		if s.note("Points of %s are left out: their format records no times. They can be drawn by step.", s.identity.Run); !some {
			return nil
		}
		s.partlyTimed = true
	}
	if s.spec.Mode == logs.ModeAttempts && len(merged.Attempts) > 1 && s.spec.Group == "" && !merged.OneStep {
		return s.addAttempts(merged.Attempts)
	}
	track, err := first.Track(s.spec.Mode)
	if err != nil {
		return err
	}
	s.identity.Arrival = merged.OneStep && (s.X == "" || s.X == "step")
	if s.spec.Mode == logs.ModeCounted {
		s.identity.Superseded = merged.Superseded.Len()
		s.identity.Writers = track.Parallel
		if err := s.addSuperseded(merged.Superseded.Spans); err != nil {
			return err
		}
	}
	if track.Len() == 0 {
		s.note("A restart of %s superseded every point of %q.", s.identity.Run, first.Tag)
		return nil
	}
	if s.identity.Restarts, s.identity.RestartWalls, err = s.restarts(merged.Restarts); err != nil {
		return err
	}
	return s.add(track)
}

func (s origin) addAttempts(attempts []logs.Attempt) error {
	skipped := max(len(attempts)-maxAttempts, 0)
	if skipped > 0 {
		s.note("Only the last %d of the %d attempts of %s are drawn.", maxAttempts, len(attempts), s.identity.Run)
	}
	label := s.identity.Label
	for _, attempt := range attempts[skipped:] {
		s.identity.Label = label + "#" + strconv.Itoa(attempt.Number)
		if host := logs.WriterOf(attempt.Path).Host; host != "" {
			s.identity.Label += " " + host
		}
		if err := s.add(attempt.Sorted.Track()); err != nil {
			return err
		}
	}
	return nil
}

func (s origin) addSuperseded(spans []series.Span) error {
	if s.spec.Group != "" || s.identity.Arrival {
		return nil
	}
	if len(spans) > maxSupersededLines {
		s.note("Only the longest %d of the %d superseded stretches of %s are drawn.", maxSupersededLines, len(spans), s.identity.Run)
		spans = slices.SortedStableFunc(slices.Values(spans), func(a, b series.Span) int { return b.Len() - a.Len() })[:maxSupersededLines]
	}
	s.identity = Identity{Run: s.identity.Run, Quantity: s.identity.Quantity, Label: s.identity.Label, Faint: true}
	for _, span := range spans {
		if err := s.add(span.Track()); err != nil {
			return err
		}
	}
	return nil
}

func (s origin) restarts(marks []series.Point) (xs, walls []float64, err error) {
	if len(marks) == 0 {
		return nil, nil, nil
	}
	if len(marks) > maxRestarts {
		s.note("Only the first %d of the %d restarts of %s are flagged.", maxRestarts, len(marks), s.identity.Run)
	}
	var rows []Row
	for _, mark := range marks[:min(len(marks), maxRestarts)] {
		rows = append(rows, rowOf(mark))
	}
	slices.SortStableFunc(rows, func(a, b Row) int { return cmp.Compare(a.Step, b.Step) })
	placed, _, err := s.place(func(visit func([]Row) error) error { return visit(rows) })
	if placed == nil {
		return nil, nil, err
	}
	rows, err = placed.rows()
	for _, row := range rows {
		xs, walls = append(xs, row.X), append(walls, row.WallOrZero())
	}
	return xs, walls, err
}

func (s origin) find(tag string) *logs.Series {
	found := s.branch.Scalars(tag, s.Aliases)
	if found != nil {
		s.found[tag] = true
	}
	return found
}

// findInRun looks in the other branches too, since they share their axis.
func (s origin) findInRun(tag string) *logs.Series {
	metric, _ := s.run.Metric(tag, s.Aliases)
	return cmp.Or(s.find(tag), metric.Series)
}

// curvesOf returns the curves of further tags, or nil if one is missing.
func (s origin) curvesOf(find func(string) *logs.Series, tags ...string) ([]curve, error) {
	curves := make([]curve, len(tags))
	for i, tag := range tags {
		found := find(tag)
		if found == nil {
			return nil, nil
		}
		track, err := found.Track(s.spec.Mode)
		if err != nil {
			return nil, err
		}
		curves[i] = trackCurve(track)
		if track.Parallel {
			curves[i] = curves[i].meanOfWriters()
		}
	}
	return curves, nil
}

// place sets each row's X. It returns a nil curve if the run lacks the x axis's tag.
func (s origin) place(c curve) (curve, func(series.Point) float64, error) {
	var at func(wall float64) float64
	switch s.X {
	case "tag":
		axis, err := s.curvesOf(s.findInRun, s.XTag)
		if axis == nil {
			s.note("Runs without the tag %q are left out.", s.XTag)
			return nil, nil, err
		}
		return c.joined(axis, func(row *Row, values []float64) bool {
			row.X = values[0]
			return series.Finite(row.X)
		}), nil, nil
	case "wall":
		at = func(wall float64) float64 { return wall }
	case "relative":
		at = s.run.Clock().Relative
	case "running":
		at = s.run.Clock().Running
	default:
		return c, nil, nil
	}
	if s.partlyTimed {
		c = c.through(func() (func([]Row) []Row, error) {
			return func(rows []Row) []Row {
				return slices.DeleteFunc(rows, func(row Row) bool { return !series.Finite(row.Wall) })
			}, nil
		})
		return c.each(func(row *Row) { row.X = at(row.Wall) }), nil, nil
	}
	return c.each(func(row *Row) { row.X = at(row.Wall) }), func(p series.Point) float64 { return at(p.Wall) }, nil
}

func (s origin) add(track series.Track) (err error) {
	line := &plan{Identity: s.identity, track: track, group: s.spec.Group}
	line.Count, line.Banded = track.Len(), line.Writers
	c := trackCurve(track)
	if line.Writers {
		c = c.meanOfWriters()
	}
	if c, err = s.derive(c, line); c == nil {
		return err
	}
	if line.Arrival {
		c = c.inOrderOfArrival()
	}
	smoothing := s.Smoothing.of(line.Count)
	if line.Faint {
		smoothing = Smoothing{}
	}
	line.Smoothed = smoothing.Active()
	if line.curve, line.x, err = s.place(c.smoothed(smoothing)); line.curve == nil {
		return err
	}
	line.placed = s.X == "tag" || s.partlyTimed
	line.plain = !line.Banded && !line.Arrival && !smoothing.Active() && s.formula.evaluate == nil && !line.placed
	s.plans = append(s.plans, line)
	if len(s.plans) > MaxLines {
		return fmt.Errorf("the chart has more than the limit of %d lines", MaxLines)
	}
	return nil
}

// derive applies the quantity's expression and margins. It returns nil if the run lacks a tag of the expression.
func (s origin) derive(c curve, line *plan) (curve, error) {
	if evaluate := s.formula.evaluate; evaluate != nil {
		others, err := s.curvesOf(s.find, s.formula.tags[1:]...)
		if others == nil {
			return nil, err
		}
		line.Banded = false
		all := make([]float64, len(s.formula.tags))
		c = c.joined(others, func(row *Row, values []float64) bool {
			all[0] = row.Raw
			copy(all[1:], values)
			row.Raw = evaluate(float64(row.Step), all)
			row.Y = row.Raw
			return true
		})
	}
	quantity := s.Quantities[line.Quantity]
	if quantity.Low == "" || line.Faint {
		return c, nil
	}
	margins, err := s.curvesOf(s.find, quantity.Low, quantity.High)
	if margins == nil || err != nil {
		return c, err
	}
	for _, tag := range []string{quantity.Low, quantity.High} {
		if s.find(tag).Written().Len() != s.find(quantity.Tag).Written().Len() {
			s.note("%q and %q have different steps; the band is interpolated, and drawn where both exist.", tag, quantity.Tag)
		}
	}
	smoothing := s.Smoothing.of(line.Count)
	line.Banded, line.SmoothedBand = true, smoothing.Active()
	margins = append(margins, margins[0].smoothed(smoothing), margins[1].smoothed(smoothing))
	return c.joined(margins, func(row *Row, values []float64) bool {
		row.RawLow, row.RawHigh, row.Low, row.High = values[0], values[1], values[2], values[3]
		return true
	}), nil
}
