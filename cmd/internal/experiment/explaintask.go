package experiment

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/allot-rl/allot/agent"
	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/env/tasks"
	"github.com/allot-rl/allot/internal/nearest"
)

// TaskExplanation is what an agent thinks of one task's places. Its JSON is what explain --json prints.
type TaskExplanation struct {
	Graph   string        `json:"graph"`
	Task    string        `json:"task"`
	Episode int           `json:"episode"`
	User    int           `json:"user"`
	Others  int           `json:"other_users"` // in the system
	Choice  ValuedPlace   `json:"choice"`
	Places  []ValuedPlace `json:"places"` // best first
}

// ValuedPlace is an option with its Q-value. Its times count from the decision.
type ValuedPlace struct {
	Place    string         `json:"place"`
	Q        results.Number `json:"q"`
	Wait     float64        `json:"wait"`
	Transfer float64        `json:"transfer_time"`
	RunTime  float64        `json:"run_time"`
	Finish   float64        `json:"finish"`
	Lateness float64        `json:"lateness"`
	Charge   results.Number `json:"cost_to_others"`
}

// ExplainTask lets the agent play the episodes of an evaluation, until a scored user with the graph
// has the task to place. Without a graph any user will do, and without a task any with a choice.
func ExplainTask(ctx context.Context, sc *env.Scenario, policy *agent.TaskPolicy, graph *env.Profile, task string) (TaskExplanation, error) {
	const mostEpisodes = 100
	e, err := tasks.NewEnv(sc)
	if err := cmp.Or(err, checkTask(sc, graph, task)); err != nil {
		return TaskExplanation{}, err
	}
	warmup := sc.Settings().Episode.Warmup
	for episode := range mostEpisodes {
		for s := e.Reset(env.Seed{Value: results.DefaultOptions().Seed, Episode: episode}); e.Running(); s, _, _, _ = e.Step(policy.Decide(s)) {
			u := s.User()
			if u.ID >= warmup && (graph == nil || u.Profile.Index == graph.Index) && (task == "" || u.Profile.Graph.Tasks[s.Task()].ID == task) {
				return explainTask(sc, policy, s, episode), nil
			}
		}
		if err := cmp.Or(ctx.Err(), e.Err()); err != nil {
			return TaskExplanation{}, err
		}
	}
	return TaskExplanation{}, fmt.Errorf("no user of %d episodes has such a task with a choice of place", mostEpisodes)
}

func checkTask(sc *env.Scenario, graph *env.Profile, task string) error {
	var ids []string
	for _, p := range sc.Profiles() {
		for _, t := range p.Graph.Tasks {
			if graph == nil || graph.Index == p.Index {
				ids = append(ids, t.ID)
			}
		}
	}
	if task != "" && !slices.Contains(ids, task) {
		return fmt.Errorf("there is no task %q%s", task, nearest.Hint(task, ids))
	}
	return nil
}

func explainTask(sc *env.Scenario, policy *agent.TaskPolicy, s *tasks.State, episode int) TaskExplanation {
	graph, choice, places := s.User().Profile.Graph, policy.Decide(s), append([]string{"device"}, sc.Settings().SiteNames()...)
	e := TaskExplanation{Graph: graph.Name, Task: graph.Tasks[s.Task()].ID, Episode: episode, User: s.User().ID, Others: s.Users() - 1}
	for _, v := range policy.Explain(s) {
		valued := ValuedPlace{places[v.Action], results.Number(v.Q), v.Wait, v.Up + v.Down + v.Backhaul, v.Run, v.Finish - s.Now(), v.Lateness, results.Number(v.Charge)}
		e.Places = append(e.Places, valued)
		if v.Action == choice {
			e.Choice = valued
		}
	}
	slices.SortStableFunc(e.Places, func(a, b ValuedPlace) int { return cmp.Compare(b.Q, a.Q) })
	return e
}

// Text writes the explanation for people.
func (e TaskExplanation) Text() string {
	t := display.Table{Header: []string{"place", "Q", "below best", "wait", "transfers", "run time", "finish", "lateness", "cost to others"}}
	for _, p := range e.Places {
		row := []string{p.Place}
		for _, x := range []float64{float64(p.Q), float64(e.Choice.Q - p.Q), p.Wait, p.Transfer, p.RunTime, p.Finish, p.Lateness, float64(p.Charge)} {
			row = append(row, display.FigureLike(x, p.Finish))
		}
		t.Add(row...)
	}
	return fmt.Sprintf("task %q of %q, for user %d of episode %d, with %s in the system\nchoice: %s\n\n%s",
		e.Task, e.Graph, e.User, e.Episode, display.Count(e.Others, "other user"), display.Printable(e.Choice.Place), t.Text())
}
