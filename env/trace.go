package env

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"

	"github.com/allot-rl/allot/graphs"
	"github.com/allot-rl/allot/internal/nearest"
	"github.com/allot-rl/allot/internal/trace"
)

// rateSpread is how far the rate of a window of the earlier part is varied, up
// and down. The later part may be busier, and a network does not extrapolate.
const rateSpread = 1.6

// Trace is a scenario's recorded arrivals. It must not be changed.
type Trace struct {
	Times  []float64 // from the first arrival, as recorded
	Graphs []string  // each arrival's graph, or nil
	Split  int       // the first row of the later part; 0 if the whole trace is scored
	// Kinds has the columns device_speed, link_factor and link_factor_SITE that the
	// scenario uses, with the site in lower case. An empty cell is 0.
	Kinds map[string][]float64 `json:",omitempty"`

	graphs  []int       // Graphs as indexes
	links   [][]float64 // each site's column of Kinds, or nil
	summary string
}

// Summary says in a line how the file was read: its column, unit and span.
func (t *Trace) Summary() string { return t.summary }

// traceOptions has the settings on which the reading of a trace depends.
func (s Settings) traceOptions() trace.Options {
	a := s.Arrivals
	o := trace.Options{
		TimeColumn: a.TimeColumn, GraphColumn: a.GraphColumn, CountColumn: a.CountColumn, Rows: a.Rows,
		TimeUnit: a.TimeUnit, TimeFormat: a.TimeFormat, TimeValues: a.TimeValues, DateOrder: a.DateOrder,
	}
	if len(s.kinds().linkFactors) > 1 {
		o.Sites = s.SiteNames()
	}
	return o
}

func sameTrace(a, b Settings) bool {
	inputs := func(s Settings) []any {
		return []any{s.Arrivals.Trace, s.Arrivals.TrainShare, s.traceOptions(), len(s.kinds().deviceSpeeds) > 1}
	}
	return reflect.DeepEqual(inputs(a), inputs(b))
}

// usedKinds keeps the columns of those kinds in which users differ. Where they do not,
// only a value that was given, not an automatic one, may stand in for a row's own.
func (s Settings) usedKinds(columns map[string][]float64) (used map[string][]float64, _ error) {
	for _, name := range slices.Sorted(maps.Keys(columns)) {
		key, listed, auto := "users.link_factor", s.kinds().linkFactors, s.Users.LinkFactor == nil && s.Users.SNR == nil
		if name == trace.DeviceSpeed {
			key, listed, auto = "users.device_speed", s.kinds().deviceSpeeds, s.Users.DeviceSpeed == nil
		}
		other := slices.IndexFunc(columns[name], func(x float64) bool { return x != 0 && x != listed[0] })
		switch {
		case len(listed) > 1 && used == nil:
			used = map[string][]float64{name: columns[name]}
		case len(listed) > 1:
			used[name] = columns[name]
		case auto && other >= 0:
			return nil, fmt.Errorf("%s gives a user the %s %v, but all users have %v; list the values in %s, or set it to [%[4]v] to pass over the column",
				s.Arrivals.Trace, name, columns[name][other], listed[0], key)
		}
	}
	return used, nil
}

func readTrace(s Settings, library []*graphs.Graph, warn func(string)) (*Trace, error) {
	a, o := s.Arrivals, s.traceOptions()
	index := map[string]int{}
	for i, g := range library {
		index[g.Name], o.Library = i, append(o.Library, g.Name)
	}
	file, err := trace.Load(a.Trace, o, warn)
	if err != nil {
		return nil, err
	}
	times := file.Times
	t := &Trace{Times: times, Graphs: file.Graphs, Split: int(a.TrainShare * float64(len(times))), summary: file.Summary()}
	t.Kinds, err = s.usedKinds(file.Kinds)
	if err != nil {
		return nil, err
	}
	for _, site := range o.Sites {
		t.links = append(t.links, t.Kinds[trace.LinkFactorTo(site)])
	}
	if a.TrainShare > 0 && t.Split < 2 || len(times)-t.Split < 2 {
		return nil, fmt.Errorf("%s has too few arrivals (%d) to train on one part and evaluate on another", a.Trace, len(times))
	}
	for _, name := range t.Graphs {
		i, ok := index[name]
		if !ok {
			return nil, fmt.Errorf("%s names the graph %q, which is not in the library%s", a.Trace, name, nearest.Hint(name, o.Library))
		}
		t.graphs = append(t.graphs, i)
	}
	return t, nil
}

// deviceSpeed is a row's, or 0 if it names none.
func (t *Trace) deviceSpeed(row int) float64 { return cellOf(t.Kinds[trace.DeviceSpeed], row) }

// linkFactor is a row's to a site, or 0 if it names none.
func (t *Trace) linkFactor(row, site int) float64 {
	if t.links == nil {
		return 0
	}
	return cmp.Or(cellOf(t.links[site], row), cellOf(t.Kinds[trace.LinkFactor], row))
}

func cellOf(column []float64, row int) float64 {
	if column == nil {
		return 0
	}
	return column[row]
}

// Rates gives the recorded rate of the whole trace, of its earlier part and of its later
// part. A part that arrives at once, or is empty, counts as of the whole's rate, and a whole that does as of 1.
func (t *Trace) Rates() (whole, earlier, later float64) {
	whole = rateOf(t.Times, 1)
	return whole, rateOf(t.Times[:max(t.Split, 1)], whole), rateOf(t.Times[t.Split:], whole)
}

func rateOf(times []float64, atOnce float64) float64 {
	if span := times[len(times)-1] - times[0]; span > 0 {
		return float64(len(times)-1) / span
	}
	return atOnce
}

// IsBatch reports whether all arrivals are at one instant. It is false for a nil trace.
func (t *Trace) IsBatch() bool { return t != nil && t.Times[len(t.Times)-1] == 0 }

// replayRate is the rate at which the trace is replayed in an episode of the given one. A batch
// comes again so seldom that each finds the pool empty, and so the episode's rate only sets prices.
func (sc *Scenario) replayRate(rate float64) float64 {
	const idle = 10 // times a user's mean time, which is about what it takes if they run one by one
	if sc.trace.IsBatch() {
		return min(rate, 1/(idle*sc.scale.Time))
	}
	return rate
}

// window replays one part of a trace from some row. Past the part's end it goes
// on at the part's start, so that a queue always has a future.
type window struct {
	times []float64
	from  int     // the part's first row
	first int     // of times
	rate  float64 // of times
	scale float64
}

// window picks the rows of an episode of the given length: in testing the next
// ones that no earlier episode had, otherwise any.
func (t *Trace) window(seed Seed, rng *rand.Rand, length int, rate float64) window {
	from, to := 0, t.Split
	whole, earlier, later := t.Rates()
	w := window{rate: earlier, scale: whole / rate}
	if seed.Phase == Testing {
		from, to, w.rate = t.Split, len(t.Times), later
		w.first = seed.Episode % ((to - from) / length) * length
	} else {
		w.first = rng.IntN(max(to-length, 0) + 1)
		w.scale *= math.Pow(rateSpread, 2*rng.Float64()-1)
	}
	w.times, w.from = t.Times[from:to], from
	return w
}

// user gives the arrival time of the window's user n, and its row in the trace.
func (w *window) user(n int) (arrival float64, row int) {
	laps, i := (w.first+n)/len(w.times), (w.first+n)%len(w.times)
	arrival = w.times[i] - w.times[w.first]
	if laps > 0 {
		arrival += float64(laps*len(w.times)) / w.rate
	}
	return arrival * w.scale, w.from + i
}
