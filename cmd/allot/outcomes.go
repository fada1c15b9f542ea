package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/outcomes"
)

func newOutcomes(s streams) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "outcomes FILE",
		Short: "Compare served jobs' real times with their plans",
		Long: `Read the log of allot serve --log-outcomes. Show how far the real starts and hold
times were from the planned ones, and which runtime_noise to train with.`,
		Example: `  allot outcomes outcomes.csv`,
		Args:    oneArgument("a log of outcomes"),
		RunE: func(_ *cobra.Command, args []string) error {
			summary, err := outcomes.Summarize(args[0], s.console.Warn)
			if err != nil {
				return err
			}
			if asJSON {
				return display.WriteJSON(s.out, summary)
			}
			_, err = io.WriteString(s.out, summary.Text())
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}
