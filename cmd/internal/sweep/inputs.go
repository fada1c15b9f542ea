package sweep

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"

	"github.com/allot-rl/allot/cmd/internal/model"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs/format"
)

// inputs are hashes of what a cell's files hold, so that the files may move. They tell of a
// changed file before anything is planned.
type inputs struct {
	Graphs string `json:"graphs"`
	Trace  string `json:"trace,omitempty"`
	Base   string `json:"base,omitempty"` // both hashes of the base, if the cell takes from it and they differ

	NoChoice bool `json:"no_choice,omitempty"` // all policies would do the same with these graphs
}

// inputReader reads the same files once.
type inputReader map[string]inputs

func (known inputReader) ofCell(c *cell) (inputs, error) {
	if err := cmp.Or(c.settings.Validate(), c.settings.CheckGraphs()); err != nil {
		return inputs{}, err
	}
	in, err := known.read(c.settings.Env)
	if err != nil || c.base == nil {
		return in, err
	}
	base, err := known.read(c.base.Env)
	if err := cmp.Or(c.base.Validate(), err); err != nil {
		return inputs{}, ofBase(err)
	}
	if base.Graphs != in.Graphs || base.Trace != in.Trace {
		in.Base = base.Graphs + base.Trace
	}
	return in, nil
}

func (known inputReader) read(s env.Settings) (inputs, error) {
	files := fmt.Sprint(s.GraphsSeed, s.Arrivals.Process, s.Model(), s.Platform.Placement, len(s.SiteNames()) > 1)
	for _, f := range fieldsOf(&s) {
		if f.Has("path") || f.Has("reader") {
			files += "\n" + f.String()
		}
	}
	in, found := known[files]
	if found {
		return in, nil
	}
	library, _, err := env.LoadLibrary(s, env.Options{})
	if err != nil {
		return in, err
	}
	hash := sha256.New()
	if err := format.WriteJSON(hash, library); err != nil {
		return in, err
	}
	in.Graphs = fmt.Sprintf("%x", hash.Sum(nil))
	in.NoChoice = !model.Of(s).HasChoice(s, library)
	if s.Arrivals.Process == "trace" {
		data, err := os.ReadFile(s.Arrivals.Trace)
		if err != nil {
			return inputs{}, fmt.Errorf("arrivals.trace: %w", err)
		}
		in.Trace = fmt.Sprintf("%x", sha256.Sum256(data))
	}
	known[files] = in
	return in, nil
}
