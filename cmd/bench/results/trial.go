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

const seeds = 5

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

// score scores as allot eval does, beside the tuned rules and the other baselines; where graphs are held out, on those.
func score(su *run.Setup, agents []policies.Learner, baselines ...string) *results.Report {
	for _, rule := range su.Model().Rules(su.Settings.Env) {
		if rule.Strong && rule.Tuned && !slices.Contains(baselines, rule.Name) {
			baselines = append(slices.Clip(baselines), rule.Name)
		}
	}
	users := results.DefaultOptions()
	users.Episodes = su.Model().Episodes(su.Scenario)
	r := must.Get(su.Score(context.Background(), policies.Lineup{Agents: agents, Baselines: baselines}, users))
	return cmp.Or(r.Holdout, r)
}

// bestRule is the baseline of least cost.
func bestRule(r *results.Report) results.Row {
	rules := slices.DeleteFunc(slices.Clone(r.Policies), func(row results.Row) bool { return row.Kind == policies.Agent })
	return slices.MinFunc(rules, func(a, b results.Row) int { return cmp.Compare(a.Cost, b.Cost) })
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

// figure writes a policy's cost, marked if it is unstable.
func figure(row *results.Row) string {
	if row.Unstable {
		return display.Figure(row.Cost) + " †"
	}
	return display.Figure(row.Cost)
}

// standing is one row of how the agents did against the best rule.
func standing(name string, r *results.Report, shown ...string) []string {
	row, agents, rule := []string{name}, agentsOf(r), bestRule(r)
	for _, baseline := range shown {
		row = append(row, figure(r.Find(baseline)))
	}
	bound := r.Bound
	if r.Hindsight.Known() {
		bound = r.Hindsight
	}
	row = append(row, figure(&rule), display.Figure(median(agents)),
		display.SignedPercent(median(agents)/rule.Cost-1), display.SignedPercent(agents[len(agents)-1].Cost/rule.Cost-1), display.Figure(float64(bound)))
	log.Print(row, " against ", rule.Name)
	return row
}

// standings trains on each scenario, and shows some simple baselines too.
func standings(shown []string, scenarios ...scenario) display.Table {
	t := display.Table{Header: slices.Concat([]string{"scenario"}, shown, []string{"best rule", "dqn", "against the rule", "worst seed", "bound"})}
	for _, s := range scenarios {
		su := s.prepare()
		t.Add(standing(s.name, score(su, train(su, seeds), shown...), shown...)...)
	}
	return t
}

// ablate has a row for each change, which is a name and its settings.
func ablate(scenarios []scenario, changes ...[]string) display.Table {
	t := display.Table{Header: []string{"agent"}}
	for _, s := range scenarios {
		t.Header = append(t.Header, s.name)
	}
	for _, change := range changes {
		row := []string{change[0]}
		for _, s := range scenarios {
			su := s.with(s.name, change[1:]...).prepare()
			r := score(su, train(su, 4))
			agents, rule := agentsOf(r), bestRule(r).Cost
			percent := func(cost float64) string { return display.SignedPercent(cost/rule - 1) }
			row = append(row, fmt.Sprintf("%s (%s to %s)", percent(median(agents)), percent(agents[0].Cost), percent(agents[len(agents)-1].Cost)))
		}
		log.Print(row)
		t.Add(row...)
	}
	return t
}
