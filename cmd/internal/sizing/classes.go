package sizing

import (
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs/plan"
)

// class is the users with one graph, one device and one link.
type class struct {
	share   float64
	profile *env.Profile
	table   *plan.Table
}

// classesOf takes a scenario of one site.
func classesOf(sc *env.Scenario) (classes []class) {
	speeds, factors, weights := sc.DeviceSpeeds(), sc.LinkFactors(), sc.Weights()
	for _, speed := range speeds {
		for _, factor := range factors {
			kind, _ := sc.NearestKind(speed, []float64{factor}) // listed values cannot be refused
			for i, p := range sc.Profiles() {
				classes = append(classes, class{weights[i] / float64(len(speeds)*len(factors)), p, env.User{Profile: p, Kind: kind}.At(0).Table})
			}
		}
	}
	return classes
}
