package env

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"

	"github.com/allot-rl/allot/graphs/format"
	"github.com/allot-rl/allot/graphs/plan"
	"github.com/allot-rl/allot/internal/cache"
	"github.com/allot-rl/allot/internal/fields"
	"github.com/allot-rl/allot/internal/trace"
)

// Fingerprint is all that a scenario's users and their costs follow from. It keys every
// cache of a scenario's results, and two scores are comparable if theirs do not differ.
// Files count by their content, so they may move. Saved scores and training states hold one.
type Fingerprint struct {
	Settings map[string]string `json:"settings"`               // by key, as a settings file has them
	Graphs   string            `json:"graphs_sha256"`          // of the library in allot's JSON
	Trace    string            `json:"trace_sha256,omitempty"` // of the trace in allot's CSV
}

// Fingerprint has every setting but those that the graphs, the trace and the rate stand for,
// and episode.max_queue, which only training reads. The settings must be resolved ones.
func (s Settings) Fingerprint() Fingerprint {
	if s.IsDerived(keyBestRun) {
		s.Objective.BestRunTimes = nil // they follow from the rest
	}
	if s.Model() == taskModel { // what only grants have changes nothing
		s.Queue = Queueing{Decide: taskModel, Order: s.Queue.Order}
		s.Platform.Hold = s.nominalPlatform().Hold
	}
	s.Queue.Depth = cmp.Or(s.Queue.Depth, defaultDepth)
	s.Tasks = s.Tasks.orDefault()
	s.Pool.Bandwidth = s.units(s.Pool.Cores, s.Pool.Bandwidth)
	f := Fingerprint{Settings: map[string]string{}}
	for _, field := range fields.Of(reflect.ValueOf(&s).Elem()) {
		if !field.Has("path") && !field.Has("reader") && !slices.Contains([]string{"graphs_seed", "arrivals.load", keyMaxQueue}, field.Key) {
			f.Settings[field.Key] = field.String()
		}
	}
	if s.Platform.Kappa > 0 { // it stands in the place of that power
		f.Settings["platform.compute_power"] = f.Settings["platform.kappa"] + " × speed³"
	}
	delete(f.Settings, "platform.kappa")
	return f
}

// Fingerprint is the scenario's. Of an arrival process of one's own it has only that there is one.
func (sc *Scenario) Fingerprint() Fingerprint {
	s := sc.settings
	s.Objective.MissWeight = sc.rules.missWeight // which differ in [Scenario.AtHead]
	if sc.options.Arrivals != nil {
		s.Arrivals.Process = "own"
	}
	if sc.offloading {
		s.Platform.Placement += ", or else edge"
	}
	f := sc.inputs()
	f.Settings = s.Fingerprint().Settings
	if sc.only != nil {
		f.Graphs = hashOf(func(w io.Writer) error {
			_, err := fmt.Fprint(w, f.Graphs, sc.only)
			return err
		})
	}
	return f
}

func (sc *Scenario) hashInputs() (f Fingerprint) {
	f.Graphs = hashOf(func(w io.Writer) error { return format.WriteJSON(w, sc.Library()) })
	if t := sc.trace; t != nil {
		f.Trace = hashOf(func(w io.Writer) error { return trace.Write(w, t.Times, t.Graphs, t.Kinds) })
	}
	return f
}

func hashOf(write func(io.Writer) error) string {
	hash := sha256.New()
	_ = write(hash) // a hash takes all, and a scenario's graphs are valid
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// Sum is the fingerprint in one word. It also changes with the planner's version.
func (f Fingerprint) Sum() string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%d %q", plan.Version, f)))
}

// Difference names the first thing in which f is not as wanted, or is "". A setting that
// is newer than f counts as its default.
func (f Fingerprint) Difference(wanted Fingerprint) string {
	switch {
	case f.Graphs != wanted.Graphs:
		return "it has other graphs"
	case f.Trace != wanted.Trace:
		return "it has another trace"
	}
	own := DefaultSettings().Fingerprint().Settings
	maps.Copy(own, f.Settings)
	// These come last, since they follow from many of the others.
	last := []string{keyLink, keyBackhaul, keyRate, keyBestRun, keyUsers, keyWarmup, keyDepth}
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(own)), func(key string) bool { return slices.Contains(last, key) })
	for _, key := range append(keys, last...) {
		if want, compared := wanted.Settings[key]; compared && own[key] != want {
			return fmt.Sprintf("its %s is %.200s, not %.200s", key, own[key], want)
		}
	}
	return ""
}

// Cached keeps what compute finds in the scenario's cache folder, under its fingerprint.
// kind names a folder there, and key must have all else that the result depends on.
func Cached[T any](ctx context.Context, sc *Scenario, kind, key string, compute func() (T, error)) (T, error) {
	if sc.options.CacheDir == "" || sc.options.Arrivals != nil { // a function has no content to file it under
		return compute()
	}
	return cache.Get(ctx, sc.options.CacheDir, kind, []byte(sc.Fingerprint().Sum()+key), compute)
}
