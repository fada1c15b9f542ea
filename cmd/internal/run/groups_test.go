package run

import (
	"slices"
	"testing"

	"github.com/allot-rl/allot/cmd/internal/settings"
)

func TestGroupsAreNamedByWhatSetsThemApart(t *testing.T) {
	plain, slow, other := settings.Default(), settings.Default(), settings.Default()
	plain.Agent.Agent.LR, slow.Agent.Agent.LR, other.Env.Graphs = 0.5, 0.25, []string{"digest"}
	for _, c := range []struct {
		runs []Member
		want []string
	}{
		{[]Member{{"a", "", plain}}, []string{""}},
		{[]Member{{"a", "", plain}, {"b", "", plain}}, []string{"dqn", "dqn"}},
		{[]Member{{"a", "", plain}, {"b", "", slow}, {"c", "", plain}}, []string{"agent.lr=0.5", "", "agent.lr=0.5"}},
		{[]Member{{"a", "", plain}, {"b", "", other}, {"c", "", other}, {"d", "", plain}}, []string{"a, …", "b, …", "b, …", "a, …"}},
		{[]Member{{"a", "X", plain}, {"b", "Y", plain}, {"c", "Y", slow}}, []string{"X", "Y, agent.lr=0.5", "Y, agent.lr=0.25"}},
	} {
		if got := Groups(c.runs); !slices.Equal(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
