package main

import (
	"context"
	"fmt"

	"tbgo/internal/launch/flags"
	"tbgo/internal/store/index"
	"tbgo/internal/util/userdir"
	"tbgo/internal/util/words"
)

func runCache(_ context.Context, args []string) error {
	set := flags.New("tbgo cache clear", "Removes the cached indexes. It is safe while servers run; logs are read again at the next start.")
	given, err := set.ParseBetween(args, 1, 1)
	if err != nil {
		return err
	}
	if given[0] != "clear" {
		return flags.Usagef("unknown action %q; the only one is clear", given[0])
	}
	freed, err := index.ClearCache(userdir.Cache())
	if err == nil {
		fmt.Printf("Removed %s from %s.\n", words.Bytes(freed), userdir.Cache())
	}
	return err
}
