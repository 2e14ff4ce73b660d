package format

import (
	"encoding/json"
	"unique"

	"tbgo/internal/format/setting"
)

// Sweep is what a writer declares of a set of trials, as hp.hparams_config does.
type Sweep struct {
	Name, Description, User string
	Created                 float64
	Settings                []DeclaredSetting
	Metrics                 []DeclaredMetric
}

// DeclaredSetting describes one hyperparameter.
type DeclaredSetting struct {
	Name, DisplayName, Description string
	// Type is "string", "bool", "number" or "".
	Type     string
	Choices  []setting.Value
	Interval *[2]float64
}

// DeclaredMetric names a scalar by which trials are judged.
type DeclaredMetric struct {
	// Group is the path of the sub-run that holds the tag, or "".
	Group, Tag, DisplayName, Description string
	// Dataset is "training", "validation" or "".
	Dataset string
}

// EncodedSweep is a Sweep as JSON. Every trial of a sweep repeats it, so equal ones share their memory.
type EncodedSweep = unique.Handle[string]

// Encode needs every number to be finite.
func (s *Sweep) Encode() EncodedSweep {
	encoded, _ := json.Marshal(s)
	return unique.Make(string(encoded))
}

// DecodeSweep reverses Encode.
func DecodeSweep(encoded EncodedSweep) (sweep Sweep) {
	_ = json.Unmarshal([]byte(encoded.Value()), &sweep) // Only Encode makes them.
	return sweep
}
