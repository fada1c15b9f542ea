package sizing

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/model"
	"github.com/allot-rl/allot/cmd/internal/results"
)

// Result is what a search found. Its JSON is what size --json prints.
type Result struct {
	// Unfinished is set while the search goes on, and so stays set if it is cut off. A
	// policy without a pool may then yet get one.
	Unfinished bool   `json:"unfinished,omitempty"`
	Search     string `json:"search_sha256,omitempty"` // of all that an unfinished search follows from

	Policy string `json:"policy"`         // that the pool is sized for
	Site   string `json:"site,omitempty"` // that is varied, if it has copies or there are others
	Copies int    `json:"copies"`         // of that site; a pool is the size of one, and its cost that of all

	Target         float64 `json:"target_p95"`
	Floor          float64 `json:"least_possible_p95"` // if nobody waits
	Rate           float64 `json:"rate"`
	LinkSpeed      float64 `json:"link_speed"`
	Trace          bool    `json:"trace"`
	LaterRate      float64 `json:"later_rate,omitempty"` // of the part of a trace on which pools are confirmed
	CorePrice      float64 `json:"core_price"`
	BandwidthPrice float64 `json:"bandwidth_price"`
	PricesAssumed  bool    `json:"prices_assumed"`
	// MissWeight is set if the search made the target every user's deadline.
	MissWeight float64 `json:"miss_weight,omitempty"`

	// Each policy's cheapest confirmed pool, or nil. Only the agent has rivals.
	Chosen   *Trial `json:"chosen"`         // that of Policy
	Adaptive *Trial `json:"adaptive_price"` // or in the task model lookahead-price
	Fixed    *Trial `json:"best_fixed"`

	Saving results.Number `json:"saving"` // the share of best-fixed's cost that the chosen pool saves
	Run    string         `json:"run,omitempty"`
	Trials []Trial        `json:"trials"` // in the order in which they were made

	needs        model.Needs
	scout, fixed string // the policies of Adaptive and Fixed
}

// Stage says what a trial was for.
type Stage string

// The stages. Only confirmation uses testing seeds.
const (
	Search       Stage = "search"
	Validation   Stage = "validation"
	Confirmation Stage = "confirmation"
)

// Trial is one policy on one pool.
type Trial struct {
	Policy string `json:"policy"`
	Tuned  string `json:"tuned,omitempty"` // what tuning chose for a baseline
	Stage  Stage  `json:"stage"`
	Pool
	Cost float64 `json:"cost_per_hour"`
	Measurement
	Meets bool `json:"meets_target"`
}

// Shortfall says why no pool was chosen and what is possible, or nil if one was.
func (r *Result) Shortfall() error {
	if r.Chosen != nil {
		return nil
	}
	none := "no pool"
	if r.Site != "" {
		none = "no size of the site " + r.Site
	}
	possible := fmt.Sprintf("the best possible p95 is %s, %s", display.Figure(r.Floor), r.needs.Premise)
	if r.Floor > r.Target {
		return fmt.Errorf("%s reaches a p95 of %g: %s; %s can lower it", none, r.Target, possible, r.needs.Cure)
	}
	text := fmt.Sprintf("%s was confirmed at a p95 of %g", none, r.Target)
	trials := slices.DeleteFunc(slices.Clone(r.Trials), func(t Trial) bool { return t.Unstable })
	if slices.ContainsFunc(trials, func(t Trial) bool { return t.Policy == dqn }) {
		text += " with the agent, which more --steps may help"
		trials = slices.DeleteFunc(trials, func(t Trial) bool { return t.Policy != dqn })
	}
	if len(trials) > 0 {
		t := slices.MinFunc(trials, func(a, b Trial) int { return cmp.Compare(a.CI95[1], b.CI95[1]) })
		text += fmt.Sprintf("; the best found is %s (%s), by %s on %s", display.Figure(t.P95), t.CI95, t.Policy, t.Pool)
	}
	return fmt.Errorf("%s; %s", text, possible)
}

