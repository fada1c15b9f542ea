package experiment

import (
	"context"

	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/cmd/internal/run"
)

// users says whom the experiment scores on.
func (e Experiment) users() run.Users {
	users := run.Users{Scenario: e.Setup.Fingerprint(), Seed: e.Seed, Episodes: e.Episodes}
	if windows := e.Setup.Scenario.Windows(); windows > 0 {
		users.Episodes = min(users.Episodes, windows)
	}
	return users
}

// CheckSaved fails if one of the saved scores, which the experiments share, is of the users
// of none of them. They are taken at each of the loads, where 0 stands for their own.
func CheckSaved(ctx context.Context, loads []float64, all ...Experiment) error {
	if len(all[0].Saved) == 0 {
		return nil
	}
	if len(loads) == 0 {
		loads = []float64{0}
	}
	var scored []run.Users
	for _, e := range all {
		for _, load := range loads {
			at, err := e, error(nil)
			if load > 0 {
				at, err = e.with(ctx, toLoad(load))
				if err != nil {
					return err
				}
			}
			scored = append(scored, at.users())
		}
	}
	return all[0].Saved.Check(scored)
}

// addSaved adds the saved scores that are of the report's users.
func (e Experiment) addSaved(r *results.Report) error {
	if len(e.Saved) == 0 {
		return nil
	}
	e.Saved.Measure(e.users(), r)
	rows, heldOut := e.Saved.Rows(e.users())
	sites := len(e.Setup.Scenario.Sites())
	if err := r.Add(rows, sites); err != nil || r.Holdout == nil {
		return err
	}
	return r.Holdout.Add(heldOut, sites)
}
