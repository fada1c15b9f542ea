package results

import (
	"cmp"
	"encoding/csv"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/model"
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
		_, hasGrants := model.Of(p.Scenario.Settings()).(model.Grants)
		ofGrant := func(x float64) float64 {
			if hasGrants {
				return x
			}
			return math.NaN()
		}
		for i := range p.Users {
			u, site, device := &p.Users[i], "", ""
			if u.Cores > 0 {
				site = datafile.Cell(sites[u.Site].Name)
			}
			if number, lasting := u.Device(); lasting {
				device = strconv.Itoa(number)
			}
			_ = out.Write(slices.Concat(
				[]string{datafile.Cell(p.Policy), strconv.Itoa(p.Episode), strconv.Itoa(i), datafile.Cell(u.Profile.Graph.Name)},
				exact(u.Arrival, ofGrant(u.Start), ofGrant(float64(u.Cores)), ofGrant(float64(u.Bandwidth)), u.RunTime, ofGrant(u.HoldTime)),
				[]string{site},
				exact(ofGrant(u.LeadTime), u.Wait(), u.Response(), cmp.Or(u.Profile.Deadline, math.NaN()), u.Energy, u.TotalCost()),
				[]string{device, display.Exact(sc.DeviceSpeed(u.User))},
			))
		}
		out.Flush()
		return out.Error()
	}
}
