package agent

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/internal/check"
	"github.com/allot-rl/allot/replay"
)

// Settings describe a training run. Start from [DefaultsFor]. The tags name
// and explain each field in settings files.
type Settings struct {
	Train  Training        `yaml:"train"`
	Agent  Learning        `yaml:"agent"`
	Replay replay.Settings `yaml:"replay"`
}

// Training says how long to train and how to judge the weights.
type Training struct {
	Seed               uint64 `yaml:"seed" doc:"seed of the first weights, the exploration and the training users"`
	Steps              int    `yaml:"steps" doc:"decisions to train on"`
	Engine             string `yaml:"engine" oneof:"auto fused gorgonia" doc:"what computes the gradients; auto takes fused"`
	Validations        int    `yaml:"validations" doc:"how often the weights are validated, after the first time at step 0"`
	ValidationEpisodes int    `yaml:"validation_episodes" doc:"episodes of each validation"`
}

// Learning describes the DQN.
type Learning struct {
	Head        string `yaml:"head" oneof:"price plain dueling" doc:"price: the network gives prices; plain and dueling: one output for each grant or place"`
	Observation string `yaml:"observation" oneof:"full classic" doc:"classic: only graph number, free cores and free bandwidth"`
	Hidden      []int  `yaml:"hidden" doc:"widths of the hidden layers"`
	Mask        bool   `yaml:"mask" doc:"with grants, leave out a grant when a smaller one is no slower and held no longer"`

	Gamma       float64 `yaml:"gamma" doc:"discount for each decision; stretched in a pool that serves over 25 users at once"`
	NStep       int     `yaml:"n_step" doc:"rewards in a target before it bootstraps"`
	Double      bool    `yaml:"double" doc:"the learning network picks the target's action, the target network values it"`
	Center      bool    `yaml:"center" doc:"subtract the running mean reward; wrong where episodes terminate"`
	TargetEvery int     `yaml:"target_every" doc:"updates between copies to the target network; fewer in a pool that serves over 25 users at once"`

	Optimizer  string  `yaml:"optimizer" oneof:"adam rmsprop" doc:"how gradients become steps"`
	LR         float64 `yaml:"lr" doc:"first learning rate"`
	LRFinal    float64 `yaml:"lr_final" doc:"last learning rate, as a share of the first"`
	Huber      float64 `yaml:"huber" doc:"errors past this size count linearly; 0 for the squared loss"`
	MaxNorm    float64 `yaml:"max_norm" doc:"gradients are cut to this length; 0 for no limit"`
	Batch      int     `yaml:"batch" doc:"samples in one update"`
	LearnStart int     `yaml:"learn_start" doc:"steps before the first update"`
	LearnEvery int     `yaml:"learn_every" doc:"steps between updates"`
	Updates    int     `yaml:"updates" doc:"updates each time"`
	Overlap    int     `yaml:"overlap" doc:"updates that a second core makes while the next steps are taken; 0 takes turns"`

	Exploration      string  `yaml:"exploration" oneof:"softmax epsilon" doc:"softmax draws by Q; epsilon now and then draws any action"`
	ExploreShare     float64 `yaml:"explore_share" doc:"share of the steps over which exploration falls"`
	TemperatureStart float64 `yaml:"temperature_start" doc:"first softmax temperature, as a share of the graph's cost, or of the task's time"`
	TemperatureEnd   float64 `yaml:"temperature_end" doc:"last softmax temperature"`
	EpsilonStart     float64 `yaml:"epsilon_start" doc:"first chance of a random action"`
	EpsilonEnd       float64 `yaml:"epsilon_end" doc:"last chance of a random action"`
	EpsilonStep      float64 `yaml:"epsilon_step" zero:"auto" doc:"fall of epsilon with each update; auto follows explore_share"`
}

// DefaultSettings are cautious ones, for any head with grants and for environments of one's own.
func DefaultSettings() Settings {
	return Settings{
		Train: Training{Seed: 1, Steps: 400_000, Engine: "auto", Validations: 20, ValidationEpisodes: 40},
		Agent: Learning{
			Head: "price", Observation: "full", Hidden: []int{64, 64}, Mask: true,
			Gamma: 0.99, NStep: 1, Double: true, Center: true, TargetEvery: 100,
			Optimizer: "adam", LR: 1e-3, LRFinal: 0.01,
			Batch: 64, LearnStart: 1000, LearnEvery: 4, Updates: 1, Overlap: 8,
			Exploration: "softmax", ExploreShare: 0.1,
			TemperatureStart: 0.12, TemperatureEnd: 0.03, EpsilonStart: 1, EpsilonEnd: 0.02,
		},
		Replay: replay.DefaultSettings(),
	}
}