// Text writes the confirmed pools for people, and nothing if there are none.
func (r *Result) Text() string {
	table := display.Table{Header: []string{"policy", "cores", "units", "cost an hour", "p95", "95% interval", "mean response", "episodes", "users", "warm-up"}}
	for _, t := range []*Trial{r.Chosen, r.Adaptive, r.Fixed} {
		if t != nil {
			units := strconv.Itoa(t.Bandwidth)
			if r.CoresOnly() {
				units = "-"
			}
			table.Add(t.Policy, strconv.Itoa(t.Cores), units, display.Figure(t.Cost), display.Figure(t.P95), t.CI95.String(),
				display.Figure(t.Response), strconv.Itoa(t.Episodes), strconv.Itoa(t.Users), strconv.Itoa(t.Warmup))
		}
	}
	if len(table.Rows) == 0 {
		return ""
	}
	return fmt.Sprintf("The cheapest pools found for a p95 response of at most %g at rate %s\n\n%s\n%s\n",
		r.Target, display.Figure(r.Rate), table.Text(), strings.Join(r.findings(), "\n"))
}

func (r *Result) findings() (lines []string) {
	if r.Chosen != nil {
		lines = r.onChosen(r.Chosen)
	}
	for _, t := range []*Trial{r.Chosen, r.Fixed} {
		if t != nil && t.Tuned != "" {
			lines = append(lines, fmt.Sprintf("On its pool %s is %s.", t.Policy, t.Tuned))
		}
	}
	if r.Policy != dqn && !r.needs.Choice {
		lines = append(lines, "No task has a choice of place, so every rule needs the same pool.")
	}
	if r.MissWeight > 0 {
		lines = append(lines, fmt.Sprintf("The policies take the target as every user's deadline, with a miss weight of %.4g, so they give up some mean response for it.", r.MissWeight))
	}
	if r.PricesAssumed && r.CoresOnly() {
		lines = append(lines, "No price is set, so a core is taken to cost 1 an hour; set pool.core_price.")
	} else if r.PricesAssumed {
		lines = append(lines, "No prices are set, so a core and a unit are taken to cost 1 an hour each; set pool.core_price and pool.bandwidth_price.")
	}
	if r.Trace {
		lines = append(lines, r.onTrace()...)
	}
	return lines
}

func (r *Result) onChosen(t *Trial) []string {
	const hour = 3600
	who, where := t.Policy, ""
	if t.Policy == dqn {
		who = "The agent"
	}
	if r.Copies > 1 {
		where = fmt.Sprintf(" at each of the %d copies of %s", r.Copies, r.Site)
	} else if r.Site != "" {
		where = " at " + r.Site
	}
	perUser := t.Cost / hour / cmp.Or(t.Rate, r.Rate)
	line := fmt.Sprintf("%s needs %s%s: %s an hour, or %s a user.", who, t.Pool, where, display.Figure(t.Cost), display.Figure(perUser))
	if t.Pool == (Pool{}) {
		line = fmt.Sprintf("%s needs nothing at %s: the other sites alone meet the target.", who, r.Site)
	}
	if t.Policy != dqn {
		return []string{line}
	}
	lines := []string{fmt.Sprintf("%s Its run is in %s.", line, r.Run)}
	if r.fixed != "" {
		lines = append(lines, r.versus(r.fixed, r.Fixed))
	}
	return append(lines, r.versus(r.scout, r.Adaptive))
}

// onTrace says why a pool's p95 in the table can be far within the target.
func (r *Result) onTrace() []string {
	lines := []string{
		"The pools were chosen on the trace's earlier part and confirmed on a replay of its later part.",
		fmt.Sprintf("The table is of the later part, whose rate is %s.", display.Figure(r.LaterRate)),
	}
	for _, t := range slices.Backward(r.Trials) {
		if r.Chosen != nil && t.Policy == r.Chosen.Policy && t.Pool == r.Chosen.Pool && t.Stage == Validation {
			return append(lines, fmt.Sprintf("On windows of the earlier part the chosen pool has a p95 of %s (%s).", display.Figure(t.P95), t.CI95))
		}
	}
	return lines
}

func (r *Result) versus(name string, rival *Trial) string {
	if rival == nil {
		return name + " meets the target on no pool that was tried."
	}
	if rival.Pool == (Pool{}) {
		return name + " meets the target on the other sites alone."
	}
	switch saving := 1 - r.Chosen.Cost/rival.Cost; {
	case saving > 1e-9:
		return fmt.Sprintf("That costs %s less than the %s that %s needs.", display.Percent(saving, 1), rival.Pool, name)
	case saving < -1e-9:
		return fmt.Sprintf("That costs %s more than the %s that %s needs, which is the cheaper choice.", display.Percent(-saving, 1), rival.Pool, name)
	}
	return fmt.Sprintf("That costs the same as the %s that %s needs.", rival.Pool, name)
}
