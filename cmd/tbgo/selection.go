package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"tbgo/internal/export/view"
	"tbgo/internal/flags"
	"tbgo/internal/logdir"
	"tbgo/internal/source"
	"tbgo/internal/terminal"
	"tbgo/internal/userdir"
	"tbgo/internal/views"
)

const mostWarnings = 10

// selectionFlags choose the runs and tags of a table.
type selectionFlags struct {
	view.Flags
	join bool
}

func (f *selectionFlags) register(set *flags.Set) {
	f.RegisterFilters(set)
	set.BoolVar(&f.join, "join", false, "treat a job's requeues (version_0, version_1, ...) as one run")
}

func (f *selectionFlags) apply(snapshot *logdir.Snapshot, mode string) (*view.Selection, error) {
	var stored view.Stored
	if f.Name != "" {
		stored = views.Open(userdir.State()).ReadAt(snapshot.Roots()).Values
	}
	settings, err := f.Settings(stored)
	if err != nil {
		return nil, err
	}
	return view.Select(view.Source{Snapshot: snapshot, Stored: stored}, settings, f.join, mode), nil
}

// requireLogs fails if a directory that was named cannot be read, or if none has a run.
func requireLogs(snapshot *logdir.Snapshot) error {
	if err := requireRoots(snapshot); err != nil || len(snapshot.Runs) > 0 {
		return err
	}
	return errors.New(terminal.Printable(snapshot.Empty()))
}

func requireRoots(snapshot *logdir.Snapshot) error {
	for _, root := range snapshot.Roots() {
		resolved, _ := source.Resolve(root.Path) // A problem tells why it fails.
		at := slices.IndexFunc(snapshot.Problems, func(p logdir.Problem) bool { return p.Path == root.Path || p.Path == resolved })
		if at >= 0 {
			return errors.New(describe(snapshot.Problems[at]))
		}
	}
	return nil
}

func describe(problem logdir.Problem) string {
	place := problem.Path
	if problem.Offset > 0 {
		place += fmt.Sprintf(", at byte %d", problem.Offset)
	}
	return terminal.Printable(place + ": " + problem.Cause)
}

func warn(command, message string) {
	fmt.Fprintf(os.Stderr, "%s: warning: %s\n", command, terminal.Printable(message))
}

func warnOfEach(command string, problems []logdir.Problem) {
	for _, problem := range problems[:min(len(problems), mostWarnings)] {
		warn(command, describe(problem))
	}
	if len(problems) > mostWarnings {
		warn(command, fmt.Sprintf("`tbgo doctor` lists %d more problems", len(problems)-mostWarnings))
	}
}
