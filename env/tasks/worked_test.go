package tasks_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/env/tasks"
	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/internal/corpus"
)

func (ep episode) rows() (rows []string) {
	for _, r := range ep.log {
		rows = append(rows, fmt.Sprintf("%d %s %s>%s @%d x%d %g %g-%g", r.User.ID, r.Kind, r.Source, r.Task, r.Place, r.Units, r.Ready, r.Start, r.End))
	}
	return rows
}

func wantRows(t *testing.T, ep episode, want ...string) {
	t.Helper()
	if got := ep.rows(); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf("the log is\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

// This is the case of docs/tasks.md.
func TestTwoUsersShareOneCoreAndOneLink(t *testing.T) {
	g := &graphs.Graph{
		Name:  "photo",
		Tasks: []graphs.Task{{ID: "read", Work: 1, Pin: graphs.OnDevice}, {ID: "find", Work: 12, Output: 1}},
		Edges: []graphs.Edge{{From: 0, To: 1, Data: 4}},
	}
	s := settings(1, 2)
	s.Pool.Cores, s.Pool.Bandwidth, s.Pool.MaxBandwidth, s.Platform.Latency = 1, 2, 2, 0.5
	sc := spaced(s, 1, g)
	ep := play(sc, rule("greedy", sc))
	wantRows(t, ep,
		"0 run >read @0 x0 1 1-2", "0 up read>find @1 x2 2 2-4", "0 run >find @1 x0 4.5 4.5-7.5", "0 down find> @1 x2 7.5 7.5-8",
		"1 run >read @0 x0 2 2-3", "1 up read>find @1 x2 3 4-6", "1 run >find @1 x0 6.5 7.5-10.5", "1 down find> @1 x2 10.5 10.5-11")
	second := ep.users[1]
	near(t, "the second user's wait", second.Wait(), 2, 0)
	near(t, "its energy", second.Energy, 0.9+2*1.3+0.5, 0)
	near(t, "the mean response", ep.means.Response, (7.5+9.5)/2, 0)
	near(t, "the share of tasks on the device", ep.means.Local, 0.5, 0)
	near(t, "the demand for cores", ep.means.CoreTime/ep.means.Gap, 3, 0)
	near(t, "the use of the link from 1 to 3", ep.means.BandwidthUse, 0.5, 0)
	near(t, "the bound", must(tasks.MeanBound(t.Context(), sc)), 7.5, 0)
	near(t, "capacity", sc.Capacity(), 1.0/3, 0)

	state := must(tasks.NewEnv(sc)).Reset(env.Seed{})
	want := []tasks.Option{
		{Action: 0, Run: 12, Out: 0.5, Via: 1, Energy: 12 * s.Platform.ComputePower, Finish: 14, Lateness: 5.5},
		{Action: 1, Run: 3, Up: 2, Out: 0.5, Forced: 0.5, Via: 1, Energy: 2.6, Finish: 7.5, Tail: 1},
	}
	if got := state.Options(); !slices.Equal(got, want) || state.Task() != 1 || state.Place(0) != tasks.Device || state.Place(1) != -1 {
		t.Errorf("task %d has the options %+v, want %+v", state.Task(), got, want)
	}
	if got := state.Try(func(int) int { return 1 }); got != (tasks.Trial{Response: 7.5, Energy: 4, Device: 1, Cores: 3, Up: 2, Down: 0.5}) {
		t.Errorf("alone at the site the user takes %+v", got)
	}
}

func TestDataPassesBetweenSitesAfterTheStartupDelay(t *testing.T) {
	g := bag(4, 4)
	g.Tasks[0].Input, g.Edges = 10, []graphs.Edge{{From: 0, To: 1, Data: 40}}
	s := settings(1, 1)
	s.Sites = []env.Site{{Latency: new(0.25), StartupDelay: new(2.0)}, {Latency: new(1.0), StartupDelay: new(5.0)}}
	ep := play(spaced(s, 1, g), tasks.PolicyFunc(func(s *tasks.State) int { return 1 + s.Task() }))
	wantRows(t, ep, "0 up >a @1 x10 3 3-4", "0 run >a @1 x0 4.25 4.25-5.25", "0 backhaul a>b @2 x0 6 6-8", "0 run >b @2 x0 9 9-10")
}

func TestATransferHoldsItsRadioWhileItWaitsAtTheSite(t *testing.T) {
	g := bag(4, 2)
	g.Tasks[0].Input, g.Tasks[1].Input = 30, 10
	s := settings(1, 2)
	s.Sites = []env.Site{{Bandwidth: 10, Count: 2}}
	// All goes to the first site but the second user's b, whose link is free all along.
	policy := tasks.PolicyFunc(func(s *tasks.State) int { return 1 + s.User().ID*s.Task() })
	rows := play(spaced(s, 1, g), policy).rows()
	for _, want := range []string{"0 up >b @1 x10 1 4-5", "1 up >a @1 x10 2 5-8", "1 up >b @2 x10 2 8-9"} {
		if !slices.Contains(rows, want) {
			t.Errorf("the log lacks %q: %q", want, rows)
		}
	}
}

func TestTheSequenceDecidesWithinAUser(t *testing.T) {
	g := bag(1, 2, 1, 0.5)
	g.Edges = []graphs.Edge{{From: 3, To: 0, Data: 30}} // 3 at the link's full width, so d has the rank 4.5
	for sequence, want := range map[string]string{"rank": "dbac", "file": "bcda"} {
		s := cluster(1, 1, 1)
		s.Tasks.Sequence, s.Platform.LinkSpeed = sequence, 1
		got := ""
		for _, r := range play(scenario(s, g), nil).log {
			got += r.Task
		}
		if got != want {
			t.Errorf("by %s the tasks run as %s, want %s", sequence, got, want)
		}
	}
}

func TestAFreedCoreGoesToAWaitingTaskBeforeAnArrivalAtThatInstant(t *testing.T) {
	s := cluster(1, 1, 3)
	s.Queue.Order = "smallest"
	sc := spaced(s, 1, bag(2), bag(3), bag(1))
	for episode := range 1000 { // until the users come in that order
		var log []tasks.Record
		must(0, tasks.Log(t.Context(), sc, nil, env.Seed{Episode: episode}, func(r tasks.Record) { log = append(log, r) }))
		if slices.IndexFunc(log, func(r tasks.Record) bool { return r.User.Profile.Index != r.User.ID }) < 0 {
			near(t, "the start of the smallest user", log[2].Start, 6, 0)
			return
		}
	}
	t.Error("no episode has those users")
}

func TestOneCoreAgreesWithPollaczekAndKhinchine(t *testing.T) {
	const rate, mean, meanSquare = 0.35, 2.0, (0.25 + 1 + 20.25) / 3
	for _, order := range []string{"fcfs", "ready"} {
		s := cluster(1, rate, 20_000)
		s.Queue.Order = order
		score := evaluate(scenario(s, bag(0.5), bag(1), bag(4.5)), nil, 10)
		near(t, "the wait", score.Estimate(func(m env.Means) float64 { return m.Wait }).Mean, rate*meanSquare/(2*(1-rate*mean)), 0.03)
		near(t, "the cores' use", score.Sites()[0].CoreUse, rate*mean, 0.01)
	}
}

func TestNoiseHasTheMomentsThatTheWaitShows(t *testing.T) {
	s := cluster(1, 0.6, 20_000)
	s.RuntimeNoise = 0.5
	near(t, "the response", evaluate(scenario(s, bag(1)), nil, 10).Response().Mean, 1+0.6*math.Exp(0.25)/(2*0.4), 0.02)
}

func TestSeveralCoresAgreeWithErlangC(t *testing.T) {
	var library []*graphs.Graph
	for i := range 2000 { // the quantiles of an exponential
		library = append(library, bag(-math.Log((float64(i)+0.5)/2000)))
	}
	const waits = 4.0 / 9 // the chance, with 3 cores at an offered load of 2
	near(t, "the response", evaluate(scenario(cluster(3, 2, 20_000), library...), nil, 10).Response().Mean, 1+waits/(3-2), 0.02)
}

// dws is the 6 × 4 pool of DWS-Testbed, on one of its streams.
func dws(t testing.TB) *env.Scenario {
	s := cluster(1, 0, 20_000)
	for _, name := range []string{"CyberShake_30", "Montage_25", "Inspiral_30", "Sipht_30"} {
		s.Graphs = append(s.Graphs, corpus.Path(t, "dax", name+".xml"))
	}
	for _, speed := range []float64{0.5, 1, 2, 3, 4, 6} {
		s.Sites = append(s.Sites, env.Site{Count: 4, EdgeSpeed: speed})
	}
	s.Queue.Order, s.Tasks = "ready", env.Placing{When: "ready", Sequence: "file"}
	s.Arrivals = env.Arrivals{Process: "trace", Trace: corpus.Path(t, "dws", "up5-2024.csv"), GraphColumn: "graph"}
	return scenario(s)
}

func cloudlet(t testing.TB, rate float64) *env.Scenario {
	s := settings(rate, 1000)
	s.Graphs = []string{corpus.Path(t, "cloudlet50")}
	return scenario(s)
}

// The figures come from a separate simulator, which on the stream agrees with the benchmark's own.
func TestFiguresOfAnotherSimulator(t *testing.T) {
	stream, steady := dws(t), cloudlet(t, 10)
	near(t, "greedy on the stream", evaluate(stream, rule("greedy", stream), 1).Response().Mean, 271.54, 0.0001)
	near(t, "the stream's bound", must(tasks.Bounds(t.Context(), stream, env.Evaluation{Episodes: 1}))[0], 250.6, 0.0003)
	near(t, "edge at the rate 10", evaluate(steady, rule("edge", steady), 20).Response().Mean, 2.23, 0.015)
}

// Summed in these two orders, the works differ in the last bit.
func TestUsersWithNoWorkLeftTieUnderSmallest(t *testing.T) {
	library := []*graphs.Graph{bag(0.1, 0.2, 0.3), bag(0.3, 0.2, 0.1)}
	for _, g := range library {
		g.Edges, g.Tasks[2].Output = []graphs.Edge{{From: 0, To: 1}, {From: 1, To: 2}}, 10
	}
	s := cluster(1, 1, 12)
	s.Queue.Order, s.Platform.LinkSpeed, s.Pool.Bandwidth = "smallest", 1, 1
	next := 0
	for _, r := range play(spaced(s, 1, library...), nil).log {
		if r.Kind != "down" {
			continue
		}
		if r.User.ID != next {
			t.Fatalf("user %d gets the link before user %d", r.User.ID, next)
		}
		next++
	}
	near(t, "the number of downloads", float64(next), 12, 0)
}

// Each user has four inputs of 10 to send, one at a time, over a link that carries two at once.
func TestCountingSendersSeesTheFreeHalfOfALink(t *testing.T) {
	s := settings(1, 3)
	s.Platform.LinkSpeed, s.Pool.Bandwidth, s.Pool.MaxBandwidth = 1, 2, 1
	g := bag(1, 1, 1, 1)
	for i := range g.Tasks {
		g.Tasks[i].Input, g.Tasks[i].Pin = 10, graphs.Anywhere
	}
	// The second user finds 39 left to send, and the third 38 + 39.
	for senders, want := range map[bool][]float64{false: {0, 19.5, 38.5}, true: {0, 0, 19.25}} {
		var waits []float64
		evaluate(spaced(s, 1, g), tasks.PolicyFunc(func(s *tasks.State) int {
			if senders {
				s.CountSenders()
			}
			if s.Placed() == 0 {
				waits = append(waits, s.Options()[1].Wait)
			}
			return 1
		}), 1)
		if !slices.Equal(waits, want) {
			t.Errorf("counting senders %v: the first tasks are to wait %v, want %v", senders, waits, want)
		}
	}
}
