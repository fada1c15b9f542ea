package agent

import (
	"math"
	"slices"

	"github.com/allot-rl/allot/env/tasks"
)

// inputRange is where each input of the place head lay late in training, but for a hundredth of the
// options on either side. Beyond it the network and the tariff would only guess, and a price that
// falls as a link fills lets that link flood. So a policy holds its inputs to the range, and adds a
// surcharge for a link that is fuller. The range is empty before the first step, and then does nothing.
type inputRange struct {
	Low  []float32 `json:"low"`
	High []float32 `json:"high"`
}

// follow moves the range a little towards an option's inputs, by gradient descent on the quantiles.
func (r *inputRange) follow(x []float32) {
	const step, outside = 0.0005, 0.01
	if len(r.Low) == 0 {
		r.Low, r.High = slices.Clone(x), slices.Clone(x)
	}
	for i, value := range x {
		r.Low[i] += step * outside
		if value < r.Low[i] {
			r.Low[i] -= step
		}
		r.High[i] -= step * outside
		if value > r.High[i] {
			r.High[i] += step
		}
	}
}

// hold brings an option's inputs into the range.
func (r *inputRange) hold(x []float32) {
	for i, low := range r.Low {
		x[i] = min(max(x[i], low), r.High[i])
	}
}

// surcharge is a further price for each direction of an option's link. Beyond the range it grows with
// the square of the backlog, of which the input is the logarithm. Cores need none: a task sees its own
// wait for them, but not that of the results that it will have to send home.
func (r *inputRange) surcharge(x []float32) linkPrices {
	beyond := func(i int) float64 {
		if len(r.High) == 0 || x[i] <= r.High[i] {
			return 0
		}
		return 4 * (math.Exp2(2*float64(x[i]-r.High[i])) - 1)
	}
	return linkPrices{beyond(tasks.TaskInputs + tasks.UplinkBacklog), beyond(tasks.TaskInputs + tasks.DownlinkBacklog)}
}

func (r inputRange) clone() inputRange { return inputRange{slices.Clone(r.Low), slices.Clone(r.High)} }
