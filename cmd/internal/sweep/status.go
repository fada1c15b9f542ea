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
	Name        string // the folder below runs
	Label       string // of its cell
	Seed        uint64
	State       State
	Step, Steps int    // as last saved, and in all
	Cause       string // of a failure or a change
}

// Status lists a shard's runs. queued names those that Slurm has.
func (s *Sweep) Status(shard Shard, queued map[string]bool) (list []Status) {
	for _, t := range shard.of(s.tasks()) {
		status := t.status(queued[t.name])
		if change := s.change(t); change != "" {
			status.State, status.Step, status.Cause = Changed, 0, change
		}
		list = append(list, status)
	}
	return list
}

// Runs is Status for a spec without a folder.
func (s *Spec) Runs(shard Shard) (list []Status) {
	nowhere := Sweep{spec: s, inputs: make([]inputs, len(s.cells))}
	for _, t := range shard.of(nowhere.tasks()) {
		list = append(list, t.waiting())
	}
	return list
}

func (t task) waiting() Status {
	return Status{Name: t.name, Label: t.label, Seed: t.seed, State: Waiting, Steps: t.settings.Agent.Train.Steps}
}

func (t task) status(queued bool) Status {
	s := t.waiting()
	if o, damage := t.outcome(); o.Report != nil || damage != nil {
		s.State, s.Step = Done, s.Steps
		return s
	}
	if log, err := t.folder.Metrics(); err == nil && len(log) > 0 {
		s.Step = log[len(log)-1].Step
	}
	switch cause, err := os.ReadFile(t.path(failureFile)); {
	case t.claimed():
		s.State = Running
	case queued:
		s.State = Queued
	case err == nil:
		s.State, s.Cause = Failed, strings.TrimSpace(string(cause))
	case t.folder.Exists():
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
