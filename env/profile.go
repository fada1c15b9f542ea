package env

import (
	"math"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/graphs/plan"
)

// Profile is a graph with all that a policy needs to know of it. It is shared
// and must not be changed.
type Profile struct {
	Index int // in the scenario's library, or -1 for a graph from elsewhere
	Graph *graphs.Graph
	Table *plan.Table
	// Useful is the action mask, in the order of the actions: it leaves out a
	// grant when a smaller one costs no more and is held no longer.
	Useful []Choice
	// Deadline is the longest response that is in time, or 0 for none.
	Deadline float64

	modest Choice  // the cheapest grant that has half the gain of the fastest
	demand float64 // its share of the pool times its hold time
}

// Choice is a grant with its cell of the table.
type Choice struct {
	Grant
	Cost, HoldTime float64
}

// NewProfile profiles a graph that is not in the library. Its table must come
// from the planner of the scenario's settings.
func (sc *Scenario) NewProfile(g *graphs.Graph, table *plan.Table) *Profile {
	pool := sc.settings.Pool
	p := &Profile{Index: -1, Graph: g, Table: table, Useful: useful(pool, table), Deadline: g.Deadline}
	leastCost, leastRun := math.Inf(1), math.Inf(1)
	for _, cell := range table.Cells {
		leastCost, leastRun = min(leastCost, cell.Cost), min(leastRun, cell.RunTime)
	}
	if p.Deadline == 0 {
		p.Deadline = sc.settings.Objective.DeadlineFactor * leastRun
	}
	halfway := (table.Cells[0].Cost + leastCost) / 2
	p.demand = math.Inf(1)
	for _, c := range p.Useful {
		if demand := pool.share(c.Grant) * c.HoldTime; atMost(c.Cost, halfway) && !atMost(p.demand, demand) {
			p.modest, p.demand = c, demand
		}
	}
	return p
}

func useful(pool Pool, table *plan.Table) []Choice {
	var kept []Choice
grants:
	for action, cell := range table.Cells {
		g := pool.Grant(action)
		for i := len(kept) - 1; i >= 0; i-- {
			if k := kept[i]; k.Bandwidth <= g.Bandwidth && atMost(k.Cost, cell.Cost) && atMost(k.HoldTime, cell.HoldTime) {
				continue grants
			}
		}
		kept = append(kept, Choice{g, cell.Cost, cell.HoldTime})
	}
	return kept
}

// atMost compares times, of which those within a relative 1e-9 are equal.
func atMost(a, b float64) bool { return a <= b*(1+1e-9) }
