package printed

import (
	"bytes"
	"math"
	"slices"

	"tbgo/internal/format"
)

// The Trainer prints with tqdm.write, which wipes the bar on stderr, writes to stdout, and draws the bar again at its true
// count. In a file, stdout is buffered and stderr is not. So each wipe that holds no text records the step of a line
// that is still to come.

const (
	// maxStretches bounds the wipes that are remembered. A file of errors alone never gets their lines.
	maxStretches = 256
	// maxUnplaced is the most dictionaries that wait for the next state of the bar.
	maxUnplaced = 4096
)

// writes follows the calls of tqdm.write.
type writes struct {
	// Wiped is the bar that was wiped and not yet drawn again. WasIdle is set if no line was awaited then.
	Wiped   count `json:",omitzero"`
	WasIdle bool  `json:",omitempty"`
	// Awaited are the steps of the lines that wait in the buffer, by a bar of this Total.
	Awaited []stretch `json:",omitempty"`
	Total   int64     `json:",omitempty"`
	// Others counts the lines among them that were no dictionaries, and so may or may not have had a wipe.
	Others int `json:",omitempty"`
	// Step and Share are those of the last dictionary that was placed by a wipe.
	Step  int64   `json:",omitempty"`
	Share float64 `json:",omitempty"`
	// Unplaced are the dictionaries since the bar's last state that no earlier wipe accounts for.
	Unplaced []dictionary `json:",omitempty"`
}

// stretch is Count steps that lie Gap apart.
type stretch struct{ First, Gap, Count int64 }

type dictionary struct {
	Line   []byte
	Offset int64
	Share  float64
}

func (w *writes) await(step int64) {
	if at := len(w.Awaited) - 1; at >= 0 {
		last := &w.Awaited[at]
		if last.Count == 1 {
			last.Gap = step - last.First
		}
		if step == last.First+last.Count*last.Gap {
			last.Count++
			return
		}
	}
	if len(w.Awaited) < maxStretches {
		w.Awaited = append(w.Awaited, stretch{First: step, Count: 1})
	}
}

func (w *writes) pop() (step int64) {
	first := &w.Awaited[0]
	step = first.First
	if first.First, first.Count = step+first.Gap, first.Count-1; first.Count == 0 {
		w.Awaited = w.Awaited[1:]
	}
	return step
}

// take returns the step of the next dictionary. It passes over a wipe that is too early for the share, if another line can have caused it.
func (w *writes) take(share float64) count {
	least := float64(w.Step)
	if share > w.Share { // An epoch's last step may be a short one.
		least = max(least+1, least*(share-shareRounding)/(w.Share+shareRounding)-math.Floor(share)+math.Floor(w.Share))
	}
	step := w.pop()
	for ; float64(step) < least && w.Others > 0 && len(w.Awaited) > 0; w.Others-- {
		step = w.pop()
	}
	if w.Step, w.Share = step, share; len(w.Awaited) == 0 {
		w.Others = 0
	}
	return count{Name: barCounter, Done: step, Total: w.Total}
}

// noteWipe takes a line of blanks.
func (r *reader) noteWipe() {
	w, outer := &r.Writes, r.Around.Bar
	if r.Around.InNested {
		outer = r.Around.Outer
	}
	if w.Wiped.Name == "" {
		w.Wiped, w.WasIdle = outer, len(w.Awaited) == 0
	}
}

// noteDrawn takes a state of a bar that shows only its count, before the surroundings do.
func (r *reader) noteDrawn(b *bar) {
	w := &r.Writes
	if b.isNested {
		if len(w.Unplaced) > 0 && w.Wiped.Name == "" {
			r.placeDictionaries(count{})
		}
		return
	}
	drawn := count{Name: barCounter, Done: b.done, Total: b.total}
	switch isRedrawn := w.Wiped.Name != "" && b.total == w.Wiped.Total && b.done >= max(w.Wiped.Done, 1); {
	case !isRedrawn:
		if r.placeDictionaries(count{}); b.done == 0 { // A new bar flushes the buffer, so what has not come is lost.
			*w = writes{}
		}
	case len(w.Unplaced) > 0:
		r.placeDictionaries(drawn)
	default:
		w.Total = b.total
		w.await(b.done)
	}
	w.Wiped = count{}
}

// addDictionary reports whether a line is one of the Trainer's, under a bar, and takes it if so.
func (r *reader) addDictionary(line []byte) bool {
	w := &r.Writes
	share, isOne := shareIn(line)
	switch {
	case !isOne || r.Around.Bar.Name == "":
		r.placeDictionaries(count{})
		if len(w.Awaited) > 0 {
			w.Others++
		} else if w.WasIdle {
			w.Wiped = count{} // The wipe was for this line.
		}
		return false
	case len(w.Awaited) > 0:
		r.addText(line, r.position.End, w.take(share))
	default:
		w.Unplaced = append(w.Unplaced, dictionary{Line: slices.Clone(line), Offset: r.position.End, Share: share})
		if endsTraining(line) || len(w.Unplaced) == maxUnplaced {
			r.placeDictionaries(count{})
		}
	}
	return true
}

// placeDictionaries adds those that wait. redrawn is the bar's state after them, if they came within a wipe.
func (r *reader) placeDictionaries(redrawn count) {
	w := &r.Writes
	all := w.Unplaced
	if len(all) == 0 {
		return
	}
	last := all[len(all)-1]
	w.Unplaced, w.Wiped = nil, count{}
	if redrawn.Name != "" {
		r.Around.TrainingBar = redrawn
	}
	// A burst without wipes can only be spread by its shares, up to where the bar stands.
	var reached count
	if all[0].Share < last.Share && r.Around.Trainer.PerEpoch == 0 {
		if reached = r.Around.barOfTrainer(); reached.Name != "" && !endsTraining(last.Line) {
			r.addProblem(format.Problem{
				Offset: all[0].Offset, Cause: "The Trainer's lines came late, out of a buffer, and nothing records their steps. Those shown are estimates from their epochs.",
				Remedy: "Run the training with PYTHONUNBUFFERED=1.",
			})
		}
	}
	for _, each := range all {
		step := redrawn
		if reached.Name != "" {
			step = reached
			step.Done = int64(math.Round(float64(reached.Done) * each.Share / last.Share))
		} else if each.Share < last.Share {
			step = count{}
		}
		r.addText(each.Line, each.Offset, step)
	}
	if redrawn.Name != "" {
		w.Step, w.Share = redrawn.Done, last.Share
	}
}

func endsTraining(dictionary []byte) bool {
	return bytes.HasPrefix(dictionary, []byte("{'train_runtime'"))
}
