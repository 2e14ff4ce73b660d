package printed

import (
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"strings"

	"tbgo/internal/format"
)

// This file reads rows in their context: under a heading, between the states of a bar, or after a requeue.

// nearLines is how many lines may lie between the lines of one report.
const nearLines = 12

// surroundings are what the lines before say of the next.
type surroundings struct {
	// Epoch and Step stood on a line without values. They count once a value follows.
	Epoch, Step count
	// Phase is that of a heading such as "Validation:", or of the batches that were just printed.
	Phase string `json:",omitempty"`
	// Bar is the latest bar without values, and TrainingBar the latest state of the one that the training's lines go by.
	Bar, TrainingBar count
	// Outer is the bar that was under way when a nested one began. InNested is set while Bar is a nested one.
	Outer    count
	InNested bool        `json:",omitempty"`
	Trainer  trainerPlan `json:",omitzero"`
	// Near counts down the lines since the last counter or value.
	Near int `json:",omitempty"`
	// InSettings counts down the lines since one that only a dump of settings has.
	InSettings int `json:",omitempty"`
	// Stopped counts down the rows since a scheduler stopped the job.
	Stopped int `json:",omitempty"`
	// Rank is that of the one process whose lines are read, from 1.
	Rank int `json:",omitempty"`
}

func (r *row) has(fits func(*value) bool) bool {
	for i := range r.values {
		if fits(&r.values[i]) {
			return true
		}
	}
	return false
}

func (r *row) hasCounter() bool { return r.epoch.Name != "" || r.step.Name != "" }

// isHeldOut reports whether it has held-out values, and no other results.
func (r *row) isHeldOut() bool {
	return r.has((*value).heldOut) && !r.has(func(v *value) bool { return v.isResult && !v.heldOut() })
}

// measures reports whether a row's values are a training's, and not settings or remarks.
func (r *reader) measures(row *row) bool {
	t, isNear := r.Training, r.Around.Near > 0
	isNamedCount := row.epoch.Name != "" || row.step.rank >= batchRank
	return row.has(func(v *value) bool {
		switch {
		case row.isChosen:
			return true
		case !v.isDecimal:
			return v.isResult && (isNamedCount || t.has(keyOf(v, ofSummary)))
		case row.hasCounter():
			return v.isResult || v.isRate || !v.isAside && (isNamedCount || v.isJoined && row.step.Name == fractionCounter)
		case v.isTelling && (v.heldOut() || !t.Shown || row.endsInShare):
			return true
		case r.Around.InSettings > 0:
			return v.isTelling && (t.has(keyOf(v, ofSummary)) || t.has(keyOf(v, ofStep)))
		}
		return isNear && (v.isResult || v.isRate || v.isJoined && !v.isAside) || (v.isResult || v.isRate) && (t.has(keyOf(v, ofSummary)) || t.has(keyOf(v, ofStep)))
	})
}

func (r *reader) addRow(row *row) {
	around := &r.Around
	if row.rank != 0 && around.Rank != 0 && row.rank != around.Rank {
		return
	}
	if r.Training.assignsCount(row) {
		row.step = count{}
	}
	r.Training.noteOpening(row)
	if !r.measures(row) {
		around.noteHeading(row)
		return
	}
	if row.rank != 0 {
		around.Rank = row.rank
	}
	if r.Training.isReplay(row) {
		return
	}
	if row.hasCounter() || around.Epoch.Name != "" && row.has(func(v *value) bool { return v.isTelling }) {
		around.InSettings = 0
	}
	around.givePhase(row)
	heldOut := row.isHeldOut()
	isCounted := row.hasCounter() || row.written.Name != "" || around.Epoch.Name != "" || around.Step.Name != ""
	at, turned := r.place(row, heldOut)
	if turned != goesForward {
		r.Training.Doubted = nil
	}
	if turned == goesBack && at == ofStep && !heldOut && r.Training.lacksItsLoss(row) { // Checkpoints are being evaluated.
		turned = startsOver
	}
	if turned == startsOver && around.Stopped == 0 && r.beginTraining() {
		at, _ = r.place(row, heldOut)
	}
	if at == ofOwnBatch && row.isRedrawn && row.step.Done < row.step.Total { // Only an evaluation's last state is its result.
		return
	}
	if around.Epoch, around.Step, around.Near = (count{}), (count{}), nearLines; at == ofOwnBatch && heldOut {
		around.Phase = row.phase
	}
	t := r.Training
	if !isCounted && turned == goesForward && t.mayBeSettings(row, at) {
		t.doubt(row, at)
		return
	}
	r.addDoubted()
	t.Rows++
	if turned != goesForward && around.Stopped > 0 && t.Shown {
		r.sinkOf(t).AddMark(format.Mark{Kind: format.Restart, Step: t.Step, Wall: t.wallOf(row.wall, t.Rows)})
		around.Stopped = 0
	}
	around.Stopped = max(around.Stopped-1, 0)
	// Lines that repeat without a count of steps are counted.
	r.addValues(row, at, heldOut, t.Main.Name == "" && at == ofSummary && !row.isRedrawn && (!heldOut || t.Epoch.Name == ""))
	t.Complete = t.isComplete(at == ofSummary && row.has(func(v *value) bool { return v.isResult })) || t.Complete && at != ofStep && turned == goesForward
}

