package results

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/model"
	"github.com/allot-rl/allot/cmd/internal/policies"
)

// This file has all the sentences that judge a policy.

// Weighted reports whether a cost is more than a response.
func (r *Report) Weighted() bool { return r.EnergyWeight > 0 || r.MissWeight > 0 }

// Objective names what policies are judged by.
func (r *Report) Objective() string {
	if r.Weighted() {
		return "mean cost"
	}
	return "mean response"
}

// Findings says in sentences what the table shows.
func (r *Report) Findings() []string { return slices.Concat(r.verdicts(), r.inHindsight(), r.Notes()) }

// Headline is what a reader must know of a report that has an agent.
func (r *Report) Headline() []string {
	return slices.Concat(introduced(r.verdicts()), r.inHindsight(), r.standing())
}

// verdicts sets each agent against the rival.
func (r *Report) verdicts() (lines []string) {
	for _, row := range r.Agents() {
		if row.Versus != nil {
			lines = append(lines, r.verdict(row))
		}
	}
	return lines
}

func (r *Report) verdict(row Row) string {
	d, rival := row.Versus, r.Find(r.Rival).Cost
	joint := "than"
	if d.Verdict == undecided {
		joint = "from"
	}
	difference := func(x float64) string { return display.SignedPercent(x / rival) }
	if rival == 0 { // there is no share of nothing
		difference = func(x float64) string { return fmt.Sprintf("%+.4g", x) }
	}
	const negligible = 0.00005 // a share that would read as 0.00%
	interval := "one episode gives no interval"
	switch {
	case math.Abs(d.Mean) <= roundingError*rival && (d.CI95 == nil || d.CI95[1] <= roundingError*rival):
		return fmt.Sprintf("%s has the same %s as %s on the same users.", row.Name, r.Objective(), r.Rival)
	case joint == "than" && math.Abs(d.Mean) < negligible*rival:
		return fmt.Sprintf("%s is as good as %s for any use: its %s differs by under 0.01%% on the same users.", row.Name, r.Rival, r.Objective())
	case d.CI95 != nil && rival > 0 && d.CI95[0] <= -rival: // no cost falls by more than all of it
		interval = "the episodes differ too much for an interval"
		if row.Seeds > 1 {
			interval = "the seeds or " + interval
		}
	case d.CI95 != nil:
		interval = fmt.Sprintf("95%% interval %s to %s", difference(d.CI95[0]), difference(d.CI95[1]))
		if row.Seeds > 1 {
			interval += ", over " + row.over() + " and the episodes"
		}
	}
	return fmt.Sprintf("%s is %s %s %s: %s %s on the same users (%s).",
		row.Name, d.Verdict, joint, r.Rival, r.Objective(), difference(d.Mean), interval)
}

// inHindsight says how near the best possible the agent is: of several seeds the median
// one, as the best would flatter them, of several configurations the best, and without any
// agent the best baseline.
func (r *Report) inHindsight() []string {
	var who string
	var cost float64
	switch agents := r.Agents(); {
	case r.Hindsight > 0 && r.Spread != nil:
		who, cost = "the median agent", r.Spread.Median
	case r.Hindsight > 0 && len(agents) > 0:
		best := slices.MinFunc(agents, func(a, b Row) int { return cmp.Compare(a.Cost, b.Cost) })
		who, cost = best.Name, best.Cost
	case r.Hindsight > 0 && r.Rival != "":
		who, cost = r.Rival, r.Find(r.Rival).Cost
	default:
		return nil
	}
	if room := 1 - r.HindsightBound()/cost; room > roundingError {
		// Rounded up, so that the sentence stays true.
		return []string{fmt.Sprintf(noPolicy+" could have done more than %s better than %s on these users.",
			display.Percent(math.Ceil(1000*room)/1000, 1), who)}
	}
	return []string{fmt.Sprintf(noPolicy+" could have done better than %s on these users.", who)}
}

// noPolicy begins every claim of the hindsight bound. Sharing cores task by task can get below it.
const noPolicy = "No policy that reserves one grant for each user, even one that knows the future,"

