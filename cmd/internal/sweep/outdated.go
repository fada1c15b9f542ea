package sweep

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/allot-rl/allot/cmd/internal/console"
	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/graphs/format"
	"github.com/allot-rl/allot/graphs/plan"
)

// outdated is true of an evaluation from format 1 or 2 that may have a figure which this
// release gives another value: there a pinned graph could run locally, units limited an
// unlimited link, and random, round-robin and site:NAME left users on their devices.
func outdated(r *results.Report, f run.Folder) bool {
	if r.Model != "" {
		return false
	}
	has := func(prefix string) bool {
		return slices.ContainsFunc(r.Policies, func(row results.Row) bool { return strings.HasPrefix(row.Name, prefix) })
	}
	hadChoice := r.MayRunLocally || len(r.Policies[0].Sites) > 1
	if r.LinkSpeed == plan.Unlimited || has("site:") || has("round-robin") || has("random") && hadChoice {
		return true
	}
	if !r.MayRunLocally {
		return false
	}
	library, _ := format.Load([]string{filepath.Join(string(f), "library.json")}, nil)
	return slices.ContainsFunc(library, func(g *graphs.Graph) bool { return !g.CanRunLocally() })
}

// WarnIfOutdated is for whoever shows the stored figures, which stay as they were until
// the sweep's command scores the runs again.
func (s *Study) WarnIfOutdated(c *console.Console) {
	if slices.ContainsFunc(s.Done(), func(r Run) bool { return outdated(r.Report, r.Folder) }) {
		c.Warn("an earlier release made some of the stored scores, by rules that have since been corrected; " +
			"the sweep's command scores those runs again without training them")
	}
}
