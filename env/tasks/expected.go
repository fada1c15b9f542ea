package tasks

import "github.com/allot-rl/allot/env"

// Expected is the outcome that the estimates give the task's user if the task takes that option.
// It does not tell waiting from running: all of the response is its run time.
func (s *State) Expected(o *Option) env.Outcome {
	j, objective := s.task.job, &s.m.settings.Objective
	out := env.Outcome{User: j.user, Site: env.NoSite, Start: j.user.Arrival, RunTime: j.horizon + o.Lateness - j.user.Arrival, Energy: j.energy + o.Energy}
	out.Cost = out.RunTime + objective.EnergyWeight*out.Energy
	if out.Missed() {
		out.Penalty = objective.MissWeight
	}
	return out
}

// Twin returns another environment of the scenario, which shares this one's layouts of the graphs. Many
// that step in turn then need far less of the processor's cache. They must not be used at the same time.
func (e *Env) Twin() *Env {
	twin := newEnv(e.m.sc)
	twin.m.world = e.m.world
	return twin
}

// Finish is when a placed task of the user's graph ended, or else when it is estimated to.
func (s *State) Finish(task int) float64 { return s.task.job.ops[s.task.job.nodeOf[task]].end }
