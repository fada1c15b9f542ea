package tasks

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/allot-rl/allot/env"
)

// tails is PEFT's optimistic cost table (Arabnejad and Barbosa 2014): for each task and place,
// the longest path from the task's end to the user's, with the best place for each step.
type tails struct {
	times []float64 // by node, and then by action
	bound float64   // the same from the user's arrival
}

// fillTails takes each task's noise from ops, unless that is nil. Its time is linear in the edges and the sites.
func (w *world) fillTails(into *tails, t *traits, ops []op) {
	n := len(w.places)
	into.times, into.bound = slices.Grow(into.times[:0], n*len(t.nodes))[:n*len(t.nodes)], 0
	clear(into.times)
	for v := len(t.nodes) - 1; v >= 0; v-- {
		node, tail := &t.nodes[v], into.times[v*n:][:n]
		work, input := node.work, 0.0
		if ops != nil {
			work *= ops[v].noise
		}
		if output := node.in.end; len(node.out) > 0 && t.arcs[node.out[0]].to == outside {
			for site := 1; site < n; site++ {
				tail[site] = max(tail[site], w.passage(t, site, t.arcs[output].data))
			}
		}
		for p := range w.at { // from the task's start there to the user's end
			w.at[p] = math.Inf(1)
			if node.places.has(p) {
				w.at[p] = work/w.speed(t, p) + tail[p]
			}
		}
		w.findOnward()
		for _, a := range t.arcs[node.in.first:node.in.end] {
			if a.from == outside {
				input = a.data
			} else {
				w.raiseTail(into.times[a.from*n:][:n], t, a.data)
			}
		}
		into.bound = max(into.bound, w.fromArrival(t, input))
	}
}

// passage is how long data takes between the user and a site, with the latency.
func (w *world) passage(t *traits, site int, data float64) float64 {
	return w.linkTime(t, site, data) + w.places[site].latency
}

// findOnward gives each site the least of w.at + latency over the sites that it could send to.
// The latency is the larger of the two sites', so a sweep each way finds that.
func (w *world) findOnward() {
	least := math.Inf(1)
	for _, site := range w.byLatency {
		least = min(least, w.at[site])
		w.onward[site] = least + w.places[site].latency
	}
	least = math.Inf(1)
	for _, site := range slices.Backward(w.byLatency) {
		least = min(least, w.at[site]+w.places[site].latency)
		w.onward[site] = min(w.onward[site], least)
	}
}

// raiseTail makes a parent's tail cover its edge to the task of w.at.
func (w *world) raiseTail(tail []float64, t *traits, data float64) {
	fromDevice, backhaul := w.at[Device], data/w.backhaul
	for site := 1; site < len(tail); site++ {
		passage := w.passage(t, site, data)
		fromDevice = min(fromDevice, passage+w.at[site])
		tail[site] = max(tail[site], min(w.at[site], passage+w.at[Device], backhaul+w.onward[site]))
	}
	tail[Device] = max(tail[Device], fromDevice)
}

// fromArrival is the best path that starts with the task of w.at.
func (w *world) fromArrival(t *traits, input float64) float64 {
	least := w.at[Device]
	for site := 1; site < len(w.at); site++ {
		start := w.places[site].delay
		if input > 0 {
			start += w.passage(t, site, input)
		}
		least = min(least, start+w.at[site])
	}
	return least
}

// Bounds gives, for each episode that [Evaluate] plays, the mean over its users of a response that
// the user could not beat alone with unlimited cores and links: the longest path, with the best
// place for each step of that path, and with the noise that its tasks really have. The
// evaluation's Visit is not called.
func Bounds(ctx context.Context, sc *env.Scenario, ev env.Evaluation) ([]float64, error) {
	if err := checkModel(sc); err != nil {
		return nil, err
	}
	ev.Visit = nil
	score, err := ev.Play(ctx, sc, func() env.Player {
		m, source := newSimulator(newWorld(sc)), sc.NewSource()
		return func(seed env.Seed, _ *[]env.Outcome) (env.Means, error) {
			bound, err := m.meanBound(ctx, source, seed)
			return env.Means{Cost: bound}, err
		}
	})
	var bounds []float64
	for _, m := range score {
		bounds = append(bounds, m.Cost)
	}
	return bounds, err
}

func (m *simulator) meanBound(ctx context.Context, source *env.Source, seed env.Seed) (float64, error) {
	users, warmup, sum := source.Reset(seed), m.settings.Episode.Warmup, 0.0
	var noisy tails
	for i := 0; i < users && ctx.Err() == nil; i++ {
		j := m.newJob(source.Next(), source)
		bound := j.tails.bound
		if m.settings.RuntimeNoise > 0 {
			m.fillTails(&noisy, &j.traits, j.ops)
			bound = noisy.bound
		}
		if i >= warmup {
			sum += bound
		}
		source.Forget(j.user)
		m.recycle(j)
	}
	return sum / float64(users-warmup), ctx.Err()
}

// MeanBound is the long-run mean of that bound over the users of testing, from planned times. Where
// the sites and link factors make more than 256 combinations, it takes that many at random for each graph.
func MeanBound(ctx context.Context, sc *env.Scenario) (float64, error) {
	if err := checkModel(sc); err != nil {
		return 0, err
	}
	if trace := sc.Trace(); trace != nil && trace.Kinds != nil { // the kinds are not equally likely
		bounds, err := Bounds(ctx, sc, env.Evaluation{Episodes: sc.Windows()})
		return stat.Mean(bounds, nil), err
	}
	w, speeds, rng := newWorld(sc), sc.DeviceSpeeds(), env.Seed{}.Rand()
	var table tails
	sum := 0.0
	for graph, weight := range sc.In(env.Testing).Weights() {
		if weight == 0 || ctx.Err() != nil {
			continue
		}
		shape, sets := w.newShape(sc.Profiles()[graph].Graph), linkSets(sc.LinkFactors(), len(w.places)-1, rng)
		for _, speed := range speeds {
			for _, factors := range sets {
				w.fillTails(&table, &traits{shape, speed, factors}, nil)
				sum += weight * table.bound / float64(len(speeds)*len(sets))
			}
		}
	}
	return sum, ctx.Err()
}

// linkSets lists equally likely ways to give each site a link factor: all, or a sample.
func linkSets(factors []float64, sites int, rng *rand.Rand) [][]float64 {
	const most = 256
	all := math.Pow(float64(len(factors)), float64(sites))
	sets := make([][]float64, int(min(all, most)))
	for i := range sets {
		for digits := i; len(sets[i]) < sites; digits /= len(factors) {
			if all > most {
				digits = rng.IntN(len(factors))
			}
			sets[i] = append(sets[i], factors[digits%len(factors)])
		}
	}
	return sets
}
