package tasks

import (
	"math"
	"slices"
)

// A tail follows one path, so it cannot see that a wide graph's tasks must share the device's
// cores and its radio. The balance is a bound that does. A task either takes its work of the
// cores or sends its input over the radio, so at any price of data in work, the two together must
// carry the sum of the lesser. The best of a few such prices gives the bound.
const dataPrices = 8

// findDataPrices takes those at which evenly spaced tasks would change sides.
func (s *shape) findDataPrices() {
	var ratios []float64
	for i := range s.nodes {
		if n := &s.nodes[i]; n.upload > 0 && n.work > 0 {
			ratios = append(ratios, n.work/n.upload)
		}
	}
	slices.Sort(ratios)
	for k := 0; k < dataPrices && len(ratios) > 0; k++ {
		s.dataPrices[k] = ratios[(2*k+1)*len(ratios)/(2*dataPrices)]
	}
	for i := range s.nodes {
		for k, price := range s.dataPrices {
			s.whole.lesser[k] += s.nodes[i].lesser(price)
		}
	}
}

// lesser is the least that a task asks of the device, with data at a price.
func (n *node) lesser(price float64) float64 {
	switch {
	case !n.places.has(1):
		return n.work
	case !n.places.has(Device):
		return price * n.upload
	}
	return min(n.work, price*n.upload)
}

// Balance is a time before which the user's device cannot have run, or sent the input of, all its
// tasks: if the current task takes that one of [State.Options], or with nil, before it has a place.
func (s *State) Balance(o *Option) float64 {
	known := &s.balances[len(s.balances)-1]
	if o != nil {
		known = &s.balances[o.Action]
	}
	if known.decision != s.decisions {
		known.decision, known.time = s.decisions, s.findBalance(o)
	}
	return known.time
}

// knownBalance spares the work of one decision's many calls.
type knownBalance struct {
	decision int
	time     float64
}

func (s *State) findBalance(o *Option) float64 {
	m, j, node := s.m, s.task.job, s.task.node()
	cores, radio := &j.device.cores, &j.device.up
	busy, sending := 0.0, 0.0
	for _, free := range cores.lanes {
		busy += positive(free - m.now)
	}
	_, sending = radio.laneRange(m.now)
	left := j.unplaced.lesser
	if o != nil {
		sending += o.Up
		if o.Action == Device {
			busy += o.Run
		}
		for k, price := range j.dataPrices {
			left[k] -= node.lesser(price)
		}
	}
	return m.now + m.balance(j, &left, busy, sending)
}

func (w *world) balance(j *job, left *[dataPrices]float64, busy, sending float64) (time float64) {
	if !w.serial || w.settings.Platform.DeviceCores == 0 {
		return 0
	}
	link := 0.0
	for site := 1; site < len(w.places); site++ {
		link = later(link, float64(w.places[site].width)*w.link(&j.traits, site))
	}
	if math.IsInf(link, 1) {
		return 0
	}
	speed := j.deviceSpeed * float64(w.settings.Platform.DeviceCores)
	for k, price := range j.dataPrices {
		time = later(time, (left[k]+busy*j.deviceSpeed+price*link*sending)/(speed+price*link))
	}
	return time
}
