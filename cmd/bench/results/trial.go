package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"slices"
	"strconv"

	"github.com/allot-rl/allot/agent"
	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/internal/must"
	"github.com/allot-rl/allot/internal/parallel"
)

const rival = "adaptive-price"

var rivals = []string{rival, "best-fixed", "local"}

// train gives the best weights of seeds 1 to n, as allot train --seed does.
func train(su *run.Setup, n int) []policies.Learner {
	agents := make([]policies.Learner, n)
	must.Do(parallel.For(context.Background(), n, func(i int) error {
		s := su.Settings.Agent
		s.Train.Seed = uint64(i + 1)
		t := must.Get(agent.NewTrainer(su.Scenario, s, agent.Options{}))
		err := t.Train(context.Background())
		agents[i] = policies.Learner{Name: "dqn:" + strconv.Itoa(i+1), Checkpoint: t.Best()}
		return err
	}))
	return agents
}

// score scores as allot eval does; where graphs are held out, on those.
func score(su *run.Setup, agents []policies.Learner, baselines ...string) *results.Report {
	if !su.Settings.Env.Platform.HasDevice() {
		baselines = slices.DeleteFunc(slices.Clone(baselines), func(name string) bool { return name == "local" })
	}
	users := results.DefaultOptions()
	users.Episodes = su.Model().Episodes(su.Scenario)
	r := must.Get(su.Score(context.Background(), policies.Lineup{Agents: agents, Baselines: baselines}, users))
	return cmp.Or(r.Holdout, r)
}

// trial trains so many seeds and scores them.
func trial(s scenario, seeds int, baselines []string) *results.Report {
	log.Printf("%s: %d seeds", s.name, seeds)
	su := s.prepare()
	return score(su, train(su, seeds), baselines...)
}

// agentsOf lists the agents' rows, best first.
func agentsOf(r *results.Report) []results.Row {
	rows := slices.DeleteFunc(slices.Clone(r.Policies), func(row results.Row) bool { return row.Kind != policies.Agent })
	slices.SortFunc(rows, func(a, b results.Row) int { return cmp.Compare(a.Cost, b.Cost) })
	return rows
}

// median is the median cost of sorted rows.
func median(rows []results.Row) float64 {
	return (rows[(len(rows)-1)/2].Cost + rows[len(rows)/2].Cost) / 2
}

func ratio(x float64) string {
	if x >= 10 {
		return fmt.Sprintf("%.0f", x)
	}
	return fmt.Sprintf("%.3f", x)
}

// figure writes a policy's cost, marked if it is unstable.
func figure(row *results.Row) string {
	switch {
	case row == nil:
		return "-"
	case row.Unstable:
		return display.Figure(row.Cost) + " †"
	}
	return display.Figure(row.Cost)
}

var standingHeader = []string{"scenario", "local", "best-fixed", rival, "dqn, median", "hindsight bound", "dqn / rival: median", "best", "worst", "seeds better / worse"}

// standing is one row of how the agents did against the rival.
func standing(name string, r *results.Report) []string {
	rows, against := agentsOf(r), r.Find(rival)
	verdicts := map[string]int{}
	for _, row := range rows {
		verdicts[results.Verdict(row.Score.Minus(against.Score))]++
	}
	return []string{
		name, figure(r.Find("local")), figure(r.Find("best-fixed")), figure(against), display.Figure(median(rows)), display.Figure(float64(r.Hindsight)),
		ratio(median(rows) / against.Cost), ratio(rows[0].Cost / against.Cost), ratio(rows[len(rows)-1].Cost / against.Cost),
		fmt.Sprintf("%d / %d of %d", verdicts["better"], verdicts["worse"], len(rows)),
	}
}

func standings(seeds int, scenarios ...scenario) display.Table {
	t := display.Table{Header: standingHeader}
	for _, s := range scenarios {
		t.Add(standing(s.name, trial(s, seeds, rivals))...)
	}
	return t
}
