package agent

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/allot-rl/allot/env/tasks"
	"github.com/allot-rl/allot/models"
)

// A tariff says what one unit of time on a core or a link is expected to cost other users. It is a
// log-linear model of how crowded the place is, with an output for each kind of thing that is shared.
type tariff struct{ *models.Network }

const crowdingInputs = tasks.TaskCrowding + tasks.OptionCrowding

// crowding is a tariff's part of an option's inputs.
func crowding(x []float32) []float32 { return x[tasks.TaskInputs-tasks.TaskCrowding:][:crowdingInputs] }

// newTariff has the given weights, or without any the same low price everywhere.
func newTariff(weights []float32) (tariff, error) {
	net, err := models.New(models.Spec{Inputs: crowdingInputs, Outputs: tasks.SharedKinds, LastScale: 0.01}, "auto", 0)
	if err == nil && weights != nil {
		err = net.SetWeights(weights)
	}
	return tariff{net}, err
}

// priceOf turns an output into a price of at most about 400.
func priceOf(output float32) float64 { return math.Exp(float64(min(output-1, 6))) }

type linkPrices struct{ up, down float64 }

// charge is for the transfers that bring an option's data, and for those that it makes unavoidable.
func (p linkPrices) charge(o *tasks.Option) float64 {
	onward := p.down
	if o.Action == tasks.Device {
		onward = p.up
	}
	return p.up*o.Up + p.down*o.Down + onward*o.Forced
}

// quote gives what an option with the inputs x is expected to cost others, and the mean price of its link.
func (t tariff) quote(x []float32, o *tasks.Option, lasting bool) (charge, link float64) {
	out := t.Forward(crowding(x), 1)
	cores, links := 0.0, linkPrices{priceOf(out[tasks.Uplink]), priceOf(out[tasks.Downlink])}
	if lasting {
		radio := priceOf(out[tasks.Radio])
		links = linkPrices{links.up + radio, links.down + radio}
	}
	switch {
	case o.Action != tasks.Device:
		cores = priceOf(out[tasks.SiteCores])
	case lasting:
		cores = priceOf(out[tasks.DeviceCores])
	}
	return cores*o.Run + links.charge(o), (links.up + links.down) / 2
}

// The schedule of a survey, in users who have ended.
const (
	surveyLag    = 256 // until a use's price is taken as known
	resolveEvery = 64
	fitEvery     = 8
)

const (
	usesPerUser  = 3 // that are followed, on average
	samplesKept  = 1 << 15
	samplesInFit = 64
	highestPrice = 300
	tariffRate   = 0.01 // the first learning rate
)

// A survey fits a tariff to the true prices of some uses. The price of a use is the summed urgency
// of the other users whose critical paths waited later on its chain: the derivative of their cost by
// its length. Its exported fields are saved.
type survey struct {
	Users     int // who have ended
	Delays    []delay
	Waiting   []sample // for their prices, oldest first
	Known     []sample // a ring
	Count     int      // of all samples that have been known
	Optimizer models.Optimizer

	batch models.Batch
}

type delay struct {
	tasks.Delay
	User, Seen int
	Urgency    float64
}

type sample struct {
	X [crowdingInputs]float32
	tasks.Use
	User, Seen int
	Price      float32
}

func newSurvey() survey {
	const n = samplesInFit
	floats := func(n int) []float32 { return make([]float32, n) }
	return survey{
		Known: make([]sample, 0, samplesKept), Optimizer: models.Optimizer{Kind: "adam"},
		batch: models.Batch{
			Rows: n, X: floats(n * crowdingInputs), Mix: floats(n * tasks.SharedKinds),
			Target: floats(n), Weight: slices.Repeat([]float32{1}, n), Error: floats(n),
		},
	}
}

// count notes a user who has ended.
func (v *survey) count(a *tasks.Account, urgency float64) {
	v.Users++
	if v.Users%resolveEvery == 0 {
		v.resolve(v.Users - surveyLag)
	}
	for _, d := range a.Delays {
		v.Delays = append(v.Delays, delay{d, a.ID, v.Users, urgency})
	}
}

// follow makes a sample of a use, whose option had the inputs x.
func (v *survey) follow(user int, use tasks.Use, x []float32) {
	v.Waiting = append(v.Waiting, sample{X: [crowdingInputs]float32(crowding(x)), Use: use, User: user, Seen: v.Users})
}

// resolve prices the samples that were seen by then.
func (v *survey) resolve(seenBy int) {
	n := 0
	for ; n < len(v.Waiting) && v.Waiting[n].Seen <= seenBy; n++ {
		s, price := v.Waiting[n], 0.0
		for i := range v.Delays {
			if d := &v.Delays[i]; d.Chain == s.Chain && d.Until >= s.End && d.User != s.User {
				price += d.Urgency
			}
		}
		s.Price = float32(min(price, highestPrice))
		v.Known = v.Known[:min(v.Count+1, samplesKept)]
		v.Known[v.Count%samplesKept] = s
		v.Count++
	}
	v.Waiting = slices.Delete(v.Waiting, 0, n)
	v.Delays = slices.DeleteFunc(v.Delays, func(d delay) bool { return d.Seen < seenBy-surveyLag })
}

// fit makes an update, if one is due, on the later half of the samples: prices fall as the policy improves.
func (v *survey) fit(t tariff, rng *rand.Rand, along float64) error {
	if v.Users%fitEvery != 0 || v.Count == 0 {
		return nil
	}
	b := &v.batch
	clear(b.Mix)
	for i := range b.Rows {
		s := &v.Known[(v.Count-1-rng.IntN(min((v.Count+1)/2, samplesKept)))%samplesKept]
		copy(b.X[i*crowdingInputs:], s.X[:])
		b.Mix[i*tasks.SharedKinds+int(s.Of)], b.Target[i] = 1, s.Price
	}
	// The error is Pearson's residual, as for counts, so that the fit is to the mean price and not to its log.
	out := t.Forward(b.X, b.Rows)
	for i, price := range b.Target {
		output := dot(b.Mix[i*tasks.SharedKinds:][:tasks.SharedKinds], out[i*tasks.SharedKinds:])
		expected := priceOf(output)
		b.Target[i] = output + float32((float64(price)-expected)/math.Sqrt(expected+0.1))
	}
	_, err := t.Learn(b, &v.Optimizer, float32(tariffRate*between(1, 0.05, along)))
	return err
}
