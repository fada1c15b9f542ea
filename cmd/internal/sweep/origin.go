package sweep

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strconv"

	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/cmd/internal/settings"
	"github.com/allot-rl/allot/env"
)

// origin is what the spec asked of a run, but for the seed in its name, and what that came to.
type origin struct {
	Inputs   inputs            `json:"inputs"`
	Settings map[string]string `json:"settings"`
	Base     map[string]string `json:"base"`              // see [cell.baseValues]
	Variant  string            `json:"variant,omitempty"` // only a label
	Command  string            `json:"command,omitempty"`

	// Scenario is known once the run is prepared. A run of format 2 has the other two in its
	// place, and one of format 1 none of them.
	Scenario  *env.Fingerprint  `json:"scenario"`
	Resolved  map[string]string `json:"resolved,omitempty"`   // what auto and load came to
	TraceCopy string            `json:"trace_copy,omitempty"` // the hash of the folder's trace
}

const episodesKey, maxQueueKey = "episodes", "episode.max_queue"

func (s *Sweep) origin(r cellRun) origin {
	o := origin{Inputs: r.inputs, Command: r.command.String(), Base: r.baseValues(), Settings: map[string]string{episodesKey: strconv.Itoa(s.spec.episodes)}}
	for _, key := range settings.Keys() {
		if key != "graphs" && key != "arrivals.trace" && key != seedKey {
			o.Settings[key], _ = r.settings.Value(key)
		}
	}
	if s.spec.variants != nil {
		o.Variant = r.values[0]
	}
	// Value gives these as 1000 and 0, though in a large pool they come to more.
	episode := r.settings.Env.Episode
	o.Settings[maxQueueKey] = strconv.Itoa(episode.MaxQueue) // as formats 1 and 2 have it, where it had no auto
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

// change says how a run that has begun differs from what the spec asks for now,
// or "" if it does not.
func (s *Sweep) change(r cellRun) string {
	if !r.begun() {
		return ""
	}
	var was origin
	if err := readJSON(r.path(originFile), &was); err != nil {
		return "its " + originFile + " cannot be read"
	}
	now := s.origin(r)
	if _, known := was.Settings[overlapKey]; !known {
		delete(now.Settings, overlapKey) // the run took turns, and its state resumes so whatever is set
	}
	defaults := oldDefaults(s.spec.format)
	for _, key := range append(settings.Keys(), episodesKey) {
		before, known := was.Settings[key]
		if !known { // a setting that is newer than the run
			before, _ = settings.Default().Value(key)
			if old := find(defaults, key); old != nil {
				before = old.Value.Value
			}
		}
		value, compared := now.Settings[key]
		if compared && before != value {
			return fmt.Sprintf("%s was %s and is now %s", key, before, value)
		}
		if was.Base != nil && now.Base != nil && was.Base[key] != now.Base[key] {
			return fmt.Sprintf("the base's %s was %s and is now %s", key, cmp.Or(was.Base[key], value), cmp.Or(now.Base[key], value))
		}
	}
	switch {
	case was.Command != now.Command:
		return fmt.Sprintf("the command was %s and is now %s", cmp.Or(was.Command, "none"), cmp.Or(now.Command, "none"))
	case was.Inputs.Graphs != now.Inputs.Graphs:
		return "the graphs have changed"
	case was.Inputs.Trace != now.Inputs.Trace:
		return "the trace has changed"
	case (was.Base == nil) != (now.Base == nil):
		return "the base or derive has changed, and with it where the rate, the link and the deadlines come from"
	case was.Inputs.Base != now.Inputs.Base:
		return "the base's graphs or trace have changed"
	}
	return r.foreign(was, now)
}
