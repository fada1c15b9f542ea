package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/placement"
	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/internal/datafile"
)

// placementFlags give the places of tasks.
type placementFlags struct {
	file   string
	places []string
}

func (f *placementFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.file, "placement", "", "take the tasks' places from a CSV or JSON `FILE`")
	cmd.Flags().StringArrayVar(&f.places, "place", nil, "place one task, as `TASK=device|edge`, over the file (repeatable)")
}

func (f *placementFlags) given() bool { return f.file != "" || len(f.places) > 0 }

// pin returns a copy of g whose tasks are pinned where the flags place them.
func (f *placementFlags) pin(s streams, g *graphs.Graph) (*graphs.Graph, error) {
	placed := placement.New(g)
	pinned := *g
	pinned.Tasks = slices.Clone(g.Tasks)
	if f.file != "" {
		text, err := datafile.Read(f.file)
		if err != nil {
			return nil, err
		}
		if err := placed.Read(text); err != nil {
			return nil, fmt.Errorf("%s: %w", f.file, err)
		}
		placed.MoveTo(&pinned)
	}
	for _, text := range f.places {
		id, place, ok := cutLast(text, "=")
		if !ok {
			return nil, usagef("--place takes TASK=device or TASK=edge, not %q", text)
		}
		if err := placed.Set(id, place); err != nil {
			return nil, usagef("--place: %w", err)
		}
	}
	placed.MoveTo(&pinned)
	if free := slices.DeleteFunc(slices.Clone(pinned.Tasks), func(t graphs.Task) bool { return t.Pin != graphs.Anywhere }); len(free) > 0 {
		s.console.Notef("the placement leaves %s to the planner, such as %q", display.Count(len(free), "task"), free[0].ID)
	}
	return &pinned, nil
}

// cutLast is strings.Cut at the last separator, which a name may hold too.
func cutLast(text, separator string) (before, after string, found bool) {
	i := strings.LastIndex(text, separator)
	if i < 0 {
		return text, "", false
	}
	return text[:i], text[i+len(separator):], true
}
