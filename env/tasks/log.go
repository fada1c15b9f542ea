package tasks

import (
	"context"

	"github.com/allot-rl/allot/env"
)

// Record is one run of a task, or one transfer that takes time.
type Record struct {
	User env.User
	Kind string // "run", "up", "down" or "backhaul"
	// Task is the ID of the task that runs or receives, and is empty for an output. Source is
	// that of the one that sends, and is empty for a run or an input.
	Task, Source string
	Place        int // the action of the place where it runs, whose link it uses, or that it goes to
	Units        int // that it took of the link; 0 for a run and on the backhaul

	Ready      float64 // when it could have started had everything been free
	Start, End float64 // without the latency
}

// Log plays one episode, just as [Evaluate] does, and shows visit each run and transfer as it
// starts. Those of the warm-up's users are among them.
func Log(ctx context.Context, sc *env.Scenario, policy Policy, seed env.Seed, visit func(Record)) error {
	e, err := NewEnv(sc)
	if err != nil {
		return err
	}
	e.m.log = visit
	return e.play(ctx, policy, seed, new([]env.Outcome)) // kept, so that the records' kinds stay true
}

// record logs an op that starts now.
func (m *simulator) record(o *op, end float64) {
	j := o.job
	id := func(node int) string {
		if node == outside {
			return ""
		}
		return j.user.Profile.Graph.Tasks[j.nodes[node].index].ID
	}
	r := Record{User: j.user, Place: int(o.place), Ready: o.ready, Start: m.now, End: end}
	switch {
	case o.isTask:
		r.Kind, r.Task = "run", id(int(o.number))
	case o.on == nil:
		r.Kind = "backhaul"
	case m.isUpload(o):
		r.Kind = "up"
	default:
		r.Kind = "down"
	}
	if !o.isTask {
		r.Task, r.Source, r.Units = id(o.arc().to), id(o.arc().from), int(o.units)
	}
	m.log(r)
}
