package nearest

import (
	"strings"
	"testing"
)

func TestHint(t *testing.T) {
	known := []string{"pool.cores", "pool.max_cores", "agent.gamma", "Montage"}
	for typed, want := range map[string]string{
		"pool.coers": "pool.cores", "pool.maxcores": "pool.max_cores", "gamma": "agent.gamma", "replay.gamma": "agent.gamma", "MONTAGE": "Montage",
		"weather": "", "": "", strings.Repeat("pool.cores", 100): "",
	} {
		if want != "" {
			want = ` (did you mean "` + want + `"?)`
		}
		if got := Hint(typed, known); got != want {
			t.Errorf("%.20q: got %q, want %q", typed, got, want)
		}
	}
}
