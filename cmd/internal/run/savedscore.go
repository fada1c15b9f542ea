package run

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/internal/datafile"
)

const (
	scoreFormat = 2
	// keptResponses draw a distribution down to a tail of one user in 5,000.
	keptResponses = 5000
)

// SavedScore is what agents that cannot be loaded, such as Python's, did on the users
// of one evaluation.
type SavedScore struct {
	Path     string          `json:"-"`
	Format   int             `json:"allot_score"`
	Scenario env.Fingerprint `json:"scenario"`
	Seed     uint64          `json:"seed"`
	Episodes int             `json:"episodes"`
	Agents   []savedAgent    `json:"agents"`
	HeldOut  []savedAgent    `json:"held_out,omitempty"` // the same agents on the held-out graphs
	Measured []measured      `json:"measured,omitempty"` // from format 2
}

// measured has the metrics of the user's own for a policy that commands score anew.
type measured struct {
	Name string                       `json:"name"`
	Cost float64                      `json:"mean_cost"`
	Own  map[string]results.OwnFigure `json:"own_metrics"`
}

type savedAgent struct {
	Row       results.Row    `json:"figures"`
	Episodes  []savedEpisode `json:"episodes"`
	Responses []float64      `json:"responses"` // at evenly spaced ranks
}

type savedEpisode struct {
	Cost     float64 `json:"cost"`
	Response float64 `json:"response"`
	Wait     float64 `json:"wait"`
	Energy   float64 `json:"energy"`
	Missed   float64 `json:"missed"`
}

// Save makes a saved score of the first n rows of a report from [Setup.Score]. Of the others it keeps
// only the metrics of the user's own, since a command that is given them too would show them twice.
// It is nil if that leaves nothing.
func (su *Setup) Save(r *results.Report, n int) *SavedScore {
	s := &SavedScore{Format: scoreFormat, Scenario: su.Fingerprint(), Seed: r.Seed, Episodes: r.Episodes, Agents: savedAgents(r.Policies[:n])}
	others := r.Policies[n:]
	if r.Holdout != nil {
		s.HeldOut, others = savedAgents(r.Holdout.Policies[:n]), slices.Concat(others, r.Holdout.Policies[n:])
	}
	for _, row := range others {
		if len(row.Own) > 0 {
			s.Measured = append(s.Measured, measured{row.Name, row.Cost, row.Own})
		}
	}
	if n+len(s.Measured) == 0 {
		return nil
	}
	return s
}

func savedAgents(rows []results.Row) (agents []savedAgent) {
	for _, row := range rows {
		row.Versus = nil // the rival depends on the company
		a := savedAgent{Row: row}
		for _, m := range row.Score {
			a.Episodes = append(a.Episodes, savedEpisode{m.Cost, m.Response, m.Wait, m.Energy, m.Missed})
		}
		users := len(row.Responses)
		kept := min(users, keptResponses)
		for i := range kept {
			a.Responses = append(a.Responses, row.Responses[(2*i+1)*users/(2*kept)])
		}
		agents = append(agents, a)
	}
	return agents
}

// IsSavedScore tells a saved score from a checkpoint or a folder by a key of its own, which a program
// that sorts keys puts far from the start.
func IsSavedScore(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	start, _ := io.ReadAll(io.LimitReader(file, 64<<20))
	return bytes.Contains(bytes.ReplaceAll(start, []byte{0}, nil), []byte(`"allot_score"`)) // UTF-16 has the zeros
}

// ReadScore reads a saved score.
func ReadScore(path string) (*SavedScore, error) {
	text, err := datafile.Read(path)
	if err != nil {
		return nil, err
	}
	s := &SavedScore{Path: path}
	err = datafile.DecodeJSON(text, s)
	if s.Format > scoreFormat {
		return nil, fmt.Errorf("%s has format %d, but this allot reads %d", path, s.Format, scoreFormat)
	}
	if err == nil {
		err = s.check()
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", path, err)
	}
	return s, nil
}

func (s *SavedScore) check() error {
	if s.Format < 1 || s.Episodes < 1 || len(s.Agents)+len(s.Measured) == 0 || len(s.Scenario.Settings) == 0 {
		return errors.New("it lacks its format, scenario, episodes or agents")
	}
	for _, a := range slices.Concat(s.Agents, s.HeldOut) {
		if a.Row.Name == "" || len(a.Episodes) != s.Episodes || len(a.Responses) == 0 {
			return fmt.Errorf("the agent %q lacks its name, its responses or some of the %d episodes", a.Row.Name, s.Episodes)
		}
		if !a.addsUp() {
			return fmt.Errorf("the mean cost, response, wait or energy of the agent %q is not that of its episodes", a.Row.Name)
		}
	}
	return nil
}

// addsUp finds a figure that is missing or null, which would be read as 0.
func (a savedAgent) addsUp() bool {
	var sum savedEpisode
	for _, e := range a.Episodes {
		sum = savedEpisode{Cost: sum.Cost + e.Cost, Response: sum.Response + e.Response, Wait: sum.Wait + e.Wait, Energy: sum.Energy + e.Energy}
	}
	near := func(sum, mean float64) bool {
		return math.Abs(sum/float64(len(a.Episodes))-mean) <= 1e-6*math.Abs(mean)+1e-9
	}
	return near(sum.Cost, a.Row.Cost) && near(sum.Response, a.Row.Response) && near(sum.Wait, a.Row.Wait) && near(sum.Energy, a.Row.Energy)
}

// Mismatch says why the score is not of those users, or is "".
func (s *SavedScore) Mismatch(u Users) string {
	switch difference := s.Scenario.Difference(u.Scenario); {
	case difference != "":
		return difference
	case s.Seed != u.Seed:
		return fmt.Sprintf("its seed is %d, not %d", s.Seed, u.Seed)
	case s.Episodes != u.Episodes:
		return fmt.Sprintf("it has %d episodes, not %d", s.Episodes, u.Episodes)
	}
	return ""
}

func savedRows(agents []savedAgent) (rows []results.Row) {
	for _, a := range agents {
		row := a.Row
		row.Kind, row.Versus, row.Seeds, row.Responses = policies.Agent, nil, 0, a.Responses
		for _, e := range a.Episodes {
			row.Score = append(row.Score, env.Means{Cost: e.Cost, Response: e.Response, Wait: e.Wait, Energy: e.Energy, Missed: e.Missed})
		}
		rows = append(rows, row)
	}
	return rows
}
