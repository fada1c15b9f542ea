package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

// These check a command's arguments, and say what is missing where cobra's own only count.

// noArguments catches the commonest slip: a glob that the shell has expanded.
func noArguments(cmd *cobra.Command, args []string) error {
	switch {
	case len(args) == 0:
		return nil
	case cmd.Flags().Changed("graphs"):
		return fmt.Errorf("unexpected argument %q; put a glob after --graphs in quotes, or repeat the flag", args[0])
	}
	return fmt.Errorf("unexpected argument %q", args[0])
}

func atMostOneArgument(cmd *cobra.Command, args []string) error {
	return noArguments(cmd, args[min(1, len(args)):])
}

func someArguments(what string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return fmt.Errorf("name %s", what)
		}
		return nil
	}
}

func oneArgument(what string) cobra.PositionalArgs {
	return cobra.MatchAll(someArguments(what), atMostOneArgument)
}
