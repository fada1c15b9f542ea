package sweep

import (
	"context"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/allot-rl/allot/cmd/internal/console"
	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/cmd/internal/settings"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/internal/fields"
)

// A load, an auto link and a deadline factor come to other numbers in every scenario. A cell
// takes those numbers from the base, so that it differs from the others in what is swept alone.

// The values of the spec's key derive.
const (
	fromBase   = "base"
	inEachCell = "cell"
)

// baseFor fits the spec's base to one of its cells. It is nil if the cell has nothing to take from it.
func baseFor(cell, base settings.Settings) *settings.Settings {
	own, a := cell.Env, &base.Env.Arrivals
	byLoad := own.Arrivals.Rate == env.Range{} && own.Arrivals.Load != env.Range{}
	if !byLoad && own.Platform.LinkSpeed != 0 && !hasOpenDeadlines(own) {
		return nil
	}
	// Graphs have units of their own, of which the generated ones say nothing.
	if len(base.Env.Graphs) == 0 && len(own.Graphs) > 0 {
		takeGraphs(&base.Env, own)
	}
	a.Rate, a.Load = own.Arrivals.Rate, own.Arrivals.Load
	base.Env.Episode.MaxQueue = own.Episode.MaxQueue // a setting of the agent's training
	if reflect.DeepEqual(base.Env, own) {
		return nil
	}
	if a.Process == "trace" && a.Trace == "" {
		a.Process = "poisson"
	}
	if !byLoad {
		a.Rate = env.Exactly(1) // the link and the deadlines are the same at any
	}
	// Nothing else has a part in what is lent.
	lender := settings.Default()
	lender.Env = base.Env
	return &lender
}

func hasOpenDeadlines(s env.Settings) bool {
	return s.Objective.DeadlineFactor > 0 && s.Objective.BestRunTimes == nil
}

// takeGraphs gives s the graphs of other settings, and the way to read them.
func takeGraphs(s *env.Settings, other env.Settings) {
	s.Graphs, s.GraphsSeed, s.Objective.BestRunTimes = other.Graphs, other.GraphsSeed, nil
	theirs := fieldsOf(&other)
	for i, f := range fieldsOf(s) {
		if f.Has("reader") && !strings.HasPrefix(f.Key, "arrivals.") {
			f.Value.Set(theirs[i].Value)
		}
	}
}

func fieldsOf(s *env.Settings) []fields.Field { return fields.Of(reflect.ValueOf(s).Elem()) }

// derived is the cell's settings with what they take from the base.
func (c *cell) derived(ctx context.Context) (env.Settings, error) {
	s := c.settings.Env
	if c.base == nil {
		return s, nil
	}
	silent := console.New(io.Discard) // nobody plays the base, so its warnings would mislead
	base, err := run.Prepare(ctx, *c.base, silent)
	if err != nil {
		return s, ofBase(err)
	}
	s = base.Whole.Lend(s)
	if !hasOpenDeadlines(s) {
		return s, nil
	}
	// The cell has other graphs. Their deadlines are those on the base's platform.
	other := base.Settings
	takeGraphs(&other.Env, s)
	other.Env.Arrivals.Process = "poisson" // the base's trace may name the base's graphs
	base, err = run.Prepare(ctx, other, silent)
	if err != nil {
		return s, ofBase(err)
	}
	return base.Whole.Lend(s), nil
}

func ofBase(err error) error {
	return fmt.Errorf("in the base, which gives all cells their rate, link and deadlines unless the spec says derive: %s: %w", inEachCell, err)
}

// baseValues has the base's value of each setting in which it differs from the cell, but for the
// traffic and the paths. It is nil if the cell takes nothing from the base.
func (c *cell) baseValues() map[string]string {
	if c.base == nil {
		return nil
	}
	values, own := map[string]string{}, fieldsOf(&c.settings.Env)
	for i, f := range fieldsOf(&c.base.Env) {
		if f.String() != own[i].String() && !f.Has("path") && f.Key != "arrivals.rate" {
			values[f.Key] = f.String()
		}
	}
	return values
}

// BaseNote says where the cells' traffic comes from, since the base may leave a swept setting at
// a default that its writer never thought of. It is "" if there is nothing to say.
func (s *Spec) BaseNote() string {
	values := map[string]bool{}
	for i := range s.cells {
		for key, value := range s.cells[i].baseValues() {
			values[key+" "+value] = true
		}
	}
	if len(values) == 0 {
		return ""
	}
	return "unless they are swept, the rate, the link and the deadlines are those of the base, which has " +
		strings.Join(slices.Sorted(maps.Keys(values)), ", ")
}
