package results

import (
	"cmp"
	"math"
	"slices"

	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/env"
)

// Pooled makes one row, dqn, of all the agents of reports on the same users.
func Pooled(reports ...*Report) *Report {
	var agents []Row
	for _, r := range reports {
		agents = append(agents, r.Agents()...)
	}
	if len(agents) == 0 {
		return reports[0]
	}
	pooled := *reports[0]
	others := slices.DeleteFunc(slices.Clone(pooled.Policies), func(row Row) bool { return row.Kind == policies.Agent })
	pooled.Policies, pooled.Groups = append([]Row{pool(policies.DQN, agents)}, others...), nil
	return &pooled
}

// Shown is the report as people are shown it: with one row for each configuration, unless
// singly is set.
func (r *Report) Shown(singly bool) *Report {
	shown := *r
	shown.Policies = Group(r.Policies)
	if len(shown.Agents()) > 1 {
		shown.Spread = nil // the median of different agents describes none
	}
	if singly {
		shown.Policies = r.Policies
	}
	if r.Holdout != nil {
		shown.Holdout = r.Holdout.Shown(singly)
	}
	return &shown
}

// Group pools the rows of each Group under its name, in the place of the first.
func Group(rows []Row) (grouped []Row) {
	for i, row := range rows {
		same := func(other Row) bool { return other.Group == row.Group }
		if row.Group == "" {
			grouped = append(grouped, row)
		} else if slices.IndexFunc(rows, same) == i {
			grouped = append(grouped, pool(row.Group, slices.DeleteFunc(slices.Clone(rows), func(other Row) bool { return !same(other) })))
		}
	}
	return grouped
}

// pooledGroups are those of several seeds.
func pooledGroups(rows []Row) []Row {
	return slices.DeleteFunc(Group(rows), func(row Row) bool { return row.Seeds < 2 })
}

// seeds are the rows of one configuration, trained from different seeds.
type seeds []Row

func (s seeds) estimate(figure func(Row) float64) env.Estimate {
	values := make([]float64, len(s))
	for i, row := range s {
		values[i] = figure(row)
	}
	return env.NewEstimate(values)
}

// pool gives each figure's mean over the seeds, with intervals over the seeds. A lone
// seed keeps its intervals over the episodes.
func pool(name string, s seeds) Row {
	mean := s[0]
	mean.Name, mean.Group = name, ""
	if len(s) == 1 {
		return mean
	}
	mean.Runs, mean.Seeds, mean.Score, mean.Responses = s, len(s), nil, nil
	mean.Unstable = slices.ContainsFunc(s, func(row Row) bool { return row.Unstable })
	for i, figure := range mean.figures() {
		*figure = s.estimate(func(row Row) float64 { return *row.figures()[i] }).Mean
	}
	for metric, interval := range mean.intervals() {
		*interval = CostInterval(s.estimate(metric.Of))
	}
	mean.Sites, mean.Grants, mean.Versus, mean.Own = s.sites(), s.grants(), s.versus(), s.own()
	return mean
}

func (row *Row) figures() []*float64 {
	return []*float64{
		&row.Response, &row.Wait, &row.RunTime, &row.P95, &row.P99, &row.Energy, &row.Cost, &row.CoreUse, &row.BandwidthUse, &row.LocalShare,
		(*float64)(&row.Missed), (*float64)(&row.Demand), (*float64)(&row.Gap), (*float64)(&row.HindsightGap),
	}
}

func (s seeds) sites() []SiteUse {
	sites, n := make([]SiteUse, len(s[0].Sites)), float64(len(s))
	for _, row := range s {
		if len(row.Sites) != len(sites) {
			return nil // one was stored before there were sites
		}
		for i, at := range row.Sites {
			sum := sites[i]
			sites[i] = SiteUse{at.Name, sum.Share + at.Share/n, sum.CoreUse + at.CoreUse/n, sum.BandwidthUse + at.BandwidthUse/n}
		}
	}
	return sites
}

// grants counts the choices of all seeds together.
func (s seeds) grants() []GrantUse {
	all := []GrantUse{}
	for _, row := range s {
		for _, g := range row.Grants {
			i := slices.IndexFunc(all, func(o GrantUse) bool { return o.Site == g.Site && o.Cores == g.Cores && o.Bandwidth == g.Bandwidth })
			if i < 0 {
				i, all = len(all), append(all, GrantUse{Site: g.Site, Cores: g.Cores, Bandwidth: g.Bandwidth})
			}
			sum := &all[i]
			sum.Count, sum.Share = sum.Count+g.Count, sum.Share+g.Share/float64(len(s))
			sum.Reward += (g.Reward - sum.Reward) * float64(g.Count) / float64(max(sum.Count, 1))
		}
	}
	slices.SortStableFunc(all, func(a, b GrantUse) int { return cmp.Compare(b.Count, a.Count) })
	return all
}

// versus is the seeds' mean difference from the rival. Another training and other users
// could each change it, so the half-widths over seeds and over episodes add in quadrature.
func (s seeds) versus() *Difference {
	if slices.ContainsFunc(s, func(row Row) bool { return row.Versus == nil }) {
		return nil
	}
	d := s.estimate(func(row Row) float64 { return row.Versus.Mean })
	half := math.Hypot(d.High-d.Mean, s.estimate(func(row Row) float64 { return row.Versus.CI95.half() }).Mean)
	d.Low, d.High = d.Mean-half, d.Mean+half
	ratio := s.estimate(func(row Row) float64 { return float64(row.Versus.Ratio) }).Mean
	if math.Abs(ratio-1) <= roundingError {
		return &Difference{d.Mean, IntervalOf(d), Number(ratio), undecided}
	}
	return &Difference{d.Mean, IntervalOf(d), Number(ratio), Verdict(d)}
}
