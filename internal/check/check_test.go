package check

import (
	"fmt"
	"math"
	"testing"
)

func TestMessages(t *testing.T) {
	type section struct {
		Must string `yaml:"must" oneof:"first second"`
		May  string `yaml:"may" oneof:"c d" optional:""`
		Free string `yaml:"free"`
	}
	type settings struct {
		Section section `yaml:"s"`
	}
	for _, c := range []struct {
		err  error
		want string
	}{
		{Between("n", 1, 1, 3), "<nil>"},
		{Between("n", 3, 1, 3), "<nil>"},
		{Between("n", 4, 1, 3), "n must be from 1 to 3, not 4"},
		{Between("x", math.NaN(), 0, 1), "x must be from 0 to 1, not NaN"},
		{Positive("x", 1e-9), "<nil>"},
		{Positive("x", 0), "x must be above 0, not 0"},
		{Positive("x", math.NaN()), "x must be above 0, not NaN"},
		{Positive("x", math.Inf(1)), "x must be from 1e-100 to 1e+100, not +Inf"},
		{OneOf("w", "run", "run", "compute"), "<nil>"},
		{OneOf("w", "ran", "run", "compute"), `w must be one of run, compute, not "ran" (did you mean "run"?)`},
		{Words("", settings{section{"second", "", "any"}}), "<nil>"},
		{Words("", settings{}), `s.must must be one of first, second, not ""`},
		{Words("p.", section{"first", "wrong", ""}), `p.may must be one of c, d, not "wrong"`},
	} {
		if got := fmt.Sprint(c.err); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}
