package outcomes

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/allot-rl/allot/cmd/internal/results"
)

// Summary compares a log's real times with the planned ones.
type Summary struct {
	Jobs  int            `json:"jobs"`
	Ended map[string]int `json:"ended"` // by state
	Times
	Sites  map[string]Times `json:"sites"`
	Graphs map[string]Times `json:"graphs"`
	// RuntimeNoise is the setting that fits, or null if too few jobs were released.
	RuntimeNoise results.Number `json:"runtime_noise"`

	expiredGrants int
	noise         float64 // RuntimeNoise, before it is cut to what the setting allows
}

// Times are those of all jobs, or of one site's or one graph's.
type Times struct {
	HoldRatio  Spread `json:"hold_ratio"`  // the real hold time over the planned one, of released jobs
	StartDelay Spread `json:"start_delay"` // in seconds after the start that was first expected
	// LogDeviation is the standard deviation of the log of the hold ratio.
	LogDeviation results.Number `json:"log_deviation"`
}

// Spread describes a figure of some jobs. Without any, its numbers are null.
type Spread struct {
	Jobs   int            `json:"jobs"`
	Mean   results.Number `json:"mean"`
	P5     results.Number `json:"p5"`
	Median results.Number `json:"median"`
	P95    results.Number `json:"p95"`
}

const (
	minJobs  = 30 // with fewer, σ has a standard error above 21%
	maxNoise = 3  // the most that runtime_noise allows

	normalQuartileRange = 1.349 // in standard deviations
)

// Summarize reads a log. It tells warn of lines that it leaves out.
func Summarize(path string, warn func(string)) (*Summary, error) {
	rows, err := read(path, warn)
	if err != nil {
		return nil, err
	}
	s := &Summary{Jobs: len(rows), Ended: map[string]int{}, Times: timesOf(rows), RuntimeNoise: results.Number(math.NaN())}
	s.Sites = timesBy(rows, func(r row) string { return r.site })
	s.Graphs = timesBy(rows, func(r row) string { return r.graph })
	for _, state := range states {
		s.Ended[state] = 0
	}
	for _, r := range rows {
		s.Ended[r.state]++
		if r.state == expired && !math.IsNaN(r.heldFor) {
			s.expiredGrants++
		}
	}
	// The simulator's factor is lognormal. Its σ is taken from the quartiles, which a
	// few stuck or failed jobs do not move.
	if logs := logsOf(holdRatios(rows)); len(logs) >= minJobs {
		s.noise = (results.Percentile(logs, 75) - results.Percentile(logs, 25)) / normalQuartileRange
		s.RuntimeNoise = results.Number(min(s.noise, maxNoise))
	}
	return s, nil
}

// timesBy groups the rows that have a name.
func timesBy(rows []row, name func(row) string) map[string]Times {
	groups := map[string][]row{}
	for _, r := range rows {
		groups[name(r)] = append(groups[name(r)], r)
	}
	delete(groups, "")
	times := map[string]Times{}
	for name, rows := range groups {
		times[name] = timesOf(rows)
	}
	return times
}

func timesOf(rows []row) Times {
	var delays []float64
	for _, r := range rows {
		if !math.IsNaN(r.delay) {
			delays = append(delays, r.delay)
		}
	}
	slices.Sort(delays)
	ratios, deviation := holdRatios(rows), math.NaN()
	if len(ratios) > 1 {
		deviation = stat.StdDev(logsOf(ratios), nil)
	}
	return Times{spreadOf(ratios), spreadOf(delays), results.Number(deviation)}
}

// holdRatios are sorted. A grant that expired tells nothing of how long its job ran.
func holdRatios(rows []row) (ratios []float64) {
	for _, r := range rows {
		if r.state == released && r.holdTime > 0 && r.heldFor > 0 {
			ratios = append(ratios, r.heldFor/r.holdTime)
		}
	}
	slices.Sort(ratios)
	return ratios
}

func logsOf(values []float64) []float64 {
	logs := make([]float64, len(values))
	for i, x := range values {
		logs[i] = math.Log(x)
	}
	return logs
}

func spreadOf(sorted []float64) Spread {
	if none := results.Number(math.NaN()); len(sorted) == 0 {
		return Spread{0, none, none, none, none}
	}
	at := func(percent int) results.Number { return results.Number(results.Percentile(sorted, percent)) }
	return Spread{len(sorted), results.Number(stat.Mean(sorted, nil)), at(5), at(50), at(95)}
}
