package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/allot-rl/allot/cmd/internal/experiment"
	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/cmd/internal/sweep"
	"github.com/allot-rl/allot/plots"
)

// Begun lists the runs of a study that have a training log, grouped by cell.
func Begun(study *sweep.Study) (runs []Trained) {
	for _, c := range study.Cells {
		for _, r := range c.Runs {
			if r.Folder.Exists() && r.Folder.HasCurve() {
				runs = append(runs, Trained{r.Folder, c.Label})
			}
		}
	}
	return runs
}

// ofStudy is st with the study's rivals, unless it names its baselines.
func (st Style) ofStudy(study *sweep.Study) Style {
	if st.Baselines == nil {
		st.Baselines = study.Rivals()
	}
	return st
}

// AgainstSetting draws a study's results against one of its keys, with a line for each
// variant and a panel for each choice of the other keys. For the key "" each cell is a category.
func (st Style) AgainstSetting(study *sweep.Study, key string) (*plots.Figure, error) {
	st = st.ofStudy(study)
	lines, reports := st.sweptLines(study, key)
	if reports == nil {
		return nil, sweep.ErrNothingDone
	}
	if key == "arrivals.load" && study.TellsLoad() {
		st.Options.X.Label = cmp.Or(st.Options.X.Label, "load (share of the base's capacity)")
	} else if key == "arrivals.load" {
		st.Options.X.Label = cmp.Or(st.Options.X.Label, loadLabel)
	}
	if k := slices.Index(study.Keys, key); k >= 0 {
		st.Options.X.Ticks = sweptTicks(study, k, st.Options.X.Ticks)
	}
	return st.lines(lines, reports)
}

// sweptTicks puts a tick at each value of a key, if the user has labelled any or the spec gives units.
func sweptTicks(study *sweep.Study, key int, chosen map[string]string) map[string]string {
	ticks, units := map[string]string{}, false
	maps.Copy(ticks, chosen)
	for _, c := range study.Cells {
		value, shown := c.Values[key], c.Shown[key]
		delete(ticks, shown)
		ticks[value], units = cmp.Or(chosen[shown], chosen[value], shown), units || shown != value
	}
	if chosen == nil && !units {
		return nil
	}
	return ticks
}

func (st Style) sweptLines(study *sweep.Study, key string) (s plots.Sweep, reports []*results.Report) {
	s.XLabel = cmp.Or(key, "cell")
	k := slices.Index(study.Keys, key)
	if k < 0 {
		for _, c := range study.Cells {
			s.Categories = append(s.Categories, c.Label)
		}
	} else if values := study.Values(k); key == sweep.VariantKey || slices.ContainsFunc(values, func(v string) bool { return math.IsNaN(number(v)) }) {
		s.Categories = values
	}
	panels := study.Labels(func(other string) bool { return k >= 0 && other != key })
	tellsLoad := study.TellsLoad()
	add := func(i int, c sweep.Cell) {
		if len(c.Done()) == 0 {
			return
		}
		c.Agent = cmp.Or(c.Variant, policies.DQN)
		r := sweep.Scenario{Cells: []sweep.Cell{c}}.Report()
		at := plots.Point{Panel: panels[i], X: float64(i)}
		if k >= 0 && s.Categories == nil {
			at.X = number(c.Values[k])
		} else if k >= 0 {
			at.X = float64(slices.Index(s.Categories, c.Values[k]))
		}
		if tellsLoad {
			at.Load = float64(r.Load)
		}
		st.addPoints(&s, at, r)
		reports = append(reports, r)
	}
	// Saved scores come after all variants, which so keep their order and their colours.
	for i, c := range study.Cells {
		c.Saved = nil
		add(i, c)
	}
	for i, c := range study.Cells {
		if len(c.Saved) > 0 {
			add(i, c)
		}
	}
	return s, reports
}

// number is NaN for a value that is no finite number.
func number(text string) float64 {
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsInf(x, 0) {
		return math.NaN()
	}
	return x
}

// SweptEnergy draws a study whose scenarios differ in the energy weight alone.
func (st Style) SweptEnergy(study *sweep.Study) (*plots.Figure, error) {
	others := study.Labels(func(key string) bool { return key != experiment.EnergyKey })
	if !slices.Contains(study.Varied(), experiment.EnergyKey) || slices.Max(others) != "" {
		return nil, fmt.Errorf("response against energy needs a sweep over %s and nothing else but variants of the agent", experiment.EnergyKey)
	}
	across, err := study.Across("")
	if err != nil {
		return nil, err
	}
	return st.ofStudy(study).energy(across.Reports)
}
