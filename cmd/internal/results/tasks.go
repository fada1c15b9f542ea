package results

import (
	"encoding/csv"
	"strconv"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/env/tasks"
	"github.com/allot-rl/allot/internal/datafile"
)

// TasksCSV writes the header, and returns a Log that writes a row for each run and transfer.
// Users have the numbers of [UsersCSV], so those of the warm-up count up to -1.
func TasksCSV(out *csv.Writer, sc *env.Scenario) func(Played, tasks.Record) {
	places, warmup := []string{"device"}, sc.Settings().Episode.Warmup
	for _, at := range sc.Sites() {
		places = append(places, datafile.Cell(at.Name))
	}
	// A csv.Writer keeps its first error for Error to return.
	_ = out.Write([]string{"policy", "episode", "user", "kind", "task", "source", "place", "units", "ready", "start", "end"})
	return func(p Played, r tasks.Record) {
		_ = out.Write([]string{
			datafile.Cell(p.Policy), strconv.Itoa(p.Episode), strconv.Itoa(r.User.ID - warmup), r.Kind, datafile.Cell(r.Task), datafile.Cell(r.Source),
			places[r.Place], strconv.Itoa(r.Units), display.Exact(r.Ready), display.Exact(r.Start), display.Exact(r.End),
		})
	}
}
