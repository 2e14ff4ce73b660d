package profile

import "math"

// Comparison sets a capture against a baseline.
type Comparison struct {
	Causes   []string `json:"causes"`
	Baseline Summary  `json:"baseline"`
	Current  Summary  `json:"current"`
	// PerStep tells whether the operations' times are per step, which needs steps on both sides, or totals.
	PerStep    bool     `json:"perStep"`
	Operations []Change `json:"operations"`
}

// Change is one operation's self time in both captures.
type Change struct {
	Side       string  `json:"side"`
	Type       string  `json:"type"`
	Name       string  `json:"name"`
	BaselineMs float64 `json:"baselineMs"`
	CurrentMs  float64 `json:"currentMs"`
}

// Compare lists the differences between two reports, largest first.
func Compare(baseline, current *Report, by Grouping) Comparison {
	c := Comparison{
		Causes: CauseNames[:], Baseline: baseline.Summary(), Current: current.Summary(),
		PerStep: len(baseline.Steps) > 0 && len(current.Steps) > 0,
	}
	changes := map[operationKey]*Change{}
	collect := func(r *Report, field func(*Change) *float64) {
		divisor := 1.0
		if c.PerStep {
			divisor = float64(len(r.Steps))
		}
		for _, op := range Group(r.Operations, by) {
			change := entry(changes, operationKey{side: op.Side, kind: op.Type, name: op.Name}, Change{Side: op.Side, Type: op.Type, Name: op.Name})
			*field(change) += op.SelfMs / divisor
		}
	}
	collect(baseline, func(change *Change) *float64 { return &change.BaselineMs })
	collect(current, func(change *Change) *float64 { return &change.CurrentMs })
	c.Operations = ranked(changes,
		func(change *Change) float64 { return math.Abs(change.CurrentMs - change.BaselineMs) },
		func(change *Change) string { return change.Side + change.Name })
	return c
}
