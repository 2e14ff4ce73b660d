package main

import (
	"context"
	"fmt"
	"os"

	"tbgo/internal/export/archive"
	"tbgo/internal/labels"
	"tbgo/internal/launch/flags"
	"tbgo/internal/logs"
	"tbgo/internal/source"
	"tbgo/internal/util/shellwords"
	"tbgo/internal/util/terminal"
	"tbgo/internal/util/userdir"
	"tbgo/internal/util/words"
)

func runArchive(ctx context.Context, args []string) error {
	set := flags.New("tbgo archive DIR -o DEST",
		"Copies logs and their media, configurations, profiles, embeddings, job output and outcomes, notes and views, without model checkpoints,\n"+
			"and verifies the copy. Run it again to update DEST; nothing there is ever deleted.")
	var engine flags.Engine
	engine.Register(set)
	output := set.String("o", "", "keep the archive in the folder `DEST`")
	set.StringVar(output, "output", "", "")
	dirs, err := set.ParseBetween(args, 1, 1)
	if err != nil {
		return err
	} else if *output == "" {
		return flags.Usagef("name the archive's folder, as in -o ~/archive/logs")
	}
	roots, err := rootsOf(dirs)
	if err != nil {
		return err
	}
	dest, err := source.Abs(*output, "")
	if err == nil {
		err = archive.CheckPlace(roots[0].Path, dest)
	}
	if err != nil {
		return err
	}
	return withSnapshot(ctx, engine, dirs, func(snapshot *logs.Snapshot) error {
		if err := requireRoots(snapshot); err != nil {
			return err
		}
		job := archive.Job{Jobs: newLive(ctx).Monitor.Survey(ctx, snapshot)}
		stop := terminal.ShowProgress("Copying", job.Progress)
		result, err := job.Run(ctx, snapshot, labels.Open(userdir.State()), dest)
		stop()
		if err != nil {
			return err
		}
		return reportArchive(result, dest)
	})
}

func reportArchive(r *archive.Result, dest string) error {
	for _, warning := range r.Warnings {
		warn("tbgo archive", warning)
	}
	for _, failure := range r.Failures {
		fmt.Fprintln(os.Stderr, "tbgo archive:", terminal.Printable(failure))
	}
	fmt.Printf("Files verified: %d new, %d updated, %d unchanged (%s), and %d that only the archive has. Labels, pins and views: %d.\n",
		r.Added, r.Updated, r.Unchanged, words.Bytes(r.Bytes), r.Kept, r.Values)
	if len(r.Failures) > 0 {
		return fmt.Errorf("the archive in %s is incomplete; mend what is listed above, and run this again", dest)
	}
	fmt.Printf("To show it: tbgo --logdir %s\n", terminal.Printable(shellwords.Quote(dest)))
	return nil
}
