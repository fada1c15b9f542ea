package experiment

import (
	"cmp"
	"slices"

	"github.com/allot-rl/allot/cmd/internal/model"
	"github.com/allot-rl/allot/env"
)

// Situation is what one may choose of a made-up state.
type Situation struct {
	Graph *env.Profile // of the user to decide for
	Free  env.Grant    // of all sites together; each has the same share free
	Queue int          // users who wait: behind that user at the head, and booked before it on arrival
}

// State takes a scenario with grants, and makes the rest typical. Users have come evenly at the scenario's rate, those
// who wait have the library's graphs in turn, and what is out comes back evenly over a
// mean hold time and a half.
func (s Situation) State(sc *env.Scenario) *env.State {
	const served = 256 // as many arrivals as a state remembers
	settings, library, kind := sc.Settings(), sc.Profiles(), TypicalKind(sc)
	d, gap := sc.NewDispatcher(), 1/settings.Arrivals.Rate.Mean()
	now := float64(served+s.Queue) * gap
	user := func(id int, graph *env.Profile) env.User {
		return env.User{ID: id, Arrival: float64(id) * gap, Profile: cmp.Or(graph, library[id%len(library)]), Kind: kind}
	}
	for id := range served {
		d.Advance(float64(id) * gap)
		d.Arrive(user(id, nil))
		d.Cancel(id)
	}
	d.Advance(now)
	s.hold(d, sc)
	model.Of(settings).(model.Grants).Stage(sc, d, s.Queue, func(place int, decidedFor bool) env.User {
		if decidedFor {
			return user(served+place, s.Graph)
		}
		return user(served+place, nil)
	})
	return d.State()
}

// hold takes all but what is free out of the pools.
func (s Situation) hold(d *env.Dispatcher, sc *env.Scenario) {
	const pieces = 20
	part := func(total, from, to, whole int) int {
		return int(int64(total)*int64(to)/int64(whole) - int64(total)*int64(from)/int64(whole))
	}
	pool, now := sc.Pool(), d.State().Now()
	var before env.Grant // the pool of the earlier sites
	for site, at := range sc.Sites() {
		after := env.Grant{Cores: before.Cores + at.Cores, Bandwidth: before.Bandwidth + at.Bandwidth}
		cores := part(pool.Cores-s.Free.Cores, before.Cores, after.Cores, pool.Cores)
		bandwidth := part(pool.Bandwidth-s.Free.Bandwidth, before.Bandwidth, after.Bandwidth, pool.Bandwidth)
		for i := range pieces {
			g := env.Grant{Cores: part(cores, i, i+1, pieces), Bandwidth: part(bandwidth, i, i+1, pieces)}
			d.Hold(site, env.Holding{Grant: g, User: i, Until: now + 1.5*sc.Scale().Hold*(float64(i)+0.5)/pieces})
		}
		before = after
	}
}

// TypicalKind has the median device speed, and the median link factor to every site.
// It is nil where all users are alike.
func TypicalKind(sc *env.Scenario) *env.Kind {
	speeds, factors := slices.Sorted(slices.Values(sc.DeviceSpeeds())), slices.Sorted(slices.Values(sc.LinkFactors()))
	if len(speeds)*len(factors) == 1 {
		return nil
	}
	// Listed values cannot be refused.
	kind, _ := sc.NearestKind(speeds[len(speeds)/2], slices.Repeat([]float64{factors[len(factors)/2]}, len(sc.Sites())))
	return kind
}
