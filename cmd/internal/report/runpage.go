package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/allot-rl/allot/agent"
	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/experiment"
	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/env/tasks"
	"github.com/allot-rl/allot/internal/cache"
	"github.com/allot-rl/allot/plots"
)

// Extras are the choices in the report of runs.
type Extras struct {
	Loads, EnergyWeights []float64    // each adds a figure, unless it is empty
	Graph                *env.Profile // whose table and plan are shown; nil for one of middling size
}

// OfRuns scores an experiment, and makes its page.
func OfRuns(ctx context.Context, e experiment.Experiment, x Extras) (*Page, error) {
	scores, err := e.Score(ctx)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, source := range e.Sources {
		paths = append(paths, source.Path)
	}
	for _, saved := range e.Saved {
		paths = append(paths, saved.Path)
	}
	if paths == nil {
		paths = []string{"the baselines"}
	}
	title, st := paths[0], Style{Baselines: e.Baselines}
	if n := len(paths); n > 1 {
		title += " and " + display.Count(n-1, "more run")
	}
	p := newPage(title, scores.Shown(false))
	var runs []Trained
	for _, source := range e.Sources {
		if text := source.Folder.Unfinished(); text != "" {
			p.Verdict = append(p.Verdict, "The run "+text)
		}
		if source.Folder != "" {
			runs = append(runs, Trained{source.Folder, source.Label})
		}
	}
	p.Settings = listSettings(e.Setup.Settings, nil)
	p.SettingsNote = fmt.Sprintf("Of %s, as scored here with users of seed %d.", paths[0], e.Seed)

	p.figure("compare", "Policies side by side",
		barsCaption)(st.Compare(scores))
	p.figure("distribution", "Response times", "All users of all episodes, and the slow tail on a logarithmic scale.")(st.Distribution(scores))
	if len(x.Loads) > 0 {
		p.figure("load", "Against load", "The baselines are tuned for each load. Agents are not trained again.")(st.AgainstLoad(ctx, x.Loads, e))
	}
	if len(x.EnergyWeights) > 0 && p.err == nil {
		p.figure("energy", "Response against energy", "Plans and baselines follow each weight, at one arrival rate. Agents are not trained again.")(
			st.AgainstEnergy(ctx, e, x.EnergyWeights))
	}
	shows := func(kind string) bool { return slices.Contains(e.Setup.Model().Facts().Figures, kind) }
	if p.err == nil && shows("tasks") && (len(e.Sources) > 0 || scores.Rival != "") {
		shown := e
		shown.Baselines = nil
		if len(e.Sources) == 0 {
			shown.Baselines = []string{scores.Rival}
		}
		log, err := shown.LogTasks(ctx, 0)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(log.Records, func(r tasks.Record) bool { return r.End > r.Start }) {
			p.figure("tasks", "Tasks and transfers", "A stretch of the first episode under "+log.Policy+". Each user has a colour, and colours repeat. A box with room has the user's number.")(st.Tasks(log, Busiest()))
		}
	}
	if p.err != nil || len(e.Sources) == 0 {
		return p, p.err
	}
	p.addCurves(runs)
	if shows("learned") {
		err = p.addAgent(ctx, e, cmp.Or(x.Graph, middling(e.Setup.Scenario)))
	}
	return p, cmp.Or(err, p.err)
}

const barsCaption = "All policies meet the same users, so their differences are surer than the intervals over the episodes suggest."

// newPage starts with the verdict and the tables of a comparison.
func newPage(title string, r *results.Report) *Page {
	p := &Page{Title: title, Verdict: r.Headline()}
	p.addScores(r, r.Notes())
	if r.Holdout != nil {
		p.addScores(r.Holdout, r.Holdout.Findings())
	}
	return p
}

func (p *Page) addScores(r *results.Report, notes []string) {
	p.Tables = append(p.Tables, Table{r.Table(), r.Heading(), notes})
	for _, sites := range r.SiteTables() {
		p.Tables = append(p.Tables, Table{Table: sites, Heading: r.SitesHeading()})
	}
}

func (p *Page) addCurves(runs []Trained) {
	if len(runs) == 0 {
		return
	}
	figure, shared, err := Style{}.Curves(runs)
	caption := "Validation has users of its own, so its figures differ from the table's."
	if !shared {
		caption += " The runs have different scenarios, so no baselines are drawn."
	}
	p.figure("curves", "Training", caption)(figure, err)
}

// addAgent adds the figures of the first agent at work.
func (p *Page) addAgent(ctx context.Context, e experiment.Experiment, example *env.Profile) error {
	policy, err := e.Agent()
	if err != nil {
		return err
	}
	e.Baselines = nil
	episode, err := e.Play(ctx, 0)
	if err != nil {
		return err
	}
	sc, name := e.Setup.Scenario, episode.Policy
	p.figure("learned", "What "+name+" learned", "Its choice for one user, when users have come evenly and what is out of the pool comes back evenly.")(
		Learned(sc, policy, nil))
	if prices, err := (Style{}).Prices(e, 0); !errors.Is(err, experiment.ErrNoPrices) {
		p.figure("prices", "Prices against future time",
			"What "+name+" charges for holding the pool at each time from now, as a mean over its decisions in the first episode. Prices are learned, and can fall below 0.")(prices, err)
	}
	p.figure("episode", "One episode", "The queue and the pool in the first episode of the evaluation.")(Style{}.Timeline(episode))
	p.figure("calendar", "A stretch of the calendar", "Who holds what and when, around that episode's longest wait. Users are numbered as they arrived.")(
		Style{}.Calendar(episode, Busiest()))
	return p.addGraph(ctx, sc, name, policy, example)
}

// addGraph adds a graph's table, and its plan on what the agent gives it in an idle pool.
func (p *Page) addGraph(ctx context.Context, sc *env.Scenario, name string, policy *agent.Policy, graph *env.Profile) error {
	pool := sc.Pool()
	state := experiment.Situation{Graph: graph, Free: env.Grant{Cores: pool.Cores, Bandwidth: pool.Bandwidth}}.State(sc)
	option, user, title := policy.Decide(state), state.Head(), graph.Graph.Name
	site := max(option.Site, 0)
	if sites := sc.Sites(); len(sites) > 1 {
		title += " at " + sites[site].Name
	}
	p.figure("table", "One graph's table", "What each grant gives the user, and how long it is out of the pool.")(HeatMap(title, user.At(site).Table))
	caption := "The same graph, on what " + name + " grants when the pool is free and nobody else waits."
	if option.Local() {
		option.Grant, caption = env.Grant{Cores: 1, Bandwidth: 1}, "The same graph on the smallest grant. Even when the pool is free, "+name+" runs it locally."
	}
	planner := sc.Planner(user, site)
	planner.CacheDir = cache.Dir()
	plans, err := planner.Plans(ctx, graph.Graph)
	if err != nil {
		return err
	}
	p.figure("plan", "One plan", caption)(plots.Gantt(PlanChart(title, option.Grant, plans.At(option.Cores, option.Bandwidth))))
	return nil
}

// middling is the graph with the median number of tasks.
func middling(sc *env.Scenario) *env.Profile {
	bySize := slices.SortedStableFunc(slices.Values(sc.Profiles()), func(a, b *env.Profile) int { return len(a.Graph.Tasks) - len(b.Graph.Tasks) })
	return bySize[len(bySize)/2]
}
