package sizing

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/allot-rl/allot/cmd/internal/console"
	"github.com/allot-rl/allot/cmd/internal/model"
	"github.com/allot-rl/allot/cmd/internal/run"
)

func ruleOptions(t *testing.T, policy string, target float64) Options {
	folder := run.Folder(filepath.Join(t.TempDir(), "sized"))
	return Options{Policy: policy, Target: target, Candidates: 3, Folder: folder, DrawResult: func(string, *Result) error { return nil }}
}

// lateShare is the share of users of the M/D/c queue with service time 1 whose response
// exceeds 2. The number in the system follows N' = max(N − c, 0) + Poisson(rate) from one unit
// of time to the next (Crommelin 1932), and a user waits over 1 if it finds 2c or more.
func lateShare(rate float64, c int) float64 {
	const most = 150
	now := [most]float64{1}
	for range 2000 {
		var next [most]float64
		for n, chance := range now {
			arrivals := math.Exp(-rate)
			for k, left := 0, max(n-c, 0); left+k < most; k++ {
				next[left+k] += chance * arrivals
				arrivals *= rate / float64(k+1)
			}
		}
		now = next
	}
	late := 0.0
	for _, chance := range now[2*c:] {
		late += chance
	}
	return late
}

func TestAClusterNeedsTheCoresOfTheMDcQueue(t *testing.T) {
	const rate = 4.5
	want := 5
	for lateShare(rate, want) > 0.05 {
		want++
	}
	s := queueSettings(t, "queue.decide=tasks", "platform.link_speed=unlimited", "arrivals.rate=4.5")
	r, err := Size(t.Context(), s, ruleOptions(t, "", 2), console.New(io.Discard))
	if err != nil || r.Chosen == nil {
		t.Fatalf("got %+v, %v", r, err)
	}
	if r.Chosen.Pool != (Pool{Cores: want}) || want == 5 || r.Floor != 1 || r.MissWeight != 0 {
		t.Errorf("it takes %d cores, but got %+v in %+v", want, r.Chosen, r)
	}
}

func TestTheFloorOfTasksErrsALittleLow(t *testing.T) {
	const sigma, z95 = 0.5, 1.6448536269514722
	got, want := queue(t, 1, "queue.decide=tasks", "runtime_noise=0.5").result.Floor, math.Exp(sigma*z95-sigma*sigma/2)
	if got > want || got < 0.92*want {
		t.Errorf("got %g for %g", got, want)
	}
}

func TestTheTargetIsADeadlineOnlyWhereARuleCanHeedIt(t *testing.T) {
	for policy, want := range map[string]float64{"greedy": 0, "lookahead-price": 50} {
		s := queueSettings(t, "queue.decide=tasks", "sites=[{name: a, count: 2}]")
		z, err := newSizer(t.Context(), s, ruleOptions(t, policy, 5), console.New(io.Discard))
		if err != nil {
			t.Fatal(err)
		}
		if got := z.base.Scenario.MissWeight(); got != want || z.result.MissWeight != want {
			t.Errorf("for %s the miss weight is %g", policy, got)
		}
	}
}

func TestAnInterruptedSearchForARuleGoesOn(t *testing.T) {
	s := queueSettings(t, "queue.decide=tasks")
	whole, broken := ruleOptions(t, "greedy", 12), ruleOptions(t, "greedy", 12)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := Size(ctx, s, broken, console.New(&listener{at: "in validation", cancel: cancel})); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	var said listener
	for _, o := range []Options{whole, broken} {
		if _, err := Size(t.Context(), s, o, console.New(&said)); err != nil {
			t.Fatal(err)
		}
	}
	got := read(broken.Folder, run.SizingJSON)
	if !strings.Contains(said.String(), "going on") || !strings.Contains(got, `"chosen": {`) || got != read(whole.Folder, run.SizingJSON) {
		t.Errorf("it said\n%s\nand found\n%s", said.String(), got)
	}
}

func TestEveryRuleCanBeSizedFor(t *testing.T) {
	rows := "time_s\n" // a trace is quick to measure on
	for i := range 200 {
		rows += fmt.Sprintf("%d\n", i)
	}
	trace := "arrivals.trace=" + write(t, "t.csv", rows)
	for _, m := range model.All() {
		s := queueSettings(t, trace, "queue.decide="+m.Facts().Name)
		for _, rule := range m.Rules(s.Env) {
			if rule.Name == model.Local {
				continue
			}
			r, err := Size(t.Context(), s, ruleOptions(t, rule.Name, 50), console.New(io.Discard))
			if err != nil || r.Chosen == nil || r.Chosen.Policy != rule.Name || r.Chosen.Cores > 2 {
				t.Errorf("%s in the model %s: got %+v, %v", rule.Name, m.Facts().Name, r, err)
			}
		}
	}
}

func TestATraceWithAColumnForTheSiteIsSizedIfItHasAnEarlierPart(t *testing.T) {
	rows := "time_s,link_factor_near\n"
	for i := range 200 {
		rows += fmt.Sprintf("%d,2\n", i)
	}
	s := queueSettings(t, "arrivals.trace="+write(t, "t.csv", rows), "queue.decide=tasks", "users.link_factor=[1, 2]", "sites=[{name: near}, {name: far}]")
	o := ruleOptions(t, "greedy", 50)
	o.Site = "near"
	if r, err := Size(t.Context(), s, o, console.New(io.Discard)); err != nil || r.Chosen == nil || r.Chosen.Pool != (Pool{1, 1}) {
		t.Errorf("got %+v, %v", r, err)
	}
	s.Env.Arrivals.TrainShare = 0
	if _, err := Size(t.Context(), s, o, console.New(io.Discard)); err == nil || !strings.Contains(err.Error(), "train_share") {
		t.Errorf("without an earlier part got %v", err)
	}
}
