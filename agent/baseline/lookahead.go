package baseline

import (
	"context"
	"fmt"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/env/tasks"
)

// lookahead is the rule lookahead-price. It takes the option with the least
//
//	lateness + k·(finish + tail) + the prices of its run and its transfers + weighted energy + a penalty near the deadline
//
// Its transfers are those that bring its data, and shares of those that it forces or may cause later.
type lookahead struct {
	taskPrices
	k, forced, out float64
	point          []float64
}

// The search starts from the best of these, which suit ever busier links. The busier they are, the
// more the estimates overstate the waits, and the less the lateness counts beside the prices.
var lookaheadStarts = [][]float64{
	{0.05, 0.5, 0.5, 0.3, 0.3, 2, 0.05, 0.1, 1.5, 0.02, 0.02, 0.1, 1, 0.05},
	{0.1, 0.1, 0.05, 3, 1.5, 20, 1, 0.5, 1.5, 0.02, 0.02, 0.2, 1.5, 0.05},
	{0.1, 0.3, 0.4, 12, 20, 28, 7, 2, 1.5, 0.02, 0.02, 0.8, 1.1, 0.02},
	{0.1, 1, 0.1, 2, 120, 2, 400, 50, 1.5, 0.02, 0.02, 0.2, 6, 0.01},
}

func tuneLookahead(ctx context.Context, sc *env.Scenario) (tasks.Policy, error) {
	return tuneForTasks(ctx, sc, lookaheadPrice, lookaheadStarts, func(x []float64) tasks.Policy { return newLookahead(sc, x) })
}

func newLookahead(sc *env.Scenario, x []float64) *lookahead {
	n := numbersAt(x)
	own := n[sharedNumbers:]
	return &lookahead{newTaskPrices(sc, n), own[0], own[1], own[2], x}
}

// CarryTo returns the rule with the same numbers on another scenario.
func (r *lookahead) CarryTo(sc *env.Scenario) tasks.Policy { return newLookahead(sc, r.point) }

// String gives the tuned numbers.
func (r *lookahead) String() string {
	return fmt.Sprintf("%v; k %.3g; later transfers %.3g, %.3g", &r.taskPrices, r.k, r.forced, r.out)
}

func (r *lookahead) Decide(s *tasks.State) int {
	user, now := s.User(), s.Now()
	response := s.Horizon() - user.Arrival
	return least(s.Options(), func(o *tasks.Option) float64 {
		value := o.Lateness + r.k*(o.Finish+o.Tail-now) + o.Run*r.ofCore(s, o.Action)
		if o.Up+o.Down+o.Out > 0 {
			up, down := r.ofLinks(s, o.Via)
			onward := down
			if o.Action == tasks.Device {
				onward = up
			}
			value += o.Up*up + o.Down*down + (r.forced*o.Forced+r.out*o.Out)*onward
		}
		return value + r.objective.EnergyWeight*o.Energy + r.penalty(response+o.Lateness, user.Profile.Deadline)
	})
}
