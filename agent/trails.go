package agent

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/allot-rl/allot/env/tasks"
	"github.com/allot-rl/allot/replay"
)

// trails make each user an episode of its own, since the environment's reward for a choice is
// spread over thousands of steps of other users. A user's steps enter the replay buffer when it
// has ended. A step's reward is minus the rise of that user's estimated cost, and minus the tariff
// for the time that it truly kept cores and links busy. The exported fields are saved.
type trails struct {
	Open   []*trail // by rising user
	Survey survey

	seen    inputRange
	env     *taskEnv
	head    *placeHead
	buffer  *replay.Buffer
	rng     *rand.Rand
	spare   []*trail
	stepOf  []int // by task
	charges []float64
}

// trail is the steps of a user so far.
type trail struct {
	User           int
	Unit, Deadline float64 // see tasks.State.Unit and ownCost.deadline
	States         []float32
	Steps          []trailStep
}

type trailStep struct {
	Task, Action int
	Estimate     float64 // of the user's cost, before the step
}

func (m *trails) find(user int) (int, bool) {
	return slices.BinarySearchFunc(m.Open, user, func(t *trail, user int) int { return cmp.Compare(t.User, user) })
}

// add notes an action, before the environment takes it.
func (m *trails) add(state []float32, action int) {
	for k := 0; k < m.head.listed && m.head.envAction(state, k) >= 0; k++ {
		m.seen.follow(state[k*placeInputs:][:placeInputs-1])
	}
	s := m.env.now
	i, found := m.find(s.User().ID)
	if !found {
		if len(m.spare) == 0 {
			m.spare = append(m.spare, new(trail))
		}
		t := m.spare[len(m.spare)-1]
		*t = trail{s.User().ID, s.Unit(), m.head.own.deadline(s), t.States[:0], t.Steps[:0]}
		m.Open, m.spare = slices.Insert(m.Open, i, t), m.spare[:len(m.spare)-1]
	}
	t := m.Open[i]
	time, penalty := m.head.own.estimate(s, nil)
	t.States, t.Steps = append(t.States, state...), append(t.Steps, trailStep{s.Task(), action, time + penalty})
}

// settle takes in the users who ended during the step. along is the share of training that is done.
func (m *trails) settle(along float64) error {
	accounts := m.env.env.Accounts()
	for k := range accounts {
		a := &accounts[k]
		if i, found := m.find(a.ID); found {
			t := m.Open[i]
			m.Survey.count(a, m.head.own.urgency(&a.Outcome, t.Deadline))
			m.remember(t, a)
			m.Open, m.spare = slices.Delete(m.Open, i, i+1), append(m.spare, t)
		} else { // none of its tasks had a choice
			m.Survey.count(a, m.head.own.urgency(&a.Outcome, a.Profile.Deadline))
		}
		if err := m.Survey.fit(m.head.tariff, m.rng, along); err != nil {
			return err
		}
	}
	if !m.env.env.Running() {
		m.endEpisode()
	}
	return nil
}

// endEpisode also forgets the users of an episode that was given up.
func (m *trails) endEpisode() {
	m.Survey.resolve(math.MaxInt)
	m.Open, m.spare = m.Open[:0], append(m.spare, m.Open...)
}

// remember puts a trail into the replay buffer.
func (m *trails) remember(t *trail, a *tasks.Account) {
	width, charges := m.head.width(), m.charge(t, a)
	m.buffer.Begin(t.States[:width])
	for i, step := range t.Steps {
		next, last := min(i+1, len(t.Steps)-1), i == len(t.Steps)-1
		then := t.Steps[next].Estimate
		if last {
			then = m.head.own.final(&a.Outcome, t.Deadline)
		}
		m.buffer.Add(step.Action, float32((step.Estimate-then-charges[i])/t.Unit), t.States[next*width:][:width], last)
	}
}

// charge gives each step's cost to others by the tariff, and hands a few of the uses to the survey.
func (m *trails) charge(t *trail, a *tasks.Account) []float64 {
	m.stepOf = slices.Grow(m.stepOf[:0], len(a.Profile.Graph.Tasks))[:len(a.Profile.Graph.Tasks)]
	m.charges = m.charges[:0]
	for i, step := range t.Steps {
		m.stepOf[step.Task], m.charges = i, append(m.charges, 0)
	}
	for _, use := range a.Uses {
		i := m.stepOf[use.Task]
		x := t.States[i*m.head.width()+t.Steps[i].Action*placeInputs:]
		m.charges[i] += priceOf(m.head.tariff.Forward(crowding(x), 1)[use.Of]) * (use.End - use.Start)
		if use.End > use.Start && m.rng.IntN(len(a.Uses)) < usesPerUser {
			m.Survey.follow(a.ID, use, x)
		}
	}
	return m.charges
}
