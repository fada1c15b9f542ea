package main

import (
	"github.com/spf13/cobra"

	"github.com/allot-rl/allot/internal/run"
	"github.com/allot-rl/allot/plots"
)

func newPlot(_ streams) *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "plot RUN_DIR...",
		Short: "Draw training curves",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, dirs []string) error {
			var runs []plots.Run
			for _, dir := range dirs {
				log, err := run.Folder(dir).Metrics()
				if err != nil {
					return err
				}
				runs = append(runs, run.Curve(dir, log))
			}
			levels, err := run.Folder(dirs[0]).Levels()
			if err != nil {
				return err
			}
			figure, err := run.Curves(runs, levels)
			if err != nil {
				return err
			}
			return figure.Save(out)
		},
	}
	cmd.Flags().StringVar(&out, "out", "curves.png", "write the figure to `FILE`: .png, .svg or .pdf, or its numbers to .csv")
	return cmd
}
