package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/internal/must"
)

var (
	placed = cloudlet.with("", "queue.decide=tasks")
	busy   = placed.with("tasks-busy", "arrivals.rate=20")
	campus = placed.with("tasks-campus", "arrivals.rate=28", "users.device_speed=[0.6, 1.5]", "users.link_factor=[0.5, 1, 2]",
		"sites=[{name: north, cores: 15, bandwidth: 20}, {name: south, cores: 15, bandwidth: 20}, {name: fast, cores: 10, bandwidth: 20, edge_speed: 8}]")
	large = workflows.with("tasks-workflows", "queue.decide=tasks", "platform.link_speed=7271331", "arrivals.rate=0.04805")
)

func placing() display.Table {
	return standings([]string{"greedy", "peft"},
		placed.with("steady", "arrivals.rate=10"),
		busy,
		placed.with("tasks-bursty", "arrivals.rate=18", "arrivals.process=bursty"),
		campus,
		placed.with("tasks-devices", "arrivals.rate=16", "users.devices=60"),
		placed.with("tasks-deadlines", "arrivals.rate=18", "objective.deadline=3", "objective.miss_weight=100"),
		large)
}

// unseen plays agents where they were not trained, against rules that are tuned there.
func unseen() display.Table {
	t, agents := standings(nil), train(campus.prepare(), seeds)
	generated := campus.with("50 generated graphs")
	generated.graphs = nil
	for _, s := range []scenario{
		generated,
		generated.with("those with 20 to 30 tasks, at rate 10", "generate.size=[20, 30]", "arrivals.rate=10"),
		generated.with("those with 40 to 60 tasks, at rate 8", "generate.size=[40, 60]", "arrivals.rate=8"),
		campus.with("six sites, at rate 56", "arrivals.rate=56",
			"sites=[{name: near, count: 4, cores: 15, bandwidth: 20}, {name: fast, count: 2, cores: 10, bandwidth: 20, edge_speed: 8}]"),
		busy.with("the one site of tasks-busy"),
		large,
	} {
		t.Add(standing(s.name, score(s.prepare(), agents))...)
	}
	t.Add(standing("tasks-campus, with the agents of tasks-busy", score(campus.prepare(), train(busy.prepare(), seeds)))...)
	return t
}

func placingAblation() display.Table {
	return ablate([]scenario{busy, large},
		[]string{"default"},
		[]string{"uniform replay", "replay.prioritized=false"},
		[]string{"plain head", "agent.head=plain"},
		[]string{"dueling head", "agent.head=dueling"})
}

// dws trains on Poisson arrivals for each pool of DWS-Testbed, and scores on one of its streams.
func dws() display.Table {
	t := display.Table{Header: []string{"pool", `its "HEFT"`, "GPHH", "GOODRL", "greedy", "lookahead-price", "dqn", "worst seed", "bound", "dqn against GOODRL"}}
	speeds := []float64{0.5, 1, 2, 3, 4, 6}
	for _, pool := range []struct {
		kinds, each int
		published   [3]float64 // in its results_seed42.xlsx
	}{
		{6, 4, [...]float64{371.57, 296.11, 295.43}},
		{5, 7, [...]float64{495.04, 397.28, 393.10}},
		{4, 10, [...]float64{623.91, 518.06, 517.07}},
	} {
		var sites []string
		for _, speed := range speeds[:pool.kinds] {
			sites = append(sites, fmt.Sprintf("{name: v%g, count: %d, cores: 1, edge_speed: %g}", 16*speed, pool.each, speed))
		}
		poisson := library("", "dax/CyberShake_30.xml", "dax/Montage_25.xml", "dax/Inspiral_30.xml", "dax/Sipht_30.xml").with("",
			"preset=cluster", "platform.link_speed=unlimited", "queue.decide=tasks", "queue.order=ready", "tasks.when=ready", "tasks.sequence=file",
			"sites=["+strings.Join(sites, ", ")+"]", "arrivals.rate=[0.0015, 0.0035]")
		stream := poisson.replaying("", "dws/up5-2024.csv",
			"arrivals.graph_column=graph", "arrivals.rate=trace", "arrivals.train_share=0", "episode.users=20000", "episode.warmup=0")
		trained, scored := poisson.prepare(), stream.prepare()
		s := scored.Settings
		s.Env.TuneOn = &env.Traffic{Arrivals: trained.Settings.Env.Arrivals, Episode: trained.Settings.Env.Episode}
		r := score(must.Get(scored.With(context.Background(), s)), train(trained, seeds), "greedy")
		agents, row := agentsOf(r), []string{fmt.Sprintf("%d × %d", pool.kinds, pool.each)}
		for _, x := range slices.Concat(pool.published[:], []float64{
			r.Find("greedy").Cost, r.Find("lookahead-price").Cost, median(agents), agents[len(agents)-1].Cost, float64(r.Bound),
		}) {
			row = append(row, fmt.Sprintf("%.2f", x))
		}
		t.Add(append(row, display.SignedPercent(median(agents)/pool.published[2]-1))...)
	}
	return t
}
