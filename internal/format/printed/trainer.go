package printed

import (
	"bytes"
	"math"
	"strconv"
)

// This file places the dictionaries that Hugging Face's Trainer prints. They hold a share of the epochs, and no step.

// shareRounding is how far a share may be off, since older Trainers print two decimals.
const shareRounding = 0.005

// trainerPlan is what the Trainer announces under "Running training".
type trainerPlan struct {
	Examples, Epochs, Batch int64 `json:",omitempty"`
	// Steps is the total of the training's bar. PerEpoch is 0 unless the epochs decide that total.
	Steps, PerEpoch int64 `json:",omitempty"`
}

// noteAnnouncement takes a line such as "Num Epochs = 3".
func (s *surroundings) noteAnnouncement(line []byte) {
	name, text, found := bytes.Cut(line, []byte(" = "))
	if !found {
		return
	}
	number, err := strconv.ParseInt(string(bytes.ReplaceAll(text, []byte(","), nil)), 10, 48)
	switch plan := &s.Trainer; {
	case err != nil || number < 1:
	case bytes.HasSuffix(name, []byte("Num examples")):
		plan.Examples = number
	case bytes.HasSuffix(name, []byte("Num Epochs")):
		plan.Epochs = number
	case bytes.HasSuffix(name, []byte("Total train batch size (w. parallel, distributed & accumulation)")):
		plan.Batch = number
	case bytes.HasSuffix(name, []byte("Total optimization steps")):
		plan.Steps, plan.PerEpoch, s.TrainingBar = number, 0, count{Total: number}
		if plan.Epochs > 0 && plan.Batch > 0 && number%plan.Epochs == 0 && math.Abs(float64(number/plan.Epochs)-float64(plan.Examples)/float64(plan.Batch)) <= 1 {
			plan.PerEpoch = number / plan.Epochs
		}
	}
}

// shareIn reports whether a line is one of the Trainer's dictionaries, and returns its share.
func shareIn(line []byte) (share float64, found bool) {
	if !bytes.HasPrefix(line, []byte("{'")) || line[len(line)-1] != '}' {
		return 0, false
	}
	_, rest, found := bytes.Cut(line, []byte("'epoch': "))
	if !found {
		return 0, false
	}
	share, err := strconv.ParseFloat(string(bytes.Trim(rest[:bytes.IndexAny(rest, ",}")], "'")), 64)
	return share, err == nil && share >= 0 && share < 1e9
}

func (s *surroundings) findTrainersBar() {
	if s.TrainingBar.Name == "" && s.TrainingBar.Total == 0 && s.Outer.Done < s.Outer.Total {
		s.TrainingBar = s.Outer // Its evaluation's bar is drawn below the training's.
	}
}

// barOfTrainer returns the latest state of the training's bar, which may have come to its end before any line did.
func (s *surroundings) barOfTrainer() count {
	s.findTrainersBar()
	if !s.InNested {
		s.barFor(false)
	}
	if s.TrainingBar.Name == "" && s.InNested {
		s.TrainingBar = s.Outer
	} else if s.TrainingBar.Name == "" {
		s.TrainingBar = s.Bar
	}
	return s.TrainingBar
}

// stepOfDictionary returns the count at which the Trainer logged a row. reached is where the row before was put.
func (s *surroundings) stepOfDictionary(r *row, heldOut bool, reached int64) count {
	s.findTrainersBar()
	step := s.TrainingBar
	if step.Name == "" || step.Total != s.Trainer.Steps {
		return s.barFor(heldOut)
	}
	// In a file, the dictionaries wait in a buffer while the bar goes on.
	perEpoch := float64(s.Trainer.PerEpoch)
	byShare, rounding := r.values[len(r.values)-1].number*perEpoch, shareRounding*perEpoch+1
	if byShare > 0 && float64(step.Done)-byShare > rounding {
		if step.Done = int64(math.Round(byShare)); step.Done < reached && float64(reached)-byShare <= rounding {
			step.Done = reached
		}
	}
	return step
}
