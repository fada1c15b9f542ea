package sweep

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strconv"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs/format"
	"github.com/allot-rl/allot/internal/settings"
)

// inputs are hashes of what a cell's files hold, so that the files may move.
type inputs struct {
	Graphs string `json:"graphs"`
	Trace  string `json:"trace,omitempty"`
}

func readInputs(s settings.Settings) (in inputs, _ error) {
	if err := s.Validate(); err != nil {
		return in, err
	}
	library, _, err := env.LoadLibrary(s.Env, env.Options{})
	if err != nil {
		return in, err
	}
	hash := sha256.New()
	if err := format.WriteJSON(hash, library); err != nil {
		return in, err
	}
	in.Graphs = fmt.Sprintf("%x", hash.Sum(nil))
	if a := s.Env.Arrivals; a.Process == "trace" {
		data, err := os.ReadFile(a.Trace)
		if err != nil {
			return inputs{}, fmt.Errorf("arrivals.trace: %w", err)
		}
		in.Trace = fmt.Sprintf("%x", sha256.Sum256(data))
	}
	return in, nil
}

// origin is all that a run's results follow from, but for the seed in its name.
type origin struct {
	Inputs   inputs            `json:"inputs"`
	Settings map[string]string `json:"settings"`
}

const episodesKey = "episodes"

func (s *Sweep) origin(t task) origin {
	o := origin{t.inputs, map[string]string{episodesKey: strconv.Itoa(s.spec.episodes)}}
	for _, key := range settings.Keys() {
		if key != "graphs" && key != "arrivals.trace" && key != seedKey {
			o.Settings[key], _ = t.settings.Value(key)
		}
	}
	return o
}

// change says how a run that has begun differs from what the spec asks for now,
// or "" if it does not.
func (s *Sweep) change(t task, now origin) string {
	if !t.folder.Exists() && !t.done() {
		return ""
	}
	var was origin
	if err := readJSON(t.path(originFile), &was); err != nil {
		return "its " + originFile + " cannot be read"
	}
	for _, key := range append(settings.Keys(), episodesKey) {
		if before, known := was.Settings[key]; known && before != now.Settings[key] {
			return fmt.Sprintf("%s was %s and is now %s", key, before, now.Settings[key])
		}
	}
	switch {
	case was.Inputs.Graphs != now.Inputs.Graphs:
		return "the graphs have changed"
	case was.Inputs.Trace != now.Inputs.Trace:
		return "the trace has changed"
	}
	return ""
}
