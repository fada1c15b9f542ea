package results

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Metric is one figure of a row, by its name on the command line.
type Metric string

// The metrics. The empty one is Cost.
const (
	Response Metric = "response"
	Cost     Metric = "cost"
	Wait     Metric = "wait"
	P95      Metric = "p95"
	P99      Metric = "p99"
	Missed   Metric = "missed"
	Energy   Metric = "energy"
)

// Metrics names them all.
func Metrics() []string {
	return []string{string(Response), string(Cost), string(Wait), string(P95), string(P99), string(Missed), string(Energy)}
}

// Of is a row's value.
func (m Metric) Of(row Row) float64 {
	if name, ok := m.Own(); ok {
		return row.own(name).Mean
	}
	switch m {
	case Response:
		return row.Response
	case Wait:
		return row.Wait
	case P95:
		return row.P95
	case P99:
		return row.P99
	case Missed:
		return float64(row.Missed)
	case Energy:
		return row.Energy
	default:
		return row.Cost
	}
}

// intervals has none for a percentile, which is of all episodes' users together.
func (row *Row) intervals() map[Metric]*Interval {
	return map[Metric]*Interval{Response: &row.CI95, Cost: &row.CostCI95, Wait: &row.WaitCI95, Missed: &row.MissedCI95, Energy: &row.EnergyCI95}
}

// Interval is over the seeds of a pooled row, and otherwise over the episodes.
func (m Metric) Interval(row Row) Interval {
	if name, ok := m.Own(); ok {
		return row.own(name).CI95
	}
	if m == "" {
		m = Cost
	}
	if stored, ok := row.intervals()[m]; ok {
		return *stored
	} else if row.Seeds > 1 {
		return CostInterval(seeds(row.Runs).estimate(m.Of))
	}
	return nil
}

// OverEpisodes is the mean of a pooled row's seeds' own intervals. It is the one to set
// beside a baseline's.
func (m Metric) OverEpisodes(row Row) Interval {
	mean, n := Interval{0, 0}, float64(len(row.Runs))
	for _, run := range row.Runs {
		own := m.Interval(run)
		if own == nil {
			return nil
		}
		mean[0], mean[1] = mean[0]+own[0]/n, mean[1]+own[1]/n
	}
	return mean
}

// half is NaN if there is no interval.
func (i Interval) half() float64 {
	if i == nil {
		return math.NaN()
	}
	return (i[1] - i[0]) / 2
}

// Name is what an axis or a caption calls the metric of some reports.
func (m Metric) Name(reports ...*Report) string {
	if name, ok := m.Own(); ok {
		return name
	}
	switch m {
	case Response, Wait:
		return "mean " + string(m)
	case P95, P99:
		return string(m) + " response"
	case Missed:
		return "missed deadlines"
	case Energy:
		return "device energy per user"
	default:
		return reports[max(0, slices.IndexFunc(reports, (*Report).Weighted))].Objective()
	}
}

// Bounded reports whether the bounds, which are on the cost, stand beside the metric of all the reports.
func (m Metric) Bounded(reports ...*Report) bool {
	return !slices.ContainsFunc(reports, func(r *Report) bool {
		return r.noBounds || m != "" && m != Cost && (m != Response || r.Weighted())
	})
}

// Check refuses a metric that the scenarios of all reports lack.
func (m Metric) Check(reports ...*Report) error {
	switch {
	case m == Missed && !slices.ContainsFunc(reports, (*Report).hasDeadlines):
		return errors.New("the scenario has no deadlines to miss; set objective.deadline or objective.deadline_factor")
	case m == Energy && !slices.ContainsFunc(reports, func(r *Report) bool { return !r.NoDevice }):
		return errors.New("the scenario has no device, and so no energy")
	case m.isOwn() && !slices.Contains(ownMetrics(rowsOf(reports)), m):
		return fmt.Errorf("no policy has the metric %s, and those of your own are %v; give a saved score from Python's evaluate with metrics=", m, ownMetrics(rowsOf(reports)))
	}
	return nil
}
