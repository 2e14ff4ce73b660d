package writers

import "regexp"

// Hydra launches a program in a folder that is named by the date, the time and the number of the job in its sweep.
var Hydra = &Writer{
	Name:           "Hydra",
	SettingsFolder: ".hydra",
	Arguments:      "overrides.yaml",
	GivenFolder:    regexp.MustCompile(`^(multirun|outputs|\d{4}-\d\d-\d\d|\d\d-\d\d-\d\d)$`),
	// A sweeper optimizes the metric that this names.
	Monitors: []Monitor{{Name: regexp.MustCompile(`^optimized_metric$`), GoalKey: "direction", Prefixes: []string{""}}},
	Samples:  Samples{Folders: words("multirun 2026-01-05 10-00-00")},
}
