package model

import (
	"context"
	"math"
	"slices"

	"github.com/allot-rl/allot/agent"
	"github.com/allot-rl/allot/agent/baseline"
	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/env/tasks"
	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/models"
)

// Logger is a model that can list each run of a task, and each transfer.
type Logger interface {
	Log(ctx context.Context, sc *env.Scenario, policy Policy, seed env.Seed, visit func(tasks.Record)) error
}

// LookaheadPrice is the strongest baseline of the task model that needs no plans.
const LookaheadPrice = "lookahead-price"

// placing is the task model: the policy places each task, and cores are shared.
type placing struct{}

func (placing) Facts() Facts {
	return Facts{
		Name: "tasks", Places: "tasks", Figures: []string{"tasks"}, WeighsMisses: true, Scout: LookaheadPrice,
		BoundName:   "bound",
		BoundLegend: "Where tasks are placed one by one, the bound is a response that users could not beat alone on unlimited cores and links.",
		BoundClaim:  "even alone on unlimited cores and links, these users would take",
	}
}

func (placing) UsesDevices(s env.Settings) bool { return s.Platform.Placement != "edge" }

func (placing) Describe(sc *env.Scenario) string {
	s := sc.Settings()
	text := "places each task when its user arrives"
	if s.Tasks.When == "ready" {
		text = "places each task when it is ready"
	}
	if !tasks.HasChoice(sc) {
		text = "shares the cores task by task, with no task that has a choice of place"
	}
	text += ", in the order " + s.Queue.Order
	if s.Users.Devices > 0 {
		text += ", on " + display.Count(s.Users.Devices, "lasting device")
	}
	return text
}

func (placing) Rules(s env.Settings) (rules []Rule) {
	usual := baseline.UsualForTasks(s)
	for _, r := range slices.Backward(baseline.TaskRules()) {
		rule := Rule{Name: r.Name, Usual: slices.Contains(usual, r.Name), Weak: r.Weak, Tuned: r.Tuned}
		rule.Strong = rule.Usual && (r.Tuned || r.Name == "greedy")
		rules = append(rules, rule)
	}
	return rules
}

func (placing) Check(name string, s env.Settings) error { return baseline.CheckForTasks(name, s) }

func (placing) Baseline(ctx context.Context, name string, sc *env.Scenario, _ baseline.Settings) (Baseline, error) {
	policy, err := baseline.NewForTasks(ctx, name, sc)
	return Baseline{Policy: policy}, err
}

func (placing) Plays(_ context.Context, _ string, sc *env.Scenario) (*env.Scenario, error) {
	return sc, nil
}

func (placing) HasChoice(s env.Settings, library []*graphs.Graph) bool {
	return tasks.AnyChoice(s, library)
}

func (placing) Agent(c *models.Checkpoint, sc *env.Scenario) (Policy, error) {
	return agent.NewTaskPolicy(c, sc, nil)
}

func (placing) Pretrained(env.Settings) (*models.Checkpoint, error) { return pretrainedOn("tasks") }

func (placing) Evaluate(ctx context.Context, sc *env.Scenario, policy Policy, ev env.Evaluation) (env.Score, error) {
	return tasks.Evaluate(ctx, sc, policy.(tasks.Policy), ev)
}

func (placing) Log(ctx context.Context, sc *env.Scenario, policy Policy, seed env.Seed, visit func(tasks.Record)) error {
	return tasks.Log(ctx, sc, policy.(tasks.Policy), seed, visit)
}

// Episodes are fewer where graphs are large, as each task is a decision.
func (placing) Episodes(sc *env.Scenario) int {
	const decisions, fewest = 3_000_000, 5
	episode, perUser := sc.Settings().Episode, 0.0
	for i, weight := range sc.Weights() {
		perUser += weight * float64(len(sc.Profiles()[i].Graph.Tasks))
	}
	return int(min(max(decisions/perUser/float64(episode.Warmup+episode.Users), fewest), usualEpisodes))
}

func (placing) Bound(ctx context.Context, sc *env.Scenario) (float64, error) {
	return tasks.MeanBound(ctx, sc)
}

func (placing) Bounds(ctx context.Context, sc *env.Scenario, ev env.Evaluation) (Bounds, error) {
	bounds, err := tasks.Bounds(ctx, sc, ev)
	return Bounds{env.NewEstimate(bounds).Mean, math.NaN()}, err
}
