// Package results scores policies side by side on the same users, judges them,
// and puts the outcome into words and columns.
package results

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/env"
)

// Report is the outcome of one comparison. Its JSON is what eval --json prints.
type Report struct {
	Rate     float64 `json:"rate"` // the mean, if each episode draws its own
	Load     Number  `json:"load"`
	Capacity Number  `json:"capacity"`
	Bound    Number  `json:"bound"` // the fluid one, on the long-run mean cost
	// Hindsight is the bound on the mean cost of the very users that were scored. It is
	// 0 in a report that was saved before there was one.
	Hindsight    Number  `json:"hindsight_bound"`
	LinkSpeed    float64 `json:"link_speed"`
	EnergyWeight float64 `json:"energy_weight"`
	MissWeight   float64 `json:"miss_weight"`
	Seed         uint64  `json:"seed"`
	Episodes     int     `json:"episodes"`
	Users        int     `json:"users"` // in one episode

	// Rate and Load are a whole trace's. Its later part is what is scored, and bounded.
	LaterRate float64 `json:"later_rate,omitempty"`
	LaterLoad float64 `json:"later_load,omitempty"`
	AtOnce    bool    `json:"at_once,omitempty"` // the later part arrives at one instant
	// LaterCapacity differs from Capacity if the trace names its graphs.
	LaterCapacity Number `json:"later_capacity,omitempty"`

	Model         string `json:"model"` // as queue.decide names it; "" in a report that was saved before there was one
	MayRunLocally bool   `json:"may_run_locally"`
	NoDevice      bool   `json:"no_device"` // so no energy, and no running locally

	PoolCost    float64 `json:"pool_cost_per_hour"`
	CostPerUser float64 `json:"pool_cost_per_user"`

	Rival    string  `json:"rival,omitempty"` // the baseline with the least cost
	Policies []Row   `json:"policies"`
	Spread   *Spread `json:"spread,omitempty"`
	// Groups has a row for each configuration with several seeds, beside their own in Policies.
	Groups []Row `json:"groups,omitempty"`
	// Scenario tells the report from the others of a sweep.
	Scenario string `json:"scenario,omitempty"`
	OfSweep  bool   `json:"-"`

	Graphs  []string `json:"graphs,omitempty"` // named only when held out
	Holdout *Report  `json:"holdout,omitempty"`

	noBounds bool // see [Look]
}

// Row is one policy's figures. Cost is the response, plus weighted energy and the miss
// weight where those count.
type Row struct {
	Name         string        `json:"name"`
	Kind         policies.Kind `json:"kind"`
	Group        string        `json:"group,omitempty"` // the name of an agent's configuration
	Seeds        int           `json:"seeds,omitempty"` // of a pooled row, whose intervals are over them
	Tuned        string        `json:"tuned,omitempty"` // what tuning chose
	Response     float64       `json:"mean_response"`
	CI95         Interval      `json:"ci95"`
	Wait         float64       `json:"mean_wait"`
	WaitCI95     Interval      `json:"wait_ci95"`
	RunTime      float64       `json:"mean_run_time"`
	P95          float64       `json:"p95_response"`
	P99          float64       `json:"p99_response"`
	Energy       float64       `json:"mean_energy"`
	EnergyCI95   Interval      `json:"energy_ci95"`
	Cost         float64       `json:"mean_cost"`
	CostCI95     Interval      `json:"cost_ci95"`
	Missed       Number        `json:"deadline_missed"` // a share; null without deadlines
	MissedCI95   Interval      `json:"missed_ci95"`
	CoreUse      float64       `json:"core_use"`
	BandwidthUse float64       `json:"bandwidth_use"`
	LocalShare   float64       `json:"local_share"`            // of the users
	Demand       Number        `json:"pool_demand"`            // what its grants ask of the scarcer resource; above 1 it cannot keep up
	Gap          Number        `json:"gap_to_bound"`           // cost / bound − 1
	HindsightGap Number        `json:"gap_to_hindsight_bound"` // likewise; null for a policy that breaks the scenario's rules
	Unstable     bool          `json:"unstable"`
	Versus       *Difference   `json:"versus_rival,omitempty"`
	Sites        []SiteUse     `json:"sites"`
	Grants       []GrantUse    `json:"grants"` // most chosen first

	Own map[string]OwnFigure `json:"own_metrics,omitempty"`

	Score     env.Score `json:"-"`
	Responses []float64 `json:"-"` // every user's, sorted
	Runs      []Row     `json:"-"` // a pooled row has these in place of the two above
}

