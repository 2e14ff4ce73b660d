package profile

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Comparison sets a capture against a baseline.
type Comparison struct {
	Causes   []string `json:"causes"`
	Baseline Summary  `json:"baseline"`
	Current  Summary  `json:"current"`
	// PerStep tells whether the operations' times are per step, which needs steps on both sides, or totals.
	PerStep bool `json:"perStep"`
	// PerCall is set instead if a capture is cut off: its totals then mean nothing.
	PerCall bool `json:"perCall"`
	// Notes say what is not compared, and why.
	Notes      []string `json:"notes"`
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

// Compare lists the differences in what both reports record, largest first.
func Compare(baseline, current *Report, by Grouping) Comparison {
	c := Comparison{Causes: CauseNames[:], Notes: []string{}}
	names := [2]string{"The baseline", "This capture"}
	hosts := [2][]*Report{baseline.eachHost(), current.eachHost()}
	for i := range hosts {
		whole := preferring(hosts[i], func(r *Report) bool { return !r.Partial })
		if whole[0].Partial {
			c.PerCall = true
			c.Notes = append(c.Notes, names[i]+" is cut off, so steps are not compared, and operations only where both have them, by their mean call.")
		} else if len(whole) < len(hosts[i]) {
			c.Notes = append(c.Notes, names[i]+" is cut off on some hosts, which are left out.")
		}
		hosts[i] = whole
	}
	c.Baseline, c.Current = combine(hosts[0]).Summary(), combine(hosts[1]).Summary()
	c.PerStep = c.Baseline.StepCount > 0 && c.Current.StepCount > 0 && !c.PerCall
	// A saved analysis does not say how many devices its totals are of.
	perDevice := len(baseline.Devices) > 0 && len(current.Devices) > 0

	changes := map[operationKey]*Change{}
	for _, side := range []string{"Host", "Device"} {
		before, after := c.selfTimes(hosts[0], side, by, perDevice), c.selfTimes(hosts[1], side, by, perDevice)
		if len(before) == 0 || len(after) == 0 {
			if len(before)+len(after) > 0 {
				c.Notes = append(c.Notes, fmt.Sprintf("%s records no %s operations, so those are not compared.", names[min(len(before), 1)], strings.ToLower(side)))
			}
			continue
		}
		for _, times := range []map[operationKey]float64{before, after} {
			for key := range times {
				_, inBefore := before[key]
				if _, inAfter := after[key]; inBefore && inAfter || !c.PerCall {
					changes[key] = &Change{Side: side, Type: key.kind, Name: key.name, BaselineMs: before[key], CurrentMs: after[key]}
				}
			}
		}
	}
	c.Operations = ranked(changes,
		func(change *Change) float64 { return math.Abs(change.CurrentMs - change.BaselineMs) },
		func(change *Change) string { return change.Side + change.Name })
	return c
}

// preferring returns the reports that are wanted, or all if none is.
func preferring(reports []*Report, wanted func(*Report) bool) []*Report {
	if !slices.ContainsFunc(reports, wanted) {
		return reports
	}
	return slices.DeleteFunc(slices.Clone(reports), func(r *Report) bool { return !wanted(r) })
}

// selfTimes gives the time of each operation on one side, as a mean over the hosts or devices that record any.
func (c *Comparison) selfTimes(hosts []*Report, side string, by Grouping, perDevice bool) map[operationKey]float64 {
	if c.PerStep {
		hosts = preferring(hosts, func(r *Report) bool { return len(r.Steps) > 0 })
	}
	times, calls, workers := map[operationKey]float64{}, map[operationKey]int{}, 0
	for _, host := range hosts {
		operations := slices.DeleteFunc(Group(host.Operations, by), func(op Operation) bool { return op.Side != side })
		if len(operations) == 0 {
			continue
		}
		workers++
		if side == "Device" && perDevice {
			workers += max(len(host.Devices)-1, 0)
		}
		for _, op := range operations {
			if c.PerStep {
				op.SelfMs /= float64(len(host.Steps))
			}
			key := operationKey{side: side, kind: op.Type, name: op.Name}
			times[key] += op.SelfMs
			calls[key] += op.Count
		}
	}
	for key := range times {
		if c.PerCall {
			times[key] /= float64(max(calls[key], 1))
		} else {
			times[key] /= float64(workers)
		}
	}
	return times
}
