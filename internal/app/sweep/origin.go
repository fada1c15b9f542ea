package sweep

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs/format"
	"github.com/allot-rl/allot/internal/app/run"
	"github.com/allot-rl/allot/internal/app/settings"
	"github.com/allot-rl/allot/internal/trace"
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
	Variant  string            `json:"variant,omitempty"` // only a label

	// These are known once the run is prepared. Runs of earlier versions lack them.
	Resolved  map[string]string `json:"resolved"`             // what auto and load came to
	TraceCopy string            `json:"trace_copy,omitempty"` // the hash of the folder's trace
}

const episodesKey = "episodes"

func (s *Sweep) origin(t task) origin {
	o := origin{Inputs: t.inputs, Settings: map[string]string{episodesKey: strconv.Itoa(s.spec.episodes)}}
	for _, key := range settings.Keys() {
		if key != "graphs" && key != "arrivals.trace" && key != seedKey {
			o.Settings[key], _ = t.settings.Value(key)
		}
	}
	if s.spec.variants > 0 {
		o.Variant = t.values[0]
	}
	// Value gives these as 1000 and 0, though in a large pool they come to more.
	episode := t.settings.Env.Episode
	if episode.AutoUsers {
		o.Settings["episode.users"] = "auto"
	}
	if episode.AutoWarmup {
		o.Settings["episode.warmup"] = "auto"
	}
	return o
}

// VariantOf names the variant that a sweep trained in a run folder, or is "".
func VariantOf(f run.Folder) string {
	var o origin
	if f == "" || readJSON(filepath.Join(string(f), originFile), &o) != nil {
		return ""
	}
	return o.Variant
}

// prepared adds what the run's folder will hold in place of the spec's own values.
func (o origin) prepared(setup *run.Setup) (origin, error) {
	o.Resolved = map[string]string{}
	for key, given := range o.Settings {
		if value, err := setup.Settings.Value(key); err == nil && value != given {
			o.Resolved[key] = value
		}
	}
	if t := setup.Whole.Trace(); t != nil {
		hash := sha256.New()
		if err := trace.Write(hash, t.Times, t.Graphs, t.Kinds); err != nil {
			return o, err
		}
		o.TraceCopy = fmt.Sprintf("%x", hash.Sum(nil))
	}
	return o, nil
}

// change says how a run that has begun differs from what the spec asks for now,
// or "" if it does not.
func (s *Sweep) change(t task) string {
	if !t.folder.Exists() && !t.done() {
		return ""
	}
	var was origin
	if err := readJSON(t.path(originFile), &was); err != nil {
		return "its " + originFile + " cannot be read"
	}
	now := s.origin(t)
	if _, known := was.Settings[overlapKey]; !known {
		delete(now.Settings, overlapKey) // the run took turns, and its state resumes so whatever is set
	}
	if was.Settings["queue.depth"] == "100" && now.Settings["queue.depth"] == "auto" {
		delete(now.Settings, "queue.depth") // the default of formats 1 and 2
	}
	for _, key := range append(settings.Keys(), episodesKey) {
		before, known := was.Settings[key]
		if !known { // a setting that is newer than the run
			before, _ = settings.Default().Value(key)
		}
		if value, compared := now.Settings[key]; compared && before != value {
			return fmt.Sprintf("%s was %s and is now %s", key, before, value)
		}
	}
	switch {
	case was.Inputs.Graphs != now.Inputs.Graphs:
		return "the graphs have changed"
	case was.Inputs.Trace != now.Inputs.Trace:
		return "the trace has changed"
	}
	return t.foreign(was, now)
}
