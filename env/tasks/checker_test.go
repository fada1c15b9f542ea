package tasks_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/env/tasks"
	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/graphs/plan"
)

// checker holds an episode's log to the rules of the model. It knows nothing of the simulator.
type checker struct {
	*testing.T
	sc    *env.Scenario
	s     env.Settings
	sites []env.Site // by action
	log   []tasks.Record
	rows  map[row]tasks.Record // those not yet accounted for
}

type row struct {
	user         int
	run          bool
	source, task string
}

func newChecker(t *testing.T, sc *env.Scenario, log []tasks.Record) *checker {
	device := env.Site{Latency: new(0.0), StartupDelay: new(0.0)}
	c := &checker{t, sc, sc.Settings(), append([]env.Site{device}, sc.Sites()...), log, map[row]tasks.Record{}}
	for _, r := range log {
		c.rows[row{r.User.ID, r.Kind == "run", r.Source, r.Task}] = r
	}
	c.require(len(c.rows) == len(log), "something happens twice")
	return c
}

func (c *checker) require(ok bool, format string, args ...any) {
	if !ok {
		c.Helper()
		c.Fatalf(format, args...)
	}
}

func (c *checker) take(key row) tasks.Record {
	r, found := c.rows[key]
	c.require(found, "the log lacks %+v", key)
	delete(c.rows, key)
	return r
}

func (c *checker) speed(u env.User, place int) float64 {
	if place == tasks.Device {
		return c.sc.DeviceSpeed(u)
	}
	return c.sites[place].EdgeSpeed
}

func (c *checker) allows(t graphs.Task, place int) bool {
	pin := cmp.Or(string(t.Pin), c.s.Platform.Placement)
	return pin == "auto" || (pin == "device") == (place == tasks.Device)
}

// transferTime is without the latency. The units count only on a link.
func (c *checker) transferTime(u env.User, data float64, from, to, units int) float64 {
	speed := c.s.Platform.BackhaulSpeed
	if from == tasks.Device || to == tasks.Device {
		speed = c.s.Platform.LinkSpeed
		data /= float64(units) * c.sites[from+to].LinkFactor * c.sc.LinkFactor(u, from+to-1)
	}
	if speed == plan.Unlimited {
		return 0
	}
	return data / speed
}

func (c *checker) latency(from, to int) float64 {
	return max(*c.sites[from].Latency, *c.sites[to].Latency)
}

// comes checks a transfer that is released then, and says when its data has come.
func (c *checker) comes(u env.User, source, task string, data float64, from, to int, released float64) float64 {
	if from == to {
		return released
	}
	ready := max(released, u.Arrival+*c.sites[to].StartupDelay)
	if c.transferTime(u, data, from, to, 1) == 0 {
		return ready + c.latency(from, to)
	}
	r, kind := c.take(row{u.ID, false, source, task}), "backhaul"
	switch tasks.Device {
	case from:
		kind = "up"
	case to:
		kind = "down"
	}
	c.require(r.Kind == kind && r.Place == cmp.Or(to, from), "%+v should be %s from %d to %d", r, kind, from, to)
	c.require(same(r.Ready, ready) && r.Start >= r.Ready && (kind != "backhaul" || r.Start == r.Ready), "%+v is ready at %v", r, ready)
	c.require(same(r.End-r.Start, c.transferTime(u, data, from, to, r.Units)), "%+v takes the wrong time", r)
	return r.End + c.latency(from, to)
}