// isReplay reports whether a row repeats one of the last, as a script's closing summary does.
func (t *training) isReplay(row *row) bool {
	if row.step.Name == "" || row.step.Name != t.Main.Name {
		return false
	}
	sum := uint32(row.step.Done*31 + row.epoch.Done)
	for i := range row.values {
		bits := math.Float64bits(row.values[i].number)
		sum = sum*16777619 ^ uint32(bits) ^ uint32(bits>>32)
	}
	if row.step.Done < t.Main.Done && row.step.Done > t.Main.First && !row.step.startsAnew() && slices.Contains(t.Recent[:], sum) {
		return true
	}
	t.Recent[t.Rows%int64(len(t.Recent))] = sum
	return false
}

// lacksItsLoss is true of a row with other results, in a training whose steps have a loss.
func (t *training) lacksItsLoss(row *row) bool {
	isLoss := func(name string) bool { return strings.Contains(strings.ToLower(name), "loss") }
	return row.has(func(v *value) bool { return v.isResult }) && !row.has(func(v *value) bool { return isLoss(v.text) }) &&
		slices.ContainsFunc(t.Curves, func(c *curve) bool { return c.Level == ofStep && isLoss(c.Name) })
}

// noteHeading takes a line without measurements.
func (s *surroundings) noteHeading(row *row) {
	const mostWords = 8
	if row.isSetting {
		s.InSettings = nearLines
	}
	if row.otherWords > mostWords {
		return
	}
	heldOut := row.phase != "" && row.phase != "train"
	if row.epoch.Name != "" {
		s.Epoch, s.Phase, s.Near = row.epoch, "", nearLines
	}
	if row.step.rank > stepRank && !heldOut && !row.isRedrawn { // "Steps" is a setting here.
		s.Step, s.Phase, s.Near = row.step, "", nearLines
	}
	if row.phase != "" && (row.isHeading || !heldOut) {
		if s.Phase = ""; heldOut {
			s.Phase, s.Near = row.phase, nearLines
		}
	}
}

// passLine forgets a heading that nothing followed. An epoch's results may come much later.
func (s *surroundings) passLine() {
	s.InSettings = max(s.InSettings-1, 0)
	if s.Near = max(s.Near-1, 0); s.Near == 0 {
		if s.Step = (count{}); s.Epoch.Name != epochCounter {
			s.Epoch = count{}
		}
	}
}

// givePhase gives the results that follow an evaluation its phase.
func (s *surroundings) givePhase(row *row) {
	if row.hasCounter() || row.phase != "" || s.Near == 0 || row.has(func(v *value) bool { return v.ownPhase || v.isRate }) {
		s.Phase = ""
	}
	for i := range row.values {
		if row.values[i].phase == "" {
			row.values[i].phase = s.Phase
		}
	}
}

