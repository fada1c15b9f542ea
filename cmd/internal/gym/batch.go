package gym

import (
	"fmt"
	"runtime"
	"slices"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/internal/parallel"
)

// The columns of Buffers.Facts, which those of Summary.Info follow. python/src/allot_gym/_batch.py reads them in this order.
const (
	factReward = iota
	factTerminated
	factTruncated
	factInfo
)

// Buffers are the caller's arrays, with one row for each environment.
type Buffers struct {
	Actions      []int64
	Observations []float32 // the flat one, and then the arrays of the graph view if that is asked for
	Masks        []bool    // as wide as there are actions
	Facts        []float64 // Summary.Facts wide
}

// BatchOptions say what a batch plays and shows.
type BatchOptions struct {
	Phase     env.Phase
	HeldOut   bool // users draw the held-out graphs, which the scenario must have
	Scoring   bool // an episode that has ended stays so
	MaxSteps  int  // if above 0, truncates an episode after so many steps
	GraphView bool
	OwnReward bool // each step lists its Credits
}

// Batch is environments that step together. It is not safe for concurrent use.
type Batch struct {
	Buffers
	BatchOptions
	sc      *Scenario
	slots   []slot
	groups  int // of neighbouring slots, which step on one core and share a game
	crew    *parallel.Crew
	scratch records
}

type slot struct {
	queue
	seed           env.Seed
	steps          int
	started, ended bool
	credited       map[int]env.Outcome // by user, what was last expected of those who are not settled
	credits        records             // of the last step

	observation []float32
	mask        []bool
	facts       []float64
}

// NewBatch returns as many environments as there are actions in the buffers.
func (sc *Scenario) NewBatch(o BatchOptions, buffers Buffers) (*Batch, error) {
	part, n := sc.setup.Scenario, len(buffers.Actions)
	if o.HeldOut {
		part = sc.setup.HeldOut
	}
	b := &Batch{Buffers: buffers, BatchOptions: o, sc: sc, groups: 1}
	if least := sc.newGame().leastGroup(); least > 0 {
		b.groups = max(min(n/least, runtime.GOMAXPROCS(0)), 1)
	}
	b.crew = parallel.NewCrew(b.groups, b.stepGroup)
	for group := range b.groups {
		g := sc.newGame()
		for i := group * n / b.groups; i < (group+1)*n/b.groups; i++ {
			q, err := g.newQueue(part, o)
			if err != nil {
				return nil, err
			}
			b.slots = append(b.slots, slot{
				queue: q, seed: env.Seed{Phase: o.Phase}, credited: map[int]env.Outcome{},
				observation: row(b.Observations, i, n), mask: row(b.Masks, i, n), facts: row(b.Facts, i, n),
			})
		}
	}
	return b, nil
}

func row[T any](table []T, i, rows int) []T { return table[i*len(table)/rows:][:len(table)/rows] }

// Reset starts an episode in environment i. One without a decision is over at once in
// scoring, and is otherwise passed over.
func (b *Batch) Reset(i int, value uint64, episode int) error {
	const tries = 1000
	s := &b.slots[i]
	s.seed.Value, s.seed.Episode, s.steps, s.started = value, episode, 0, false
	running := s.reset(s.seed)
	for ; !running && !b.Scoring; running = s.reset(s.seed) {
		s.seed.Episode++
		if s.seed.Episode == episode+tries {
			return fmt.Errorf("no task of %d episodes had a choice of place; raise episode.users, or the weights of the graphs that have one", tries)
		}
	}
	s.started, s.ended = true, !running
	clear(s.credited)
	s.report(0, !running, false)
	return nil
}

// Next starts the following episode of environment i's seed.
func (b *Batch) Next(i int) error {
	seed := b.slots[i].seed
	return b.Reset(i, seed.Value, seed.Episode+1)
}

// Step takes every environment's action. One whose episode has ended starts the
// next instead, as Gymnasium's next-step autoreset has it. After a bad action no
// environment has moved.
func (b *Batch) Step() error {
	for i, action := range b.Actions {
		if s := &b.slots[i]; !s.started {
			return fmt.Errorf("environment %d needs a reset first", i)
		} else if !s.ended && (action < 0 || action >= int64(len(s.mask))) {
			return fmt.Errorf("there is no action %d; the actions are 0 to %d", action, len(s.mask)-1)
		}
	}
	return b.crew.Run()
}

func (b *Batch) stepGroup(group int) (err error) {
	n := len(b.slots)
	for i := group * n / b.groups; i < (group+1)*n/b.groups && err == nil; i++ {
		b.slots[i].credits = b.slots[i].credits[:0]
		if !b.slots[i].ended {
			err = b.step(i)
		} else if !b.Scoring {
			err = b.Next(i)
		}
	}
	return err
}

func (b *Batch) step(i int) error {
	s := &b.slots[i]
	if b.OwnReward && s.steps == 0 {
		b.settle(i)
	}
	reward, terminated, truncated, err := s.step(int(b.Actions[i]))
	s.steps++
	truncated = truncated || s.steps == b.MaxSteps
	s.ended = terminated || truncated
	s.report(reward, terminated, truncated)
	if b.OwnReward {
		b.expect(i)
		b.settle(i)
	}
	return err
}

func (s *slot) report(reward float64, terminated, truncated bool) {
	s.facts[factReward], s.facts[factTerminated], s.facts[factTruncated] = reward, flag(terminated), flag(truncated)
	s.show(s.observation, s.mask, s.facts[factInfo:])
}

// Credits is the part of a batch's state that a reward of the caller's own follows from: the
// outcomes that the last step added to the sum over all users so far, and those that it took
// out. Each has the number of its environment and its sign before it.
const Credits = -1

// expect credits the user just decided for with its expected outcome. That tells a learner
// at once what its action did, long before the user ends.
func (b *Batch) expect(i int) {
	s := &b.slots[i]
	o := s.expected()
	if !slices.ContainsFunc(s.settled(), func(final env.Outcome) bool { return final.ID == o.ID }) {
		b.credit(i, &o)
		s.credited[o.ID] = o
	}
}

func (b *Batch) settle(i int) {
	for _, o := range b.slots[i].settled() {
		b.credit(i, &o)
		delete(b.slots[i].credited, o.ID)
	}
}

// credit puts an outcome in the place of the user's last one.
func (b *Batch) credit(i int, o *env.Outcome) {
	s := &b.slots[i]
	if last, ok := s.credited[o.ID]; ok {
		s.credits.ints(i, -1)
		s.credits.outcome(b.sc.setup.Scenario, &last)
	}
	s.credits.ints(i, 1)
	s.credits.outcome(b.sc.setup.Scenario, o)
}

// State returns a part of environment i's state, by its place in Summary.State, or the Credits. The
// environment must have been reset. The slice is reused.
func (b *Batch) State(i, part int) []byte {
	b.scratch = b.scratch[:0]
	if part != Credits {
		b.slots[i].state(&b.scratch, part)
		return b.scratch
	}
	for i := range b.slots {
		b.scratch = append(b.scratch, b.slots[i].credits...)
	}
	return b.scratch
}
