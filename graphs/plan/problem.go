package plan

import (
	"errors"
	"math"
	"slices"

	"github.com/allot-rl/allot/graphs"
)

// A placeIndex is a [graphs.Place] in the form that indexes arrays.
type placeIndex = uint8

const (
	device placeIndex = iota
	edge
)

// A resource is what an operation needs one unit of. The two kinds of core have
// the numbers of their places.
type resource = uint8

const (
	deviceCore resource = iota
	edgeCore
	uplink
	downlink
	resources             // their count
	unused    = resources // the resource of a transfer whose ends share a place
)

// An operation is a task, or a transfer that some placement needs.
type operation struct {
	task     int32 // index in the graph, or -1 for a transfer
	from, to int32 // a transfer's ends: operations, or problem.terminal; a task's own number
	pinned   bool
	pin      placeIndex
	time     [2]float64 // a task's, by place
	data     float64    // a transfer's
}

// A problem is a graph on a platform. Its tasks and transfers are numbered so
// that each comes after all that it waits for.
type problem struct {
	operations []operation
	terminal   int32 // len(operations): the far end of inputs and outputs, always on the device
	pred, succ [][]int32
	arcs       int // entries of pred
	tasks      []int32
	unpinned   []int32 // the tasks without a pin

	linkSpeed, startupDelay float64
	deviceCores             int
	serialLink              bool
	holdRule                string // the hold that the search shortens
	hasLead                 bool   // the hold is "use": the plans of "last-use", with a lead time taken off the hold
	power                   [resources]float64
	energyWeight            float64
}

func newProblem(p Planner, g *graphs.Graph) (*problem, error) {
	if err := g.Validate(); err != nil {
		return nil, err
	}
	order, err := g.Order()
	if err != nil {
		return nil, err
	}
	pf := p.Platform
	pr := &problem{
		linkSpeed: pf.LinkSpeed, startupDelay: math.Abs(pf.StartupDelay), deviceCores: pf.DeviceCores,
		serialLink: pf.Link == "serial", holdRule: pf.Hold, energyWeight: p.EnergyWeight,
		power: [resources]float64{deviceCore: pf.CorePower(pf.DeviceSpeed), uplink: pf.SendPower, downlink: pf.ReceivePower},
	}
	if pf.HasLeadTime() {
		pr.holdRule, pr.hasLead = holdLastUse, true
	}
	into := make([][]graphs.Edge, len(g.Tasks))
	for _, e := range g.Edges {
		into[e.To] = append(into[e.To], e)
		pr.terminal += pr.transfers(e.Data)
	}
	for _, t := range g.Tasks {
		pr.terminal += 1 + pr.transfers(t.Input) + pr.transfers(t.Output)
	}
	pr.pred, pr.succ = make([][]int32, pr.terminal), make([][]int32, pr.terminal)
	number := make([]int32, len(g.Tasks))
	for _, i := range order {
		t := g.Tasks[i]
		v := int32(len(pr.operations)) + pr.transfers(t.Input)
		for _, e := range into[i] {
			v += pr.transfers(e.Data)
		}
		number[i] = v
		pr.connect(pr.terminal, v, t.Input)
		for _, e := range into[i] {
			pr.connect(number[e.From], v, e.Data)
		}
		task := operation{task: int32(i), from: v, to: v, pinned: t.Pin != graphs.Anywhere}
		// Abs is for -0, which [later] cannot compare.
		task.time = [2]float64{math.Abs(t.Work) / pf.DeviceSpeed, math.Abs(t.Work) / pf.EdgeSpeed}
		if t.Pin == graphs.OnEdge {
			task.pin = edge
		}
		pr.operations = append(pr.operations, task)
		pr.connect(v, pr.terminal, t.Output)
		pr.tasks = append(pr.tasks, v)
		if !task.pinned {
			pr.unpinned = append(pr.unpinned, v)
		}
	}
	return pr, pr.checkRange()
}

// transfers is how many so much data can need.
func (pr *problem) transfers(data float64) int32 {
	if data > 0 && pr.linkSpeed != Unlimited {
		return 1
	}
	return 0
}

// connect makes to wait for from, through a new transfer if there is data.
func (pr *problem) connect(from, to int32, data float64) {
	if pr.transfers(data) > 0 {
		x := int32(len(pr.operations))
		pr.operations = append(pr.operations, operation{task: -1, from: from, to: to, data: data})
		pr.connect(from, x, 0)
		pr.connect(x, to, 0)
	} else if from != pr.terminal && to != pr.terminal {
		pr.succ[from] = append(pr.succ[from], to)
		pr.pred[to] = append(pr.pred[to], from)
		pr.arcs++
	}
}

// longest is the most time that o can take.
func (pr *problem) longest(o operation) float64 {
	return max(o.time[device], o.time[edge], o.data/pr.linkSpeed)
}

// checkRange makes sure that even the worst plan has finite figures.
func (pr *problem) checkRange() error {
	total := pr.startupDelay
	for _, o := range pr.operations {
		total += pr.longest(o)
	}
	if math.IsInf(2*total, 0) {
		return errors.New("its times overflow: the work or data is too large for platform.device_speed, platform.edge_speed or platform.link_speed")
	}
	if energy := 2 * total * slices.Max(pr.power[:]); math.IsInf(energy, 0) || math.IsInf(energy*pr.energyWeight, 0) {
		return errors.New("its energy overflows: the platform's powers or objective.energy_weight are too large")
	}
	return nil
}

// normalized returns the problem that the search works on. Times are fractions
// of the longest one, rounded to 33 bits, so a change of units leaves the very
// same numbers, and with them every tie and every decision.
func (pr *problem) normalized() *problem {
	scale := math.SmallestNonzeroFloat64
	for _, o := range pr.operations {
		scale = max(scale, pr.longest(o))
	}
	scale = max(scale, pr.startupDelay)
	round := func(t float64) float64 {
		const dropped = 20 // of the 53 bits of a float64
		return math.Float64frombits((math.Float64bits(t/scale) + 1<<(dropped-1)) >> dropped << dropped)
	}
	normal := *pr
	normal.operations = slices.Clone(pr.operations)
	normal.linkSpeed, normal.startupDelay = 1, round(pr.startupDelay)
	for i := range normal.operations {
		o := &normal.operations[i]
		o.time = [2]float64{round(o.time[device]), round(o.time[edge])}
		o.data = round(o.data / pr.linkSpeed)
	}
	return &normal
}

// hasData tells whether bandwidth can matter.
func (pr *problem) hasData() bool { return len(pr.operations) > len(pr.tasks) }