// user checks that parents and data come first, that pins hold, and that the outcome is the log's.
func (c *checker) user(o env.Outcome) (bound float64) {
	u, g := o.User, o.Profile.Graph
	runs, work, end := make([]tasks.Record, len(g.Tasks)), make([]float64, len(g.Tasks)), u.Arrival
	for i, t := range g.Tasks {
		r := c.take(row{u.ID, true, "", t.ID})
		runs[i], work[i] = r, (r.End-r.Start)*c.speed(u, r.Place)
		c.require(c.allows(t, r.Place), "%+v breaks its pin", r)
		c.require(c.s.RuntimeNoise > 0 || same(work[i], t.Work), "%+v takes the wrong time", r)
		placed := u.Arrival
		for _, e := range g.Edges {
			if e.To == i && c.s.Tasks.When == "ready" {
				placed = max(placed, runs[e.From].End)
			}
		}
		ready := max(placed, u.Arrival+*c.sites[r.Place].StartupDelay)
		if t.Input > 0 {
			ready = max(ready, c.comes(u, "", t.ID, t.Input, tasks.Device, r.Place, placed))
		}
		for _, e := range g.Edges {
			if parent := runs[e.From]; e.To == i {
				ready = max(ready, c.comes(u, parent.Task, t.ID, e.Data, parent.Place, r.Place, max(placed, parent.End)))
			}
		}
		c.require(same(r.Ready, ready) && r.Start >= r.Ready, "%+v is ready at %v", r, ready)
		end = max(end, r.End)
		if t.Output > 0 {
			end = max(end, c.comes(u, t.ID, "", t.Output, r.Place, tasks.Device, r.End))
		}
	}
	energy, p := 0.0, c.s.Platform
	for _, r := range c.log {
		power := map[string]float64{"up": p.SendPower, "down": p.ReceivePower}[r.Kind]
		if r.Place == tasks.Device {
			power = p.ComputePower
		}
		if r.User.ID == u.ID {
			energy += power * (r.End - r.Start)
		}
	}
	response := end - u.Arrival
	cost := response + c.s.Objective.EnergyWeight*energy
	if o.Profile.Late(response) {
		cost += c.s.Objective.MissWeight
	}
	c.require(same(o.Response(), response) && same(o.Energy, energy) && same(o.TotalCost(), cost),
		"%+v should have the response %v, the energy %v and the cost %v", o, response, energy, cost)
	bound = c.bound(u, work)
	c.require(o.Wait() >= 0 && o.RunTime >= 0 && response >= bound-1e-9, "%+v is below its bound %v", o, bound)
	return bound
}

// bound is the optimistic cost table, by its definition.
func (c *checker) bound(u env.User, work []float64) (bound float64) {
	g := u.Profile.Graph
	passage := func(data float64, from, to int) float64 {
		if from == to {
			return 0
		}
		return c.transferTime(u, data, from, to, min(c.sites[max(from, to)].Bandwidth, c.s.Pool.MaxBandwidth)) + c.latency(from, to)
	}
	fromStart := make([][]float64, len(g.Tasks))
	for i, t := range slices.Backward(g.Tasks) {
		best := math.Inf(1)
		for place := range c.sites {
			head, tail := *c.sites[place].StartupDelay, 0.0
			if t.Input > 0 {
				head += passage(t.Input, tasks.Device, place)
			}
			if t.Output > 0 {
				tail = passage(t.Output, place, tasks.Device)
			}
			for _, e := range g.Edges {
				least := math.Inf(1)
				for next := 0; e.From == i && next < len(c.sites); next++ {
					least = min(least, passage(e.Data, place, next)+fromStart[e.To][next])
				}
				if e.From == i {
					tail = max(tail, least)
				}
			}
			if !c.allows(t, place) {
				tail = math.Inf(1)
			}
			fromStart[i] = append(fromStart[i], work[i]/c.speed(u, place)+tail)
			best = min(best, head+fromStart[i][place])
		}
		bound = max(bound, best)
	}
	return bound
}

// pool names cores, a link or a radio.
type pool struct {
	kind          string
	place, device int
}

func deviceOf(u env.User) int {
	if number, lasting := u.Device(); lasting {
		return number
	}
	return u.ID
}

func poolOf(r tasks.Record) pool {
	if r.Place == tasks.Device {
		return pool{r.Kind, r.Place, deviceOf(r.User)}
	}
	return pool{kind: r.Kind, place: r.Place}
}

func inUse(users []tasks.Record, time float64) (n int) {
	for _, r := range users {
		if r.Start <= time && time < r.End {
			n += max(r.Units, 1)
		}
	}
	return n
}

