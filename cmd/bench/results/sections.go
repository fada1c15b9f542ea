package main

import (
	"context"
	"fmt"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/internal/must"
)

func head() display.Table {
	scaled := steady.with("steady, all sizes × 1,000", "arrivals.rate=0.01")
	scaled.factor = 1000
	return standings(5, steady, small, bursty, workflows, steady.with("steady, on the held-out half", "holdout=0.5"), scaled)
}

// everyPolicy sets every baseline beside the agent of seed 1.
func everyPolicy() display.Table {
	t := display.Table{Header: []string{"policy"}}
	for _, name := range append([]string{"dqn, seed 1"}, headRules...) {
		t.Add(name)
	}
	for _, s := range []scenario{steady, small, bursty, workflows} {
		r := trial(s, 1, headRules)
		t.Header = append(t.Header, s.name)
		for i, row := range r.Policies {
			t.Rows[i] = append(t.Rows[i], fmt.Sprintf("%s ± %.1f%%", figure(&row), 100*(row.CI95[1]/row.Response-1)))
		}
	}
	return t
}

func traces() display.Table {
	return standings(5, cloudlet.replaying("Azure conv", "arrivals/AzureLLMInferenceTrace_conv.csv"), codeTrace)
}

func others() display.Table {
	return standings(2,
		library("MRLCO graphs", "dot/mrlco"),
		dax,
		library("STG, 50 tasks", "stg/50"),
		library("Alibaba jobs", "alibaba/batch_task_sample.csv"),
		workflows.with("workflows, cluster preset", "preset=cluster"),
		workflows.with("the same, unlimited link", "preset=cluster", "platform.link_speed=unlimited"),
		cloudlet.with("cloudlet50, load 0.3", "arrivals.load=0.3"),
		cloudlet.with("cloudlet50, load 0.85", "arrivals.load=0.85"),
		cloudlet.with("cloudlet50, pool 400 and 600", "pool.cores=400", "pool.bandwidth=600"),
		steady.with("steady, runtime_noise 0.5", "runtime_noise=0.5"),
		cloudlet.with("cloudlet50, energy_weight 0.5", "objective.energy_weight=0.5"),
	)
}

// loads scores agents that were trained over a range of loads against a rival
// that is tuned for each.
func loads() display.Table {
	t := display.Table{Header: standingHeader}
	su := cloudlet.with("", "arrivals.load=[0.3, 0.9]").prepare()
	agents := train(su, 2)
	for _, load := range []float64{0.3, 0.6, 0.85} {
		s := su.Settings
		s.Env.Arrivals.Rate, s.Env.Arrivals.Load = env.Range{}, env.Exactly(load)
		at := must.Get(su.With(context.Background(), s))
		t.Add(standing(fmt.Sprint("load ", load), score(at, agents, rivals...))...)
	}
	return t
}

// classic is the 2018 formulation, with its own agent and with the default one.
func classic() display.Table {
	platform := library("", "cloudlet50").with("default agent", "platform.device_cores=unlimited",
		"platform.link=parallel", "platform.hold=compute", "platform.link_speed=1", "arrivals.rate=13")
	return standings(2, library("", "cloudlet50").with("classic agent", "preset=classic"), platform)
}

// ablation changes one thing at a time.
func ablation() display.Table {
	scenarios := []scenario{steady, bursty}
	t := display.Table{Header: []string{"agent"}}
	for _, s := range scenarios {
		t.Header = append(t.Header, s.name)
	}
	for _, change := range [][]string{
		{"default"},
		{"uniform replay", "replay.prioritized=false"},
		{"no Double targets", "agent.double=false"},
		{"no mask", "agent.mask=false"},
		{"3-step returns", "agent.n_step=3"},
		{"plain head", "agent.head=plain"},
		{"dueling head", "agent.head=dueling"},
		{"untrained price head", "train.steps=0"},
	} {
		cells := []string{change[0]}
		for _, s := range scenarios {
			r := trial(s.with(s.name+", "+change[0], change[1:]...), 4, rivals)
			rows, against := agentsOf(r), r.Find(rival).Cost
			cells = append(cells, fmt.Sprintf("%s (%s to %s)", ratio(median(rows)/against), ratio(rows[0].Cost/against), ratio(rows[len(rows)-1].Cost/against)))
		}
		t.Add(cells...)
	}
	cells := []string{"CMA-ES over price weights"}
	for _, s := range scenarios {
		cells = append(cells, ratio(directSearch(s)))
	}
	t.Add(cells...)
	return t
}

// headRules are the usual baselines at the head, strongest first.
var headRules = []string{"adaptive-price", "static-price", "best-fixed", "threshold", "threshold-classic", "random", "local"}
