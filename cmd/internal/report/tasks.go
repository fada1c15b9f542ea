package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/allot-rl/allot/cmd/internal/experiment"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/env/tasks"
	"github.com/allot-rl/allot/plots"
)

// mostSites keeps the figure of a large scenario readable.
const mostSites = 32

// Tasks draws the runs and transfers of a stretch of an episode, with a row for each core and a
// lane for each link. A bar bears its user's number, and has its user's colour.
func (st Style) Tasks(log *experiment.TaskLog, s Stretch) (*plots.Figure, error) {
	s = s.among(log.Records)
	shown := slices.DeleteFunc(slices.Clone(log.Records), func(r tasks.Record) bool {
		return r.End <= s.From || r.Start >= s.Until || r.Place > mostSites
	})
	if len(shown) == 0 {
		return nil, fmt.Errorf("nothing runs from %g until %g in this episode", s.From, s.Until)
	}
	sites, warmup := log.Scenario.Sites(), log.Scenario.Settings().Episode.Warmup
	p := plots.Plan{Title: log.Policy + ": tasks and transfers, by user", From: s.From, Until: s.Until, HoldTime: math.NaN(), TimeUnit: st.TimeUnit}
	if len(sites) > mostSites {
		p.Title += fmt.Sprintf(", at the first %d of %d sites", mostSites, len(sites))
	}
	freeAt := map[string][]float64{} // by lane, when each of its cores is free again
	for _, r := range shown {
		op := plots.Operation{
			Name: fmt.Sprintf("%d: %s", r.User.ID-warmup, cmp.Or(r.Task, "output")), Lane: laneOf(r.Kind, r.Place, sites),
			Transfer: r.Kind != "run", Start: r.Start, End: r.End, Shade: 1 + r.User.ID,
		}
		cores := freeAt[op.Lane]
		op.Core = slices.IndexFunc(cores, func(free float64) bool { return free <= r.Start })
		if op.Core < 0 {
			op.Core, cores = len(cores), append(cores, 0)
		}
		cores[op.Core], freeAt[op.Lane] = r.End, cores
		p.Operations = append(p.Operations, op)
	}
	for place := range 1 + min(len(sites), mostSites) {
		for _, kind := range []string{"up", "backhaul", "run", "down"} {
			lane := plots.Lane{Name: laneOf(kind, place, sites), Stacked: place == tasks.Device}
			if kind == "run" && place != tasks.Device {
				lane.Cores = sites[place-1].Cores
			}
			if lane.Cores > 0 || freeAt[lane.Name] != nil {
				p.Lanes = append(p.Lanes, lane)
			}
		}
	}
	return plots.Gantt(p)
}

func laneOf(kind string, place int, sites []env.Site) string {
	if place == tasks.Device {
		return map[string]string{"run": "users' devices"}[kind]
	}
	return map[string]string{"up": "up to ", "backhaul": "backhaul to ", "down": "down from "}[kind] + sites[place-1].Name
}

// among gives the open ends their times: all of a short episode, or else a few mean
// responses from its middle.
func (s Stretch) among(records []tasks.Record) Stretch {
	const responses = 2
	response, end := map[int]float64{}, 0.0
	for _, r := range records {
		response[r.User.ID], end = max(response[r.User.ID], r.End-r.User.Arrival), max(end, r.End)
	}
	length := cmp.Or(responses*stat.Mean(slices.Sorted(maps.Values(response)), nil), 1)
	switch {
	case math.IsNaN(s.From) && math.IsNaN(s.Until) && end <= 2*length:
		return Stretch{0, end}
	case math.IsNaN(s.From) && math.IsNaN(s.Until):
		s.From = records[len(records)/2].User.Arrival
	}
	return s.lasting(length)
}

// lasting gives one open end its time.
func (s Stretch) lasting(length float64) Stretch {
	if math.IsNaN(s.From) {
		s.From = max(s.Until-length, 0)
	} else if math.IsNaN(s.Until) {
		s.Until = s.From + length
	}
	return s
}