// Legend says what the bounds of many scenarios mean, and what their policies decide.
func Legend(reports ...*Report) (lines []string) {
	for _, r := range reports {
		bound := r.facts().BoundLegend
		if r.Hindsight > 0 {
			bound = noPolicy + " could have got below the hindsight bound on these users."
		}
		for _, line := range []string{bound, r.facts().Credit} {
			if line != "" && !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// standing sets the agents against the bound, and says which fall behind. Of
// several it gives the median, as the best would flatter them.
func (r *Report) standing() []string {
	var text string
	var unstable []string
	rows := r.Agents()
	if len(rows) == 0 && r.Rival != "" {
		rows = []Row{*r.Find(r.Rival)}
	}
	for i, row := range rows {
		if i == 0 {
			text = fmt.Sprintf("The %s of %s is %s", r.Objective(), row.Name, display.Figure(row.Cost))
		} else {
			text += fmt.Sprintf(", of %s %s", row.Name, display.Figure(row.Cost))
		}
		if row.Unstable {
			unstable = append(unstable, row.Name+" is unstable: it does not keep up with the arrivals.")
		}
	}
	if r.Spread != nil {
		text = fmt.Sprintf("The median agent has a %s of %s", r.Objective(), display.Figure(r.Spread.Median))
	}
	if r.Bound.Known() {
		text += fmt.Sprintf("; %s %s", r.facts().BoundClaim, display.Figure(float64(r.Bound)))
	}
	return append([]string{text + "."}, unstable...)
}

// Notes are the findings that are no verdict on an agent.
func (r *Report) Notes() (lines []string) {
	say := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	anyRow := func(holds func(Row) bool) bool { return slices.ContainsFunc(r.Policies, holds) }
	if s := r.Spread; s != nil {
		say("Over the %d agents the %s has median %s, best %s, worst %s and deviation %s.",
			s.Runs, r.Objective(), display.Figure(s.Median), display.Figure(s.Best), display.Figure(s.Worst), display.Figure(s.Deviation))
	}
	for _, row := range r.Policies {
		asGood := func(other Row) bool { return other.Name != row.Name && other.Cost <= row.Cost }
		switch {
		case row.Kind == policies.Local && !r.NoDevice && len(r.Policies) > 1 && !anyRow(asGood):
			say("%s, which offloads nothing, has the least %s of all.", row.Name, r.Objective())
		case row.Kind == policies.Reference && policies.Note(row.Name) != "":
			say("%s %s", row.Name, policies.Note(row.Name))
		case row.ownSettings():
			say("%s meets the same users at the same rate under other settings, so the bounds do not hold for it and it is never the rival.", row.Name)
		}
	}
	if row := r.Find(model.BestFixed); row != nil {
		say("%s is %s.", row.Name, row.Tuned)
	}
	if r.MissWeight > 0 {
		say("A user who misses its deadline adds %g to its cost.", r.MissWeight)
	}
	if anyRow(func(row Row) bool { return row.Unstable }) {
		say("An unstable policy does not keep up, so its figures grow with the length of an episode.")
	}
	if anyRow(func(row Row) bool { return row.Seeds > 1 }) {
		say("A row of several seeds is their mean. All met the same users, so its interval shows the luck of training alone.")
	}
	if anyRow(func(row Row) bool { return row.Seeds > 1 && r.interval(row).tooWide() }) {
		say("Where an interval over seeds is too wide to tell, train more seeds.")
	}
	if anyRow(func(row Row) bool { return row.Seeds < 2 && r.interval(row).tooWide() }) {
		say("Where an interval is too wide to tell, the episodes differ by more than their mean, so that mean says little; score more episodes.")
	}
	if credit := r.facts().Credit; credit != "" {
		say("%s", credit)
	}
	if !r.Bound.Known() && !r.noBounds {
		say("There is no bound above capacity in the long run.")
	}
	if !r.noBounds && anyRow(func(row Row) bool { return r.bounded(row) && row.Gap < -roundingError }) {
		say("The fluid bound is on the long-run mean; few or short episodes can fall below it.")
	}
	if r.HindsightBound() < float64(r.Bound) {
		say("The hindsight bound is for these users and the fluid bound for the long run, so either can be the higher one.")
	}
	if r.PoolCost > 0 {
		say("The pool costs %s an hour, or %s a user.", display.Figure(r.PoolCost), display.Figure(r.CostPerUser))
	}
	return lines
}

// ownSettings is true of a baseline that plays another scenario by NAME@KEY=VALUE.
func (row Row) ownSettings() bool {
	return row.Kind == policies.Reference && policies.Changed(row.Name)
}

// bounded reports whether a row keeps to the scenario's rules, so that its bounds hold for it.
func (r *Report) bounded(row Row) bool {
	return row.Kind != policies.Reference && (row.Kind != policies.Local || r.MayRunLocally)
}

// Shortfall says by how much an agent's cost on validation is above a rival's, or is "".
func Shortfall(cost float64, rival string, rivalCost float64) string {
	if !(cost > rivalCost*(1+roundingError)) {
		return ""
	}
	share := display.Percent(cost/rivalCost-1, 2)
	if cost < rivalCost*1.0001 {
		share = "under 0.01%"
	}
	return fmt.Sprintf("validates %s worse than %s (%s against %s)", share, rival, display.Figure(cost), display.Figure(rivalCost))
}

// Room says what there is to gain, from a rival's cost down to the bound.
func Room(rival string, cost float64, bound Number) string {
	from, to := rival+" at "+display.Figure(cost), display.Figure(float64(bound))
	switch room := 1 - float64(bound)/cost; {
	case !bound.Known():
		return fmt.Sprintf("%s is at %s; there is no bound above capacity", rival, display.Figure(cost))
	case room > 0.01:
		return fmt.Sprintf("room to gain: %s, from %s down to the bound at %s", display.Percent(room, 1), from, to)
	}
	// A short sample can be below the bound.
	return fmt.Sprintf("little room to gain: %s is within 1%% of the bound at %s, or on this sample below it", from, to)
}

// Starred writes a cost in a table that has no room for the word unstable.
func Starred(cost float64, unstable bool) string {
	if unstable {
		return "*" + display.Figure(cost)
	}
	return display.Figure(cost)
}

// StarLegend says what Starred means.
const StarLegend = "* is unstable: it does not keep up, so its figure grows with the length of an episode."

// A table or figure that has no room for a sentence marks a baseline under other settings so.
const (
	OtherRulesMark   = "‡"
	OtherRulesLegend = OtherRulesMark + " has other settings, so no bound holds for it"
)
