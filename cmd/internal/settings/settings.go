// Package settings reads and writes all of allot's settings: a preset first,
// then files, then single keys. The keys and their comments come from the tags
// of the public packages' settings structs.
package settings

import (
	"cmp"
	"embed"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/allot-rl/allot/agent"
	"github.com/allot-rl/allot/agent/baseline"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/internal/check"
	"github.com/allot-rl/allot/internal/datafile"
)

// Format is the version of settings files. Format 3 added the key derived, and no file has format 2.
const Format = 3

// Settings is all that a settings file holds.
type Settings struct {
	Env      env.Settings      `yaml:",inline"`
	Holdout  float64           `yaml:"holdout" doc:"share of the library that is kept out of training and reported on apart"`
	Baseline baseline.Settings `yaml:",inline"`
	Agent    agent.Settings    `yaml:",inline"`

	rateGiven   bool     // by a load or a rate that is not a preset's
	chosen      []string // the keys of train, agent and replay that were given
	cautious    bool     // see Cautious
	needsGraphs string   // names a preset whose units do not suit the generated graphs

	workUnits map[string]string // cycles or bytes, by the keys that were given with such a unit
}

// Default is the default preset.
func Default() Settings {
	s := Settings{Env: env.DefaultSettings(), Baseline: baseline.DefaultSettings(), Agent: agent.DefaultSettings()}
	s.Agent = s.learningDefaults()
	return s
}

// Validate names the first setting that is impossible.
func (s Settings) Validate() error {
	return cmp.Or(
		s.checkWorkUnits(),
		s.Env.Validate(),
		// The library takes 0 for the default, so that a zero value works.
		check.Positive("users.fading_levels", float64(s.Env.Users.FadingLevels)),
		check.Between("holdout", s.Holdout, 0, 0.99),
		check.Between("threshold_factor", s.Baseline.ThresholdFactor, 0, 1000),
		s.Agent.Validate(),
	)
}

// Presets names the presets.
var Presets = []string{"default", "bursty", "small", "classic", "mrlco", "cluster", "booking", "campus", "deadlines", "tasks"}

//go:embed presets
var presets embed.FS

// Preset lays what a preset changes over s.
func (s *Settings) Preset(name string) error {
	if err := check.OneOf("the preset", name, Presets...); err != nil {
		return err
	}
	text, err := presets.ReadFile("presets/" + name + ".yaml")
	if err != nil {
		return err
	}
	if name == "mrlco" {
		s.needsGraphs = name
	}
	rateGiven := s.rateGiven
	err = s.read(text, "preset "+name)
	s.rateGiven = rateGiven
	return err
}

// CheckGraphs refuses settings that need graphs and name none.
func (s Settings) CheckGraphs() error {
	if s.needsGraphs == "" || len(s.Env.Graphs) > 0 || s.Env.Generate.Work != (env.Range{}) {
		return nil
	}
	return fmt.Errorf("the preset %s needs graphs whose work and data are in bytes, which the generated ones are not; name yours with --graphs", s.needsGraphs)
}

// ReadFile lays a YAML file over s. Paths in it are relative to the file.
func (s *Settings) ReadFile(path string) error {
	text, err := datafile.Read(path)
	if err != nil {
		return err
	}
	return s.read(text, path)
}

func (s *Settings) read(text []byte, path string) error {
	root, err := Parse(text, path)
	if err != nil {
		return err
	}
	return s.Apply(root, path)
}

// Layers are the sources of settings that a command line names, in the order in
// which they apply.
type Layers struct {
	Preset  string
	Configs []string // files
	Graphs  []string // in place of the files' graphs
	Sets    []string // key=value

	// RecordedRate lets a trace keep its own times, unless a file or a key gives a load or a rate.
	RecordedRate bool `json:"-"`
}

// Over lays the layers over s.
func (l Layers) Over(s Settings) (Settings, error) {
	if l.Preset != "" {
		if err := s.Preset(l.Preset); err != nil {
			return s, FlagError{err}
		}
	}
	for _, path := range l.Configs {
		if err := s.ReadFile(path); err != nil {
			return s, err
		}
	}
	if len(l.Graphs) > 0 {
		before := s.Env.Graphs
		s.Env.Graphs = slices.Clone(l.Graphs)
		s.given("graphs", !slices.Equal(before, l.Graphs))
		s.replacedGraphs(before)
	}
	sound := s.Validate() == nil // then only the assignments can be at fault
	for _, assignment := range l.Sets {
		if err := s.Assign(assignment); err != nil {
			if key, _, _ := strings.Cut(assignment, "="); !strings.HasPrefix(err.Error(), key+" ") {
				err = fmt.Errorf("--set %s: %w", assignment, err)
			}
			return s, FlagError{err}
		}
	}
	if a := &s.Env.Arrivals; l.RecordedRate && a.Process == "trace" && !s.rateGiven {
		a.Load, a.Rate = env.Range{}, env.Range{}
	}
	switch err := s.Validate(); {
	case err == nil:
		return s, nil
	case sound:
		return s, FlagError{err}
	default:
		return s, l.locate(err)
	}
}

// locate traces an error of Validate, which starts with a key, to the flag or
// the line that set the key last. Values are not judged as they are read, since
// one may be possible only with a later one.
func (l Layers) locate(fault error) error {
	key, _, _ := strings.Cut(fault.Error(), " ")
	for _, assignment := range l.Sets {
		if name, _, _ := strings.Cut(assignment, "="); Canonical(name) == key {
			return FlagError{fault}
		}
	}
	for _, path := range slices.Backward(l.Configs) {
		if line := lineOf(key, path); line > 0 {
			return fmt.Errorf("%s:%d: %w", path, line, fault)
		}
	}
	return fault
}

// lineOf is the line of a file that sets key, or 0.
func lineOf(key, path string) int {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return 0 // a pipe cannot be read again
	}
	text, err := datafile.Read(path)
	if err != nil {
		return 0
	}
	root, err := Parse(text, path)
	if err != nil {
		return 0
	}
	assignments, _ := Flatten(root, path) // it has been applied without an error
	for _, a := range assignments {
		if a.Key == key {
			return a.Line
		}
	}
	return 0
}

// FlagError is a fault in the command line itself, not in a file.
type FlagError struct{ error }

func (e FlagError) Unwrap() error { return e.error }
