package server

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/internal/atomicfile"
	"github.com/allot-rl/allot/internal/datafile"
	"github.com/allot-rl/allot/internal/trace"
)

// arrival is a user for the log of arrivals.
type arrival struct {
	time     float64
	graph    *planned
	deadline float64 // the request's, or 0
}

// arrivalLog has a column for each way in which the scenario's users differ.
func arrivalLog(path string, sc *env.Scenario) csvLog {
	l := csvLog{path: path, flag: "--log-arrivals", first: []string{"time", "graph"}, optional: []string{trace.DeviceSpeed, trace.LinkFactor}}
	if len(sc.DeviceSpeeds()) > 1 {
		l.needed = append(l.needed, trace.DeviceSpeed)
	}
	if len(sc.LinkFactors()) > 1 {
		for _, at := range sc.Sites() {
			l.needed = append(l.needed, linkColumn(at))
		}
	}
	return l
}

func linkColumn(at env.Site) string { return strings.TrimSpace(trace.LinkFactorTo(at.Name)) }

func (s *Server) logArrivals(arrivals []arrival) error {
	if s.arrivals.path == "" || len(arrivals) == 0 {
		return nil
	}
	sc := s.config.Scenario
	exact := func(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }
	rows := make([]logRow, len(arrivals))
	for i, a := range arrivals {
		name, err := a.keepGraph(trace.GraphsFolder(s.arrivals.path))
		if err != nil {
			return err
		}
		if strings.ContainsAny(name, "\r\x00") {
			return fmt.Errorf("the graph name %q cannot stand in a trace", name)
		}
		user := env.User{Kind: a.graph.kind}
		rows[i] = logRow{"time": exact(a.time), "graph": datafile.Cell(name), trace.DeviceSpeed: exact(sc.DeviceSpeed(user))}
		for site, at := range s.catalog.sites {
			rows[i][linkColumn(at)] = exact(sc.LinkFactor(user, site))
		}
	}
	return s.arrivals.add(rows)
}

// keepGraph returns the name under which a replay finds the user's graph. One that is not
// in the library, or has a deadline of its own, is put in dir and named after its content.
func (a arrival) keepGraph(dir string) (name string, err error) {
	profile := a.graph.profile
	if profile.Index >= 0 && (a.deadline == 0 || a.deadline == profile.Deadline) {
		return profile.Graph.Name, nil
	}
	g := *profile.Graph
	g.Name, g.Weight, g.Deadline = "", 0, cmp.Or(a.deadline, g.Deadline)
	text, err := json.Marshal(g)
	if err != nil {
		return "", err
	}
	g.Name = fmt.Sprintf("logged-%.8x", sha256.Sum256(text))
	path := filepath.Join(dir, g.Name+".json")
	if _, err := os.Stat(path); err == nil {
		return g.Name, nil
	}
	text, err = json.Marshal(g)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	if err := atomicfile.WriteBytes(path, text); err != nil {
		return "", err
	}
	return g.Name, os.Chmod(path, private)
}
