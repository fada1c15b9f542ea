package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/allot-rl/allot/agent"
	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/experiment"
	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/internal/check"
)

type explainOptions struct {
	scenarioFlags
	graph, task string
	free        env.Grant
	queue       int
	json        bool
}

func newExplain(s streams) *cobra.Command {
	var o explainOptions
	cmd := &cobra.Command{
		Use:   "explain RUN_DIR|CHECKPOINT",
		Short: "Print a policy's Q-values and its choice in one situation",
		Long: `Print what a checkpoint thinks of each option when it decides for a user with the
given graph: at the head of the queue, or on arrival. The rest of the situation is
typical: users have come evenly, and what is out of the pool comes back evenly. Q is in
units of time, and only its differences have a meaning. Masked grants are left out.

In the task model, print each place's Q-value for one task. The agent plays the episodes of
an evaluation until the first scored user with the given graph has that task to place.`,
		Example: `  allot explain runs/1 --free-cores 4 --free-bandwidth 10 --queue 3
  allot explain pretrained --preset tasks`,
		Args: oneArgument("a run folder or a checkpoint"),
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd, s, args[0]) },
	}
	o.add(cmd)
	flags := cmd.Flags()
	flags.StringVar(&o.graph, "graph", "", "the user's graph, by `NAME` (default: the library's first, or in the task model any)")
	flags.StringVar(&o.task, "task", "", "in the task model, the task's `ID` (default: the first with a choice)")
	flags.IntVar(&o.free.Cores, "free-cores", 0, "`N` cores are free, at all sites together (default: half)")
	flags.IntVar(&o.free.Bandwidth, "free-bandwidth", 0, "`N` units of bandwidth are free, at all sites together (default: half)")
	flags.IntVar(&o.queue, "queue", 0, "`N` users wait: behind the head, or booked before an arrival")
	flags.BoolVar(&o.json, "json", false, "print JSON")
	return cmd
}

func (o *explainOptions) run(cmd *cobra.Command, s streams, path string) error {
	source, err := run.Open(path)
	if err != nil {
		return err
	}
	source.Folder.WarnIfUnfinished(s.console)
	setup, err := o.prepare(cmd.Context(), s, source)
	if err != nil {
		return err
	}
	setup.DescribeTraceFile()
	entry, err := source.Learner().On(setup.Scenario)
	if err != nil {
		return err
	}
	var e interface{ Text() string }
	switch policy := entry.Policy.(type) {
	case *agent.Policy:
		e, err = o.explainGrants(cmd, setup, policy)
	case *agent.TaskPolicy:
		e, err = o.explainPlaces(cmd, setup, policy)
	}
	if err != nil {
		return err
	}
	if o.json {
		return display.WriteJSON(s.out, e)
	}
	_, err = fmt.Fprint(s.out, e.Text())
	return err
}

func (o *explainOptions) explainPlaces(cmd *cobra.Command, setup *run.Setup, policy *agent.TaskPolicy) (e experiment.TaskExplanation, _ error) {
	for _, flag := range []string{"free-cores", "free-bandwidth", "queue"} {
		if cmd.Flags().Changed(flag) {
			return e, usagef("--%s is for an agent that chooses grants; in the task model, --set arrivals.load makes the sites busier", flag)
		}
	}
	graph, err := graphFlag(setup, o.graph)
	if err != nil {
		return e, err
	}
	return experiment.ExplainTask(cmd.Context(), setup.Whole, policy, graph, o.task)
}

func (o *explainOptions) explainGrants(cmd *cobra.Command, setup *run.Setup, policy *agent.Policy) (e experiment.Explanation, _ error) {
	if o.task != "" {
		return e, usagef("--task is for an agent that places tasks, and this one chooses grants")
	}
	pool := setup.Scenario.Pool()
	if !cmd.Flags().Changed("free-cores") {
		o.free.Cores = (pool.Cores + 1) / 2
	}
	if !cmd.Flags().Changed("free-bandwidth") {
		o.free.Bandwidth = (pool.Bandwidth + 1) / 2
	}
	graph, err := setup.FindGraph(o.graph)
	if err := cmp.Or(err,
		check.Between("--free-cores", o.free.Cores, 0, pool.Cores),
		check.Between("--free-bandwidth", o.free.Bandwidth, 0, pool.Bandwidth),
		check.Between("--queue", o.queue, 0, 1_000_000),
	); err != nil {
		return e, usageError{err}
	}
	return experiment.Explain(setup.Scenario, policy, experiment.Situation{Graph: graph, Free: o.free, Queue: o.queue}), nil
}
