package results

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/allot-rl/allot/agent/baseline"
	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// twoTasks takes 2 on one core and 1 on two, of a pool of two: the capacity is 1.
func twoTasks(rate float64, users int, arrivals env.ArrivalProcess) *env.Scenario {
	s := env.DefaultSettings()
	s.Platform.Placement, s.Platform.EdgeSpeed, s.Platform.Hold, s.Platform.DeviceSpeed = "edge", 1, "run", 0.1
	s.Pool = env.Pool{Cores: 2, Bandwidth: 10, MaxCores: 2, MaxBandwidth: 1, CorePrice: 4, BandwidthPrice: 1}
	s.Arrivals.Rate, s.Episode.Users = env.Exactly(rate), users
	g := &graphs.Graph{Name: "=1+1,\"x\"", Tasks: []graphs.Task{{ID: "a", Work: 1}, {ID: "b", Work: 1}}}
	return must(env.NewScenario(context.Background(), s, env.Options{Library: []*graphs.Graph{g}, Arrivals: arrivals}))
}

func compare(sc *env.Scenario, o Options, agents ...policies.Entry) *Report {
	lineup := policies.Lineup{Baselines: []string{"fixed:1,1", "fixed:2,1", "local"}}
	rivals := must(lineup.Entries(context.Background(), sc, sc, baseline.DefaultSettings()))
	return must(Compare(context.Background(), sc, append(agents, rivals...), o))
}

func agentOf(name string, cores int) policies.Entry {
	return policies.Entry{Name: name, Kind: policies.Agent, Policy: baseline.Fixed{Cores: cores, Bandwidth: 1}}
}

func TestPercentileIsNearestRank(t *testing.T) {
	for _, c := range [][3]int{{1, 95, 1}, {10, 95, 10}, {20, 95, 19}, {21, 95, 20}, {100, 99, 99}, {101, 99, 100}, {5, 50, 3}, {5, 100, 5}} {
		values := make([]float64, c[0])
		for i := range values {
			values[i] = float64(i + 1)
		}
		if got := Percentile(values, c[1]); got != float64(c[2]) {
			t.Errorf("percentile %d of 1 to %d is %v, want %d", c[1], c[0], got, c[2])
		}
	}
}

