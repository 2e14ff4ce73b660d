package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	"tbgo/internal/launch/flags"
	"tbgo/internal/launch/registry"
	"tbgo/internal/util/terminal"
	"tbgo/internal/util/userdir"
)

func runList(_ context.Context, args []string) error {
	set := flags.New("tbgo list [--json]", "Lists your running servers, on every node that shares your home, with their links.")
	asJSON := set.Bool("json", false, "print JSON")
	if _, err := set.ParseBetween(args, 0, 0); err != nil {
		return err
	}
	servers := registry.List(userdir.State())
	if *asJSON {
		return json.NewEncoder(os.Stdout).Encode(servers)
	}
	if len(servers) == 0 {
		fmt.Println("No tbgo server is running, other than any behind Jupyter's launcher.")
	}
	for index, server := range servers {
		if index > 0 {
			fmt.Println()
		}
		fmt.Printf("%s, on %s since %s\n", terminal.Printable(server.Logdir), terminal.Printable(server.Host), server.Started.Local().Format("Jan 2 15:04"))
		for _, row := range [][2]string{
			{"process", fmt.Sprint(server.PID)}, {"job", server.Job}, {"tunnel", server.Tunnel},
			{"link", server.Link}, {"read-only", server.ReadOnlyLink},
		} {
			if row[1] != "" {
				fmt.Printf("  %-11s%s\n", row[0], terminal.Printable(row[1]))
			}
		}
	}
	return nil
}
