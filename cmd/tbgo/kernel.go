package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"tbgo/internal/launch/flags"
	"tbgo/internal/launch/session"
	"tbgo/internal/util/process"
	"tbgo/kernelproxy"
)

const magicTimeout = 30 * time.Second

func runKernel(ctx context.Context, args []string) error {
	set := flags.New("tbgo kernel install NAME [--prefix DIR]",
		"Adds the Jupyter kernel NAME-tbgo: the kernel NAME behind a proxy that answers %tbgo cells.\n"+
			"`jupyter kernelspec list` shows the names, and `jupyter kernelspec remove NAME-tbgo` undoes this.")
	prefix := set.String("prefix", "", "install under `DIR`/share/jupyter instead of for this user")
	args, err := set.ParseBetween(args, 2, -1)
	switch {
	case err != nil:
		return err
	case args[0] == "install" && len(args) == 2:
		return installKernel(args[1], *prefix)
	case args[0] == "run" && len(args) > 2:
		return wrapKernel(context.WithoutCancel(ctx), args[1], args[2:])
	}
	return flags.Usagef("expected `install NAME`, or `run CONNECTION_FILE -- COMMAND...`")
}

func installKernel(name, prefix string) error {
	binary, err := os.Executable()
	if err != nil {
		return err
	}
	dir, err := kernelproxy.Install(name, binary, prefix)
	if err == nil {
		fmt.Printf("Installed the kernel %s in %s\n", filepath.Base(dir), dir)
	}
	return err
}

// wrapKernel ends on SIGTERM and with Jupyter, but not on SIGINT, which only interrupts a cell.
func wrapKernel(ctx context.Context, connectionFile string, command []string) error {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM)
	defer stop()
	ownerPID := session.KernelOwner(os.Getppid())
	if owner, alive := process.Find(session.KernelOwner(0)); alive {
		ctx, stop = owner.Bound(ctx)
		defer stop()
	}
	err := kernelproxy.Wrap(ctx, connectionFile, command, func(ctx context.Context, request kernelproxy.Request) (reply kernelproxy.Reply) {
		ctx, cancel := context.WithTimeout(ctx, magicTimeout)
		defer cancel()
		socket, err := session.Start(ctx, ownerPID)
		if err == nil {
			reply, err = kernelproxy.Call(ctx, socket, request)
		}
		if err != nil {
			reply.Error = err.Error()
		}
		return reply
	})
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exitStatus(max(exit.ExitCode(), 1))
	}
	return err
}
