package format

import (
	"slices"
	"strings"

	"tbgo/internal/writers"
)

// About is what a log says of its run, and of its own part in that run. An event file says nothing.
type About struct {
	Standing Standing
	Role     Role
	// ID is the tracker's. Logs with the same ID belong to one run, wherever they lie. Parent is the ID of the run that it is nested in.
	ID, Parent string
	// Name takes the place of the folder's name. DefaultName does so if no log of the run has a Name.
	Name, DefaultName string
	Notes             string
	// Launch tells a run's starts apart. A Piece belongs to the Main log with the same Launch.
	Launch string
	// Revision is above 0 if the log holds the run's whole history so far, and so replaces those with a lower one.
	Revision int64
	// EventFolder is where its writer keeps the event files of the same training, relative to the run's place, or "".
	// SharesEvents is set if other trainings have their files there too, in one folder.
	EventFolder  string
	SharesEvents bool
	// SyncedFolder is the folder of event files that its tracker was told to copy, as the training spelt it, or "".
	SyncedFolder string
	// Tags are those that its user gave the run, one on each line.
	Tags string
	// CountsEpochs is set if its steps are epochs, and CountsCalls if they only number this start's rows from 0.
	CountsEpochs, CountsCalls bool
	// ByPattern is set for a printed log that one of the user's patterns read.
	ByPattern bool
}

// maxTags is the most that are kept of one run.
const maxTags = 256

// AddTag keeps the Tags sorted, and each once.
func (a *About) AddTag(tag string) {
	if tags := a.TagList(); tag != "" && len(tags) < maxTags {
		a.Tags = strings.Join(slices.Compact(slices.Sorted(slices.Values(append(tags, strings.ReplaceAll(tag, "\n", " "))))), "\n")
	}
}

// TagList returns the Tags.
func (a *About) TagList() []string {
	return strings.FieldsFunc(a.Tags, func(c rune) bool { return c == '\n' })
}

// Standing says which log is shown where several hold the same numbers: the one with the lowest.
type Standing uint8

// The standings.
const (
	OfEvents Standing = iota
	OfWandB
	OfMLflowDatabase
	OfMLflow
	OfTrackio
	OfOptuna
	OfTrainer
	OfJSONLines
	OfCSV
	OfEpisodes
	OfResults
	OfPrinted
)

// IsTable reports whether each file is a whole record of its run, beside which others of its kind may lie.
func (s Standing) IsTable() bool { return s == OfJSONLines || s == OfCSV }

// OnlyGrows reports whether its writer never rewrites a Main log.
func (s Standing) OnlyGrows() bool { return s <= OfWandB }

// PlaceIsFolder is false of the places that only tell runs apart: those of W&B's starts, and of the runs in one file.
func (s Standing) PlaceIsFolder() bool {
	return s < OfJSONLines && s != OfWandB && s != OfTrackio && s != OfOptuna
}

var writerOf = map[Standing]*writers.Writer{OfWandB: writers.WandB, OfMLflow: writers.MLflow, OfTrainer: writers.Trainer}

// Writer returns the program whose own files lie around such a log, or nil. Those around a database are anyone's.
func (s Standing) Writer() *writers.Writer { return writerOf[s] }

// Tracker names the library that wrote the log, or is "".
func (s Standing) Tracker() string {
	return map[Standing]string{OfWandB: "W&B", OfMLflowDatabase: "MLflow", OfMLflow: "MLflow", OfTrackio: "Trackio", OfOptuna: "Optuna", OfTrainer: "Trainer"}[s]
}

// Role is a log's part in its run.
type Role uint8

// The roles.
const (
	// Main makes a run.
	Main Role = iota
	// Piece adds to a run that a Main log makes, as one of MLflow's many files does.
	Piece
	// Container makes no run, and only gives a name to the place above some, as an experiment does.
	Container
	// Deleted keeps out the run at its place, or all below it.
	Deleted
	// Sampled holds a model's samples. It is a Piece, except that it makes a run until there is a Main log.
	Sampled
)