// DefaultsFor are the settings that suit a scenario's model and a value of agent.head.
func DefaultsFor(scenario env.Settings, head string) Settings {
	s := DefaultSettings()
	a := &s.Agent
	a.Head = head
	// Validation does not follow the head, so that heads can be ranked.
	t, price := &s.Train, head == priceHeadName
	switch model := scenario.Model(); {
	case model == tasksModel:
		t.Steps, t.Validations, t.ValidationEpisodes = 1_000_000, 10, 10
		a.LearnStart, a.MaxNorm, a.NStep, a.LearnEvery = 5000, 1, 10, 8
		if price {
			a.Gamma, a.NStep, a.Center = 1, 200, false
			// Now and then a small user waits for many times its own size. Squared, that drowns all that large ones teach.
			a.Huber, a.LR, a.LearnEvery = 0.02, 2e-3, 12
			a.TemperatureStart, a.TemperatureEnd, a.ExploreShare = 0.2, 0.04, 0.3
			s.Replay.Capacity = 1 << 15
		}
	case scenario.Episode.Rules == "classic":
	case model == headModel:
		t.Validations, t.ValidationEpisodes = 10, 20
		if price { // Noise is its limit, and not fitting. So it pays to see many users, and to learn from them cheaply.
			a.Hidden, a.LR, a.LearnEvery, s.Replay.Capacity = []int{32, 32}, 2e-3, 8, 1<<17
		}
	case scenario.Objective.MissWeight == 0 && scenario.Arrivals.Trace == "": // with either, a shorter run loses half a percent or more
		t.Validations, t.ValidationEpisodes = 5, 20
		if price {
			a.LR, a.LearnEvery, a.TargetEvery = 1.5e-3, 8, 12
			t.Steps, s.Replay.Capacity = 200_000, 1<<17
		}
	}
	return s
}

// Validate names the first setting that is impossible.
func (s Settings) Validate() error {
	const many = 1 << 40
	t, a := s.Train, s.Agent
	err := cmp.Or(
		check.Words("", s),
		check.Between("train.steps", t.Steps, 0, many),
		check.Between("train.validations", t.Validations, 1, 100_000),
		check.Between("train.validation_episodes", t.ValidationEpisodes, 1, 100_000),
		check.Between("the number of layers in agent.hidden", len(a.Hidden), 0, 32),
		check.Between("agent.gamma", a.Gamma, 0, 1),
		check.Between("agent.n_step", a.NStep, 1, 1000),
		check.Between("agent.target_every", a.TargetEvery, 1, many),
		check.Positive("agent.lr", a.LR),
		check.Between("agent.lr_final", a.LRFinal, 0, 1),
		check.Between("agent.huber", a.Huber, 0, 1e30),
		check.Between("agent.max_norm", a.MaxNorm, 0, 1e30),
		check.Between("agent.batch", a.Batch, 1, 1<<14),
		check.Between("agent.learn_start", a.LearnStart, 0, many),
		check.Between("agent.learn_every", a.LearnEvery, 1, many),
		check.Between("agent.updates", a.Updates, 1, 1<<16),
		check.Between("agent.overlap", a.Overlap, 0, 64),
		check.Between("agent.explore_share", a.ExploreShare, 0, 1),
		check.Between("agent.temperature_start", a.TemperatureStart, 1e-9, 1e9),
		check.Between("agent.temperature_end", a.TemperatureEnd, 1e-9, 1e9),
		check.Between("agent.epsilon_start", a.EpsilonStart, 0, 1),
		check.Between("agent.epsilon_end", a.EpsilonEnd, 0, 1),
		check.Between("agent.epsilon_step", a.EpsilonStep, 0, 1),
		s.Replay.Validate(),
	)
	for _, width := range a.Hidden {
		err = cmp.Or(err, check.Between("each width in agent.hidden", width, 1, 1<<13))
	}
	switch {
	case err != nil:
		return err
	case a.Head == "price" && a.Observation == "classic":
		return errors.New("agent.head price needs agent.observation full")
	case s.Replay.Capacity <= a.Batch:
		return fmt.Errorf("replay.capacity (%d) must be greater than agent.batch (%d)", s.Replay.Capacity, a.Batch)
	}
	return nil
}
