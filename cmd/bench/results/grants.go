package main

import (
	"github.com/allot-rl/allot/cmd/internal/display"
)

func booked(s scenario) scenario { return s.with(s.name, "preset=booking") }

// presets is the README's table.
func presets() display.Table {
	var all []scenario
	for _, name := range []string{"default", "booking", "campus", "deadlines", "tasks"} {
		all = append(all, library(name).with(name, "preset="+name))
	}
	t := standings([]string{"greedy"}, all...)
	t.Header[0] = "preset"
	return t
}

func head() display.Table {
	return standings([]string{"best-fixed"}, steady, bursty, workflows, dax, codeTrace, steady.with("steady, on held-out graphs", "holdout=0.5"))
}

func arrival() display.Table {
	return standings([]string{"best-fixed"},
		booked(steady), booked(bursty), booked(workflows), booked(codeTrace),
		workflows.with("cluster", "preset=cluster", "arrivals.load=0.85", "queue.order=smallest"))
}

func ablation() display.Table {
	return ablate([]scenario{steady, bursty},
		[]string{"default"},
		[]string{"uniform replay", "replay.prioritized=false"},
		[]string{"no Double targets", "agent.double=false"},
		[]string{"plain head", "agent.head=plain"},
		[]string{"dueling head", "agent.head=dueling"})
}
