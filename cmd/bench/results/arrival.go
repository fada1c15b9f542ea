package main

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/internal/must"
)

const (
	seedsOnArrival = 5
	atHead         = "fcfs-price"
)

func booked(s scenario) scenario { return s.with(s.name, "preset=booking") }

// presets is the README's table.
func presets() display.Table {
	shown := []string{"greedy", "best-fixed", rival}
	t := display.Table{Header: slices.Concat([]string{"preset"}, shown, []string{"dqn, median", "hindsight bound", "dqn / rule"})}
	for _, name := range []string{"default", "booking", "campus", "deadlines"} {
		r := trial(library(name).with(name, "preset="+name), seedsOnArrival, shown)
		cells, dqn := []string{name}, median(agentsOf(r))
		for _, policy := range shown {
			cells = append(cells, figure(r.Find(policy)))
		}
		t.Add(append(cells, display.Figure(dqn), display.Figure(float64(r.Hindsight)), ratio(dqn/r.Find(rival).Cost))...)
	}
	return t
}

// arrival sets the agent beside the rule that decides at the head, and beside the one
// that has the agent's own choices.
func arrival() display.Table {
	t := display.Table{Header: []string{"scenario", atHead, rival, "dqn, median", "hindsight bound", "dqn / " + atHead, "dqn / rival", "worst seed / median"}}
	for _, s := range []scenario{
		booked(steady), booked(small), booked(bursty), booked(workflows), booked(codeTrace),
		workflows.with("cluster, smallest", "preset=cluster", "arrivals.load=0.85", "queue.order=smallest"),
		booked(dax).with("DAX, smallest", "queue.order=smallest"),
		booked(steady).with("steady, noise 0.5", "runtime_noise=0.5"),
	} {
		r := trial(s, seedsOnArrival, []string{atHead, rival})
		rows, head, rule := agentsOf(r), r.Find(atHead), r.Find(rival)
		dqn := median(rows)
		t.Add(s.name, figure(head), figure(rule), display.Figure(dqn), display.Figure(float64(r.Hindsight)),
			ratio(dqn/head.Cost), ratio(dqn/rule.Cost), ratio(rows[len(rows)-1].Cost/dqn))
		log.Print(t.Rows[len(t.Rows)-1])
	}
	return t
}

// parts adds one part of the model after another, with no agent. The rule is tuned anew
// each time, and the rate stays that of the booking preset.
func parts() display.Table {
	steps := [][]string{
		{"at the head"},
		{"on arrival, fcfs", "queue.decide=arrival"},
		{"backfill", "queue.order=backfill"},
		{"backfill and hold: use", "queue.order=backfill", "platform.hold=use"},
		{"those and running locally", "preset=booking"},
		{"the same with smallest", "preset=booking", "queue.order=smallest"},
	}
	t := display.Table{Header: []string{"model"}}
	for _, step := range steps {
		t.Add(step[0])
	}
	for _, s := range []scenario{steady, small, bursty, workflows, codeTrace} {
		whole := booked(s).prepare()
		s = s.with(s.name, fmt.Sprint("arrivals.rate=", whole.Scenario.Settings().Arrivals.Rate.High))
		t.Header = append(t.Header, s.name)
		for i, step := range steps {
			r := trial(s.with(s.name+", "+step[0], step[1:]...), 0, []string{rival})
			t.Rows[i] = append(t.Rows[i], figure(r.Find(rival)))
		}
	}
	return t
}

// sites scores several sites, their agents on twice as many, and deadlines.
func sites() display.Table {
	t := display.Table{Header: append(slices.Clone(standingHeader), "missed: rival", "dqn")}
	add := func(name string, su *run.Setup, agents []policies.Learner) {
		r := score(su, agents, rivals...)
		t.Add(append(standing(name, r), missed(r.Find(rival)), missed(&agentsOf(r)[len(agents)/2]))...)
		log.Print(t.Rows[len(t.Rows)-1])
	}
	for _, s := range []scenario{threeSites, deadlines} {
		su := s.prepare()
		agents := train(su, seedsOnArrival)
		add(s.name, su, agents)
		if len(su.Settings.Env.Sites) > 1 {
			add("the same agents on six", doubled(su), agents)
		}
	}
	return t
}

// doubled has each site twice, and twice the rate.
func doubled(su *run.Setup) *run.Setup {
	s := su.Settings
	s.Env.Sites = slices.Clone(s.Env.Sites)
	for _, site := range su.Settings.Env.Sites {
		site.Name += "-2"
		s.Env.Sites = append(s.Env.Sites, site)
	}
	s.Env.Arrivals.Rate = env.Exactly(2 * s.Env.Arrivals.Rate.High)
	return must.Get(su.With(context.Background(), s))
}

func missed(row *results.Row) string {
	if !row.Missed.Known() {
		return "-"
	}
	return fmt.Sprintf("%.1f%%", 100*float64(row.Missed))
}
