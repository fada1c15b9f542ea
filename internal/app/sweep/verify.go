package sweep

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"os"
	"strconv"
	"strings"

	"github.com/allot-rl/allot/internal/app/run"
	"github.com/allot-rl/allot/internal/app/settings"
	"github.com/allot-rl/allot/models"
)

// foreign says how the folder's own files show that it was copied over or trained
// again since it got its origin, or is "". A file that is missing shows nothing, as
// people delete what they no longer need.
func (t task) foreign(was, now origin) string {
	o, _ := t.outcome()
	if t.folder.Exists() {
		stored, err := t.folder.Settings()
		if err != nil {
			return "its settings cannot be read: " + err.Error()
		}
		if difference := t.otherSetting(stored, was, now); difference != "" {
			return difference
		}
		if e := stored.Env; o.Report != nil && (e.Arrivals.Rate.Mean() != o.Report.Rate || e.Platform.LinkSpeed != o.Report.LinkSpeed) {
			return "its rate or link speed is not the one that it was evaluated at"
		}
	}
	switch {
	case o.Weights != "": // and then the library, which may be large, need not be read
		if source, err := run.Open(string(t.folder)); err == nil && weightsHash(source.Checkpoint) != o.Weights {
			return "its weights are not those that were evaluated"
		}
	case otherContent(t.path("library.json"), was.Inputs.Graphs):
		return "it was trained on other graphs"
	case otherContent(t.path("trace.csv"), was.TraceCopy):
		return "it was trained on another trace"
	case o.Report != nil && t.folder.Unfinished() != "":
		return "it has an evaluation, but its training is unfinished"
	}
	return ""
}

// otherSetting names the first of the folder's settings that the sweep did not give it.
func (t task) otherSetting(stored settings.Settings, was, now origin) string {
	want := maps.Clone(now.Settings)
	want[seedKey] = strconv.FormatUint(t.seed, 10)
	maps.Copy(want, was.Resolved)
	if was.Resolved == nil { // format 1 did not note what these came to
		delete(want, "arrivals.load")
		maps.DeleteFunc(want, func(key, value string) bool {
			return key == "arrivals.rate" && value == "trace" || key == "platform.link_speed" && value == "auto"
		})
	}
	if _, derived := was.Resolved["queue.depth"]; !derived && want["queue.depth"] == "auto" {
		want["queue.depth"] = "100" // the default of formats 1 and 2
	}
	for _, key := range settings.Keys() {
		got, _ := stored.Value(key)
		// The folder's copy of a trace needs none of the keys that say how to read one.
		cleared := strings.HasPrefix(key, "arrivals.") && got == `""`
		if value, known := want[key]; known && got != value && !cleared {
			return fmt.Sprintf("it was trained with %s %s, not %s", key, got, value)
		}
	}
	return ""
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
