package gym

import (
	"errors"
	"io"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"github.com/allot-rl/allot/cmd/internal/console"
	"github.com/allot-rl/allot/cmd/internal/settings"
	"github.com/allot-rl/allot/env"
)

// The tests of python/tests go through this package too.

const users = 10

func open(t *testing.T) *Scenario {
	t.Setenv("ALLOT_CACHE", "off")
	sets := []string{"pool.cores=4", "pool.bandwidth=4", "pool.max_cores=2", "pool.max_bandwidth=2", "episode.users=10"}
	sc, err := Open(t.Context(), Source{Layers: settings.Layers{Sets: sets}}, console.New(io.Discard))
	if err != nil {
		t.Fatal(err)
	}
	return sc
}

func batchOfOne(t *testing.T, sc *Scenario, o BatchOptions) *Batch {
	s := sc.Summary()
	b, err := sc.NewBatch(o, Buffers{[]int64{1}, make([]float32, s.Inputs), make([]bool, s.Actions), make([]float64, s.Facts)})
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func reset(t *testing.T, b *Batch, seed uint64) {
	if err := b.Reset(0, seed, 0); err != nil {
		t.Fatal(err)
	}
}

func TestBatchPlaysEpisodesInOrderWithoutAllocating(t *testing.T) {
	sc := open(t)
	b := batchOfOne(t, sc, BatchOptions{Phase: env.Training})
	if b.Step() == nil {
		t.Error("a step before a reset was taken")
	}
	reset(t, b, 7)
	step := func() {
		if err := b.Step(); err != nil {
			t.Fatal(err)
		}
	}
	plain := sc.setup.Scenario.NewEnv()
	for episode := range 3 {
		plain.Reset(env.Seed{Phase: env.Training, Value: 7, Episode: episode})
		for user := range users {
			_, reward, _, truncated := plain.Step(env.Grant{Cores: 1, Bandwidth: 2})
			if step(); b.Facts[factReward] != reward || b.Facts[factTruncated] != flag(truncated) {
				t.Fatalf("episode %d, user %d: facts %v, want reward %v and truncated %v", episode, user, b.Facts, reward, truncated)
			}
		}
		step() // the autoreset
	}
	for range 1000 { // until every graph has been met
		step()
	}
	if n := testing.AllocsPerRun(100, step); n > 0 {
		t.Errorf("a step allocates %v times", n)
	}
}

func TestAReplayScoresAsItsPolicy(t *testing.T) {
	recording := Recording{Name: "replayed", Actions: [][]int{make([]int, users), make([]int, users)}}
	scores, err := open(t).Score(t.Context(), Comparison{Policies: []Recording{recording}, Baselines: []string{"fixed:1,1"}, Episodes: 2})
	if err != nil {
		t.Fatal(err)
	}
	if rows := scores.report.Policies; !reflect.DeepEqual(rows[0].Score, rows[1].Score) {
		t.Errorf("the replay scores %v, its policy %v", rows[0].Score, rows[1].Score)
	}
}

func openWith(t *testing.T, preset string) (*Scenario, error) {
	t.Setenv("ALLOT_CACHE", "off")
	layers := settings.Layers{Preset: preset, Sets: []string{"pool.max_cores=1", "pool.max_bandwidth=1"}}
	return Open(t.Context(), Source{Layers: layers}, console.New(io.Discard))
}

// A batch looks at the calendars in ways that the policy does not, which must change nothing.
func TestABatchOnArrivalPlaysAsEvaluateDoes(t *testing.T) {
	t.Setenv("ALLOT_CACHE", "off")
	for _, order := range []string{"backfill", "smallest"} {
		sc, err := Open(t.Context(), Source{Layers: settings.Layers{Preset: "booking", Sets: []string{
			"pool.max_cores=2", "pool.max_bandwidth=2", "episode.users=200", "runtime_noise=0.3", "arrivals.load=0.95", "queue.depth=3",
			"queue.order=" + order, "sites=[{name: a, cores: 3, bandwidth: 3}, {name: b, cores: 2, bandwidth: 4}]",
		}}}, console.New(io.Discard))
		if err != nil {
			t.Fatal(err)
		}
		plain := sc.setup.Scenario
		policy := env.DeciderFunc(func(s *env.State) env.Option { return s.Place(env.Grant{Cores: 2, Bandwidth: 1}) })
		score, err := env.Evaluate(t.Context(), plain, policy, env.Evaluation{Seed: 3, Episodes: 1})
		if err != nil {
			t.Fatal(err)
		}
		b := batchOfOne(t, sc, BatchOptions{Phase: env.Testing})
		sum := 0.0
		for reset(t, b, 3); b.Facts[factTruncated] == 0; sum += b.Facts[factReward] {
			for part := range grantParts {
				b.State(0, part)
			}
			b.Actions[0] = int64(plain.Action(policy(b.slots[0].queue.(*grantQueue).now)))
			if err := b.Step(); err != nil {
				t.Fatal(err)
			}
		}
		if sum != score[0].Return || score[0].Wait == 0 {
			t.Errorf("%s: the rewards add up to %v, and in Evaluate to %v with a wait of %v", order, sum, score[0].Return, score[0].Wait)
		}
	}
}

// Names must differ, so a policy may be called local only where no baseline is.
func TestAClusterHasNoLocalBaseline(t *testing.T) {
	for preset, hasLocal := range map[string]bool{"cluster": false, "default": true} {
		sc, err := openWith(t, preset)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := sc.Rehearse(Comparison{Policies: []Recording{{Name: "local"}}, Episodes: 1}); (err != nil) != hasLocal {
			t.Errorf("%s: %v", preset, err)
		}
	}
}

func TestQueuesOnSeveralCoresPlayAsOneAlone(t *testing.T) {
	const n, last = 32, 31
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	sc, err := openWith(t, "tasks")
	if err != nil {
		t.Fatal(err)
	}
	s, o := sc.Summary(), BatchOptions{Phase: env.Training}
	many, err := sc.NewBatch(o, Buffers{slices.Repeat([]int64{1}, n), make([]float32, n*s.Inputs), make([]bool, n*s.Actions), make([]float64, n*s.Facts)})
	for i := 0; i < n && err == nil; i++ {
		err = many.Reset(i, uint64(i), 0)
	}
	if err != nil || many.groups != 2 {
		t.Fatalf("the batch does not use two cores: %v", err)
	}
	one := batchOfOne(t, sc, o)
	reset(t, one, last)
	for step := range 300 {
		if err := errors.Join(many.Step(), one.Step()); err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(row(many.Observations, last, n), one.Observations) || !slices.Equal(row(many.Facts, last, n), one.Facts) {
			t.Fatalf("the last queue differs at step %d", step)
		}
	}
}

// BenchmarkTaskVector gives the time of one queue's step among 64, which is mostly spent on reaching memory.
func BenchmarkTaskVector(b *testing.B) {
	const n = 64
	sc, err := Open(b.Context(), Source{Layers: settings.Layers{Preset: "tasks"}}, console.New(io.Discard))
	if err != nil {
		b.Fatal(err)
	}
	s, random := sc.Summary(), rand.New(rand.NewPCG(1, 1))
	batch, err := sc.NewBatch(BatchOptions{Phase: env.Training}, Buffers{make([]int64, n), make([]float32, n*s.Inputs), make([]bool, n*s.Actions), make([]float64, n*s.Facts)})
	for i := 0; i < n && err == nil; i++ {
		err = batch.Reset(i, uint64(i), 0)
	}
	for step := 0; step < b.N && err == nil; step += n {
		for i := range batch.Actions {
			batch.Actions[i] = random.Int64N(2)
		}
		err = batch.Step()
	}
	if err != nil {
		b.Fatal(err)
	}
}
