package baseline_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/allot-rl/allot/agent/baseline"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/env/tasks"
	"github.com/allot-rl/allot/graphs"
)

// busyTasks has links that cannot carry all tasks, and short episodes.
func busyTasks(t *testing.T, change func(*env.Settings)) *env.Scenario {
	t.Helper()
	s := env.DefaultSettings()
	s.Queue.Decide, s.Arrivals.Load, s.Episode.Users = "tasks", env.Exactly(1.5), 40
	s.Pool = env.Pool{Cores: 4, Bandwidth: 4, MaxCores: 2, MaxBandwidth: 2}
	s.Sites = []env.Site{{Name: "slow"}, {Name: "fast", EdgeSpeed: 8}}
	change(&s)
	sc, err := env.NewScenario(t.Context(), s, env.Options{Library: graphs.Generate(3, 1), CacheDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	return sc
}

func taskRule(t *testing.T, name string, sc *env.Scenario) tasks.Policy {
	t.Helper()
	policy, err := baseline.NewForTasks(t.Context(), name, sc)
	if err != nil {
		t.Fatal(err)
	}
	return policy
}

func scoreTasks(t *testing.T, sc *env.Scenario, policy tasks.Policy) env.Score {
	t.Helper()
	score, err := tasks.Evaluate(t.Context(), sc, policy, env.Evaluation{Episodes: 20})
	if err != nil {
		t.Fatal(err)
	}
	return score
}

func TestTaskRulesTakeThePlacesThatTheyName(t *testing.T) {
	sc := busyTasks(t, func(*env.Settings) {})
	offloaded := scoreTasks(t, sc, taskRule(t, "site:slow", sc)).Sites()[0].Share
	for name, want := range map[string][2]float64{"local": {0, 0}, "site:FAST": {0, 1}, "round-robin": {0.5, 0.5}, "random": {1.0 / 3, 1.0 / 3}} {
		for site, at := range scoreTasks(t, sc, taskRule(t, name, sc)).Sites() {
			if got := at.Share / offloaded; math.Abs(got-want[site]) > 0.05*want[site] {
				t.Errorf("%s gives site %d the share %v of the tasks with a choice, want %v", name, site, got, want[site])
			}
		}
	}
	if sites := scoreTasks(t, sc, taskRule(t, "edge", sc)).Sites(); math.Abs(sites[0].Share+sites[1].Share-offloaded) > 1e-9 || sites[1].Share <= sites[0].Share {
		t.Errorf("edge gives the sites %+v", sites)
	}
}

func TestTunedTaskRulesBeatTheOthersAndCanBeCarried(t *testing.T) {
	sc := busyTasks(t, func(s *env.Settings) { s.Tasks.When, s.Users.Devices = "ready", 30 })
	larger := sc.Settings()
	larger.Pool.Cores, larger.Pool.Bandwidth = 40, 40
	other, err := sc.With(t.Context(), larger)
	if err != nil {
		t.Fatal(err)
	}
	untuned := math.Inf(1)
	for _, rule := range baseline.TaskRules() {
		policy := taskRule(t, rule.Name, sc)
		cost := scoreTasks(t, sc, policy).Cost().Mean
		if !rule.Tuned {
			untuned = min(untuned, cost)
			continue
		}
		if cost >= untuned {
			t.Errorf("%s costs %v, and the best untuned rule %v", rule.Name, cost, untuned)
		}
		if again := taskRule(t, rule.Name, sc); fmt.Sprint(again) != fmt.Sprint(policy) || !strings.HasPrefix(fmt.Sprint(policy), "core ") {
			t.Errorf("%s is %v, and from the cache %v", rule.Name, policy, again)
		}
		carrier := policy.(interface {
			CarryTo(*env.Scenario) tasks.Policy
		})
		same, more := scoreTasks(t, sc, carrier.CarryTo(sc)).Cost().Mean, scoreTasks(t, other, carrier.CarryTo(other)).Cost().Mean
		if same != cost || more >= cost {
			t.Errorf("%s costs %v, carried to its own pool %v, and to a larger one %v", rule.Name, cost, same, more)
		}
	}
}

func TestTaskRulesThatCannotPlayAreRefused(t *testing.T) {
	cluster := busyTasks(t, func(s *env.Settings) { s.Platform.Placement = "edge" })
	pinned := &graphs.Graph{Name: "pinned", Tasks: []graphs.Task{{ID: "a", Work: 1, Pin: graphs.OnEdge}}}
	s := env.DefaultSettings()
	s.Queue.Decide = "tasks"
	sc, err := env.NewScenario(t.Context(), s, env.Options{Library: []*graphs.Graph{pinned}})
	if err != nil {
		t.Fatal(err)
	}
	_, local := baseline.NewForTasks(t.Context(), "local", sc)
	for words, err := range map[string]error{
		"pinned to the edge":        local,
		"local needs the device":    baseline.CheckForTasks("local", cluster.Settings()),
		"planned-price needs":       baseline.CheckForTasks("planned-price", cluster.Settings()),
		`no policy "best-fixed"`:    baseline.CheckForTasks("best-fixed", s),
		`no site "north"`:           baseline.CheckForTasks("site:north", s),
		"set queue.decide to tasks": baseline.CheckForTasks("peft", env.DefaultSettings()),
		"edge is to place tasks":    baseline.Check("edge", env.DefaultSettings()),
		"is of the task model":      baseline.Check("greedy", s),
	} {
		if err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("the error is %v, want one with %q", err, words)
		}
	}
	for _, name := range baseline.UsualForTasks(cluster.Settings()) {
		if err := baseline.CheckForTasks(name, cluster.Settings()); err != nil {
			t.Errorf("a usual rule is refused: %v", err)
		}
	}
}
