package results

import (
	"fmt"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/env"
)

// Check refuses an evaluation that Compare would refuse for its size, so that a
// command can do so before it plans, tunes or trains.
func (o Options) Check(e env.Episode) error {
	if o.Within(e).Episodes < o.Episodes {
		return fmt.Errorf("%d episodes of %s are too many; the limits are %d episodes, and %d users in all",
			o.Episodes, display.Count(e.Users, "user"), maxEpisodes, maxUsers)
	}
	return nil
}

// Within is o with no more episodes than the limits allow.
func (o Options) Within(e env.Episode) Options {
	o.Episodes = min(o.Episodes, maxEpisodes, maxUsers/max(e.Users, 1))
	return o
}
