package results

import (
	"cmp"
	"encoding/csv"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/internal/datafile"
)

// UsersCSV writes the header, and returns a Visit that writes a row for each user.
func UsersCSV(w io.Writer, sc *env.Scenario) func(Played) error {
	out, sites := csv.NewWriter(w), sc.Sites()
	// A csv.Writer keeps its first error for Error to return.
	_ = out.Write([]string{
		"policy", "episode", "user", "graph", "arrival", "start", "cores", "bandwidth", "run_time", "hold_time",
		"site", "lead_time", "wait", "response", "deadline", "energy", "cost", "device", "device_speed",
	})
	return func(p Played) error {
		for i := range p.Users {
			u, site := &p.Users[i], ""
			if u.Site != env.NoSite {
				site = datafile.Cell(sites[u.Site].Name)
			}
			_ = out.Write(slices.Concat(
				[]string{datafile.Cell(p.Policy), strconv.Itoa(p.Episode), strconv.Itoa(i), datafile.Cell(u.Profile.Graph.Name)},
				exact(u.Arrival, u.Start, float64(u.Cores), float64(u.Bandwidth), u.RunTime, u.HoldTime), []string{site},
				exact(u.LeadTime, u.Wait(), u.Response(), cmp.Or(u.Profile.Deadline, math.NaN()), u.Energy, u.TotalCost(), math.NaN(), sc.DeviceSpeed(u.User)),
			))
		}
		out.Flush()
		return out.Error()
	}
}
