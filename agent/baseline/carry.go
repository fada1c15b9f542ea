package baseline

import "github.com/allot-rl/allot/env"

// CarryTo returns the rule with the same numbers on another scenario. Sizing tries
// a hundred pools with it, where tuning on each would take minutes. Only
// internal/sizing knows of it; it is no part of the package's promise.
func (p *pricePolicy) CarryTo(sc *env.Scenario) env.Policy { return p.on(newMarket(sc)) }
