package sizing

import (
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/allot-rl/allot/agent/baseline"
	"github.com/allot-rl/allot/cmd/internal/console"
	"github.com/allot-rl/allot/cmd/internal/model"
	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/cmd/internal/settings"
	"github.com/allot-rl/allot/env"
)

func write(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// queueSettings have one task that holds its grant for 1, so a pool of k and k is the M/D/k queue.
func queueSettings(t *testing.T, sets ...string) settings.Settings {
	t.Helper()
	t.Setenv("ALLOT_CACHE", "off")
	path := write(t, "g.json", `{"name": "g", "tasks": [{"id": "a", "work": 4, "pin": "edge"}], "edges": []}`)
	sets = slices.Concat([]string{"graphs=" + path, "pool.max_cores=1", "pool.max_bandwidth=1", "episode.users=5", "arrivals.rate=0.9"}, sets)
	s, err := settings.Layers{Sets: sets}.Over(settings.Default())
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func queue(t *testing.T, target float64, sets ...string) *sizer {
	t.Helper()
	s := queueSettings(t, sets...)
	z, err := newSizer(t.Context(), s, Options{Target: target, Candidates: 3, Folder: run.Folder(t.TempDir())}, console.New(io.Discard))
	if err == nil {
		err = z.open()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(z.draft.Close)
	return z
}

var smallest = contender{"fixed:1,1", "fixed:1,1", func(context.Context, Pool) (model.Policy, error) { return baseline.Fixed{Cores: 1, Bandwidth: 1}, nil }}

// md1 is the p95 response of the M/D/1 queue with service time 1, from the tail
// P(wait > t) ≈ e^(−θt)·(1−ρ)/(ρe^θ − 1), where ρ(e^θ − 1) = θ.
func md1(rho float64) float64 {
	theta := 1.0
	for range 10_000 {
		theta = math.Log(1 + theta/rho)
	}
	return 1 + math.Log((1-rho)/(rho*math.Exp(theta)-1)/0.05)/theta
}

func TestSettledP95AgreesWithQueueingTheory(t *testing.T) {
	for _, rho := range []float64{0.7, 0.95} {
		want := md1(rho)
		z := queue(t, want, "arrivals.rate="+strconv.FormatFloat(rho, 'g', -1, 64))
		got, err := z.judge(t.Context(), smallest, Pool{1, 1}, Validation, env.Seed{Phase: env.Validation})
		if err != nil || got.CI95[0] > want || got.CI95[1] < want || got.CI95[1]-got.CI95[0] > want/2 {
			t.Errorf("at load %g p95 is %.3f, but got %+v, %v", rho, want, got, err)
		}
	}
}

func TestAnOverloadedPoolMeetsNoTarget(t *testing.T) {
	z := queue(t, 1e9, "arrivals.rate=1.01")
	if got, err := z.judge(t.Context(), smallest, Pool{1, 1}, Validation, env.Seed{Phase: env.Validation}); err != nil || got.Meets {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestTheUpperEndJudges(t *testing.T) {
	if m := (Measurement{P95: 4, CI95: []float64{3, 5}}); m.meets(4.9) || !m.meets(5) {
		t.Error("a target is met from the interval's upper end on")
	}
}

func TestFloorWithNoiseIsTheLogNormalPercentile(t *testing.T) {
	const sigma, z95 = 0.5, 1.6448536269514722
	if got, want := queue(t, 1, "runtime_noise=0.5").result.Floor, math.Exp(sigma*z95-sigma*sigma/2); math.Abs(got-want) > 1e-9 {
		t.Errorf("got %g, want %g", got, want)
	}
}

func TestRateAndLinkStayWhileThePoolMoves(t *testing.T) {
	z := queue(t, 5, "arrivals.load=0.5", "pool.cores=4", "pool.bandwidth=4")
	for _, p := range []Pool{{1, 1}, {30, 7}} {
		setup, err := z.setup(t.Context(), p)
		if err != nil {
			t.Fatal(err)
		}
		if s := setup.Scenario.Settings(); math.Abs(s.Arrivals.Rate.Mean()-2) > 1e-6 || s.Platform.LinkSpeed != z.result.LinkSpeed {
			t.Errorf("on %s: %+v", p, s)
		}
	}
}

func TestDeadlinesStayWhileDepthAndEpisodesFollowThePool(t *testing.T) {
	// Two tasks of 1, which take 1 on two cores and 2 on one.
	pair := write(t, "g.json", `{"name": "g", "tasks": [{"id": "a", "work": 4, "pin": "edge"}, {"id": "b", "work": 4, "pin": "edge"}]}`)
	z := queue(t, 5, "graphs="+pair, "pool.max_cores=2", "queue.decide=arrival", "objective.deadline_factor=3", "episode.users=auto", "arrivals.rate=400")
	var on []env.Settings
	for _, p := range []Pool{{1, 1}, {2000, 2000}} {
		setup, err := z.setup(t.Context(), p)
		if err != nil {
			t.Fatal(err)
		}
		if deadline := setup.Scenario.Profiles()[0].Deadline; deadline != 3 {
			t.Errorf("on %s the deadline is %g", p, deadline)
		}
		on = append(on, setup.Scenario.Settings())
	}
	if small, large := on[0], on[1]; large.Queue.Depth < 5*small.Queue.Depth || large.Episode.Users < 5*small.Episode.Users {
		t.Errorf("depths %d and %d, episodes %+v and %+v", small.Queue.Depth, large.Queue.Depth, small.Episode, large.Episode)
	}
}

func TestAPinnedGraphGainsNothingFromItsDevice(t *testing.T) {
	for pin, want := range map[string]struct {
		floor float64
		mayDo bool
	}{`, "pin": "edge"`: {1, false}, "": {0.25, true}} {
		graph := write(t, "g.json", `{"name": "g", "tasks": [{"id": "a", "work": 4`+pin+`}]}`)
		z := queue(t, 5, "graphs="+graph, "queue.decide=arrival", "queue.local=true", "platform.device_speed=16", "arrivals.rate=3")
		mayDo, err := z.mayDo(t.Context(), Pool{2, 2})
		if err != nil || mayDo != want.mayDo || math.Abs(z.result.Floor-want.floor) > 1e-9 {
			t.Errorf("with %q the floor is %g, and 2 cores may do: %v, %v", pin, z.result.Floor, mayDo, err)
		}
	}
}

func TestTheFloorAllowsForTheDevicesThatATraceNames(t *testing.T) {
	rows := "time_s,device_speed\n"
	for i := range 300 {
		rows += fmt.Sprintf("%d,16\n", i)
	}
	graph := write(t, "g.json", `{"name": "g", "tasks": [{"id": "a", "work": 4}]}`)
	z := queue(t, 5, "graphs="+graph, "queue.decide=arrival", "queue.local=true", "users.device_speed=[1, 16]", "arrivals.trace="+write(t, "t.csv", rows))
	if math.Abs(z.result.Floor-0.25) > 1e-9 {
		t.Errorf("everybody is done in 0.25, but the floor is %g", z.result.Floor)
	}
}

func TestConfirmationOnATraceMeetsTheBacklogOfABusySpell(t *testing.T) {
	// One core serves a user in 1. In the later part, from row 700, they come every 0.5.
	rows, arrival := "time_s\n", 0.0
	for i := range 1000 {
		rows += fmt.Sprintf("%g\n", arrival)
		arrival += 0.5
		if i < 700 {
			arrival += 9.5
		}
	}
	z := queue(t, 50, "arrivals.trace="+write(t, "t.csv", rows), "arrivals.rate=trace", "arrivals.train_share=0.7", "episode.users=20")
	got, err := z.judge(t.Context(), smallest, Pool{1, 1}, Confirmation, env.Seed{Phase: env.Testing})
	// User n responds in 1 + n/2, and those from 5 to 299 count.
	if want := 1 + (5+0.95*294)/2; err != nil || got.Meets || math.Abs(got.P95-want) > 0.5 || math.Abs(got.Rate-2) > 1e-9 {
		t.Errorf("p95 is %g at rate 2, but got %+v, %v", want, got.Measurement, err)
	}
}

func TestCheapestOfCoresAlone(t *testing.T) {
	most := Pool{Cores: 100}
	for need := 1; need <= most.Cores; need++ {
		got, _ := cheapest(most, most, newPrices(1, 0, most), func(p Pool) (bool, error) { return p.Cores >= need, nil })
		if got != (Pool{Cores: need}) {
			t.Errorf("%d cores will do, but got %+v", need, got)
		}
	}
}

func TestClimbEndsOnTheSamePoolFromAboveAndBelow(t *testing.T) {
	step := func(_ context.Context, p Pool, steps int) (Pool, error) {
		return p.plus(steps, steps).within(Pool{9, 9}), nil
	}
	for _, start := range []Pool{{1, 1}, {4, 4}} {
		got, err := queue(t, 12).climb(t.Context(), smallest, start, step) // M/D/1 gives 15.1
		if err != nil || got == nil || got.Pool != (Pool{2, 2}) || got.Stage != Confirmation {
			t.Errorf("from %s got %+v, %v", start, got, err)
		}
	}
}

// luckyPolicy is a policy that only does well on the seeds that it is chosen on.
type luckyPolicy struct{ baseline.Fixed }

func (luckyPolicy) Fork(seed env.Seed) env.Policy {
	if seed.Phase == env.Testing {
		return baseline.Fixed{Cores: 2, Bandwidth: 2}
	}
	return baseline.Fixed{Cores: 1, Bandwidth: 1}
}

func TestAPoolThatFailsConfirmationIsNotChosen(t *testing.T) {
	lucky := contender{"lucky", "lucky", func(context.Context, Pool) (model.Policy, error) { return luckyPolicy{}, nil }}
	step := func(_ context.Context, p Pool, steps int) (Pool, error) {
		return p.plus(max(2*steps, 0), max(2*steps, 0)), nil
	}
	got, err := queue(t, 12, "pool.max_cores=2", "pool.max_bandwidth=2").climb(t.Context(), lucky, Pool{2, 2}, step)
	if err != nil || got == nil || got.Pool != (Pool{4, 4}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

// staircase is a random set of pools that holds every pool above one of its own.
func staircase(rng *rand.Rand, size int) func(Pool) (bool, error) {
	corners := make([]Pool, 1+rng.IntN(6))
	for i := range corners {
		corners[i] = Pool{1 + rng.IntN(size), 1 + rng.IntN(size)}
	}
	return func(p Pool) (bool, error) {
		return slices.ContainsFunc(corners, func(c Pool) bool { return p.Cores >= c.Cores && p.Bandwidth >= c.Bandwidth }), nil
	}
}

func TestCheapestAgreesWithTryingEveryPool(t *testing.T) {
	rng, most := rand.New(rand.NewPCG(1, 2)), Pool{coarse, coarse}
	for range 300 {
		enough := staircase(rng, coarse)
		c := newPrices([]float64{0, 0.1, 1, 7}[rng.IntN(4)], 0.1*float64(1+rng.IntN(30)), most)
		if rng.IntN(2) == 0 {
			c = prices{c.unit, c.core}
		}
		want := c.of(most)
		for i := range coarse * coarse {
			p := Pool{1 + i/coarse, 1 + i%coarse}
			if ok, _ := enough(p); ok {
				want = min(want, c.of(p))
			}
		}
		got, _ := cheapest(most, most, c, enough)
		if ok, _ := enough(got); !ok || c.of(got) > want*(1+1e-9) {
			t.Fatalf("at %+v got %s for %g, but %g is possible", c, got, c.of(got), want)
		}
	}
}

func TestCheapestOfLargePools(t *testing.T) {
	most, near := Pool{largestPool, largestPool}, Pool{1300, 5200}
	for _, start := range []Pool{most, near} {
		asked := 0
		got, _ := cheapest(start, most, prices{4, 1}, func(p Pool) (bool, error) {
			asked++
			return p.Cores*p.Bandwidth >= 4_000_000, nil
		})
		// 4c + b under cb ≥ 4,000,000 is least at c = 1000, b = 4000; half a percent more will do.
		if cost := 4*got.Cores + got.Bandwidth; cost > 8040 {
			t.Errorf("from %s got %s", start, got)
		}
		// A question that is put to the simulator is slow, but is asked from near by.
		if start == near && asked > 5*coarse {
			t.Errorf("it took %d questions", asked)
		}
	}
}