// place moves the training to a row's step.
func (r *reader) place(row *row, heldOut bool) (at level, turned turn) {
	t, around := r.Training, &r.Around
	if around.Epoch.Name != "" && row.epoch.Name == "" {
		turned = t.takeEpoch(around.Epoch, ofHeadings)
	}
	switch {
	case row.epoch.Name == "":
	case heldOut:
		turned = t.takeEpoch(row.epoch, ofHeldOut)
	case row.step.Name != "":
		turned = t.takeEpoch(row.epoch, ofBatches)
	default:
		turned = t.takeEpoch(row.epoch, ofSummaries)
	}
	if row.step.Name == leadingCounter && t.Main.Name != "" && t.Main.Name != leadingCounter {
		row.step = count{}
	}
	if row.step.Name == "" && row.epoch.Name == "" {
		switch row.step = around.Step; {
		case row.step.Name != "" || t.Epoch.Name == epochCounter:
		case row.written.Name != "":
			row.step, around.TrainingBar.Total = row.written, row.written.Total
		case row.endsInShare && row.values[len(row.values)-1].text == epochCounter:
			row.step = around.stepOfDictionary(row, heldOut, t.Main.Done)
		default:
			row.step = around.barFor(heldOut)
		}
	}
	switch {
	case row.step.Name == "":
		return ofSummary, max(turned, t.takeShare(row))
	case !t.isMain(row, heldOut):
		if heldOut && row.step.Done < t.Main.Done {
			t.Other.count = row.step
		}
		if !heldOut && row.step.rank >= stepRank && row.step.Done == t.Main.Done { // Two parts of a program count the same steps.
			return ofStep, turned
		}
		if row.step.startsAnew() || row.step.Total > 0 && heldOut {
			return ofOwnBatch, turned
		}
		return ofSummary, turned
	}
	// Where there are epochs, only they can tell that all began again.
	stepTurn := t.takeStep(row.step, heldOut)
	if t.Epoch.Name != "" && t.Epoch.Done > slices.MinFunc(t.Epochs[:], compareFirst).First {
		stepTurn = min(stepTurn, goesBack)
	}
	return ofStep, max(turned, stepTurn)
}

// compareFirst puts the counters that have been read first.
func compareFirst(a, b course) int {
	if a.Name == "" || b.Name == "" {
		return len(b.Name) - len(a.Name)
	}
	return int(a.First - b.First)
}

func (t *training) takeShare(row *row) turn {
	for _, v := range row.values {
		if v.text == epochCounter && v.number >= 0 && v.number < 1e9 && t.Main.Name == "" && !row.isHeldOut() {
			return t.Share.take(count{Name: epochCounter, Done: int64(v.number * 1000)})
		}
	}
	return goesForward
}

// barFor returns the count of the bar between whose states a line was printed. An evaluation has a bar of its own.
func (s *surroundings) barFor(heldOut bool) count {
	if s.Bar.Total != s.TrainingBar.Total && !heldOut && s.Bar.Done > 0 && s.Bar.Done < s.Bar.Total {
		s.TrainingBar = s.Bar
	}
	return s.TrainingBar
}

func (s *surroundings) noteBar(b *bar) {
	if b.isNested && !s.InNested {
		s.Outer = s.Bar
	}
	s.InNested = b.isNested
	if s.Bar = (count{Name: barCounter, Done: b.done, Total: b.total}); b.total == s.TrainingBar.Total && b.total > 0 {
		s.TrainingBar = s.Bar
	}
}

// beginTraining reports whether the file may have another.
func (r *reader) beginTraining() bool {
	last := r.Training
	switch {
	case !last.Shown:
		r.Training = newTraining(last.Number)
	case last.Number >= MaxTrainings:
		r.reachLimit(fmt.Sprintf("Later trainings are shown as restarts of the last: the limit is %d in one file.", MaxTrainings))
		return false
	default:
		r.describe(last)
		r.Training = newTraining(last.Number + 1)
	}
	r.Training.Opening = last.Opening
	return true
}

func (r *reader) reachLimit(cause string) {
	r.addProblem(format.Problem{Offset: r.position.End, Cause: cause, Remedy: "Say which numbers to read with tbgo pattern."})
}

// addProblem names each cause once.
func (r *reader) addProblem(problem format.Problem) {
	if !slices.ContainsFunc(r.position.Problems, func(p format.Problem) bool { return p.Cause == problem.Cause }) {
		problem.Path = r.file.Path
		r.position.AddProblem(problem)
	}
}

