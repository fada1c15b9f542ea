package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/internal/check"
	"github.com/allot-rl/allot/models"
)

// The names of heads and observations, as checkpoints have them.
const (
	priceHeadName    = "price"
	calendarHeadName = "calendar" // what the price head is when deciding on arrival
	placeHeadName    = "place"    // and in the task model
	plainHeadName    = "plain"
	duelingHeadName  = "dueling"

	fullObservation    = "full"
	classicObservation = "classic"
	ownObservation     = "own" // of an environment of the user's
)

// The models, as queue.decide and checkpoints name them.
const (
	headModel    = "head"
	arrivalModel = "arrival"
	tasksModel   = "tasks"
)

// architecture is what a checkpoint must say for its outputs to be understood.
type architecture struct {
	head, observation string
	mask              bool
	model             string
	grid              string   // the actions that a plain head is bound to; "" for the others
	pricing                    // when deciding on arrival
	fit               placeFit // of the place head
}

// priceHeads has what agent.head price is in each model.
var priceHeads = map[string]string{headModel: priceHeadName, arrivalModel: calendarHeadName, tasksModel: placeHeadName}

// architectureFor is that of a new network on a scenario.
func architectureFor(sc *env.Scenario, l Learning) architecture {
	a := architecture{head: l.Head, observation: l.Observation, mask: l.Mask, model: sc.Settings().Model()}
	if a.head == priceHeadName {
		a.head = priceHeads[a.model]
	}
	if a.model == arrivalModel {
		a.pricing = findPricing(sc)
	}
	a.grid = a.gridOn(sc)
	return a
}

// costUnit is the cost that the learner counts as 1. Where prices are high, so are values.
func (a architecture) costUnit(sc *env.Scenario) float64 {
	return costUnit(sc) * max(a.level, 1)
}

func (a architecture) plain() bool { return a.head == plainHeadName || a.head == duelingHeadName }

func (a architecture) gridOn(sc *env.Scenario) string {
	if !a.plain() {
		return ""
	}
	if a.model == tasksModel {
		return strconv.Itoa(len(sc.Sites()))
	}
	pool := sc.Pool()
	grid := fmt.Sprintf("%d by %d", pool.MaxCores, pool.MaxBandwidth)
	if sites := len(sc.Sites()); sites > 1 {
		grid += fmt.Sprintf(" at %d sites", sites)
	}
	if sc.Settings().Queue.Local {
		grid += " or local"
	}
	return grid
}

func (a architecture) newHead(sc *env.Scenario) scenarioHead {
	switch {
	case a.head == calendarHeadName:
		return newCalendarHead(sc, a)
	case a.head == priceHeadName:
		return newPriceHead(newEncoder(sc, a))
	case a.model == arrivalModel:
		return newPlainOptionHead(sc, a)
	}
	return newPlainGrantHead(newEncoder(sc, a))
}

func (a architecture) newTaskHead(sc *env.Scenario) (taskHead, error) {
	if a.plain() {
		return newPlainTaskHead(sc, a.head), nil
	}
	return newPlaceHead(sc, a.fit)
}

// meta is what a checkpoint says of the agent. It is part of the stored format.
func (a architecture) meta(step int) map[string]string {
	meta := map[string]string{"head": a.head, "observation": a.observation, "mask": strconv.FormatBool(a.mask), "grid": a.grid, "step": strconv.Itoa(step)}
	if a.model != headModel {
		meta["decide"] = a.model
	}
	if a.head == placeHeadName {
		fit, _ := json.Marshal(a.fit) // its numbers are finite
		meta["fit"] = string(fit)
	}
	if a.model == arrivalModel {
		meta["load"], meta["price_level"] = strconv.FormatFloat(a.load, 'g', -1, 64), strconv.FormatFloat(a.level, 'g', -1, 64)
	}
	return meta
}

