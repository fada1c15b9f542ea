package report

import (
	"errors"
	"io"
	"math"
	"slices"
	"testing"

	"github.com/allot-rl/allot/agent/baseline"
	"github.com/allot-rl/allot/cmd/internal/console"
	"github.com/allot-rl/allot/cmd/internal/experiment"
	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/cmd/internal/settings"
	"github.com/allot-rl/allot/cmd/internal/sweep"
	"github.com/allot-rl/allot/env"
)

// The area under the queue's length is the time that users wait, and the area
// under the cores in use is the time for which they hold them.
func TestEpisodeAgreesWithItsUsers(t *testing.T) {
	s := env.DefaultSettings()
	s.Pool = env.Pool{Cores: 4, Bandwidth: 4, MaxCores: 2, MaxBandwidth: 2}
	s.Episode.Users = 60
	chosen := settings.Default()
	chosen.Env = s
	t.Setenv("ALLOT_CACHE", "off")
	setup, err := run.Prepare(t.Context(), chosen, console.New(io.Discard))
	if err != nil {
		t.Fatal(err)
	}
	sc, policy := setup.Scenario, baseline.Fixed{Cores: 2, Bandwidth: 1}
	episode, err := experiment.Experiment{Setup: setup, Baselines: []string{policy.String()}, Options: results.Options{Seed: 3}}.Play(t.Context(), 1)
	if err != nil {
		t.Fatal(err)
	}
	timeline := timeline(episode)
	var queue, cores float64
	for i, m := range timeline.Moments[:len(timeline.Moments)-1] {
		if m.Queue < 0 || m.Cores < 0 || m.Cores > s.Pool.Cores || m.Bandwidth*2 != m.Cores {
			t.Fatalf("impossible moment %+v", m)
		}
		lasts := timeline.Moments[i+1].Time - m.Time
		queue, cores = queue+lasts*float64(m.Queue), cores+lasts*float64(m.Cores)
	}

	// A longer episode starts with the same users, and shows those who still wait.
	s.Episode.Users = 600
	sc, err = sc.With(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	end := timeline.Moments[len(timeline.Moments)-1]
	var waited, held float64
	_, err = env.Evaluate(t.Context(), sc, policy, env.Evaluation{Seed: 3, Episodes: 2, Visit: func(episode int, users []env.Outcome) error {
		waited, held = 0, 0
		for _, u := range users {
			waited += max(0, min(u.Start, end.Time)-u.Arrival)
			held += float64(u.Cores) * max(0, min(u.Start+u.HoldTime, end.Time)-u.Start)
		}
		return nil
	}})
	if err != nil || end.Queue == 0 || math.Abs(queue/waited-1) > 1e-9 || math.Abs(cores/held-1) > 1e-9 {
		t.Errorf("areas %v and %v, but users waited %v and held %v; %d wait at the end; %v", queue, cores, waited, held, end.Queue, err)
	}
}

func cell(values []string, costs ...float64) sweep.Cell {
	c := sweep.Cell{Values: values, Shown: values, Runs: []sweep.Run{{}}} // one seed is not done
	for _, cost := range costs {
		c.Runs = append(c.Runs, sweep.Run{Report: &results.Report{Bound: 1, Policies: []results.Row{
			{Name: "dqn", Kind: policies.Agent, Cost: cost},
			{Name: "best-fixed", Kind: policies.Baseline, Cost: 7},
			{Name: "random", Kind: policies.Baseline, Cost: 99},
		}}})
	}
	return c
}

func TestSweepPoolsSeedsAndSplitsTheOtherKeys(t *testing.T) {
	study := &sweep.Study{Keys: []string{"pool.cores", "arrivals.process"}, Cells: []sweep.Cell{
		cell([]string{"30", "poisson"}, 2, 4), cell([]string{"30", "bursty"}, 5), cell([]string{"40", "poisson"}, 1), cell([]string{"40", "bursty"}),
	}}
	s, _ := Style{Baselines: []string{"best-fixed"}}.sweptLines(study, "pool.cores")
	if len(s.Points) != 9 || s.Categories != nil {
		t.Fatalf("%+v", s)
	}
	// Student's t with one degree of freedom is 12.706, and the standard error 1.
	if p := s.Points[0]; p.Panel != "arrivals.process=poisson" || p.X != 30 || p.Value != 3 || math.Abs(p.High-15.706) > 1e-3 {
		t.Errorf("the first point is %+v", p)
	}
	if bursty, larger := s.Points[3], s.Points[6]; bursty.Panel != "arrivals.process=bursty" || larger.Panel != s.Points[0].Panel || larger.X != 40 {
		t.Errorf("the other cells have %+v and %+v", bursty, larger)
	}
	s, _ = Style{}.sweptLines(study, "arrivals.process")
	if p := s.Points[3]; !slices.Equal(s.Categories, []string{"poisson", "bursty"}) || p.X != 1 || p.Value != 5 {
		t.Errorf("by process: %+v", s)
	}
	study.Cells = study.Cells[3:]
	if _, err := (Style{}).AgainstSetting(study, "pool.cores"); !errors.Is(err, sweep.ErrNothingDone) {
		t.Errorf("without results: %v", err)
	}
}
