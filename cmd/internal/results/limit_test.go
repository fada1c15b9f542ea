package results

import (
	"testing"

	"github.com/allot-rl/allot/env"
)

func TestTheLimitOfAnEvaluation(t *testing.T) {
	for users, most := range map[int]int{1: 1_000_000, 1000: 250_000, 10_000_000: 25} {
		e, at, past := env.Episode{Users: users}, Options{Episodes: most}, Options{Episodes: most + 1}
		if at.Check(e) != nil || past.Check(e) == nil || past.Within(e).Episodes != most {
			t.Errorf("with %d users the limit is %d episodes, want %d", users, past.Within(e).Episodes, most)
		}
	}
}
