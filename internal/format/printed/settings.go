package printed

import (
	"hash/crc32"
	"math"
	"slices"
)

// A line such as "lr=0.01 batch_size=32" may be a training's latest state, or the next training's settings. Only the row
// after it tells which, so it waits for that row.

// maxOpeningNames is how many names are remembered of those that stood before a training's first count.
const maxOpeningNames = 256

// doubtedRow is a row that may hold settings, at the place that it has if it does not.
type doubtedRow struct {
	Step, Offset int64
	Level        level   `json:",omitempty"`
	Wall         float64 `json:",omitempty"`
	Values       []doubtedValue
	// IsSetting is set if it is no point even as the last row of its file.
	IsSetting bool `json:",omitempty"`
}

type doubtedValue struct {
	Name, Phase string `json:",omitempty"`
	Bits        uint64
	Wording     uint32
	From, To    int
}

func (v *value) nameSum() uint32 { return crc32.ChecksumIEEE([]byte(v.text)) }

// noteOpening remembers the names that a script prints before it trains.
func (t *training) noteOpening(row *row) {
	if t.Shown || t.Main.Name != "" || t.Epoch.Name != "" || t.Counted || row.hasCounter() {
		return
	}
	for i := 0; i < len(row.values) && len(t.Opening) < maxOpeningNames; i++ {
		if v := &row.values[i]; v.isJoined && !slices.Contains(t.Opening, v.nameSum()) {
			t.Opening = append(t.Opening, v.nameSum())
		}
	}
}

// assignsCount is true of "batch=32" or "steps=100" on a line without results, unless the training counts by that name.
func (t *training) assignsCount(row *row) bool {
	step := row.step
	return step.isAssigned && step.rank <= stepRank && step.Total == 0 && step.Name != t.Main.Name && row.epoch.Name == "" && !row.isChosen &&
		!row.has(func(v *value) bool { return v.isResult })
}

func (t *training) opensWith(v *value) bool { return slices.Contains(t.Opening, v.nameSum()) }

// readsAsSettings is true of a row with a rate, a whole number, or a name that stood before the training.
func (t *training) readsAsSettings(row *row) bool {
	return row.has(func(v *value) bool { return !v.isResult && (v.isRate || !v.isDecimal || t.opensWith(v)) })
}

// mayBeSettings is true of a row without a count that has no result, and that does not simply add to its curves.
func (t *training) mayBeSettings(row *row, at level) bool {
	if row.isChosen || row.isRedrawn || row.endsInShare || len(t.Doubted) >= maxHeld ||
		row.has(func(v *value) bool { return v.isResult && (v.heldOut() || !t.opensWith(v)) }) {
		return false
	}
	breaksOff := func(v *value) bool {
		index, found := t.find(keyOf(v, at))
		return !found || t.Curves[index].Step == t.Step || t.Curves[index].Wording != v.wording
	}
	// Any other row may be a last result, which can wait only in a file that is small enough to be read again.
	mayWait := t.Shown && row.offset < rereadSize && !row.has(func(v *value) bool { return v.isResult })
	return row.has(breaksOff) && (mayWait || t.readsAsSettings(row))
}

func (t *training) doubt(row *row, at level) {
	doubted := doubtedRow{Step: t.Step, Offset: row.offset, Level: at, Wall: row.wall, IsSetting: t.readsAsSettings(row)}
	for _, v := range row.values {
		doubted.Values = append(doubted.Values, doubtedValue{Name: v.text, Phase: v.phase, Bits: math.Float64bits(v.number), Wording: v.wording, From: v.from, To: v.to})
	}
	t.Doubted = append(t.Doubted, doubted)
}

// addDoubted takes the rows that waited for values of a training that went on after them.
func (r *reader) addDoubted() {
	t := r.Training
	reached := t.Step
	for _, doubted := range t.Doubted {
		own := row{offset: doubted.Offset, wall: doubted.Wall}
		for _, v := range doubted.Values {
			named := r.parser.names.of([]byte(v.Name))
			own.values = append(own.values, value{name: named, phase: v.Phase, number: math.Float64frombits(v.Bits), wording: v.Wording, from: v.From, to: v.To})
		}
		t.Step, t.Rows = doubted.Step, t.Rows+1
		r.addValues(&own, doubted.Level, false, false)
	}
	t.Step, t.Doubted = reached, nil
}

// addLastDoubted takes the end of a file for that of its training.
func (r *reader) addLastDoubted() {
	r.Training.Doubted = slices.DeleteFunc(r.Training.Doubted, func(doubted doubtedRow) bool { return doubted.IsSetting })
	r.addDoubted()
}
