// Package agent trains a DQN to choose each user's grant or each task's place, and plays what it has learned.
//
// [NewTrainer] trains on a scenario, and [NewEnvTrainer] on any environment with
// discrete actions. [NewPolicy] turns a checkpoint into a policy for [env.Evaluate],
// and [NewTaskPolicy] into one for [tasks.Evaluate]. The same settings give the same weights on one machine, at any
// number of threads, and a trainer that is saved and loaded goes on as if it had
// never stopped.
package agent

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/env/tasks"
	"github.com/allot-rl/allot/models"
	"github.com/allot-rl/allot/replay"
)

// Options are the parts of a training run that no settings file can hold. All
// may be left out.
type Options struct {
	Network *models.Custom     // in place of the hidden layers of the settings
	Init    *models.Checkpoint // the weights to start from
	Timed   bool               // measure where the time goes
	Warn    func(string)
}

func (o Options) warn(text string) {
	if o.Warn != nil {
		o.Warn(text)
	}
}

// Trainer is one training run. It is not safe for concurrent use.
type Trainer struct {
	settings     Settings
	env          environment
	head         head
	architecture architecture
	scenario     *env.Scenario   // nil for an environment of the user's
	acting       *models.Network // the online network, as the last finished round left it
	learner      *learner
	overlap      *overlap
	buffer       *replay.Buffer
	trails       *trails // nil unless steps reach the buffer through them
	source       *rand.PCG
	rng          *rand.Rand
	clock        clock
	at           progress

	// In a large pool a grant is out for more decisions, so values must reach so
	// many times further, and be handed back so many times more often.
	stretch float64
	gamma   float32

	state []float32
}

// Trainable says why no agent can be trained on a scenario, or is nil.
func Trainable(sc *env.Scenario) error {
	if trace := sc.Trace(); trace != nil && trace.Split == 0 {
		return errors.New("arrivals.train_share is 0, so the whole trace is scored and nothing is left to train on")
	}
	if sc.Settings().Model() == tasksModel && !tasks.HasChoice(sc) {
		return errors.New("no task has a choice of place, so there is nothing to learn; eval, sweep and size score the rules")
	}
	return nil
}

// NewTrainer prepares training on a scenario, in either model. Start the settings from
// [DefaultsFor]. The price head and the mask assume the built-in reward; under another,
// training takes the plain head without the mask, and warns.
func NewTrainer(sc *env.Scenario, s Settings, o Options) (*Trainer, error) {
	if err := cmp.Or(s.Validate(), Trainable(sc)); err != nil {
		return nil, err
	}
	if sc.Settings().Model() == tasksModel {
		return newTaskTrainer(sc, s, o)
	}
	ownReward, classic := sc.Options().Reward != nil, sc.Settings().Episode.Rules == "classic"
	if (ownReward || classic) && (s.Agent.Head == priceHeadName || s.Agent.Mask) {
		s.Agent.Head, s.Agent.Mask = plainInstead(s.Agent.Head), false
		o.warn(fmt.Sprintf("the price head and the mask assume the built-in reward, so training takes the %s head without the mask", s.Agent.Head))
	}
	s.Agent.Center = s.Agent.Center && !classic
	a := architectureFor(sc, s.Agent)
	h := a.newHead(sc)
	e := &scenarioEnv{sc: sc, env: sc.NewEnv(), head: h, training: s.Train, unit: 1, state: make([]float32, h.width())}
	t := &Trainer{settings: s, env: e, head: h, architecture: a, scenario: sc, stretch: 1}
	switch {
	case ownReward:
		e.unit = rewardSize(sc)
	case !classic:
		e.unit, e.shaping, t.stretch = a.costUnit(sc), newShaping(sc, a), float64(poolScale(sc.Scale()))
	}
	if calendar, ok := h.(*calendarHead); ok {
		calendar.centre()
	}
	if err := t.prepare(h.width(), h.fork(), o); err != nil {
		return nil, err
	}
	e.acting = t.acting
	return t.begin(), nil
}

func newTaskTrainer(sc *env.Scenario, s Settings, o Options) (*Trainer, error) {
	if s.Agent.Observation != fullObservation {
		return nil, errors.New("the task model has only agent.observation full")
	}
	if sc.Options().Reward != nil && s.Agent.Head == priceHeadName {
		plain := DefaultsFor(sc.Settings(), plainHeadName).Agent
		s.Agent.Head, s.Agent.Gamma, s.Agent.NStep, s.Agent.Center, s.Agent.Huber = plain.Head, plain.Gamma, plain.NStep, plain.Center, plain.Huber
		o.warn("the price head assumes the built-in reward, so training takes the plain head, with its gamma, n_step, center and huber")
	}
	a := architectureFor(sc, s.Agent)
	if o.Init != nil {
		from, _ := architectureOf(o.Init) // prepare refuses one that does not fit
		a.fit = from.fit
	}
	h, err := a.newTaskHead(sc)
	if err != nil {
		return nil, err
	}
	e, err := newTaskEnv(sc, h, s.Train)
	if err != nil {
		return nil, err
	}
	t := &Trainer{settings: s, env: e, head: h, architecture: a, scenario: sc, stretch: 1}
	if err := t.prepare(h.width(), h.fork(), o); err != nil {
		return nil, err
	}
	e.acting = t.acting
	if place, ok := h.(*placeHead); ok {
		if s.Agent.Center {
			return nil, errors.New("agent.center is for grants, and the task model learns with other settings; " +
				"remove the sections train, agent and replay from your file, or in Go start from agent.DefaultsFor")
		}
		e.env.Audit()
		t.trails = &trails{Survey: newSurvey(), seen: place.known, env: e, head: place, buffer: t.buffer, rng: t.rng}
		place.known, t.at.BestFit = inputRange{}, t.fit()
	}
	return t.begin(), nil
}

