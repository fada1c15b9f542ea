package results

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/policies"
)

// Heading says what was scored.
func (r *Report) Heading() string {
	text := display.Count(r.Episodes, "episode") + " of " + display.Count(r.Users, "user")
	rate, load, capacity := r.Rate, float64(r.Load), r.Capacity
	if r.LaterRate > 0 {
		text += " from the later part of the trace,"
		rate, load, capacity = r.LaterRate, r.LaterLoad, cmp.Or(r.LaterCapacity, r.Capacity)
	}
	switch {
	case r.AtOnce:
		text += " all arriving at once"
	case capacity.Known():
		text += fmt.Sprintf(" at rate %s (load %.2f of capacity %s)", display.Figure(rate), load, display.Figure(float64(capacity)))
	default:
		text += " at rate " + display.Figure(rate)
	}
	if len(r.Graphs) > 0 {
		return fmt.Sprintf("On the %s held out of training: %s", display.Count(len(r.Graphs), "graph"), text)
	}
	if r.Scenario != "" {
		return r.Scenario + ": " + text
	}
	return text
}

// Table has a row for each policy, and one for each bound.
func (r *Report) Table() display.Table {
	type column struct {
		name string
		show bool
		cell func(Row) string
	}
	weighted := r.Weighted()
	pooled := slices.ContainsFunc(r.Policies, func(row Row) bool { return row.Seeds > 1 })
	othersRunLocally := slices.ContainsFunc(r.Policies, func(row Row) bool { return row.ownSettings() && row.LocalShare > 0 })
	interval := func(row Row) string { return r.interval(row).String() }
	columns := slices.DeleteFunc([]column{
		{"policy", true, Row.label},
		{"cost", weighted, func(row Row) string { return display.Figure(row.Cost) }},
		{"95% interval", r.MissWeight > 0, interval},
		{"over", r.MissWeight > 0 && pooled, Row.over},
		{"response", true, func(row Row) string { return display.Figure(row.Response) }},
		{"95% interval", r.MissWeight == 0, interval},
		{"over", r.MissWeight == 0 && pooled, Row.over},
		{"vs rival", r.Rival != "" && len(r.Policies) > 1, Row.versus},
		{"vs bound", r.Bound.Known() && !r.noBounds, func(row Row) string { return display.SignedPercent(float64(row.Gap)) }},
		{"vs hindsight", r.Hindsight > 0, func(row Row) string { return display.SignedPercent(float64(row.HindsightGap)) }},
		{"wait", true, func(row Row) string { return display.Figure(row.Wait) }},
		{"run time", true, func(row Row) string { return display.Figure(row.RunTime) }},
		{"p95", true, func(row Row) string { return display.Figure(row.P95) }},
		{"p99", true, func(row Row) string { return display.Figure(row.P99) }},
		{"energy", !r.NoDevice, func(row Row) string { return display.Figure(row.Energy) }},
		{"missed", r.hasDeadlines(), func(row Row) string { return display.Percent(float64(row.Missed), 1) }},
		{"local", r.MayRunLocally || othersRunLocally, func(row Row) string { return display.Percent(row.LocalShare, 1) }},
		{"cores", true, func(row Row) string { return display.Percent(row.CoreUse, 0) }},
		{"link", true, func(row Row) string { return display.Percent(row.BandwidthUse, 0) }},
	}, func(c column) bool { return !c.show })
	for _, m := range ownMetrics(r.Policies) {
		columns = append(columns, column{m.Name(), true, m.text})
	}

	t := display.Table{Rows: make([][]string, len(r.Policies))}
	for _, c := range columns {
		t.Header = append(t.Header, c.name)
		for i, row := range r.Policies {
			t.Rows[i] = append(t.Rows[i], c.cell(row))
		}
	}
	if r.Hindsight > 0 {
		t.Add("hindsight bound", display.Figure(r.HindsightBound()))
	}
	if !r.noBounds {
		t.Add("bound", display.Figure(float64(r.Bound)))
	}
	return t
}

// interval is the one that the table shows. Misses can outweigh the response by far,
// so with a miss weight it is the cost's.
func (r *Report) interval(row Row) Interval {
	if r.MissWeight > 0 {
		return row.CostCI95
	}
	return row.CI95
}

const unstableMark = " (unstable)"

func (row Row) label() string {
	if row.Unstable {
		return row.Name + unstableMark
	}
	return row.Name
}

// over says what the row's intervals are over.
func (row Row) over() string {
	if row.Seeds > 1 {
		return display.Count(row.Seeds, "seed")
	}
	return "episodes"
}

func (row Row) versus() string {
	if row.Versus == nil {
		return "rival"
	}
	return display.SignedPercent(float64(row.Versus.Ratio) - 1)
}

// String writes the interval of a time or a cost.
func (i Interval) String() string {
	switch {
	case i == nil:
		return "-"
	case i.tooWide():
		return "too wide to tell"
	}
	return display.Figure(i[0]) + " to " + display.Figure(i[1])
}

// SitesHeading says how to read the SiteTables.
func (r *Report) SitesHeading() string {
	return "Each site's share of the " + r.facts().Places + " (and the use of its cores, and of its link)"
}

// SiteTables have a row for each policy that offloads, and a few sites each. There
// are none for one site.
func (r *Report) SiteTables() (tables []display.Table) {
	const across = 5
	rows := slices.DeleteFunc(slices.Clone(r.Policies), func(row Row) bool { return row.Kind == policies.Local || len(row.Sites) < 2 })
	for i, row := range rows {
		for k, at := range row.Sites {
			if i == 0 && k%across == 0 {
				tables = append(tables, display.Table{Header: []string{"policy"}})
			}
			t := &tables[k/across]
			if i == 0 {
				t.Header = append(t.Header, at.Name)
			}
			if k%across == 0 {
				t.Add(row.Name)
			}
			t.Rows[i] = append(t.Rows[i], fmt.Sprintf("%s (%s, %s)", display.Percent(at.Share, 1), display.Percent(at.CoreUse, 0), display.Percent(at.BandwidthUse, 0)))
		}
	}
	return tables
}

// GrantTable lists a policy's most chosen grants.
func (row Row) GrantTable(most int) display.Table {
	t := display.Table{Header: []string{"grants of " + row.Name, "chosen", "share", "mean reward"}}
	for _, g := range row.Grants[:min(most, len(row.Grants))] {
		grant := display.Count(g.Cores, "core") + ", " + display.Count(g.Bandwidth, "unit")
		if g.Site != "" {
			grant += " at " + g.Site
		}
		t.Add(grant, strconv.Itoa(g.Count), display.Percent(g.Share, 1), display.Figure(g.Reward))
	}
	if rest := len(row.Grants) - most; rest > 0 {
		t.Add(fmt.Sprintf("%d more (--grants)", rest))
	}
	return t
}
