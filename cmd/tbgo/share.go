package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"tbgo/internal/launch/flags"
	"tbgo/internal/logs"
	"tbgo/internal/util/terminal"
	"tbgo/internal/workspace/share"
)

func runShare(ctx context.Context, args []string) error {
	set := flags.New("tbgo share DIR... --with ACCOUNT",
		"Lets one account read the files that tbgo reads in DIR, and no others, by POSIX access lists.")
	var engine flags.Engine
	engine.Register(set)
	name := set.String("with", "", "let in this `ACCOUNT`")
	revoke := set.Bool("revoke", false, "take the account's access away again")
	dryRun := set.Bool("dry_run", false, "list the changes, and make none")
	dirs, err := set.ParseBetween(args, 1, -1)
	if err != nil {
		return err
	} else if *name == "" {
		return flags.Usagef("name your colleague's account, as in --with ada")
	}
	account, err := share.FindAccount(ctx, *name)
	if err != nil {
		return err
	}
	return withSnapshot(ctx, engine, dirs, func(snapshot *logs.Snapshot) error {
		files := share.FilesOf(snapshot)
		if *revoke {
			changes, unread := account.Revoke(files)
			if err := errors.Join(applyChanges(changes, *dryRun, nil), unread); err != nil || *dryRun {
				return err
			}
			return account.Forget(files)
		}
		if err := requireLogs(snapshot); err != nil {
			return err
		}
		umask := syscall.Umask(0o077)
		syscall.Umask(umask)
		changes, err := account.Grant(files, fs.FileMode(umask))
		if err == nil && !*dryRun {
			err = account.Remember(files)
		}
		if err != nil {
			return err
		}
		return applyChanges(changes, *dryRun, append(account.Exposure(files), "To take the access away again, add --revoke to this command."))
	})
}

// applyChanges stops at the first failure, since each change counts on those before it.
func applyChanges(changes []share.Change, dryRun bool, exposure []string) error {
	for _, change := range changes {
		if dryRun {
			fmt.Printf("%-7s%s\n", change.Kind, terminal.Printable(change.Path))
		} else if err := change.Apply(); err != nil {
			return errors.Join(err, errors.New("the remaining changes were not made; --dry_run lists them"))
		}
	}
	if !dryRun {
		fmt.Printf("Access lists changed: %d.\n", len(changes))
	}
	for _, sentence := range exposure {
		fmt.Println(terminal.Printable(sentence))
	}
	return nil
}
