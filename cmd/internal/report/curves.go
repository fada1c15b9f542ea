package report

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/allot-rl/allot/agent"
	"github.com/allot-rl/allot/cmd/internal/policies"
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
	t := st.training(levels, recipes...)
	t.AllOnScale = slices.ContainsFunc(runs, func(r Trained) bool { return r.Group != "" }) // the spec asked for each
	for i, group := range run.Groups(members) {
		if st.Singly {
			group = ""
		}
		t.Runs = append(t.Runs, plots.Run{Name: string(runs[i].Folder), Group: group, Log: validations(logs[i], t.ByCost)})
	}
	figure, err := plots.Curves(t)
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
	t := Style{}.training(levels, s)
	t.Runs = []plots.Run{{Name: policies.DQN, Log: validations(log, t.ByCost)}}
	figure, err := plots.Curves(t)
	if err != nil {
		return err
	}
	return figure.Save(path)
}

// training is the data of curves, without the runs. Misses can outweigh the response by far,
// so with a miss weight the cost is drawn in its place.
func (st Style) training(levels []run.Level, recipes ...settings.Settings) plots.Training {
	t := plots.Training{TimeUnit: st.TimeUnit, Panels: st.Panels, Options: st.Options}
	t.ByCost = slices.ContainsFunc(recipes, func(s settings.Settings) bool { return s.Env.Objective.MissWeight > 0 })
	for _, l := range levels {
		if l.Name == "bound" && st.NoBounds || l.Name != "bound" && !st.shows(l.Name) {
			continue
		}
		if t.ByCost {
			l.Response = l.Cost
		}
		if l.Response.Known() {
			t.Response = append(t.Response, plots.Level{Name: l.Name, Value: float64(l.Response)})
		}
		if l.Wait.Known() {
			t.Wait = append(t.Wait, plots.Level{Name: l.Name, Value: float64(l.Wait)})
		}
	}
	return t
}

func validations(log []agent.Metrics, byCost bool) (rows []plots.Validation) {
	for _, m := range log {
		if byCost {
			m.Response = m.Cost
		}
		rows = append(rows, plots.Validation{
			Step: float64(m.Step), Response: m.Response, Wait: m.Wait, Return: m.Return, Loss: m.Loss, Exploration: m.Exploration,
		})
	}
	return rows
}

// sameValidation reports whether two runs were validated on the same users, and
// so have the same levels.
func sameValidation(a, b settings.Settings) bool {
	a.Env.Episode.MaxQueue = b.Env.Episode.MaxQueue // ends training episodes only
	return reflect.DeepEqual(a.Env, b.Env) && a.Holdout == b.Holdout &&
		a.Agent.Train.ValidationEpisodes == b.Agent.Train.ValidationEpisodes
}
