package sweep

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"os"
	"strconv"

	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/cmd/internal/settings"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/models"
)

// foreign says how the folder's own files show that it was copied over or trained
// again since it got its origin, or is "". A file that is missing shows nothing, as
// people delete what they no longer need.
func (r cellRun) foreign(was, now origin) string {
	o, _ := r.outcome()
	if r.folder.Exists() {
		stored, err := r.folder.Settings()
		if err != nil {
			return "its settings cannot be read: " + err.Error()
		}
		if difference := cmp.Or(r.otherTraining(stored, now), r.otherScenario(stored.Env, was)); difference != "" {
			return difference
		}
		if e := stored.Env; o.Report != nil && (e.Arrivals.Rate.Mean() != o.Report.Rate || e.Platform.LinkSpeed != o.Report.LinkSpeed) {
			return "its rate or link speed is not the one that it was evaluated at"
		}
	}
	traceCopy := was.TraceCopy
	if was.Scenario != nil {
		traceCopy = was.Scenario.Trace
	}
	switch {
	case otherContent(r.path(scoreFile), o.Score):
		return "its score is not the one that was evaluated"
	case o.Weights != "": // and then the library, which may be large, need not be read
		if source, err := run.Open(string(r.folder)); err == nil && weightsHash(source.Checkpoint) != o.Weights {
			return "its weights are not those that were evaluated"
		}
	case otherContent(r.path("library.json"), was.Inputs.Graphs):
		return "it was trained on other graphs"
	case otherContent(r.path("trace.csv"), traceCopy):
		return "it was trained on another trace"
	case o.Report != nil && r.folder.Unfinished() != "":
		return "it has an evaluation, but its training is unfinished"
	}
	return ""
}

// otherTraining names the first of the folder's settings that the sweep did not give it, of
// those that are no part of a scenario's fingerprint.
func (r cellRun) otherTraining(stored settings.Settings, now origin) string {
	want := maps.Clone(now.Settings)
	want[seedKey] = strconv.FormatUint(r.seed, 10)
	for _, key := range settings.Keys() {
		got, _ := stored.Value(key)
		counts := run.IsAgentKey(key) || key == "holdout" || key == "graphs_seed" || key == "threshold_factor"
		if value, known := want[key]; known && counts && got != value && !stored.Env.IsDerived(key) {
			return fmt.Sprintf("it was trained with %s %s, not %s", key, got, value)
		}
	}
	return ""
}

// otherScenario names the first of the others.
func (r cellRun) otherScenario(stored env.Settings, was origin) string {
	if was.Scenario == nil {
		was.Scenario = new(r.resolved(stored, was).Fingerprint())
	}
	return stored.Fingerprint().Difference(env.Fingerprint{Settings: was.Scenario.Settings})
}

// resolved is what the settings of a run without a fingerprint came to. Format 1 did not note
// that, so there the folder's own rate and link must do.
func (r cellRun) resolved(stored env.Settings, was origin) env.Settings {
	s := r.settings
	for key, value := range was.Resolved {
		if key != "arrivals.load" { // it came to 0, beside a rate
			_ = s.Assign(key + "=" + value) // a value that fails shows as a difference
		}
	}
	s.Env.Arrivals.Rate = cmp.Or(s.Env.Arrivals.Rate, stored.Arrivals.Rate)
	s.Env.Platform.LinkSpeed = cmp.Or(s.Env.Platform.LinkSpeed, stored.Platform.LinkSpeed)
	return s.Env
}

func otherContent(path, hash string) bool {
	data, err := os.ReadFile(path)
	return err == nil && hash != "" && fmt.Sprintf("%x", sha256.Sum256(data)) != hash
}

// weightsHash does not depend on how the checkpoint's file is laid out.
func weightsHash(c *models.Checkpoint) string {
	hash := sha256.New()
	_ = binary.Write(hash, binary.LittleEndian, c.Weights) // a hash takes all
	return fmt.Sprintf("%x", hash.Sum(nil))
}
