package tasks_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/env/tasks"
	"github.com/allot-rl/allot/graphs"
)

// decisions times episodes of greedy on one thread.
func decisions(b *testing.B, sc *env.Scenario) {
	greedy, n := rule("greedy", sc), 0
	counting := tasks.PolicyFunc(func(s *tasks.State) int {
		n++
		return greedy.Decide(s)
	})
	b.ReportAllocs()
	for b.Loop() {
		evaluate(sc, counting, 1)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(n), "ns/decision")
	b.ReportMetric(float64(n)/float64(b.N), "decisions/op")
}

func BenchmarkBusy(b *testing.B) { decisions(b, cloudlet(b, 20)) }

func BenchmarkDWSStream(b *testing.B) { decisions(b, dws(b)) }

// ladder has so many tasks, each of which needs two earlier ones.
func ladder(size int) *graphs.Graph {
	g, rng := &graphs.Graph{Name: "ladder"}, rand.New(rand.NewPCG(1, 1))
	for i := range size {
		g.Tasks = append(g.Tasks, graphs.Task{ID: fmt.Sprint(i), Work: rng.Float64(), Input: rng.Float64() / 4})
		for _, from := range []int{i - 3, i - 4} {
			if from >= 0 {
				g.Edges = append(g.Edges, graphs.Edge{From: from, To: i, Data: rng.Float64() / 4})
			}
		}
	}
	return g
}

// BenchmarkScaling has one thing at a time ten or a hundred times as large.
func BenchmarkScaling(b *testing.B) {
	type size struct {
		name                       string
		users, tasks, cores, sites int
		load                       float64
	}
	for _, c := range []size{
		{"base", 2000, 20, 40, 1, 0.8},
		{"users10", 20_000, 20, 40, 1, 0.8},
		{"tasks10", 2000, 200, 40, 1, 0.8},
		{"pool10", 20_000, 20, 400, 1, 0.8},
		{"overload", 2000, 20, 40, 1, 3},
		{"overload10", 20_000, 20, 40, 1, 3},
		{"sites10", 2000, 20, 4, 10, 0.8},
		{"sites100", 2000, 20, 4, 100, 0.8},
		{"sites1000", 2000, 20, 4, 1000, 0.8},
	} {
		b.Run(c.name, func(b *testing.B) {
			s := settings(0, c.users)
			s.Arrivals.Load, s.Sites = env.Exactly(c.load), []env.Site{{Cores: c.cores, Bandwidth: 2 * c.cores, Count: c.sites}}
			if c.load > 1 { // or the devices would take the overload
				s.Users.Devices = 10
			}
			decisions(b, scenario(s, ladder(c.tasks)))
		})
	}
}