func architectureOf(c *models.Checkpoint) (architecture, error) {
	a := architecture{head: c.Meta["head"], observation: c.Meta["observation"], mask: c.Meta["mask"] == "true", model: cmp.Or(c.Meta["decide"], headModel), grid: c.Meta["grid"]}
	if a.head == placeHeadName && (json.Unmarshal([]byte(c.Meta["fit"]), &a.fit) != nil || a.fit.Tariff == nil) {
		return a, errors.New("the checkpoint's tariff is missing or damaged")
	}
	if a.model == arrivalModel {
		a.load, _ = strconv.ParseFloat(c.Meta["load"], 64)
		a.level, _ = strconv.ParseFloat(c.Meta["price_level"], 64)
		if err := cmp.Or(check.Positive("the checkpoint's load", a.load), check.Positive("the checkpoint's price_level", a.level)); err != nil {
			return a, err
		}
	}
	switch full := a.observation == fullObservation; {
	case priceHeads[a.model] == "":
		return a, fmt.Errorf("the checkpoint is of the model %q, which this allot does not know", a.model)
	case a.plain() && (full || a.observation == classicObservation || a.observation == ownObservation):
		return a, nil
	case a.head == priceHeads[a.model] && full:
		return a, nil
	}
	return a, fmt.Errorf("the checkpoint has the head %q and the observation %q, which this allot does not know", a.head, a.observation)
}

// architectureOn is that of a checkpoint that is to play a scenario, as a policy for one of the models.
func architectureOn(c *models.Checkpoint, sc *env.Scenario, playable ...string) (architecture, error) {
	a, err := architectureOf(c)
	switch {
	case err != nil:
		return a, err
	case a.observation == ownObservation:
		return a, errors.New("the checkpoint was trained on another environment than allot's")
	case a.model == sc.Settings().Model() && !slices.Contains(playable, a.model):
		return a, fmt.Errorf("the checkpoint %s; NewPolicy plays grants, and NewTaskPolicy the task model", whatItDoes[a.model])
	}
	return a, a.checkModel(sc.Settings().Model())
}

var whatItDoes = map[string]string{
	headModel: "decides at the head of the queue", arrivalModel: "decides on arrival", tasksModel: "places each task",
}

// checkModel refuses a checkpoint of another model than a scenario's.
func (a architecture) checkModel(model string) error {
	if a.model == model {
		return nil
	}
	advice := map[string]string{
		headModel:    "train one on this scenario",
		arrivalModel: "give the settings that it was trained with, such as --preset booking, or queue.decide=arrival",
		tasksModel:   "give the settings that it was trained with, such as --preset tasks, or queue.decide=tasks",
	}
	return fmt.Errorf("the checkpoint %s, but this scenario %s; %s", whatItDoes[a.model], whatItDoes[model], advice[a.model])
}

// checkShape checks a checkpoint of this architecture against a head on a grid of grants.
func (a architecture) checkShape(spec models.Spec, h head, grid string) error {
	switch {
	case a.grid != grid && a.model == tasksModel:
		return fmt.Errorf("the checkpoint's %s head serves only the number of sites that it was trained with, %s, not %s", a.head, a.grid, grid)
	case a.grid != grid && a.model == arrivalModel:
		return fmt.Errorf("the checkpoint's %s head serves only the options that it was trained with, %s, not %s", a.head, a.grid, grid)
	case a.grid != grid:
		return fmt.Errorf("the checkpoint's %s head serves only the pool.max_cores and pool.max_bandwidth that it was trained with, %s, not %s", a.head, a.grid, grid)
	case spec.Inputs != h.inputs() || spec.Outputs != h.outputs():
		return fmt.Errorf("the checkpoint has %d inputs and %d outputs, but %d and %d are needed here", spec.Inputs, spec.Outputs, h.inputs(), h.outputs())
	}
	return nil
}

// headSetting is the value of agent.head that gives this head.
func (a architecture) headSetting() string {
	if a.head == priceHeads[a.model] {
		return priceHeadName
	}
	return a.head
}
