package wandb

import (
	"maps"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"tbgo/internal/format"
	"tbgo/internal/format/pb"
	"tbgo/internal/format/pyjson"
)

const stepKey, timeKey = "_step", "_timestamp"

// maxKeys bounds what one pass remembers of keys.
const maxKeys = 1 << 18

// key is what a pass knows of one key of the rows.
type key struct {
	name, tag string
	// internal is set for W&B's own keys.
	internal, isGlobalStep bool
	column                 format.Column

	// axis is its step metric, and asAxis the step metric that it is. Both are as of a version of the axes.
	axis, asAxis *stepMetric
	axisName     string
	version      int
}

func (r *reader) keyOf(name []byte) *key {
	recent := &r.recentKeys[0]
	if last := len(name) - 1; last >= 0 {
		recent = &r.recentKeys[byte(last)*31+name[last/2]*7+name[last]]
	}
	if k := *recent; k != nil && k.name == string(name) {
		return k
	}
	k := r.keys[string(name)]
	if k == nil {
		k = &key{name: string(name)}
		k.tag, k.isGlobalStep = format.EscapeInvalid(k.name), isGlobalStep(k.name)
		k.internal = k.name == stepKey || k.name == timeKey || k.name == "_runtime" || strings.HasPrefix(k.name, "_wandb")
		if len(r.keys) < maxKeys {
			r.keys[k.name] = k
		}
	}
	*recent = k
	return k
}

func (r *reader) updateAxis(k *key) {
	if k.version != r.Axes.Version {
		k.version, k.axisName = r.Axes.Version, r.Axes.metricOf(k.name)
		k.axis, k.asAxis = r.Axes.Metrics[k.axisName], r.Axes.Metrics[k.name]
	}
}

func (k *key) stepOr(ofRow int64) int64 {
	if k.axis != nil && k.axis.Known && !k.axis.Unfit {
		return k.axis.Value
	}
	return ofRow
}

func (k *key) meta() format.Meta {
	switch {
	case k.axis == nil || k.axis == k.asAxis:
		return format.Meta{OwnAxis: k.axis != nil && !k.axis.Unfit}
	case k.axis.Unfit:
		return format.Meta{Description: "It was logged against `" + k.axisName + "`, which can be chosen as the x axis."}
	}
	return format.Meta{Description: "Its step metric is `" + k.axisName + "`.", OwnAxis: true}
}

// numberOf reads booleans as 0 and 1, and takes the strings in which some clients write numbers that are not finite.
func numberOf(value []byte) (float64, bool) {
	if number, ok := pyjson.Number(value); ok {
		return number, true
	}
	switch string(value) {
	case "true":
		return 1, true
	case "false":
		return 0, true
	case `"NaN"`, `"Infinity"`, `"-Infinity"`:
		return pyjson.Number(value[1 : len(value)-1])
	}
	return 0, false
}

// readKeys fills rowKeys and numbers, with nil for what is no number to show, and returns the row's step and time.
func (r *reader) readKeys() (step int64, wall float64) {
	r.rowKeys, r.numbers = r.rowKeys[:0], r.numbers[:0]
	if r.row.hasStep {
		r.Step = r.row.step
	} else if r.Rows > 0 { // In shared mode, the server numbers the rows.
		r.Step++
	}
	var global stepMetric
	for _, leaf := range r.row.items {
		k := r.keyOf(leaf.key)
		var number float64
		ok := false
		if k.name != "_runtime" {
			number, ok = numberOf(leaf.value)
		}
		r.updateAxis(k)
		if ok && k.asAxis != nil {
			k.asAxis.set(number)
		}
		switch {
		case !ok:
		case k.name == timeKey:
			wall = number
		case k.name == stepKey && math.Abs(number) < 1<<63:
			r.Step = int64(number)
		case k.isGlobalStep:
			global.set(number)
		}
		if !ok || k.internal {
			k = nil
		}
		r.rowKeys, r.numbers = append(r.rowKeys, k), append(r.numbers, number)
	}
	if global.Known {
		r.Global = global
	}
	if r.GivesSteps, r.Rows = r.GivesSteps || r.Global.Known || r.Step != r.Rows, r.Rows+1; r.Global.Known {
		return r.Global.Value, r.tick(wall)
	}
	return r.Step, r.tick(wall)
}

func (r *reader) addHistory() (err error) {
	objects := r.row.takeMedia()
	step, wall := r.readKeys()
	for i, k := range r.rowKeys {
		if k == nil {
			if leaf := r.row.items[i]; pyjson.Is(leaf.value, '"') {
				if err := r.addValue(r.keyOf(leaf.key), format.Text, step, wall, 0); err != nil {
					return err
				}
			}
			continue
		}
		if k.column == nil {
			if k.column, _, err = r.run.Column(format.ColumnKey{Tag: k.tag, Kind: format.Scalars, Numbers: true}, k.meta(), r.records.start); err != nil {
				return err
			}
		}
		r.ShownStep = max(r.ShownStep, k.stepOr(step))
		if k.column != nil {
			k.column.AddNumber(k.stepOr(step), wall, r.numbers[i])
		}
	}
	if objects == nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(objects)) {
		kind, files := objects[name].describe(name, r.Step)
		if err := r.addValue(r.keyOf([]byte(name)), kind, step, wall, len(files)); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) addValue(k *key, kind format.Kind, step int64, wall float64, samples int) error {
	if kind == format.Unknown || k.internal {
		return nil
	}
	r.updateAxis(k)
	return r.addRef(format.ColumnKey{Tag: k.tag, Kind: kind}, k.stepOr(step), wall, samples)
}

// removeFromSummary takes back the keys that the program deleted. A summary has them where a history has its step.
func (r *reader) removeFromSummary(message []byte) {
	if !r.row.hasStep {
		return
	}
	var record pb.WandbConfig // The two have one form.
	if proto.Unmarshal(message, &record) == nil {
		for _, removed := range record.Remove {
			r.run.RemoveFinal(format.EscapeInvalid(keyIn(removed)))
		}
	}
}

// addSummary hands on the values that the history may lack. The sink drops those that it has.
func (r *reader) addSummary() {
	setRef := func(tag string, kind format.Kind, samples int) {
		r.run.SetFinal(format.ColumnKey{Tag: tag, Kind: kind}, r.ShownStep, r.Latest, format.NewRef(r.records.start, 0, int64(samples)).Float())
	}
	for name, object := range r.row.takeMedia() {
		if kind, files := object.describe(name, r.Step); kind != format.Unknown && !r.keyOf([]byte(name)).internal {
			setRef(format.EscapeInvalid(name), kind, len(files))
		}
	}
	for _, leaf := range r.row.items {
		k := r.keyOf(leaf.key)
		if k.internal || k.column != nil {
			continue
		}
		if number, ok := numberOf(leaf.value); ok {
			r.run.SetFinal(format.ColumnKey{Tag: k.tag, Kind: format.Scalars, Numbers: true}, r.ShownStep, r.Latest, number)
		} else if pyjson.Is(leaf.value, '"') {
			setRef(k.tag, format.Text, 0)
		}
	}
}
