package main

import (
	"context"
	"strings"

	"tbgo/internal/jobs/usage"
	"tbgo/internal/launch/flags"
	"tbgo/internal/util/userdir"
)

// runWrapped is called before any signal is caught, since the command must inherit those that are ignored.
func runWrapped(_ context.Context, args []string) error {
	set := flags.New("tbgo run -- COMMAND [ARGUMENT...]",
		"Runs the command, and records its use of CPU, memory, disk and GPUs, its job, git commit and exit status.\n"+
			"Streams, signals and the exit status pass through. Under srun, each task records its own node.")
	var err error
	if len(args) == 0 || strings.HasPrefix(args[0], "-") {
		if args, err = set.Parse(args); err != nil {
			return err
		}
	}
	if len(args) == 0 {
		return flags.Usagef("name a command, as in: tbgo run -- python train.py")
	}
	return exitStatus(usage.Wrap(usage.Dir(userdir.State()), args, func(err error) { warn("tbgo run", err.Error()) }))
}
