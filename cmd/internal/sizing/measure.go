package sizing

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/allot-rl/allot/cmd/internal/model"
	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/env"
)

const (
	episodes    = 10   // of every measurement
	leastUsers  = 2000 // in one of them
	mostUsers   = 200_000
	warmupShare = 4 // a quarter as many users are served before those that count
	doublings   = 5
	tolerance   = 0.01 // the change in p95 that counts as none
)

// Measurement is a policy's p95 response on one pool.
type Measurement struct {
	P95      float64          `json:"p95_response"`
	CI95     results.Interval `json:"ci95"`
	Response float64          `json:"mean_response"`
	Episodes int              `json:"episodes"`
	Users    int              `json:"users"` // that count in one episode
	Warmup   int              `json:"warmup"`
	Rate     float64          `json:"rate,omitempty"` // on a trace, of the users that count
	Unstable bool             `json:"unstable"`       // it does not keep up, or p95 did not settle
}

// meets judges by the interval's upper end.
func (m Measurement) meets(target float64) bool { return !m.Unstable && m.CI95[1] <= target }

// firstLength is long beside the time for which users stay, or the pool would
// still be filling when the episode ends.
func firstLength(sc *env.Scenario) int {
	s := sc.Settings()
	present := s.Arrivals.Rate.High * sc.Scale().Time
	return min(max(leastUsers, s.Episode.Users, int(min(20*present, mostUsers))), mostUsers)
}

// measure plays episodes of one length. On a trace they have the scenario's own length,
// or in testing that of the later part.
func measure(ctx context.Context, sc *env.Scenario, name string, policy model.Policy, seed env.Seed, users int) (m Measurement, err error) {
	ev := env.Evaluation{Phase: seed.Phase, Seed: seed.Value, Episodes: episodes}
	s, sections := sc.Settings(), 1
	switch trace := sc.Trace(); {
	case trace == nil:
		s.Episode.Users, s.Episode.Warmup = users, max(s.Episode.Warmup, users/warmupShare)
	case seed.Phase == env.Testing:
		// Short windows would each start without the backlog of a busy spell. So the later
		// part is cut only to fit in memory, and its sections give the interval.
		later := len(trace.Times) - trace.Split
		ev.Episodes = max(later/(mostUsers+s.Episode.Warmup), 1)
		counted := later/ev.Episodes - s.Episode.Warmup
		s.Episode.Users, sections = counted, max(counted/s.Episode.Users, episodes)
	default:
		ev.Episodes = results.DefaultOptions().Episodes
	}
	sc, err = sc.With(ctx, s)
	if err == nil {
		sc, err = model.Of(s).Plays(ctx, name, sc)
	}
	if err != nil {
		return m, err
	}
	var all, each []float64
	var span float64
	ev.Visit = func(_ int, outcomes []env.Outcome) error {
		n := len(outcomes)
		span += outcomes[n-1].Arrival - outcomes[0].Arrival
		for i := range sections {
			first := len(all)
			for _, o := range outcomes[i*n/sections : (i+1)*n/sections] {
				all = append(all, o.Response())
			}
			each = append(each, p95(all[first:]))
		}
		return nil
	}
	score, err := model.Evaluate(ctx, sc, policy, ev)
	if err != nil {
		return m, err
	}
	m = Measurement{
		P95: p95(all), Response: score.Response().Mean, Unstable: results.Unstable(score),
		Episodes: len(score), Users: s.Episode.Users, Warmup: s.Episode.Warmup,
	}
	if sc.Trace() != nil && span > 0 {
		m.Rate = float64(len(all)-len(score)) / span
	}
	m.CI95 = interval(m.P95, each)
	return m, nil
}

// p95 reorders its values.
func p95(values []float64) float64 {
	slices.Sort(values)
	return results.Percentile(values, 95)
}

// interval is by sectioning: Student's t on the sections' own percentiles, but
// around the percentile of all users, which their mean would understate.
func interval(whole float64, each []float64) results.Interval {
	n, squares := float64(len(each)), 0.0
	for _, x := range each {
		squares += (x - whole) * (x - whole)
	}
	half := distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975) * math.Sqrt(squares/(n-1)/n)
	return results.Interval{max(whole-half, 0), whole + half}
}

// settle doubles the episodes and their warm-up until p95 stops moving and its
// interval is either narrow or wholly under the target. It gives up once the interval
// is wholly above, as short episodes only flatter.
func settle(ctx context.Context, sc *env.Scenario, name string, policy model.Policy, seed env.Seed, target float64) (Measurement, error) {
	m, err := measure(ctx, sc, name, policy, seed, firstLength(sc))
	if sc.Trace() != nil {
		return m, err
	}
	for round := 1; err == nil && m.CI95[0] <= target; round++ {
		before := m.P95
		m, err = measure(ctx, sc, name, policy, seed, 2*m.Users)
		if err != nil {
			break
		}
		growth, half, slack := m.P95-before, m.CI95[1]-m.P95, tolerance*m.P95
		if round >= 2 && math.Abs(growth) <= slack && (half <= slack/2 || m.meets(target)) {
			break
		}
		if round == doublings || round >= 2 && m.Users > mostUsers {
			m.Unstable = m.Unstable || growth > max(slack, half)
			break
		}
	}
	return m, err
}
