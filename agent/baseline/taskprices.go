package baseline

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/env/tasks"
)

// taskTunerVersion must change with anything that changes what tuning finds in the task model.
const taskTunerVersion = 1

// tariff is the price of time on a core or a link: base + busy·b² + queued·q, with b the backlog
// there and q its queued part, both in the scenario's unit of time.
type tariff struct{ base, busy, queued float64 }

func (t *tariff) at(l tasks.Load, perUnit float64) float64 {
	b := l.Backlog() * perUnit
	return t.base + t.busy*b*b + t.queued*l.Queued*perUnit
}

func (t tariff) String() string { return fmt.Sprintf("%.3g, %.3g, %.3g", t.base, t.busy, t.queued) }

// taskPrices is what both price rules of the task model charge.
type taskPrices struct {
	core, link, device tariff
	power              float64 // a core's price goes with this power of its speed
	margin, width      float64 // of the penalty near the deadline, as shares of the deadline

	perUnit   float64   // 1 / the scenario's unit of time
	bySpeed   []float64 // by action, the factor on a core's price
	lasting   bool      // devices; on a user's own, no other user waits
	objective env.Objective
}

// A rule's numbers start with those of taskPrices: three for cores, three for links, two for
// the device, the power, the margin and the width.
const sharedNumbers = 11

// pointOf gives a point of the search, which has the logs of the numbers.
func pointOf(numbers []float64) []float64 {
	x := make([]float64, len(numbers))
	for i, number := range numbers {
		x[i] = math.Log(number)
	}
	return x
}

func numbersAt(x []float64) []float64 {
	numbers := make([]float64, len(x))
	for i, log := range x {
		numbers[i] = math.Exp(min(log, 25))
	}
	return numbers
}

func newTaskPrices(sc *env.Scenario, n []float64) taskPrices {
	s, sites := sc.Settings(), sc.Sites()
	p := taskPrices{
		core: tariff{n[0], n[1], n[2]}, link: tariff{n[3], n[4], n[5]}, device: tariff{base: n[6], busy: n[7]},
		power: min(n[8], 4), margin: n[9], width: n[10],
		perUnit: 1 / sc.Scale().Time, bySpeed: []float64{0}, lasting: s.Users.Devices > 0, objective: s.Objective,
	}
	mean := 0.0
	for _, at := range sites {
		mean += at.EdgeSpeed * float64(at.Cores) / float64(sc.Pool().Cores)
	}
	for _, at := range sites {
		p.bySpeed = append(p.bySpeed, math.Pow(at.EdgeSpeed/mean, p.power))
	}
	return p
}

// ofCore is the price of a unit of time on a core at a place.
func (p *taskPrices) ofCore(s *tasks.State, action int) float64 {
	switch {
	case action != tasks.Device:
		return p.bySpeed[action] * p.core.at(s.Cores(action), p.perUnit)
	case p.lasting:
		return p.device.base + p.device.busy*s.Cores(action).Backlog()*p.perUnit
	}
	return p.device.base
}

func (p *taskPrices) ofLinks(s *tasks.State, action int) (up, down float64) {
	upLoad, downLoad := s.Links(action)
	return p.link.at(upLoad, p.perUnit), p.link.at(downLoad, p.perUnit)
}

// penalty is the miss weight times a logistic chance that an estimated response is too long.
func (p *taskPrices) penalty(response, deadline float64) float64 {
	if p.objective.MissWeight == 0 || deadline == 0 {
		return 0
	}
	return p.objective.MissWeight / (1 + math.Exp((1-p.margin-response/deadline)/p.width))
}

func (p *taskPrices) String() string {
	text := fmt.Sprintf("core %v; power %.3g; link %v; device %.3g", p.core, p.power, p.link, p.device.base)
	if p.lasting {
		text += fmt.Sprintf(", %.3g", p.device.busy)
	}
	if p.objective.MissWeight > 0 {
		text += fmt.Sprintf("; deadline %.3g, %.3g", p.margin, p.width)
	}
	return text
}

// tuneForTasks searches from the best of some lists of numbers, or of those with other prices of cores or links.
func tuneForTasks(ctx context.Context, sc *env.Scenario, name string, starts [][]float64, rule func(x []float64) tasks.Policy) (tasks.Policy, error) {
	var grid [][]float64
	for _, numbers := range starts {
		for _, step := range [...]struct{ core, link float64 }{{0, 0}, {-2, 0}, {2, 0}, {0, -1}, {0, 1}} {
			x := pointOf(numbers)
			floats.AddConst(step.core, x[0:3])
			floats.AddConst(step.link, x[3:6])
			grid = append(grid, x)
		}
	}
	if !tasks.HasChoice(sc) {
		return rule(grid[0]), nil
	}
	cost := func(ctx context.Context, x []float64, ev env.Evaluation) (float64, error) {
		score, err := tasks.Evaluate(ctx, sc, rule(x), ev)
		return score.Cost().Mean, err
	}
	x, err := cached(ctx, sc, fmt.Sprint(name, taskTunerVersion), func() ([]float64, error) {
		return evolve(ctx, sc, cost, grid, generationsFor(sc), 1000, 1000, 2000)
	})
	if err != nil {
		return nil, err
	}
	return rule(x), nil
}

// generationsFor fits an era of the search to the work that an episode makes for the simulator.
// The budget comes to 10 to 30 s of one core.
func generationsFor(sc *env.Scenario) int {
	const budget, fewest, most = 1_300_000, 1, 6
	size := 0.0
	for i, weight := range sc.In(env.Tuning).Weights() {
		g := sc.Profiles()[i].Graph
		size += weight * float64(len(g.Tasks)+len(g.Edges))
	}
	work := size * (1 + float64(len(sc.Sites()))/10) * float64(max(tuningLength(sc), 1000))
	return min(max(int(math.Round(budget/work)), fewest), most)
}
