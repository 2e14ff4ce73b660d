package format

import "tbgo/internal/format/setting"

// Sink takes the records of one file.
type Sink interface {
	// Run returns the sink of the run at a place: a path relative to the file's folder, which need not exist.
	// "." is the folder itself. A file that holds many runs names a place for each, and the files of one
	// run name the same place, wherever they lie.
	Run(place string) RunSink
}

// RunSink takes one file's records of one run.
type RunSink interface {
	// Column returns the column for a key. Past a limit it returns nil, and counts a lost value at the offset.
	// Meta and isNew concern a column that the file did not have yet.
	Column(key ColumnKey, meta Meta, offset int64) (column Column, isNew bool, err error)
	// SetFinal gives a tag one value, a number or a Ref's Float, in place of any that it had from SetFinal.
	// It does not count once the file has a column with that tag, or with the tag up to its last dot.
	SetFinal(key ColumnKey, step int64, wall, value float64)
	// RemoveFinal takes back the values that SetFinal gave a tag, and the tags that go on from it with a dot.
	RemoveFinal(tag string)
	// UpdateAbout changes what is known of the run.
	UpdateAbout(change func(*About))
	// FirstKind returns the kind of a tag's first column in this file, or Unknown.
	FirstKind(tag string) Kind
	// SetPeriod gives the times of the earliest and of the last record so far, in Unix seconds.
	SetPeriod(start, latest float64)
	// Period returns what SetPeriod last gave, in this pass or an earlier one.
	Period() (start, latest float64)
	// SetClockless says that the format has no times. The points' times must then come from RowClock.
	SetClockless()
	// AddSettings adds to what a source has said of the run; a later value wins.
	AddSettings(Settings)
	// UpdateProcess changes what is known of the writer.
	UpdateProcess(change func(*Process))
	AddTrial(Trial)
	AddSweep(EncodedSweep)
	AddMark(Mark)
	// AddObjective replaces any earlier one of that tag.
	AddObjective(Objective)
	// AddProblem tells of a sound record whose content made no sense.
	AddProblem(Problem)
}

// ColumnKey names one tag's values of one kind and shape.
type ColumnKey struct {
	Tag  string
	Kind Kind
	// Numbers tells whether the column holds values; otherwise it holds a Ref for each.
	Numbers bool
}

// Column takes points in the order in which they were written.
type Column interface {
	AddNumber(step int64, wall, value float64)
	AddRef(step int64, wall float64, ref Ref)
}

// Settings are what one source says of a whole run.
type Settings struct {
	// Source names it for people, as "Trainer arguments" does.
	Source string
	Values setting.Map
	// Tentative values count only once the same source has given some that are not.
	Tentative bool
	// Replaces, if set, tells which of the source's earlier settings no longer hold.
	Replaces func(name string) bool
}

// Trial is the start of one trial: a call of hp.hparams, add_hparams or the like. A run may have several.
type Trial struct {
	Values                      setting.Values
	Group, ModelURI, MonitorURL string
	// Wall is the record's time, and Stated the time that it states, or 0.
	Wall, Stated float64
}

// MarkKind is what happened at a mark.
type MarkKind uint8

// The kinds of marks.
const (
	// Restart says that the writer starts again from the mark's step, as purge_step does.
	Restart MarkKind = iota + 1
	// Exit says that a trial has ended, with the mark's status.
	Exit
)

// Mark is a moment in a writer's life.
type Mark struct {
	Kind   MarkKind
	Step   int64
	Status Status
	// Wall is the record's time, and Stated the time that it states, or 0.
	Wall, Stated float64
	// BeforeAnyPoint is set by the sink if the mark opens its log, whatever times the points claim.
	BeforeAnyPoint bool
}

// Status is how a writer said that it ended.
type Status string

// The statuses.
const (
	StatusUnknown Status = "unknown"
	StatusSuccess Status = "success"
	StatusFailure Status = "failure"
	StatusRunning Status = "running"
)
