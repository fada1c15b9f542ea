// Command allot trains, evaluates and serves policies that share edge
// servers' cores and bandwidth among queueing users.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/allot-rl/allot/cmd/internal/console"
	"github.com/allot-rl/allot/cmd/internal/settings"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	os.Exit(execute(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// streams are where a command writes: results to out, all else to the console.
type streams struct {
	out     io.Writer
	console *console.Console
}

func newRoot(s streams) *cobra.Command {
	root := group("allot", "Learn how to share edge servers' cores and bandwidth",
		newTrain(s),
		newEval(s),
		newExplain(s),
		newPlot(s),
		newReport(s),
		newSweep(s),
		newSize(s),
		newServe(s),
		newOutcomes(s),
		newGraphs(s),
		newTrace(s),
		newConfig(s),
		newVersion(s),
	)
	root.SetFlagErrorFunc(explainFlag)
	root.Version = versionLine()
	root.SetVersionTemplate("{{.Version}}")
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages ", ".FlagUsagesWrapped 100 "))
	root.Long = `Users arrive at edge servers, each with a graph of tasks, and queue for cores and
bandwidth. allot simulates that, and trains a DQN to choose whether, where and with
what grant each user is served. It scores the agent against tuned rules, and against
a bound that no policy can beat if it reserves one grant for each user.

Start with: allot train`
	return root
}

// execute runs a command line and returns the exit status: 0, 1 on failure, 2
// on wrong usage.
func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	s := streams{stdout, console.New(stderr)}
	root := newRoot(s)
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	root.SilenceErrors, root.SilenceUsage = true, true
	parsed := false // errors before this are cobra's, about flags and arguments
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		parsed = err == nil
		return err
	}

	cmd, err := root.ExecuteContextC(ctx)
	_, badUsage := errors.AsType[usageError](err)
	_, badFlag := errors.AsType[settings.FlagError](err)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled):
		s.console.Notef("allot: interrupted")
		return 1
	case badFlag:
		s.console.Notef("allot: %v", err)
		return 2
	case badUsage || !parsed:
		s.console.Notef("allot: %v\nSee '%s --help'.", err, cmd.CommandPath())
		return 2
	}
	s.console.Notef("allot: %v", err)
	return 1
}

// usageError is a wrong command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// group makes a command that only holds others.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: name, Short: short, Args: cobra.ArbitraryArgs, SuggestionsMinimumDistance: 2, DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return cmd.Help()
			}
			if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
				return usagef("there is no command %q (did you mean %s?)", args[0], strings.Join(near, " or "))
			}
			return usagef("there is no command %q", args[0])
		},
	}
	cmd.AddCommand(commands...)
	return cmd
}

func init() { cobra.EnableCommandSorting = false }
