package env

import (
	"context"
	"maps"
	"slices"

	"github.com/allot-rl/allot/graphs/plan"
)

// Offloading returns the scenario in which a user who is sent to a site does run there:
// where the planner would keep all its tasks on the device, all that are not pinned go to
// the site. It has the same users, and no plan of it is better, so the bounds hold for it.
// If the planner uses every grant, it is sc itself.
func (sc *Scenario) Offloading(ctx context.Context) (*Scenario, error) {
	if sc.rules.tasks {
		return nil, errNoGrants
	}
	unused := func(cell plan.Cell) bool { return cell.HoldTime == 0 }
	hasUnused := func(t *plan.Table) bool { return slices.ContainsFunc(t.Cells, unused) }
	other := *sc
	other.tables = maps.Clone(sc.tables)
	for platform, tables := range sc.tables {
		if !slices.ContainsFunc(tables, hasUnused) {
			continue
		}
		planner := sc.settings.Planner()
		planner.Platform, planner.CacheDir = platform, sc.options.CacheDir
		planner.Platform.Placement = "edge"
		atSite, err := planner.Tables(ctx, sc.Library())
		if err != nil {
			return nil, err
		}
		for graph, table := range tables {
			atSite[graph].Local = table.Local
			for i, cell := range table.Cells {
				if !unused(cell) {
					atSite[graph].Cells[i] = cell
				}
			}
		}
		other.tables[platform], other.offloading = atSite, true
	}
	if !other.offloading {
		return sc, nil
	}
	other.profile(sc.Library())
	other.weigh()
	return &other, nil
}
