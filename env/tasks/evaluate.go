package tasks

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/allot-rl/allot/env"
)

// Evaluate is [env.Evaluate] for the task model.
func Evaluate(ctx context.Context, sc *env.Scenario, policy Policy, ev env.Evaluation) (env.Score, error) {
	if err := checkModel(sc); err != nil {
		return nil, err
	}
	play := func(seed env.Seed, keep *[]env.Outcome) (env.Means, error) {
		e, _ := idle.Get().(*Env)
		if e == nil || e.m.sc != sc {
			e = newEnv(sc)
		}
		err := e.play(ctx, policy, seed, keep)
		means := e.meter.means(e.m)
		if keep != nil { // the kinds of the users that are kept live in the old one
			e.source = sc.NewSource()
		}
		idle.Put(e)
		return means, err
	}
	return ev.Play(ctx, sc, func() env.Player { return play })
}

// idle keeps environments between evaluations. Tuning makes hundreds of one episode each, in
// which a new one would spend much of its time on finding memory.
var idle sync.Pool

func (e *Env) play(ctx context.Context, policy Policy, seed env.Seed, keep *[]env.Outcome) error {
	if f, ok := policy.(Forker); ok {
		policy = f.Fork(seed)
	}
	e.ctx, e.keep = ctx, keep
	for state := e.Reset(seed); e.Running(); e.advance() {
		action := policy.Decide(state)
		if err := state.task.check(action); err != nil {
			return err
		}
		e.m.place(action)
	}
	if keep != nil {
		slices.SortFunc(*keep, func(a, b env.Outcome) int { return cmp.Compare(a.ID, b.ID) })
	}
	return e.err
}

// meter adds up an episode as it is played.
type meter struct {
	tally   env.Tally
	users   int
	rewards float64

	// From the first arrival that counts to the one after the last:
	time float64
	used []usage // by action
}

func (t *meter) reset(tally env.Tally, actions int) {
	*t = meter{tally: tally, used: slices.Grow(t.used[:0], actions)[:actions]}
	clear(t.used)
}

func (t *meter) add(o *env.Outcome) {
	t.tally.Add(o)
	t.users++
	t.rewards += o.Reward
}

// mark reads the sites' use at the start of that time, with the sign -1, or at its end.
func (t *meter) mark(m *simulator, now, sign float64) {
	t.time += sign * now
	for action := range t.used {
		at, used := &m.stations[action], &t.used[action]
		used.cores += sign * at.cores.usedUntil(now)
		used.up += sign * at.up.usedUntil(now)
		used.down += sign * at.down.usedUntil(now)
	}
}

func (t *meter) means(m *simulator) env.Means {
	share := func(used float64, size int) float64 {
		if t.time <= 0 {
			return 0
		}
		return min(positive(used/t.time/float64(size)), 1)
	}
	tasks := 0
	for _, n := range m.tasksAt {
		tasks += n
	}
	perTask, perUser := 1/float64(max(tasks, 1)), 1/float64(max(t.users, 1))
	var all usage
	sites := make([]env.SiteMeans, len(m.places)-1)
	for site := range sites {
		at, used := m.places[site+1], t.used[site+1]
		sites[site] = env.SiteMeans{
			Share:   float64(m.tasksAt[site+1]) * perTask,
			CoreUse: share(used.cores, at.cores), BandwidthUse: share(max(used.up, used.down), at.units),
		}
		all.cores, all.up, all.down = all.cores+used.cores, all.up+used.up, all.down+used.down
	}
	means, pool := t.tally.Means(sites), m.sc.Pool()
	means.Return, means.Local = t.rewards, float64(m.tasksAt[Device])/float64(max(tasks, 1))
	means.CoreUse, means.BandwidthUse = share(all.cores, pool.Cores), share(max(all.up, all.down), pool.Bandwidth)
	means.CoreTime = m.taken.cores * perUser / float64(pool.Cores)
	means.BandwidthTime = max(m.taken.up, m.taken.down) * perUser / float64(pool.Bandwidth)
	return means
}
