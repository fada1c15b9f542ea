package gym

import (
	"errors"
	"math"

	"github.com/allot-rl/allot/cmd/internal/model"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/env/tasks"
)

// taskGame has a step for each task that has a choice.
type taskGame struct {
	sc     *env.Scenario
	inputs int
	view   tasks.GraphView
	choice bool
	first  *tasks.Env // of its queues
}

func newTaskGame(sc *env.Scenario) *taskGame {
	return &taskGame{sc, tasks.TaskInputs + (len(sc.Sites())+1)*tasks.OptionInputs, tasks.NewGraphView(sc), tasks.HasChoice(sc), nil}
}

func (g *taskGame) describe(s *Summary) {
	s.Inputs, s.PoolInputs, s.InputLimit, s.GraphView = g.inputs, tasks.TaskInputs, 8, g.view.Arrays()
	s.Actions, s.Info, s.State = len(g.sc.Sites())+1, columns("user graph task step", ""), taskParts
}

func (g *taskGame) newQueue(part *env.Scenario, o BatchOptions) (queue, error) {
	if !g.choice {
		return nil, errors.New("no task has a choice of place, so there is nothing to decide or learn; " +
			"add a site, or let tasks choose with platform.placement, or score the rules alone with evaluate(scenario, {})")
	}
	if g.first != nil {
		return &taskQueue{taskGame: g, env: g.first.Twin(), options: o}, nil
	}
	var err error
	g.first, err = tasks.NewEnv(part)
	return &taskQueue{taskGame: g, env: g.first, options: o}, err
}

func (*taskGame) leastGroup() int { return 16 }

type taskQueue struct {
	*taskGame
	env     *tasks.Env
	now     *tasks.State
	options BatchOptions
	steps   int
	last    env.Outcome
}

func (q *taskQueue) reset(seed env.Seed) bool {
	q.now, q.steps = q.env.Reset(seed), 0
	return q.env.Running()
}

// allowed lets a learner without a mask play. A task that has a choice can only be barred from
// the device, and then it goes to the first site: a better choice would do the learner's work for it.
func allowed(s *tasks.State, action int) int {
	if s.Allows(action) {
		return action
	}
	return tasks.Device + 1
}

func (q *taskQueue) step(action int) (reward float64, terminated, truncated bool, _ error) {
	action = allowed(q.now, action)
	if q.options.OwnReward {
		options := q.now.Options()
		q.last = q.now.Expected(&options[action-options[0].Action])
	}
	q.now, reward, terminated, truncated = q.env.Step(action)
	q.steps++
	return reward, terminated, truncated, q.env.Err()
}

func (q *taskQueue) show(observation []float32, mask []bool, info []float64) {
	q.now.Observe(observation[:q.inputs])
	if q.options.GraphView {
		q.view.Observe(q.now, observation[q.inputs:])
	}
	// After the last step any action will do, and a masked choice needs at least one.
	for action := range mask {
		mask[action] = q.now.Allows(action) || !q.env.Running()
	}
	info[0], info[1], info[2], info[3] = -1, -1, -1, float64(q.steps)
	if q.env.Running() {
		u := q.now.User()
		info[0], info[1], info[2] = float64(u.ID), float64(u.Profile.Index), float64(q.now.Task())
	}
}

func (q *taskQueue) expected() env.Outcome  { return q.last }
func (q *taskQueue) settled() []env.Outcome { return q.env.Ended() }

// state has only the clock after the last step.
func (q *taskQueue) state(r *records, part int) {
	if q.env.Running() || part == 0 {
		taskParts[part].write(r, q.sc, q.now)
	}
}

var taskParts = []statePart[*tasks.State]{
	{"clock", columns("", "now"), func(r *records, _ *env.Scenario, s *tasks.State) { r.floats(s.Now()) }},
	{"head", columns("task placed user graph", "arrival deadline device_speed bound horizon"), (*records).taskUser},
	{"tasks", columns("place", "finish"), (*records).tasks},
	{"options", columns("action", "run_time wait up down backhaul out forced energy finish tail lateness"), (*records).taskOptions},
	{"places", columns("cores free_cores", "running queued committed up_backlog down_backlog"), (*records).places},
}

func (r *records) taskUser(sc *env.Scenario, s *tasks.State) {
	r.ints(s.Task(), s.Placed())
	r.user(sc, s.User())
	r.floats(s.Bound(), s.Horizon())
}

func (r *records) tasks(_ *env.Scenario, s *tasks.State) {
	for task := range s.User().Profile.Graph.Tasks {
		place, finish := s.Place(task), math.NaN()
		if place >= 0 {
			finish = s.Finish(task)
		}
		r.ints(place)
		r.floats(finish)
	}
}

func (r *records) taskOptions(_ *env.Scenario, s *tasks.State) {
	for _, o := range s.Options() {
		r.ints(o.Action)
		r.floats(o.Run, o.Wait, o.Up, o.Down, o.Backhaul, o.Out, o.Forced, o.Energy, o.Finish, o.Tail, o.Lateness)
	}
}

func (r *records) places(_ *env.Scenario, s *tasks.State) {
	for action := range s.Actions() {
		cores := s.Cores(action)
		up, down := s.Links(action)
		r.ints(cores.Size, cores.Free)
		r.floats(cores.Running, cores.Queued, cores.Committed, up.Backlog(), down.Backlog())
	}
}

func (*taskGame) replay(r replay) model.Policy { return &taskReplay{r} }

type taskReplay struct{ replay }

func (r *taskReplay) Fork(seed env.Seed) tasks.Policy { return &taskReplay{r.of(seed)} }
func (r *taskReplay) Decide(s *tasks.State) int       { return allowed(s, r.next(s.User())) }