// pools checks that nothing is overdrawn, that nothing idles while it is waited for, and the order.
func (c *checker) pools() {
	pools, radios := map[pool][]tasks.Record{}, map[pool][]tasks.Record{}
	radioOf := func(r tasks.Record) pool { return pool{kind: r.Kind, device: deviceOf(r.User)} }
	for _, r := range c.log {
		pools[poolOf(r)] = append(pools[poolOf(r)], r)
		if r.Units > 0 && c.s.Platform.Link == "serial" {
			radios[radioOf(r)] = append(radios[radioOf(r)], r)
		}
	}
	for _, r := range c.log {
		rivals, radio, size := pools[poolOf(r)], radios[radioOf(r)], c.sites[r.Place].Bandwidth
		switch {
		case r.Kind == "backhaul":
			continue
		case r.Place == tasks.Device:
			size = cmp.Or(c.s.Platform.DeviceCores, math.MaxInt)
		case r.Kind == "run":
			size = c.sites[r.Place].Cores
		}
		used := inUse(rivals, r.Start)
		c.require(used <= size && (radio == nil || inUse(radio, r.Start) == r.Units), "%+v overdraws", r)
		c.require(r.Kind == "run" || r.Units == c.s.Pool.MaxBandwidth || r.Units < c.s.Pool.MaxBandwidth && used == size, "%+v takes the wrong units", r)
		moments := []float64{r.Ready}
		for _, other := range slices.Concat(rivals, radio) {
			moments = append(moments, other.End)
		}
		for _, time := range moments {
			holdsRadio := func(other tasks.Record) bool { return other.Ready <= time && time < other.End && other.Start < r.Start }
			waits := r.Ready <= time && time < r.Start
			c.require(!waits || inUse(rivals, time) == size || slices.ContainsFunc(radio, holdsRadio), "%+v waits in vain at %v", r, time)
		}
		for _, other := range rivals {
			passedOver := radio == nil && other.Ready < r.Start && r.Start < other.Start
			c.require(!passedOver || !c.before(other, r), "%+v overtakes %+v", r, other)
		}
	}
}

// before is queue.order, as far as a log tells it.
func (c *checker) before(a, b tasks.Record) bool {
	rank := func(r tasks.Record) (rank float64) {
		switch c.s.Queue.Order {
		case "ready":
			return r.Ready
		case "deadline":
			return r.User.Arrival + r.User.Profile.Deadline
		case "smallest":
			for _, t := range r.User.Profile.Graph.Tasks {
				i := slices.IndexFunc(c.log, func(run tasks.Record) bool { return run.User.ID == r.User.ID && run.Kind == "run" && run.Task == t.ID })
				if c.log[i].End > r.Ready {
					rank += t.Work
				}
			}
		}
		return rank
	}
	switch x, y := rank(a), rank(b); {
	case c.s.Queue.Order == "smallest" && same(x, y):
		return false
	case x != y:
		return x < y
	case a.User.ID != b.User.ID:
		return a.User.ID < b.User.ID
	}
	return c.s.Tasks.Sequence == "file" && a.Kind == "run" && a.Task < b.Task
}

func TestEveryLogKeepsTheRulesOfTheModel(t *testing.T) {
	for seed := range uint64(400) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(seed, 1))
			sc := anyScenario(rng)
			ep := play(sc, rule(oneOf(rng, "random", "random", "greedy", "peft", "edge", "round-robin"), sc))
			c, bound := newChecker(t, sc, ep.log), 0.0
			for i, o := range ep.users {
				c.require(o.ID == i, "user %d comes as number %d", o.ID, i)
				bound += c.user(o) / float64(len(ep.users))
			}
			c.require(len(ep.users) == 25 && len(c.rows) == 0, "%d users leave these rows unexplained: %v", len(ep.users), c.rows)
			c.pools()
			near(t, "the bound", must(tasks.Bounds(t.Context(), sc, env.Evaluation{Episodes: 1}))[0], bound, 1e-9)
		})
	}
}
