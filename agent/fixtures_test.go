package agent_test

import (
	"bytes"
	"context"
	"math/rand/v2"
	"testing"

	"gorgonia.org/gorgonia"

	"github.com/allot-rl/allot/agent"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/models"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func noError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// scenario is small, and its episodes are short.
func scenario(o env.Options, changes ...func(*env.Settings)) *env.Scenario {
	s := env.DefaultSettings()
	s.Pool = env.Pool{Cores: 6, Bandwidth: 8, MaxCores: 3, MaxBandwidth: 4}
	s.Episode.Users = 30
	for _, change := range changes {
		change(&s)
	}
	if o.Library == nil {
		o.Library = graphs.Generate(4, 1)
	}
	return must(env.NewScenario(context.Background(), s, o))
}

// booking decides on arrival, at one site.
func booking(s *env.Settings) {
	s.Queue.Order, s.Queue.Local, s.Platform.Hold = "backfill", true, "use"
}

// campus is booking with unequal sites and users, and deadlines that count.
func campus(s *env.Settings) {
	booking(s)
	s.Sites = []env.Site{{Name: "near", Cores: 4, Bandwidth: 6}, {Name: "fast", Cores: 2, Bandwidth: 3, EdgeSpeed: 8}}
	s.Users.LinkFactor, s.Queue.Order = []float64{0.5, 2}, "smallest"
	s.Objective.DeadlineFactor, s.Objective.MissWeight = 1.5, 10
}

// placing is the task model at a busy site.
func placing(s *env.Settings) { s.Queue.Decide, s.Arrivals.Load = "tasks", env.Exactly(0.9) }

// spread is placing with all that the task model has: unequal sites, lasting devices, deadlines and noise.
func spread(s *env.Settings) {
	placing(s)
	s.Sites = []env.Site{{Name: "near", Cores: 2, Bandwidth: 4, Count: 2}, {Name: "fast", Cores: 2, Bandwidth: 3, EdgeSpeed: 8}}
	s.Tasks.When, s.Users.Devices, s.RuntimeNoise = "ready", 5, 0.3
	s.Objective.DeadlineFactor, s.Objective.MissWeight, s.Objective.EnergyWeight = 1.5, 10, 0.2
}

// perUser makes brief suit the price head of the task model.
func perUser(s *agent.Settings) { s.Agent.Gamma, s.Agent.NStep, s.Agent.Center = 1, 4, false }

// brief is a run of a few dozen updates in which replay wraps around.
func brief(changes ...func(*agent.Settings)) agent.Settings {
	s := agent.DefaultSettings()
	s.Train.Steps, s.Train.Validations, s.Train.ValidationEpisodes = 150, 3, 2
	s.Agent.Hidden, s.Agent.Batch, s.Agent.LearnStart, s.Agent.LearnEvery, s.Agent.TargetEvery = []int{12}, 8, 20, 4, 5
	s.Agent.Overlap, s.Replay.Capacity = 3, 50
	for _, change := range changes {
		change(&s)
	}
	return s
}

func head(name string) func(*agent.Settings) { return func(s *agent.Settings) { s.Agent.Head = name } }

func engine(name string) func(*agent.Settings) {
	return func(s *agent.Settings) { s.Train.Engine = name }
}

func trained(t testing.TB, trainer *agent.Trainer) *agent.Trainer {
	t.Helper()
	noError(t, trainer.Train(context.Background()))
	if !trainer.Done() {
		t.Fatal("Train returned before the end")
	}
	return trainer
}

func saved(t testing.TB, trainer *agent.Trainer) *bytes.Reader {
	t.Helper()
	var file bytes.Buffer
	noError(t, trainer.Save(&file))
	return bytes.NewReader(file.Bytes())
}

func score(sc *env.Scenario, c *models.Checkpoint, episodes int) env.Score {
	return must(env.Evaluate(context.Background(), sc, must(agent.NewPolicy(c, sc, nil)), env.Evaluation{Episodes: episodes}))
}

var tanhNetwork = &models.Custom{
	Name: "tanh",
	Build: func(x *gorgonia.Node, outputs int, param func(string, int, int) *gorgonia.Node) (*gorgonia.Node, error) {
		h := must(gorgonia.Tanh(must(gorgonia.Mul(x, param("in", x.Shape()[1], 6)))))
		return gorgonia.Mul(h, param("out", 6, outputs))
	},
}

// corridor is a random walk that terminates at either end, or is truncated.
type corridor struct {
	rng       *rand.Rand
	at, steps int
}

func newCorridor() agent.Env   { return new(corridor) }
func (*corridor) Inputs() int  { return 1 }
func (*corridor) Actions() int { return 2 }

func (c *corridor) Reset(seed uint64) []float32 {
	*c = corridor{rng: rand.New(rand.NewPCG(seed, 0))}
	return []float32{0}
}

func (c *corridor) Step(action int) ([]float32, float64, bool, bool) {
	c.at, c.steps = c.at+action-c.rng.IntN(2), c.steps+1
	return []float32{float32(c.at)}, float64(c.at), c.at*c.at == 9, c.at*c.at != 9 && c.steps == 12
}

// loop has one state, whose actions earn 0.5 and 1. Each step ends an episode.
type loop struct{ terminates bool }

func (loop) Inputs() int            { return 1 }
func (loop) Actions() int           { return 2 }
func (loop) Reset(uint64) []float32 { return []float32{1} }

func (l loop) Step(action int) ([]float32, float64, bool, bool) {
	return []float32{1}, float64(1+action) / 2, l.terminates, !l.terminates
}
