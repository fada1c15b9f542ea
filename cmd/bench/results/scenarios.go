package main

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/allot-rl/allot/cmd/internal/console"
	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/cmd/internal/settings"
	"github.com/allot-rl/allot/internal/must"
)

// scenario is a command line's worth of settings. Paths are within the corpus.
type scenario struct {
	name   string
	graphs []string
	trace  string
	sets   []string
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
	bursty    = cloudlet.with("bursty", "arrivals.rate=9", "arrivals.process=bursty")
	workflows = library("workflows", "wfformat/v1.5")
	dax       = library("DAX", "dax/*_[2-6]?.xml", "dax/*_100.xml")
	codeTrace = cloudlet.replaying("code-trace", "arrivals/AzureLLMInferenceTrace_code.csv", "arrivals.rate=9.687")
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
	return must.Get(run.Prepare(context.Background(), chosen, console.New(os.Stderr)))
}
