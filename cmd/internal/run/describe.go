package run

import (
	"fmt"
	"math"
	"slices"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/model"
	"github.com/allot-rl/allot/env"
)

// Describe tells the user what the settings came to.
func (su *Setup) Describe() {
	s, sc, c := su.Settings.Env, su.Whole, su.console
	graphs, link := display.Count(len(sc.Profiles()), "graph"), display.Figure(s.Platform.LinkSpeed)
	autoLink := s.IsDerived("platform.link_speed")
	if su.HeldOut != nil {
		graphs += fmt.Sprintf(" (%d held out)", len(su.heldOutNames()))
	}
	if autoLink {
		link += " (auto)"
	}
	c.Notef("%s; %s; link speed %s; %s arrivals at rate %s, %s; %s",
		graphs, describePool(sc), link, s.Arrivals.Process, span(s.Arrivals.Rate, 1), load(s.Arrivals.Rate, 1, sc.Capacity()), describeRules(sc))
	if math.IsInf(sc.Capacity(), 1) && !offloadingPays(sc) {
		c.Warnf("offloading gains under 1%% at platform.link_speed %s, so policies hardly differ; a faster link gains more", link)
	}
	if autoLink && !s.Platform.HasDevice() && slices.ContainsFunc(sc.Profiles(), needsBandwidth) {
		c.Notef("the auto link makes moving a job's files as slow as its work; if your network is no bottleneck, set platform.link_speed=unlimited")
	}
	su.describeTrace()
}

func describePool(sc *env.Scenario) string {
	pool := sc.Pool()
	if sites := len(sc.Sites()); sites > 1 {
		return fmt.Sprintf("%d sites with %d cores and %d units in all", sites, pool.Cores, pool.Bandwidth)
	}
	return "pool of " + display.Grant(pool.Cores, pool.Bandwidth)
}

func describeRules(sc *env.Scenario) string {
	text := model.Of(sc.Settings()).Describe(sc)
	if kinds := len(sc.DeviceSpeeds()) * len(sc.LinkFactors()); kinds > 1 {
		text += fmt.Sprintf(", for %d kinds of user", kinds)
	}
	return text
}

func needsBandwidth(p *env.Profile) bool {
	return slices.ContainsFunc(p.Useful, func(c env.Choice) bool { return c.Bandwidth > 1 })
}

// offloadingPays reports whether the largest grant saves 1% of the users' local cost.
func offloadingPays(sc *env.Scenario) bool {
	var offloaded, local float64
	for i, weight := range sc.Weights() {
		if p := sc.Profiles()[i]; p.Table == nil || weight > 0 && !p.CanRunLocally() {
			return true
		}
		table := sc.Profiles()[i].Table
		offloaded += weight * table.Cells[len(table.Cells)-1].Cost
		local += weight * table.Local.Cost
	}
	return offloaded <= 0.99*local
}

// load words a rate, times a factor, as a share of capacity.
func load(rate env.Range, factor, capacity float64) string {
	if math.IsInf(capacity, 1) {
		return "capacity unlimited"
	}
	return fmt.Sprintf("load %s of capacity %s", span(rate, factor/capacity), display.Figure(capacity))
}

func span(r env.Range, factor float64) string {
	if r.Low == r.High {
		return fmt.Sprintf("%.4g", r.Low*factor)
	}
	return fmt.Sprintf("%.4g to %.4g", r.Low*factor, r.High*factor)
}

// DescribeTraceFile tells the user how the trace was read, if there is one, and
// whose jobs its arrivals run.
func (su *Setup) DescribeTraceFile() {
	trace := su.Whole.Trace()
	if trace == nil {
		return
	}
	su.console.Notef("trace: %s", trace.Summary())
	switch {
	case len(su.Settings.Env.Graphs) == 0:
		su.console.Notef("trace: no graphs are given, so the arrivals run generated jobs, not your own; --graphs names yours")
	case trace.Graphs == nil:
		su.console.Notef("trace: it gives only the times, so each user draws a graph from the library")
	}
}

// describeTrace tells the user how a trace was read and is replayed.
func (su *Setup) describeTrace() {
	su.DescribeTraceFile()
	s, sc, c := su.Settings.Env, su.Whole, su.console
	if trace := sc.Trace(); trace.IsBatch() {
		c.Notef("trace: a batch of %d arrivals to train on, and one of %d to evaluate on; each meets an empty pool at any rate", trace.Split, len(trace.Times)-trace.Split)
	} else if trace != nil {
		whole, earlier, later := trace.Rates()
		training := "no arrivals to train on"
		if trace.Split > 0 {
			training = fmt.Sprintf("%d arrivals to train on, %s", trace.Split, load(s.Arrivals.Rate, earlier/whole, sc.In(env.Training).Capacity()))
		}
		c.Notef("trace: %s; %d to evaluate on, %s", training,
			len(trace.Times)-trace.Split, load(s.Arrivals.Rate, later/whole, sc.In(env.Testing).Capacity()))
		if speed := s.Arrivals.Rate.Mean() / whole; math.Abs(speed-1) > 1e-9 {
			c.Notef("trace: replayed at %s times its recorded rate; arrivals.rate=trace keeps its own times", display.Figure(speed))
		}
		if later/whole*s.Arrivals.Rate.High > sc.In(env.Testing).HighestRate() {
			c.Warn("the later part of the trace is above capacity")
		}
	}
}
