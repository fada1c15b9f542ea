package main

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/experiment"
	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/internal/atomicfile"
)

type evalOptions struct {
	scoreFlags
	loads                                      numbers
	usersCSV, tasksCSV                         string
	json, csv, markdown, latex, grants, singly bool
	look                                       results.Look
}

func newEval(s streams) *cobra.Command {
	var o evalOptions
	cmd := &cobra.Command{
		Use:   "eval [RUN_DIR|CHECKPOINT|SAVED_SCORE]... | SWEEP_DIR [SAVED_SCORE]...",
		Short: "Score checkpoints and baselines on the same users",
		Long: `Score policies on the same users, with 95% intervals, and judge each against the
best baseline. A run is scored on its own scenario unless flags change it; a bare
checkpoint, or the built-in one called pretrained, on the scenario that the flags give.
Seeds of one configuration are one row. A sweep gets a table for each of its scenarios.
A saved score is the JSON file that the Python package writes for an agent of your own.`,
		Example: `  allot eval pretrained --preset campus
  allot eval runs/1
  allot eval runs/1 runs/2 runs/3 --policy adaptive-price --markdown
  allot eval runs/1 --load 0.4 --load 0.6 --load 0.8 --csv
  allot eval --preset small --policy fixed:2,3 --policy best-fixed
  allot eval --preset booking --policy adaptive-price --policy fcfs-price --policy greedy
  allot eval runs/1 --policy best-fixed --policy best-fixed@platform.placement=heft
  allot eval study ppo.json --latex`,
		RunE: func(cmd *cobra.Command, args []string) error {
			o.shorthand(cmd, "holdout", "holdout")
			return o.run(cmd.Context(), s, args)
		},
	}
	o.add(cmd)
	addHoldout(cmd)
	flags := cmd.Flags()
	flags.Var(&o.loads, "load", "score at this `LOAD` (repeatable; --json then prints an array)")
	flags.BoolVar(&o.json, "json", false, "print JSON")
	flags.BoolVar(&o.csv, "csv", false, "print CSV, a row for each policy")
	flags.BoolVar(&o.markdown, "markdown", false, "print Markdown")
	flags.BoolVar(&o.latex, "latex", false, "print LaTeX tables for booktabs, with the best in bold")
	addLook(cmd, &o.look)
	flags.BoolVar(&o.singly, "singly", false, "give each seed a row, as JSON and CSV always do")
	flags.BoolVar(&o.grants, "grants", false, "list every policy's grants, not only the agent's most chosen")
	flags.StringVar(&o.usersCSV, "users-csv", "", "write a row for each policy and user to `FILE`")
	flags.StringVar(&o.tasksCSV, "tasks-csv", "", "write a row for each run of a task and each transfer to `FILE`, in the task model")
	return cmd
}

func (o *evalOptions) check() error {
	formats := slices.DeleteFunc([]bool{o.json, o.csv, o.markdown, o.latex}, func(given bool) bool { return !given })
	switch {
	case len(formats) > 1:
		return usagef("give only one of --json, --csv, --markdown and --latex")
	case o.look.Chosen() && (o.json || o.csv):
		return usagef("--label, --column and --no-bounds go with a table, not with --json or --csv")
	case o.usersCSV+o.tasksCSV != "" && len(o.loads) > 1:
		return usagef("--users-csv and --tasks-csv take one --load at a time")
	case o.usersCSV != "" && filepath.Clean(o.usersCSV) == filepath.Clean(o.tasksCSV):
		return usagef("--users-csv and --tasks-csv need a file each")
	}
	return checkLoads(o.loads)
}

func (o *evalOptions) run(ctx context.Context, s streams, paths []string) error {
	if err := o.check(); err != nil {
		return err
	}
	in, err := o.readInputs(paths)
	if err != nil {
		return err
	}
	o.outputs = []string{o.usersCSV, o.tasksCSV}
	all, err := o.open(ctx, s, in, o.loads...)
	if err != nil {
		return err
	}
	var reports []*results.Report
	switch {
	case o.usersCSV+o.tasksCSV == "":
		reports, err = experiment.ScoreAll(ctx, all, o.loads)
	case len(all) > 1 || len(all[0].Saved) > 0:
		return usagef("--users-csv and --tasks-csv take the runs of one scenario, and no saved score, which has no users")
	case o.tasksCSV != "" && !all[0].LogsTasks():
		return usagef("--tasks-csv needs the task model, or a baseline in it; set queue.decide to tasks")
	default:
		reports, err = o.scoreToFiles(ctx, all[0])
	}
	if err != nil {
		return err
	}
	return o.write(s.out, reports)
}

func (o *evalOptions) write(w io.Writer, reports []*results.Report) error {
	switch {
	case o.json && len(o.loads) == 0 && len(reports) == 1:
		return display.WriteJSON(w, reports[0])
	case o.json:
		return display.WriteJSON(w, reports)
	case o.csv:
		return results.WriteCSV(w, reports...)
	case o.latex:
		for i, r := range reports {
			reports[i] = r.Shown(o.singly)
		}
		return results.WriteLaTeX(w, reports, o.look)
	}
	layout := results.Layout{Look: o.look, Markdown: o.markdown, Singly: o.singly, Grants: func(row results.Row) int {
		const mostChosen = 6
		if o.grants {
			return len(row.Grants)
		} else if row.Name == policies.DQN && len(reports) == 1 {
			return mostChosen
		}
		return 0
	}}
	return results.WriteText(w, reports, layout)
}

// scoreToFiles writes the files of users and of tasks as it scores.
func (o *evalOptions) scoreToFiles(ctx context.Context, e experiment.Experiment) (reports []*results.Report, _ error) {
	err := writeWhile(o.usersCSV, func(users io.Writer) error {
		return writeWhile(o.tasksCSV, func(tasks io.Writer) (err error) {
			log := csv.NewWriter(tasks)
			e.Visit = results.UsersCSV(users, e.Setup.Scenario)
			if o.tasksCSV != "" {
				e.Log = results.TasksCSV(log, e.Setup.Scenario)
			}
			reports, err = e.AtLoads(ctx, o.loads)
			log.Flush()
			return cmp.Or(err, log.Error())
		})
	})
	return reports, err
}

// writeWhile lets work write a file, or nothing if there is no path. It blames the file only
// for its own errors.
func writeWhile(path string, work func(io.Writer) error) error {
	if path == "" {
		return work(io.Discard)
	}
	var workErr error
	err := atomicfile.Write(path, func(w io.Writer) error {
		workErr = work(w)
		return workErr
	})
	if _, ofFile := errors.AsType[*fs.PathError](workErr); workErr != nil && !ofFile {
		return workErr
	}
	return err
}