// A user comes every 1/2. On two cores user i waits i/2, and on one it waits ⌊i/2⌋.
func TestReportByHand(t *testing.T) {
	even := func(_ *rand.Rand, rate float64) func() float64 { return func() float64 { return 1 / rate } }
	r := compare(twoTasks(2, 20, even), Options{Episodes: 3}, agentOf("a", 1), agentOf("b", 2), agentOf("c", 2))
	two, a := r.Find("fixed:2,1"), r.Find("a")
	for name, c := range map[string][2]float64{
		"response": {two.Response, 5.75}, "wait": {two.Wait, 4.75}, "p95": {two.P95, 10}, "p99": {two.P99, 10.5},
		"demand": {float64(two.Demand), 2}, "core use": {two.CoreUse, 1}, "load": {float64(r.Load), 2},
		"difference": {a.Versus.Mean, 0.75}, "ratio": {float64(a.Versus.Ratio), 6.5 / 5.75}, "local": {r.Find("local").Response, 10},
		"median": {r.Spread.Median, 5.75}, "worst": {r.Spread.Worst, 6.5}, "cost of a user": {r.CostPerUser, 18.0 / 7200},
		"grants": {float64(two.Grants[0].Count), 60},
	} {
		if !(math.Abs(c[0]-c[1]) < 1e-9) {
			t.Errorf("%s is %v, want %v", name, c[0], c[1])
		}
	}
	// Two cores do 40 of work no sooner than in 20, so the users cannot all be served at once.
	if bound := r.HindsightBound(); !(bound > 2 && bound <= two.Cost) || float64(two.HindsightGap) != two.Cost/bound-1 || r.Find("local").HindsightGap.Known() {
		t.Errorf("the hindsight bound is %v, and the gap to it %v", bound, two.HindsightGap)
	}
	if r.Rival != "fixed:2,1" || two.Versus != nil || !two.Unstable || r.Find("local").Unstable {
		t.Errorf("rival %s, %+v", r.Rival, two)
	}
	for _, want := range []string{"a is worse than fixed:2,1: mean response +13.04%", "b has the same mean response as", "a (unstable)", "no bound above capacity"} {
		if text := r.Text(Layout{}); !strings.Contains(text, want) {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
}

func TestVerdicts(t *testing.T) {
	for _, c := range []struct {
		low, high float64
		want      string
	}{{-2, -1, "better"}, {1, 2, "worse"}, {-2, 0.1, "not distinguishable"}, {0, 0, "not distinguishable"}, {math.NaN(), math.NaN(), "not distinguishable"}} {
		if got := Verdict(env.Estimate{Mean: -1, Low: c.low, High: c.high}); got != c.want {
			t.Errorf("%v to %v is %s", c.low, c.high, got)
		}
	}
}

func TestVerdictAgainstARivalThatCostsNothing(t *testing.T) {
	r := Report{Rival: "random", Policies: []Row{
		{Name: "dqn", Kind: policies.Agent, Cost: 2, Versus: &Difference{Mean: 2, CI95: IntervalOf(env.Estimate{Low: 1, High: 3}), Verdict: "worse"}},
		{Name: "random", Kind: policies.Baseline},
	}}
	const want = "dqn is worse than random: mean response +2 on the same users (95% interval +1 to +3)."
	if got := r.Findings()[0]; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFallingBelowTheBoundIsExplained(t *testing.T) {
	for _, c := range []struct {
		row  Row
		want bool
	}{{Row{Kind: policies.Baseline, Gap: -0.02}, true}, {Row{Kind: policies.Baseline, Gap: -1e-16}, false}, {Row{Kind: policies.Local, Gap: -0.02}, false}} {
		r := Report{Bound: 1, Policies: []Row{c.row}}
		if got := strings.Contains(strings.Join(r.Findings(), " "), "can fall below it"); got != c.want {
			t.Errorf("%s at %v: explained is %v", c.row.Kind, c.row.Gap, got)
		}
	}
}

func TestInstability(t *testing.T) {
	for rate, want := range map[float64]bool{0.05: false, 0.6: false, 0.9: false, 1.03: true, 3: true} {
		if got := compare(twoTasks(rate, 1000, nil), Options{Episodes: 40}).Find("fixed:2,1").Unstable; got != want {
			t.Errorf("at load %v unstable is %v", rate, got)
		}
	}
	// A grant of more than half the pool leaves the rest idle: the queue grows though demand fits.
	growing := env.Means{RunTime: 1, CoreTime: 0.7, Gap: 1, WaitByThird: [3]float64{10, 30, 50}}
	if !Unstable(env.Score{growing, growing}) {
		t.Error("a growing queue is stable")
	}
	full := env.Means{RunTime: 1, CoreTime: 1.01, Gap: 1, Local: 0.4, WaitByThird: [3]float64{1, 2, 2}}
	if growing.Local = 0.4; Unstable(env.Score{full, full}) || !Unstable(env.Score{growing, growing}) {
		t.Error("where users run locally, the growth of the queue does not decide")
	}
	if batch := (env.Means{RunTime: 1, CoreTime: 1, WaitByThird: [3]float64{1, 3, 5}}); Unstable(env.Score{batch, batch}) {
		t.Error("a batch, whose queue ends, is unstable")
	}
}

func TestJSONHasNullForWhatIsUnknown(t *testing.T) {
	var out bytes.Buffer
	if err := display.WriteJSON(&out, compare(twoTasks(2, 5, nil), Options{Episodes: 1})); err != nil {
		t.Fatal(err)
	}
	for _, key := range []string{"bound", "ci95", "gap_to_bound", "deadline_missed"} {
		if !strings.Contains(out.String(), `"`+key+`": null`) {
			t.Errorf("%s is not null in %s", key, &out)
		}
	}
	var back Report
	if err := json.Unmarshal(out.Bytes(), &back); err != nil || back.Bound.Known() || !back.Capacity.Known() {
		t.Errorf("read back: %v, bound %v, capacity %v", err, back.Bound, back.Capacity)
	}
	if text := string(must(json.Marshal(Number(math.Inf(1))))); text != "null" {
		t.Errorf("an unlimited capacity is %s", text)
	}
}

func TestCSVHasFullPrecisionAndNoFormulas(t *testing.T) {
	var users, policies bytes.Buffer
	sc := twoTasks(0.5, 7, nil)
	r := compare(sc, Options{Episodes: 2, Visit: UsersCSV(&users, sc)}, agentOf("@me", 1))
	rows := must(csv.NewReader(&users).ReadAll())
	if strings.Join(rows[0], ",") != "policy,episode,user,graph,arrival,start,cores,bandwidth,run_time,hold_time,site,lead_time,wait,response,deadline,energy,cost,device,device_speed" ||
		len(rows) != 1+4*2*7 || !slices.Equal(rows[14][:4], []string{"'@me", "1", "6", "'=1+1,\"x\""}) {
		t.Fatalf("%d rows: %q, %q", len(rows), rows[0], rows[14])
	}
	number := func(text string) float64 { return must(strconv.ParseFloat(text, 64)) }
	var responses []float64
	for _, row := range rows[1:15] {
		responses = append(responses, number(row[5])-number(row[4])+number(row[8]))
	}
	if slices.Sort(responses); !slices.Equal(responses, r.Policies[0].Responses) {
		t.Errorf("the rows give the responses %v, not %v", responses, r.Policies[0].Responses)
	}

	if err := WriteCSV(&policies, r); err != nil {
		t.Fatal(err)
	}
	rows = must(csv.NewReader(&policies).ReadAll())
	at := func(name string) string { return rows[1][slices.Index(rows[0], name)] }
	if p := r.Policies[0]; at("policy") != "'@me" || number(at("mean_response")) != p.Response || number(at("mean_cost")) != p.Cost ||
		number(at("difference_high")) != p.Versus.CI95[1] || at("deadline_missed") != "" {
		t.Errorf("%q", rows[:2])
	}
}

func TestNamesStayText(t *testing.T) {
	r := compare(twoTasks(0.5, 5, nil), Options{Episodes: 2}, agentOf("a|b\n<i>[x](y)\x1b", 1))
	layout := Layout{Grants: func(Row) int { return 1 }}
	if text := r.Text(layout); strings.Contains(text, "\x1b") || strings.Contains(text, "b\n<") {
		t.Errorf("control characters in\n%s", text)
	}
	layout.Markdown = true
	if text := r.Text(layout); strings.Count(text, "a\\|b\ufffd\\<i\\>\\[x\\](y)") != 4 {
		t.Errorf("the name is not escaped in its row, its grants and its two verdicts:\n%s", text)
	}
}

func TestTooMuchIsRefused(t *testing.T) {
	for users, episodes := range map[int]int{1: 100_000_000, 10_000: 100_000} {
		if _, err := Compare(context.Background(), twoTasks(1, users, nil), nil, Options{Episodes: episodes}); err == nil {
			t.Errorf("%d episodes of %d users are taken on", episodes, users)
		}
	}
}
