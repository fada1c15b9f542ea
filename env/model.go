package env

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/graphs/plan"
	"github.com/allot-rl/allot/internal/check"
)

// The values of [Settings.Model].
const (
	headModel    = "head"
	arrivalModel = "arrival"
	taskModel    = "tasks"
)

var errNoGrants = errors.New("this needs grants, and the scenario is of the task model, which has none")

// Placing says when, and in what sequence, the task model places a user's tasks.
type Placing struct {
	When     string `yaml:"when" oneof:"arrival ready" optional:"" doc:"task model: place all of a user's tasks when it arrives, or each when its last parent ends"`
	Sequence string `yaml:"sequence" oneof:"rank file" optional:"" doc:"task model: tasks that are due together are placed by falling upward rank, or as the file lists them"`
}

func (p Placing) orDefault() Placing {
	return Placing{cmp.Or(p.When, "arrival"), cmp.Or(p.Sequence, "rank")}
}

// Model says what a policy decides: a grant at the "head" of the queue, a grant on
// "arrival", or the places of "tasks". Package tasks simulates the last.
func (s Settings) Model() string {
	auto := cmp.Or(s.Queue.Decide, "auto") == "auto"
	switch {
	case !auto:
		return s.Queue.Decide
	case s.needsTasks() != "":
		return taskModel
	case s.needsArrival() != "":
		return arrivalModel
	}
	return headModel
}

// needsTasks names the first setting that has no meaning with grants, if any.
func (s Settings) needsTasks() string {
	placing, usual := s.Tasks.orDefault(), Placing{}.orDefault()
	switch {
	case placing.When != usual.When:
		return "tasks.when"
	case placing.Sequence != usual.Sequence:
		return "tasks.sequence"
	case s.Queue.Order == "ready":
		return "queue.order"
	case s.Platform.Latency != 0:
		return "platform.latency"
	case slices.ContainsFunc(s.Sites, func(at Site) bool { return at.Latency != nil && *at.Latency != 0 }):
		return "sites[].latency"
	case s.Platform.BackhaulSpeed != 0 && !s.IsDerived(keyBackhaul):
		return keyBackhaul
	case s.Users.Devices != 0:
		return "users.devices"
	}
	return ""
}

func (s Settings) validateModel() error {
	model, key := s.Model(), s.needsTasks()
	err := check.Between("platform.latency", s.Platform.Latency, 0, huge)
	if speed := s.Platform.BackhaulSpeed; speed != 0 && speed != plan.Unlimited && !s.IsDerived(keyBackhaul) {
		err = cmp.Or(err, check.Positive(keyBackhaul, speed))
	}
	switch {
	case err != nil:
		return err
	case key != "" && (model == headModel || model == arrivalModel):
		return fmt.Errorf("queue.decide is %s, but %s, as it is set, needs the task model; set queue.decide to tasks", model, key)
	case model == taskModel && s.Episode.Rules == "classic":
		return errors.New("episode.rules is classic, which rewards grants, but this is the task model; set episode.rules to standard")
	}
	return nil
}

// Pin is where a task must run in the task model: as its own pin says, or else as
// platform.placement does.
func (s *Settings) Pin(t graphs.Task) graphs.Place {
	placement := graphs.Place(s.Platform.Placement)
	if t.Pin == graphs.Anywhere && (placement == graphs.OnEdge || placement == graphs.OnDevice) {
		return placement
	}
	return t.Pin
}
