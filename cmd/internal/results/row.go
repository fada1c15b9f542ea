package results

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/allot-rl/allot/cmd/internal/model"
	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/env/tasks"
)

// score plays a policy's episodes, and sums them up.
func score(ctx context.Context, sc *env.Scenario, entry policies.Entry, o Options) (Row, error) {
	row := Row{Name: entry.Name, Group: entry.Group, Kind: entry.Kind, Tuned: entry.Tuned()}
	m := model.Of(sc.Settings())
	_, hasGrants := m.(model.Grants)
	var uses []GrantUse
	if hasGrants {
		uses = make([]GrantUse, sc.Actions())
	}
	visit := func(episode int, users []env.Outcome) error {
		for i := range users {
			u := &users[i]
			row.Responses = append(row.Responses, u.Response())
			if u.Cores > 0 {
				use := &uses[sc.Action(env.Option{Site: u.Site, Grant: u.Grant})]
				use.Count, use.Reward = use.Count+1, use.Reward+u.Reward
			}
		}
		if o.Visit == nil {
			return nil
		}
		return o.Visit(Played{entry.Name, sc, episode, users})
	}
	var err error
	row.Score, err = model.Evaluate(ctx, sc, entry.Policy, env.Evaluation{Seed: o.Seed, Episodes: o.Episodes, Visit: visit})
	if err != nil {
		return row, err
	}
	sites := sc.Sites()
	for i, at := range row.Score.Sites() {
		row.Sites = append(row.Sites, SiteUse{sites[i].Name, at.Share, at.CoreUse, at.BandwidthUse})
	}
	if hasGrants {
		row.listGrants(sc, uses)
	}
	row.summarize(sc.HasDeadlines())
	logger, logs := m.(model.Logger)
	for episode := 0; logs && o.Log != nil && episode < len(row.Score) && err == nil; episode++ {
		played := Played{Policy: entry.Name, Scenario: sc, Episode: episode}
		err = logger.Log(ctx, sc, entry.Policy, env.Seed{Value: o.Seed, Episode: episode}, func(r tasks.Record) { o.Log(played, r) })
	}
	return row, err
}

// listGrants takes each action's count and summed reward.
func (row *Row) listGrants(sc *env.Scenario, uses []GrantUse) {
	row.Grants = []GrantUse{}
	for action, use := range uses {
		if use.Count == 0 {
			continue
		}
		option := sc.Option(action)
		use.Cores, use.Bandwidth = option.Cores, option.Bandwidth
		use.Share, use.Reward = float64(use.Count)/float64(len(row.Responses)), use.Reward/float64(use.Count)
		if len(row.Sites) > 1 {
			use.Site = row.Sites[option.Site].Name
		}
		row.Grants = append(row.Grants, use)
	}
	slices.SortStableFunc(row.Grants, func(a, b GrantUse) int { return cmp.Compare(b.Count, a.Count) })
}

func (row *Row) mean(figure func(env.Means) float64) float64 { return row.Score.Estimate(figure).Mean }

func (row *Row) estimate(figure func(env.Means) float64) (float64, Interval) {
	e := row.Score.Estimate(figure)
	return e.Mean, CostInterval(e)
}

func (row *Row) summarize(deadlines bool) {
	response, cost := row.Score.Response(), row.Score.Cost()
	row.Response, row.CI95 = response.Mean, CostInterval(response)
	row.Cost, row.CostCI95 = cost.Mean, CostInterval(cost)
	row.Wait, row.WaitCI95 = row.estimate(func(m env.Means) float64 { return m.Wait })
	row.RunTime = row.mean(func(m env.Means) float64 { return m.RunTime })
	row.Energy, row.EnergyCI95 = row.estimate(func(m env.Means) float64 { return m.Energy })
	row.CoreUse = row.mean(func(m env.Means) float64 { return m.CoreUse })
	row.BandwidthUse = row.mean(func(m env.Means) float64 { return m.BandwidthUse })
	row.LocalShare = row.mean(func(m env.Means) float64 { return m.Local })
	row.Missed = Number(math.NaN())
	if deadlines {
		missed, interval := row.estimate(func(m env.Means) float64 { return m.Missed })
		row.Missed, row.MissedCI95 = Number(missed), interval
	}
	slices.Sort(row.Responses)
	row.P95, row.P99 = Percentile(row.Responses, 95), Percentile(row.Responses, 99)
	row.Demand, row.Unstable = Number(Demand(row.Score)), Unstable(row.Score)
}

// Percentile is the nearest-rank percentile of sorted values.
func Percentile(sorted []float64, percent int) float64 {
	return sorted[(percent*len(sorted)+99)/100-1]
}
