package gym

import (
	"fmt"

	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/cmd/internal/run"
)

// maxKeptUsers holds the users' records, of which there are several copies on the way
// to Python, within about 3 GB.
const maxKeptUsers = 5_000_000

// Arrays are records of one kind for each policy.
type Arrays struct {
	Columns
	Rows map[string]records `json:"rows"`
}

// addUsers is a results.Options.Visit.
func (a Arrays) addUsers(p results.Played) error {
	r := a.Rows[p.Policy]
	for i := range p.Users {
		r.outcome(p.Scenario, &p.Users[i])
	}
	a.Rows[p.Policy] = r
	return nil
}

func episodeArrays(report *results.Report) Arrays {
	a := Arrays{columns("", "cost response wait run_time energy missed local core_use bandwidth_use"), map[string]records{}}
	a.addEpisodes(report, "")
	if report.Holdout != nil {
		a.addEpisodes(report.Holdout, run.HeldOutSuffix)
	}
	return a
}

func (a Arrays) addEpisodes(report *results.Report, suffix string) {
	for _, row := range report.Policies {
		var r records
		for _, m := range row.Score {
			r.floats(m.Cost, m.Response, m.Wait, m.RunTime, m.Energy, m.Missed, m.Local, m.CoreUse, m.BandwidthUse)
		}
		a.Rows[row.Name+suffix] = r
	}
}

// checkKeptUsers refuses to keep more users than fit in memory.
func (sc *Scenario) checkKeptUsers(lineup policies.Lineup, episodes int) error {
	baselines := lineup.Baselines
	if baselines == nil {
		baselines = policies.Default(sc.setup.Scenario)
	}
	users := (len(lineup.Agents) + len(baselines)) * episodes * sc.setup.Settings.Env.Episode.Users
	if sc.setup.HeldOut != nil {
		users *= 2
	}
	if users > maxKeptUsers {
		return fmt.Errorf("keep_users or metrics would keep %d users, and the limit is %d; score fewer episodes or baselines", users, maxKeptUsers)
	}
	return nil
}
