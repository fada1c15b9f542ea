package sweep

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"reflect"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/env"
)

// Study is what a sweep has found so far.
type Study struct {
	Keys      []string // VariantKey if there are variants, then the swept settings in the spec's order
	Cells     []Cell
	Chosen    []string          // the spec's baselines, or nil for each scenario's usual ones
	Episodes  int               // of each evaluation
	ByVariant map[string]string // for each setting that variants give, its value in each

	strong []string // the strong rivals of all cells
}

// ErrNothingDone is the error for a sweep without any result to show.
var ErrNothingDone = errors.New("no run of the sweep has finished yet; allot sweep status shows how far it is")

// Cell is one choice of a variant and of the swept settings, with a run for each seed.
type Cell struct {
	Label   string
	Values  []string // by Keys
	Shown   []string // the same, with the units that the spec gave
	Runs    []Run
	Variant string        // or ""
	Agent   string        // what tells its agent from the others of its scenario
	Saved   []results.Row // see [Study.Add]
	Trains  bool          // false if it scores the baselines alone
	Command string        // what makes its agent, unless allot does

	peers              string // see [Spec.peers]
	validationEpisodes int
	askedLoad          float64 // its arrivals.load, or 0 if it has a rate
}

// Run is one seed of a cell.
type Run struct {
	Seed   uint64
	Folder run.Folder
	// Report is the run's evaluation, with the baselines and, unless it has no steps, the row "dqn"; nil until
	// it is done, and if the folder has changed since. It has what eval --json prints,
	// so no Score and no Responses.
	Report *results.Report
	// Validation is the mean cost at which the evaluated weights validated.
	Validation float64

	failed bool
}

// outcome is a finished run's file.
type outcome struct {
	Seconds float64         `json:"seconds"` // of the attempt that finished it
	Report  *results.Report `json:"report"`

	// Runs of earlier versions lack these.
	Weights    string         `json:"weights_sha256"` // of those that were evaluated
	Validation results.Number `json:"validation_cost"`
	Baselines  []string       `json:"baselines"` // as the spec chose them

	Score string `json:"score_sha256,omitempty"` // of the file that a command left
}

// outcome is empty for a run that is not done, or was scored beside other baselines than
// the spec has now.
func (r cellRun) outcome() (o outcome, _ error) {
	path := r.path(outcomeFile)
	err := readJSON(path, &o)
	if err == nil && (o.Report == nil || len(o.Report.Policies) == 0 || r.trains() && o.Report.Find(policies.DQN) == nil) {
		err = fmt.Errorf("%s is damaged: it lacks the run's scores", path)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return outcome{}, fmt.Errorf("%w; the sweep's command writes it again", err)
	}
	if !reflect.DeepEqual(o.Baselines, r.baselines) {
		return outcome{}, nil
	}
	if o.Report != nil && o.Weights == "" {
		o.Validation = r.validation()
	}
	return o, nil
}

// Read reads the sweep in dir, finished or not.
func Read(dir string) (*Study, error) {
	s, err := Open(dir)
	if err != nil {
		return nil, err
	}
	return s.Study()
}

// Study reads the runs' evaluations.
func (s *Sweep) Study() (*Study, error) {
	study := &Study{Keys: s.spec.keys, Chosen: s.spec.baselines, Episodes: s.spec.episodes, ByVariant: s.spec.byVariant()}
	for i, c := range s.spec.cells {
		study.strong = distinct(append(study.strong, policies.Strong(c.settings.Env)...))
		cell := Cell{Label: c.label, Trains: s.cellRun(i, 0).hasAgent(), Command: c.command.String(), peers: s.spec.peers(i), validationEpisodes: c.settings.Agent.Train.ValidationEpisodes}
		if a := c.settings.Env.Arrivals; a.Rate == (env.Range{}) {
			cell.askedLoad = a.Load.Mean()
		}
		for _, value := range c.values {
			cell.Values = append(cell.Values, display.Plain(value))
		}
		if s.spec.variants != nil {
			cell.Variant, cell.Values[0] = c.values[0], c.values[0]
		}
		for k, value := range cell.Values {
			cell.Shown = append(cell.Shown, cmp.Or(c.shown[k], value))
		}
		for _, seed := range s.spec.seeds {
			r := s.cellRun(i, seed)
			o, err := r.outcome()
			if err != nil {
				return nil, err
			}
			if o.Report != nil && s.change(r) != "" {
				o = outcome{}
			}
			cell.Runs = append(cell.Runs, Run{seed, r.folder, o.Report, float64(o.Validation), o.Report == nil && exists(r.path(failureFile))})
		}
		study.Cells = append(study.Cells, cell)
	}
	study.nameAgents()
	return study, nil
}

// validation is the mean cost at which a run's best weights validated, or NaN. A command's
// curve does not say which weights were scored.
func (r cellRun) validation() results.Number {
	best := math.NaN()
	if r.command != nil {
		return results.Number(best)
	}
	log, _ := r.folder.Metrics()
	for _, m := range log {
		if m.Cost < best || math.IsNaN(best) {
			best = m.Cost
		}
	}
	return results.Number(best)
}
