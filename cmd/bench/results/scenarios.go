package main

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/allot-rl/allot/cmd/internal/console"
	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/cmd/internal/settings"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/graphs/format"
	"github.com/allot-rl/allot/internal/atomicfile"
	"github.com/allot-rl/allot/internal/must"
)

// scenario is a command line's worth of settings. Paths are within the corpus.
type scenario struct {
	name   string
	graphs []string
	trace  string
	sets   []string
	factor float64 // on all work and data; 0 for none
}

// with returns the scenario under another name and with more settings.
func (s scenario) with(name string, sets ...string) scenario {
	s.name, s.sets = name, slices.Concat(s.sets, sets)
	return s
}

// replaying is with, on the arrivals of a trace.
func (s scenario) replaying(name, trace string, sets ...string) scenario {
	s.trace = trace
	return s.with(name, sets...)
}

func library(name string, paths ...string) scenario { return scenario{name: name, graphs: paths} }

var (
	cloudlet  = library("cloudlet50", "cloudlet50").with("cloudlet50", "platform.link_speed=1")
	steady    = cloudlet.with("steady", "arrivals.rate=10")
	small     = cloudlet.with("small", "arrivals.rate=3", "pool.cores=12", "pool.bandwidth=18")
	bursty    = cloudlet.with("bursty", "arrivals.rate=9", "arrivals.process=bursty")
	workflows = library("workflows", "wfformat/v1.5")
	dax       = library("DAX, up to 100 tasks", "dax/*_[2-6]?.xml", "dax/*_100.xml")
	codeTrace = cloudlet.replaying("code-trace", "arrivals/AzureLLMInferenceTrace_code.csv", "arrivals.rate=9.687")
	deadlines = booked(cloudlet).with("tight deadlines", "arrivals.rate=14", "objective.deadline_factor=1.4", "objective.miss_weight=100")

	threeSites = booked(cloudlet).with("three sites", append(slices.Clone(threeSitesAndKinds), "arrivals.rate=14")...)

	threeSitesAndKinds = []string{
		"users.device_speed=[0.6, 1.5]", "users.link_factor=[0.5, 1, 2]",
		"sites=[{name: north, cores: 15, bandwidth: 20}, {name: south, cores: 15, bandwidth: 20}, {name: fast, cores: 10, bandwidth: 20, edge_speed: 8}]",
	}
)

func inCorpus(path string) string { return filepath.Join(os.Getenv("ALLOT_CORPUS"), path) }

func (s scenario) prepare() *run.Setup {
	layers := settings.Layers{Sets: slices.Clone(s.sets)}
	for _, path := range s.graphs {
		layers.Graphs = append(layers.Graphs, inCorpus(path))
	}
	if s.trace != "" {
		layers.Sets = append(layers.Sets, "arrivals.trace="+inCorpus(s.trace))
	}
	if *extra != "" {
		layers.Sets = append(layers.Sets, *extra)
	}
	chosen := must.Get(layers.Over(settings.Default()))
	if s.factor != 0 {
		dir := must.Get(os.MkdirTemp("", "allot"))
		defer func() { _ = os.RemoveAll(dir) }()
		path := filepath.Join(dir, "scaled.json")
		writeScaled(path, chosen.Env, s.factor)
		chosen.Env.Graphs = []string{path}
	}
	return must.Get(run.Prepare(context.Background(), chosen, console.New(os.Stderr)))
}

func writeScaled(path string, s env.Settings, factor float64) {
	library, _, err := env.LoadLibrary(s, env.Options{})
	must.Do(err)
	for _, g := range library {
		for i, t := range g.Tasks {
			g.Tasks[i] = graphs.Task{ID: t.ID, Pin: t.Pin, Work: factor * t.Work, Input: factor * t.Input, Output: factor * t.Output}
		}
		for i := range g.Edges {
			g.Edges[i].Data *= factor
		}
	}
	must.Do(atomicfile.Write(path, func(w io.Writer) error { return format.WriteJSON(w, library) }))
}