// Difference is a policy's cost less the rival's, on the same users.
type Difference struct {
	Mean    float64  `json:"difference"`
	CI95    Interval `json:"ci95"`
	Ratio   Number   `json:"ratio"`
	Verdict string   `json:"verdict"` // better, worse or not distinguishable
}

// Spread is how the mean costs of several agents differ.
type Spread struct {
	Runs      int      `json:"runs"`
	Mean      float64  `json:"mean"`
	CI95      Interval `json:"ci95"`
	Deviation float64  `json:"deviation"`
	Best      float64  `json:"best"`
	Median    float64  `json:"median"`
	Worst     float64  `json:"worst"`
}

// SiteUse says what a policy did with one site.
type SiteUse struct {
	Name         string  `json:"name"`
	Share        float64 `json:"share"` // of the users; with the local share, the sites' add up to 1
	CoreUse      float64 `json:"core_use"`
	BandwidthUse float64 `json:"bandwidth_use"`
}

// GrantUse says how often a policy chose one grant.
type GrantUse struct {
	Site      string  `json:"site,omitempty"` // where there are several
	Cores     int     `json:"cores"`
	Bandwidth int     `json:"bandwidth"`
	Count     int     `json:"count"`
	Share     float64 `json:"share"`
	Reward    float64 `json:"mean_reward"`
}

// Find returns the row of a policy, or nil.
func (r *Report) Find(name string) *Row {
	for i := range r.Policies {
		if r.Policies[i].Name == name {
			return &r.Policies[i]
		}
	}
	return nil
}

// HindsightBound is NaN if the report has none.
func (r *Report) HindsightBound() float64 {
	if r.Hindsight > 0 {
		return float64(r.Hindsight)
	}
	return math.NaN()
}

// Agents lists the rows of agents.
func (r *Report) Agents() []Row {
	return slices.DeleteFunc(slices.Clone(r.Policies), func(row Row) bool { return row.Kind != policies.Agent })
}

func (r *Report) hasDeadlines() bool {
	return slices.ContainsFunc(r.Policies, func(row Row) bool { return row.Missed.Known() })
}

// Number is null in JSON when it is NaN or infinite.
type Number float64

// Known reports whether n is finite.
func (n Number) Known() bool { return !math.IsNaN(float64(n)) && !math.IsInf(float64(n), 0) }

// MarshalJSON implements json.Marshaler.
func (n Number) MarshalJSON() ([]byte, error) {
	if !n.Known() {
		return []byte("null"), nil
	}
	return json.Marshal(float64(n))
}

// UnmarshalJSON reads null as NaN.
func (n *Number) UnmarshalJSON(data []byte) error {
	*n = Number(math.NaN())
	return json.Unmarshal(data, (*float64)(n))
}

// Interval is [low, high], or nil where there is none.
type Interval []float64

// IntervalOf is the interval of an estimate.
func IntervalOf(e env.Estimate) Interval {
	if !Number(e.Low).Known() || !Number(e.High).Known() {
		return nil
	}
	return Interval{e.Low, e.High}
}

// CostInterval is the interval of a time or a cost, which cannot be negative.
func CostInterval(e env.Estimate) Interval {
	e.Low = max(e.Low, 0)
	return IntervalOf(e)
}

// tooWide is true of a cost's interval that reaches down to 0, and so says nothing.
func (i Interval) tooWide() bool { return i != nil && i[0] <= 0 && i[1] > 0 }

// UnmarshalJSON refuses any other number of ends than two.
func (i *Interval) UnmarshalJSON(data []byte) error {
	if err := json.Unmarshal(data, (*[]float64)(i)); err != nil || *i == nil || len(*i) == 2 {
		return err
	}
	return fmt.Errorf("an interval has 2 ends, not %d", len(*i))
}
