package gym

import (
	"fmt"

	"github.com/allot-rl/allot/env"
)

// The columns of Buffers.Facts. python/src/allot_gym/_batch.py reads them in this order.
const (
	factReward = iota
	factTerminated
	factTruncated
	factUser // this and the next two are of the head
	factGraph
	factBehind
	factWait // this and the next are of the user just decided for; on arrival, as expected
	factResponse
	Facts
)

// Buffers are the caller's arrays, with one row for each environment.
type Buffers struct {
	Actions      []int64
	Observations []float32 // Scenario.Inputs wide
	Masks        []bool    // as wide as there are actions
	Facts        []float64 // Facts wide
}

// Batch is environments that step together. It is not safe for concurrent use.
type Batch struct {
	Buffers
	// MaxSteps, if above 0, truncates an episode after so many steps.
	MaxSteps int

	sc      *Scenario
	slots   []slot
	views   map[*env.Profile]*view
	scratch records
}

type slot struct {
	env   *env.Env
	state *env.State // nil before the first reset
	seed  env.Seed
	steps int
	ended bool
}

// NewBatch returns as many environments as there are actions in the buffers.
// With heldOut, which the scenario must then have, users draw the held-out graphs.
func (sc *Scenario) NewBatch(phase env.Phase, heldOut bool, buffers Buffers) *Batch {
	part := sc.setup.Scenario
	if heldOut {
		part = sc.setup.HeldOut
	}
	b := &Batch{Buffers: buffers, sc: sc, slots: make([]slot, len(buffers.Actions)), views: map[*env.Profile]*view{}}
	for i := range b.slots {
		b.slots[i] = slot{env: part.NewEnv(), seed: env.Seed{Phase: phase}}
	}
	return b
}

// Reset starts an episode in environment i.
func (b *Batch) Reset(i int, value uint64, episode int) {
	s := &b.slots[i]
	s.seed.Value, s.seed.Episode, s.steps, s.ended = value, episode, 0, false
	clear(b.facts(i))
	b.show(i, s.env.Reset(s.seed))
}

// Next starts the following episode of environment i's seed.
func (b *Batch) Next(i int) {
	seed := b.slots[i].seed
	b.Reset(i, seed.Value, seed.Episode+1)
}

// Step takes every environment's action. One whose episode has ended starts the
// next instead, as Gymnasium's next-step autoreset has it. After an error no
// environment has moved.
func (b *Batch) Step() error {
	actions := b.sc.Actions()
	for i, action := range b.Actions {
		if s := &b.slots[i]; s.state == nil {
			return fmt.Errorf("environment %d needs a reset first", i)
		} else if !s.ended && (action < 0 || action >= int64(actions)) {
			return fmt.Errorf("there is no action %d; the actions are 0 to %d", action, actions-1)
		}
	}
	for i, action := range b.Actions {
		s := &b.slots[i]
		if s.ended {
			b.Next(i)
			continue
		}
		state, reward, terminated, truncated := s.env.Act(int(action))
		s.steps++
		truncated = truncated || s.steps == b.MaxSteps
		s.ended = terminated || truncated
		facts, outcome := b.facts(i), s.env.Outcome()
		facts[factReward], facts[factTerminated], facts[factTruncated] = reward, flag(terminated), flag(truncated)
		facts[factWait], facts[factResponse] = outcome.Wait(), outcome.Response()
		b.show(i, state)
	}
	return nil
}

func (b *Batch) facts(i int) []float64 { return b.Facts[i*Facts:][:Facts] }

// show writes what a policy sees.
func (b *Batch) show(i int, state *env.State) {
	b.slots[i].state = state
	inputs, actions := b.sc.Inputs(), b.sc.Actions()
	b.observe(state, b.Observations[i*inputs:][:inputs], b.Masks[i*actions:][:actions])
	head, facts := state.Head(), b.facts(i)
	facts[factUser], facts[factGraph], facts[factBehind] = float64(head.ID), float64(head.Profile.Index), float64(state.Behind())
}
