package report

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/allot-rl/allot/agent"
	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/cmd/internal/settings"
	"github.com/allot-rl/allot/plots"
)

// Trained is a run, and the name of its group if it has one already.
type Trained struct {
	Folder run.Folder
	Group  string
}

// Curves draws the runs' training. Those that differ only in their seed become a
// mean with a band, unless Singly is set. The baselines' levels hold for one
// scenario only, so they are drawn only if all runs share it, which shared reports.
func (st Style) Curves(runs []Trained) (_ *plots.Figure, shared bool, _ error) {
	var logs [][]agent.Metrics
	var recipes []settings.Settings
	var members []run.Member
	var levels []run.Level
	shared = true
	for _, r := range runs {
		recipe, err := r.Folder.Configuration()
		if err != nil {
			return nil, false, err
		}
		log, err := r.Folder.Metrics()
		if err != nil {
			return nil, false, err
		}
		known, err := r.Folder.Levels()
		if err != nil {
			return nil, false, err
		}
		if len(known) > len(levels) { // a run that was cut off early knows fewer
			levels = known
		}
		logs, recipes = append(logs, log), append(recipes, recipe)
		members = append(members, run.Member{Folder: r.Folder, Label: r.Group, Configuration: recipe})
		shared = shared && sameValidation(recipes[0], recipe)
	}
	if !shared {
		levels = nil
	}
	if err := st.checkLevels(levels); err != nil {
		return nil, false, err
	}
	t, groups := st.newTraining(levels, recipes...), run.Groups(members)
	for i, r := range runs {
		if st.Singly {
			groups[i] = ""
		}
		t.add(string(r.Folder), groups[i], logs[i])
	}
	figure, err := plots.Curves(t.Training)
	return figure, shared, err
}

// checkLevels refuses a baseline that is asked for, but that training did not validate.
func (st Style) checkLevels(levels []run.Level) error {
	names := []string{"none"}
	for i, l := range levels {
		names = append(names[:i], l.Name)
	}
	for _, name := range st.Baselines {
		if !slices.Contains(names, name) {
			return fmt.Errorf("the curves have no level of %q; on the users that all runs share they have %s", name, strings.Join(names, ", "))
		}
	}
	return nil
}

// SaveCurves is the [run.DrawCurves] of all commands.
func SaveCurves(path string, s settings.Settings, log []agent.Metrics, levels []run.Level) error {
	t := Style{}.newTraining(levels, s)
	t.add(policies.DQN, "", log)
	figure, err := plots.Curves(t.Training)
	if err != nil {
		return err
	}
	return figure.Save(path)
}

// training is the data of curves. Misses can outweigh the response by far, so with a
// miss weight the cost is drawn in its place.
type training struct{ plots.Training }

func (st Style) newTraining(levels []run.Level, recipes ...settings.Settings) (t training) {
	t.TimeUnit, t.Panels, t.Options = st.TimeUnit, st.Panels, st.Options
	t.ByCost = slices.ContainsFunc(recipes, func(s settings.Settings) bool { return s.Env.Objective.MissWeight > 0 })
	for _, l := range levels {
		if l.Name != "bound" && !st.shows(l.Name) {
			continue
		}
		if objective := t.objective(float64(l.Response), float64(l.Cost)); results.Number(objective).Known() {
			t.Response = append(t.Response, plots.Level{Name: l.Name, Value: objective})
		}
		if l.Wait.Known() {
			t.Wait = append(t.Wait, plots.Level{Name: l.Name, Value: float64(l.Wait)})
		}
	}
	return t
}

func (t *training) objective(response, cost float64) float64 {
	if t.ByCost {
		return cost
	}
	return response
}

func (t *training) add(name, group string, log []agent.Metrics) {
	r := plots.Run{Name: name, Group: group}
	for _, m := range log {
		r.Steps = append(r.Steps, float64(m.Step))
		r.Response, r.Wait = append(r.Response, t.objective(m.Response, m.Cost)), append(r.Wait, m.Wait)
		r.Return, r.Loss = append(r.Return, m.Return), append(r.Loss, m.Loss)
		r.Exploration = append(r.Exploration, m.Exploration)
	}
	t.Runs = append(t.Runs, r)
}

// sameValidation reports whether two runs were validated on the same users, and
// so have the same levels.
func sameValidation(a, b settings.Settings) bool {
	a.Env.Episode.MaxQueue = b.Env.Episode.MaxQueue // ends training episodes only
	return reflect.DeepEqual(a.Env, b.Env) && a.Holdout == b.Holdout &&
		a.Agent.Train.ValidationEpisodes == b.Agent.Train.ValidationEpisodes
}