// NewEnvTrainer prepares training on any environment, of which it makes two: one
// to train on and one to validate on. It takes the plain head, or the dueling
// one, and rewards as they come. A network's first outputs are the actions', and
// the greatest is its choice.
func NewEnvTrainer(newEnv func() Env, s Settings, o Options) (*Trainer, error) {
	s.Agent.Head, s.Agent.Center = plainInstead(s.Agent.Head), false
	if err := s.Validate(); err != nil {
		return nil, err
	}
	e := newEnv()
	if e.Inputs() < 1 || e.Actions() < 1 {
		return nil, fmt.Errorf("the environment has %d inputs and %d actions; it needs at least one of each", e.Inputs(), e.Actions())
	}
	newHead := func() *plainHead { return newPlainHead(e.Inputs(), e.Actions(), s.Agent.Head) }
	h := newHead()
	t := &Trainer{
		settings: s, env: &ownEnv{env: e, validation: newEnv(), head: h, training: s.Train}, head: h,
		architecture: architecture{head: s.Agent.Head, observation: ownObservation, model: headModel}, stretch: 1,
	}
	if err := t.prepare(e.Inputs(), newHead(), o); err != nil {
		return nil, err
	}
	return t.begin(), nil
}

func plainInstead(head string) string {
	if head == priceHeadName {
		return plainHeadName
	}
	return head
}

func (t *Trainer) prepare(width int, learnersHead head, o Options) (err error) {
	s := t.settings
	spec := models.Spec{Inputs: t.head.inputs(), Hidden: s.Agent.Hidden, Outputs: t.head.outputs(), Custom: o.Network}
	if t.architecture.observation == fullObservation {
		spec.LastScale = 0.01 // so that what is known of Q decides at first
	}
	t.acting, err = models.New(spec, s.Train.Engine, s.Train.Seed)
	if err != nil {
		return err
	}
	if o.Init != nil {
		if err := t.startFrom(o.Init); err != nil {
			return fmt.Errorf("cannot start from the checkpoint: %w", err)
		}
	}
	t.buffer, err = replay.New(s.Replay, width)
	if err != nil {
		return err
	}
	t.learner = &learner{
		online: t.acting.Clone(), target: t.acting.Clone(), head: learnersHead, double: s.Agent.Double,
		targetEvery: int(math.Ceil(float64(s.Agent.TargetEvery) / t.stretch)),
		optimizer:   &t.at.Optimizer, losses: &t.at.Losses, coefficients: make([]float32, t.head.parts()*t.head.outputs()), timed: o.Timed,
	}
	t.overlap = newOverlap(s.Agent.Overlap, t.learner, func() batch { return newBatch(s.Agent.Batch, width, t.head) })
	t.gamma = float32(math.Pow(s.Agent.Gamma, 1/t.stretch))
	t.source = rand.NewPCG(s.Train.Seed, 0x616c6c6f74)
	t.rng = rand.New(t.source)
	t.clock.on = o.Timed
	t.at.Optimizer = models.Optimizer{Kind: s.Agent.Optimizer, Huber: float32(s.Agent.Huber), MaxNorm: float32(s.Agent.MaxNorm)}
	t.at.BestWeights = t.acting.Weights()
	return nil
}

// begin starts the first episode.
func (t *Trainer) begin() *Trainer {
	t.startEpisode()
	return t
}

func (t *Trainer) startFrom(c *models.Checkpoint) error {
	d, err := architectureOf(c)
	own := t.acting.Spec()
	switch {
	case err != nil:
		return err
	case d.model != t.architecture.model:
		return d.checkModel(t.architecture.model)
	case d.head != t.architecture.head || d.observation != t.architecture.observation:
		return fmt.Errorf("it has agent.head %s and agent.observation %s, but this run has %s and %s",
			d.headSetting(), d.observation, t.architecture.headSetting(), t.architecture.observation)
	case (c.Spec.Custom == nil) != (own.Custom == nil):
		return errors.New("of it and this run, only one has a network of its own")
	case own.Custom == nil && !slices.Equal(c.Spec.Hidden, own.Hidden):
		return fmt.Errorf("it has agent.hidden %v, but this run has %v", c.Spec.Hidden, own.Hidden)
	}
	return cmp.Or(d.checkShape(c.Spec, t.head, t.architecture.grid), t.acting.SetWeights(c.Weights))
}

// Settings are those that the trainer runs with.
func (t *Trainer) Settings() Settings { return t.settings }

// Steps is the number of steps taken so far.
func (t *Trainer) Steps() int { return t.at.Step }

// Done reports whether all steps are taken and the last weights validated.
func (t *Trainer) Done() bool { return t.at.Step == t.settings.Train.Steps && !t.validationDue() }

// Last returns the latest weights.
func (t *Trainer) Last() *models.Checkpoint { return t.checkpoint(t.at.Step, t.fit()) }

// Best returns the weights that have validated best.
func (t *Trainer) Best() *models.Checkpoint {
	c := t.checkpoint(t.at.BestStep, t.at.BestFit)
	c.Weights = slices.Clone(t.at.BestWeights)
	return c
}

func (t *Trainer) checkpoint(step int, fit placeFit) *models.Checkpoint {
	a := t.architecture
	a.fit = fit
	return t.learner.online.Checkpoint(a.meta(step))
}

// fit is a copy of the place head's, and empty for other heads.
func (t *Trainer) fit() placeFit {
	if t.trails == nil {
		return placeFit{}
	}
	return placeFit{t.trails.head.tariff.Weights(), t.trails.seen.clone()}
}
