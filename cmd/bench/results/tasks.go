package main

import (
	"slices"
	"strconv"

	"github.com/allot-rl/allot/cmd/internal/display"
)

var (
	placed = cloudlet.with("", "queue.decide=tasks")
	busy   = placed.with("tasks-busy", "arrivals.rate=20")

	taskScenarios = []scenario{
		placed.with("steady", "arrivals.rate=10"),
		busy,
		busy.with("the same, placed when ready", "tasks.when=ready"),
		placed.with("tasks-bursty", "arrivals.rate=18", "arrivals.process=bursty"),
		placed.with("tasks-campus", append(slices.Clone(threeSitesAndKinds), "arrivals.rate=28")...),
		placed.with("tasks-devices", "arrivals.rate=16", "users.devices=60"),
		placed.with("tasks-deadlines", "arrivals.rate=18", "objective.deadline=3", "objective.miss_weight=100"),
		workflows.with("tasks-workflows", "queue.decide=tasks", "platform.link_speed=7271331", "arrivals.rate=0.04805"),
	}
)

// taskRules scores the rules of the task model.
func taskRules() display.Table {
	rules := []string{"edge", "greedy", "peft", "lookahead-price", "planned-price"}
	t := display.Table{Header: slices.Concat([]string{"scenario"}, rules, []string{"bound", "episodes"})}
	for _, s := range taskScenarios {
		r, row := trial(s, 0, rules), []string{s.name}
		for _, name := range rules {
			row = append(row, figure(r.Find(name)))
		}
		t.Add(append(row, display.Figure(float64(r.Bound)), strconv.Itoa(r.Episodes))...)
	}
	return t
}
