package agent

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"reflect"
	"slices"

	"github.com/allot-rl/allot/env"
)

// run is what must not change between saving and loading.
type run struct {
	Settings Settings
	Scenario env.Fingerprint
	MaxQueue int
	Subject  *subject `json:",omitempty"` // stands for the last two in formats 1 and 2
}

type subject struct {
	Settings env.Settings
	Graphs   int
	Digest   uint32
}

func (t *Trainer) run() run {
	r := run{Settings: t.settings}
	if t.scenario != nil {
		r.Scenario, r.MaxQueue = t.scenario.Fingerprint(), t.scenario.Settings().Episode.MaxQueue
	}
	return r
}

// sameRun lays the saved run over this one, so that what a later version
// adds is no difference.
func (t *Trainer) sameRun(saved []byte) error {
	now := t.run()
	then := run{Settings: t.settings, Subject: new(subject)}
	then.Settings.Agent.Hidden = nil // or the saved ones would be written over the trainer's
	if t.scenario != nil {
		then.Subject.Settings = t.scenario.Settings()
	}
	if err := json.Unmarshal(saved, &then); err != nil {
		return fmt.Errorf("the training state cannot be read: %w", err)
	}
	if old := then.Subject; old.Graphs > 0 {
		then.Scenario, then.MaxQueue = old.Settings.Fingerprint(), old.Settings.Episode.MaxQueue
		if t.scenario != nil && old.Digest == digestOf(t.scenario) {
			then.Scenario.Graphs, then.Scenario.Trace = now.Scenario.Graphs, now.Scenario.Trace
		}
	}
	if slices.Equal(then.Settings.Agent.Hidden, now.Settings.Agent.Hidden) {
		then.Settings.Agent.Hidden = now.Settings.Agent.Hidden // nil and empty are alike
	}
	difference := then.Scenario.Difference(now.Scenario)
	if difference == "" && then.MaxQueue == now.MaxQueue && reflect.DeepEqual(then.Settings, now.Settings) {
		return nil
	}
	return fmt.Errorf("the settings, the graphs or the trace are not those that the training state was saved with: %s",
		cmp.Or(difference, "it was trained in another way"))
}

// digestOf is what formats 1 and 2 keep of the graphs and the trace.
func digestOf(sc *env.Scenario) uint32 {
	numbers := sc.Weights()
	for _, g := range sc.Library() {
		numbers = append(numbers, g.TotalWork(), g.TotalEdgeData())
	}
	if trace := sc.Trace(); trace != nil {
		numbers = append(numbers, trace.Times...)
	}
	digest := crc32.New(castagnoli)
	_ = binary.Write(digest, binary.LittleEndian, numbers) // a hash takes all
	return digest.Sum32()
}