func (r *reader) addValues(row *row, at level, heldOut, mayCount bool) {
	t := r.Training
	for i := range row.values {
		v := &row.values[i]
		key := keyOf(v, at)
		if at == ofOwnBatch && row.step.Done >= row.step.Total && row.step.Total > 0 && !t.has(key) {
			key = keyOf(v, ofSummary)
		}
		index := t.curveOf(v, key, row.isRedrawn)
		if index < 0 {
			r.reachLimit(fmt.Sprintf("Some printed values are left out: the limit is %d curves in one training.", MaxCurves))
			continue
		}
		c := t.Curves[index]
		repeats, isSame := c.Points > 0 && c.Step == t.Step, c.Points > 0 && c.Bits == math.Float64bits(v.number)
		if repeats && mayCount && !v.isAside && (!isSame || t.Counted) {
			if !t.Counted && t.Share.Name != "" {
				r.addProblem(format.Problem{
					Offset: row.offset, Cause: "Its lines give an epoch with a fraction but no step, so the steps shown only number the lines.",
					Remedy: "Choose epoch as the x axis. For the true steps, send the progress bar to the same file, as sbatch does without --error.",
				})
			}
			t.Step, t.Counted, repeats, mayCount = t.Step+1, true, false, false
		}
		// A training's bar goes on showing the last evaluation.
		isStale := row.isRedrawn && isSame && !heldOut && v.heldOut() && row.step.Done < row.step.Total
		if repeats && (isSame && at != ofOwnBatch || row.isRedrawn) || isStale || v.to == r.cutAt && v.to-v.from < min(c.Width, 8) {
			continue
		}
		c.take(t.Step, v)
		p := point{Curve: index, Step: t.Step, Offset: row.offset, Wall: row.wall, Bits: c.Bits, MayBeSetting: !row.hasCounter() && (!v.isTelling || !v.heldOut())}
		if t.IsChosen = t.IsChosen || row.isChosen; t.Shown {
			r.emit(p, t.Rows)
			continue
		}
		if t.Held = append(t.Held, p); len(t.Held) > maxHeld {
			t.Held = slices.Delete(t.Held, 0, maxHeld/2)
		}
		if row.isChosen || t.showsTraining(v, c) {
			r.show(t.heldPoints(index))
		}
	}
}

// show makes a run of the training.
func (r *reader) show(held []point) {
	t, last := r.Training, held[len(held)-1]
	t.Shown, t.Held, t.HasClock, t.Rows = true, nil, last.Wall != 0, 0
	if values := argumentsIn(r.Arguments); len(values) > 0 {
		r.sinkOf(t).AddSettings(format.Settings{Source: "the printed arguments", Values: values})
	}
	r.Arguments = ""
	if r.position.Identity == 0 {
		r.position.Identity = crc32.ChecksumIEEE(fmt.Append(nil, t.Curves[last.Curve].Tag, last.Offset, last.Step, last.Bits))
		r.position.EarlyIdentity = r.position.Identity
	}
	if at := slices.IndexFunc(held, func(p point) bool { return p.Wall != 0 }); t.HasClock {
		t.Start, t.Latest = held[at].Wall, held[at].Wall
	}
	for i, p := range held {
		if i == 0 || p.Offset != held[i-1].Offset {
			t.Rows++
		}
		r.emit(p, t.Rows)
	}
}

// wallOf gives a line without a time that of the line before.
func (t *training) wallOf(wall float64, row int64) float64 {
	switch {
	case !t.HasClock:
		t.Start, t.Latest = format.RowClock(1), format.RowClock(row)
	case wall != 0:
		t.Start, t.Latest = min(t.Start, wall), max(t.Latest, wall)
		return wall
	}
	return t.Latest
}

func (r *reader) emit(p point, row int64) {
	t, c := r.Training, r.Training.Curves[p.Curve]
	if r.visit != nil {
		r.visit(t.Number, c.Tag, p)
	}
	if c.column == nil && r.err == nil {
		c.column, _, r.err = r.sinkOf(t).Column(format.ColumnKey{Tag: c.Tag, Kind: format.Scalars, Numbers: true}, format.Meta{}, p.Offset)
	}
	if c.column != nil {
		c.column.AddNumber(p.Step, t.wallOf(p.Wall, row), math.Float64frombits(p.Bits))
	}
}

func (r *reader) sinkOf(t *training) format.RunSink {
	if t.sink == nil {
		t.sink = r.sink.Run(placeOf(r.file.Path, t.Number))
	}
	return t.sink
}

// describe hands on all but a training's points.
func (r *reader) describe(t *training) {
	run := r.sinkOf(t)
	if run.SetPeriod(t.Start, t.Latest); !t.HasClock {
		run.SetClockless()
	}
	run.UpdateAbout(func(a *format.About) {
		a.Standing, a.CountsEpochs, a.ByPattern = format.OfPrinted, t.countsEpochs(), t.IsChosen
	})
	run.UpdateProcess(func(p *format.Process) {
		if p.PlannedSteps, p.Completed = t.planned(), ""; t.Complete {
			p.Completed = "the count of epochs that it printed"
		}
	})
}
