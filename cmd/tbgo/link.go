package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"tbgo/internal/launch/flags"
	"tbgo/internal/source"
	"tbgo/internal/util/terminal"
	"tbgo/logdirlink"
	"tbgo/server"
)

func runLink(_ context.Context, args []string) error {
	set := flags.New("tbgo link [DIR [NAME]]",
		"Links a directory into the folder that the Jupyter tile and a bare `tbgo` show, in this job\nand the next ones. Without arguments, lists the links.")
	folder, args, err := openLinks(set, args, 0, 2)
	if err != nil {
		return err
	}
	if len(args) == 0 {
		return printLinks(folder)
	}
	dir, err := source.Abs(args[0], "")
	if err != nil {
		return err
	}
	name, err := folder.Link(dir, append(args, "")[1])
	if err == nil || errors.Is(err, logdirlink.ErrNotRemembered) {
		fmt.Printf("%s -> %s\n", terminal.Printable(filepath.Join(folder.Path(), name)), terminal.Printable(dir))
	}
	return err
}

func printLinks(folder *logdirlink.Folder) error {
	links, err := folder.List()
	if len(links) == 0 && err == nil {
		fmt.Printf("No links in %s.\n", terminal.Printable(folder.Path()))
	}
	for _, link := range links {
		state := ""
		switch {
		case link.Gone && link.LastSeen.IsZero():
			state = " (gone)"
		case link.Gone:
			state = " (gone; last seen " + link.LastSeen.Local().Format("2006-01-02 15:04") + ")"
		}
		fmt.Printf("%s -> %s%s\n", terminal.Printable(link.Name), terminal.Printable(link.Target), terminal.Printable(state))
	}
	return err
}

func runUnlink(_ context.Context, args []string) error {
	set := flags.New("tbgo unlink NAME|DIR...", "Removes links, given by name or by target. The logs stay where they are.")
	folder, args, err := openLinks(set, args, 1, -1)
	if err != nil {
		return err
	}
	var failures []error
	for _, link := range args {
		err := folder.Unlink(link)
		if _, unknown := errors.AsType[*logdirlink.NoLinkError](err); unknown {
			if dir, absErr := source.Abs(link, ""); absErr == nil && folder.Unlink(dir) == nil {
				err = nil
			}
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

func openLinks(set *flags.Set, args []string, least, most int) (*logdirlink.Folder, []string, error) {
	var dir string
	flags.RegisterLinkDir(set, &dir)
	args, err := set.ParseBetween(args, least, most)
	if err != nil {
		return nil, nil, err
	}
	if len(args) > 0 && args[0] == "" {
		return nil, nil, flags.Usagef("the name is empty; is a variable unset?")
	}
	folder, err := server.OpenLinks(dir)
	if err == nil && folder.Notice() != "" {
		fmt.Fprintln(os.Stderr, "tbgo:", folder.Notice())
	}
	return folder, args, err
}
