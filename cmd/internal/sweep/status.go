package sweep

import (
	"fmt"
	"os"
	"strings"
)

// State is how far a run is.
type State string

// The states of a run.
const (
	Done    State = "done"
	Running State = "running"
	Queued  State = "queued" // with Slurm
	Stopped State = "stopped"
	Waiting State = "waiting"
	Changed State = "changed" // begun under another spec, copied over or trained again
	Failed  State = "failed"
)

// Status is one run's state.
type Status struct {
	Label       string // of its cell
	Seed        uint64
	State       State
	Step, Steps int    // as last saved, and in all
	Cause       string // of a failure or a change
}

// Status lists a shard's runs. queued names those that Slurm has.
func (s *Sweep) Status(shard Shard, queued map[string]bool) (list []Status) {
	for _, r := range shard.of(s.runs()) {
		status := r.status(queued[r.name])
		if change := s.change(r); change != "" {
			status.State, status.Step, status.Cause = Changed, 0, change
		}
		list = append(list, status)
	}
	return list
}

// Runs is Status for a spec without a folder.
func (s *Spec) Runs(shard Shard) (list []Status) {
	nowhere := Sweep{spec: s, inputs: make([]inputs, len(s.cells))}
	for _, r := range shard.of(nowhere.runs()) {
		list = append(list, r.waiting())
	}
	return list
}

func (r cellRun) waiting() Status {
	return Status{Label: r.label, Seed: r.seed, State: Waiting, Steps: r.settings.Agent.Train.Steps}
}

func (r cellRun) status(queued bool) Status {
	s := r.waiting()
	if o, damage := r.outcome(); o.Report != nil || damage != nil {
		s.State, s.Step = Done, s.Steps
		return s
	}
	if log, err := r.folder.Metrics(); err == nil && len(log) > 0 {
		s.Step = log[len(log)-1].Step
	}
	switch cause, err := os.ReadFile(r.path(failureFile)); {
	case r.claimed():
		s.State = Running
	case queued:
		s.State = Queued
	case err == nil:
		s.State, s.Cause = Failed, strings.TrimSpace(string(cause))
	case r.folder.Exists():
		s.State = Stopped
	}
	return s
}

// Tally words how many runs are in each state.
func Tally(list []Status) string {
	counts := map[State]int{}
	for _, s := range list {
		counts[s.State]++
	}
	text := fmt.Sprintf("%d of %d runs done", counts[Done], len(list))
	for _, state := range []State{Running, Queued, Stopped, Waiting, Changed, Failed} {
		if counts[state] > 0 {
			text += fmt.Sprintf(", %d %s", counts[state], state)
		}
	}
	return text
}
