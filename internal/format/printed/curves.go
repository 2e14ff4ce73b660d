package printed

import (
	"fmt"
	"math"
	"slices"

	"tbgo/internal/format"
)

// This file gives values their curves, and holds them back until they show a training.

// level tells apart curves of one name.
type level uint8

const (
	// ofStep is a line that has the training's step.
	ofStep level = iota
	// ofSummary has none, as an epoch's results have not.
	ofSummary
	// ofOwnBatch has a count that is not the training's.
	ofOwnBatch
)

type curveKey struct {
	Phase, Name string `json:",omitempty"`
	Level       level  `json:",omitempty"`
	// Variant is the wording of a line that repeats another's name at the same step, or 0.
	Variant uint32 `json:",omitempty"`
}

type curve struct {
	curveKey
	Tag     string
	Wording uint32
	// Step, Bits and Width are those of its last point. The value is kept as bits, since it may be NaN.
	Step  int64
	Bits  uint64
	Width int
	// Moves counts the points that lay at a later step than the one before, and Changes those with another value.
	Points, Moves, Changes int
	HasVariants            bool `json:",omitempty"`

	column format.Column
}

type point struct {
	Curve        int
	Step, Offset int64
	Wall         float64
	Bits         uint64
	// MayBeSetting is set if its line had no counter, and it is no held-out result.
	MayBeSetting bool `json:",omitempty"`
}

// maxHeld is how many points wait for a sign of training. Older ones are dropped.
const maxHeld = 1024

// training is one of a file's runs.
type training struct {
	counters
	Number int
	Curves []*curve
	// Shown is set once its lines have shown a training. Until then its points are Held.
	Shown bool
	Held  []point `json:",omitempty"`
	// Start and Latest are the walls of its points. They are times only with HasClock.
	Start, Latest float64
	HasClock      bool `json:",omitempty"`
	Rows          int64
	Complete      bool `json:",omitempty"`
	// Recent sums up each of the last rows.
	Recent   [16]uint32
	IsChosen bool `json:",omitempty"`
	// Opening sums up each name that stood before its first count. Doubted are the rows since the last that may be settings.
	Opening []uint32     `json:",omitempty"`
	Doubted []doubtedRow `json:",omitempty"`

	byKey map[curveKey]int
	sink  format.RunSink
}

func newTraining(number int) *training {
	return &training{Number: number, counters: counters{Step: 1, MainEpoch: -1}}
}

func (t *training) find(key curveKey) (index int, found bool) {
	if t.byKey == nil {
		t.byKey = map[curveKey]int{}
		for i, c := range t.Curves {
			t.byKey[c.curveKey] = i
		}
	}
	index, found = t.byKey[key]
	return index, found
}

func (t *training) has(key curveKey) bool {
	_, found := t.find(key)
	return found
}

func keyOf(v *value, at level) curveKey {
	key := curveKey{Name: v.text, Level: at}
	if !v.ownPhase && (!v.isAside || at == ofOwnBatch) {
		key.Phase = v.phase
	}
	return key
}

// curveOf returns the index of a value's curve, or -1 past the limit.
func (t *training) curveOf(v *value, key curveKey, isRedrawn bool) int {
	at, found := t.find(key)
	if !found {
		return t.addCurve(key, v.wording)
	}
	c := t.Curves[at]
	if c.Wording == v.wording {
		return at
	}
	key.Variant = v.wording | 1
	if c.HasVariants {
		if variant, found := t.find(key); found {
			return variant
		}
	}
	if c.Step != t.Step || c.Bits == math.Float64bits(v.number) || isRedrawn && c.Points > 1 {
		return at
	}
	c.HasVariants = true
	return t.addCurve(key, v.wording)
}

func (t *training) addCurve(key curveKey, wording uint32) int {
	if len(t.Curves) >= MaxCurves {
		return -1
	}
	plain := key.Name
	if key.Phase != "" && key.Name != "" {
		plain = key.Phase + "/" + key.Name
	} else if key.Phase != "" {
		plain = key.Phase
	}
	isTaken := func(tag string) bool {
		return slices.ContainsFunc(t.Curves, func(c *curve) bool { return c.Tag == tag })
	}
	tag := plain
	switch {
	case key.Level == ofOwnBatch:
		tag += " (batch)"
	case !isTaken(tag) || key.Variant != 0:
	case key.Level == ofStep:
		tag += " (step)"
	case t.Epoch.Name != "":
		tag += " (epoch)"
	}
	for number := 2; isTaken(tag); number++ {
		tag = fmt.Sprintf("%s (%d)", plain, number)
	}
	t.byKey[key], t.Curves = len(t.Curves), append(t.Curves, &curve{curveKey: key, Tag: tag, Wording: wording})
	return len(t.Curves) - 1
}

func (c *curve) take(step int64, v *value) {
	bits := math.Float64bits(v.number)
	if c.Points > 0 && step > c.Step {
		c.Moves++
	}
	if c.Points > 0 && bits != c.Bits {
		c.Changes++
	}
	c.Step, c.Bits, c.Width, c.Points = step, bits, v.to-v.from, c.Points+1
}

// showsTraining wants a loss or the like at two counts. Without a count it must change often, and any other name needs epochs.
func (t *training) showsTraining(v *value, c *curve) bool {
	epochs := slices.ContainsFunc(t.Epochs[:], func(each course) bool { return each.Name == epochCounter && each.Rises > 0 && each.First < 1e4 })
	switch counts := t.Main.Rises > 0 || t.countsEpochs() || t.Share.Rises > 0 || epochs; {
	case c.Moves == 0 || v.isAside:
		return false
	case v.isTelling && counts:
		return true
	case v.isTelling:
		return c.Changes >= 4
	}
	return epochs && v.isDecimal && c.Changes >= 2 && (v.isResult || v.isJoined)
}

// heldPoints leaves out the lone values that came before the curve which showed the training, and frees their tags.
func (t *training) heldPoints(shown int) (kept []point) {
	first := slices.IndexFunc(t.Held, func(p point) bool { return p.Curve == shown })
	all := t.Curves
	t.Curves, t.byKey = nil, map[curveKey]int{}
	for i, p := range t.Held {
		c := all[p.Curve]
		if i < first && p.MayBeSetting && c.Moves == 0 {
			continue
		}
		at, known := t.byKey[c.curveKey]
		if !known {
			at = t.addCurve(c.curveKey, c.Wording)
			c.Tag, t.Curves[at] = t.Curves[at].Tag, c
		}
		p.Curve = at
		kept = append(kept, p)
	}
	return kept
}
