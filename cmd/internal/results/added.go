package results

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/allot-rl/allot/cmd/internal/policies"
)

// Add puts agents that were scored elsewhere, on the same users, after the report's own.
func (r *Report) Add(rows []Row, sites int) error {
	var taken []string
	for _, row := range r.Policies {
		taken = append(taken, row.Name, row.Group)
	}
	if err := CheckAdded(rows, taken, sites); err != nil {
		return err
	}
	r.Policies = slices.Insert(r.Policies, len(r.Agents()), rows...)
	r.judge()
	return nil
}

// CheckAdded refuses saved rows that have a name which is taken, or that are not of so
// many sites. 0 sites stand for a number that is not known.
func CheckAdded(rows []Row, taken []string, sites int) error {
	for _, row := range rows {
		switch name := cmp.Or(row.Group, row.Name); {
		case slices.Contains(taken, name) || policies.Reserved(name):
			return fmt.Errorf("a saved score has an agent called %q, which is the name of another policy; save it under a name of its own", name)
		case sites > 0 && len(row.Sites) != sites:
			return fmt.Errorf("the saved score of %q is damaged: it has figures for %d of the scenario's %d sites", name, len(row.Sites), sites)
		}
	}
	return nil
}
