package gym

import (
	"encoding/json"

	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/env"
)

// Scored is a comparison that waits for the metrics which Python works out from its users.
type Scored struct {
	Users      Arrays // without rows unless they are kept
	setup      *run.Setup
	report     *results.Report
	recordings int // its first rows
}

// Own has the means of the user's own metrics: by the name of a row of Scored.Users, by metric, and by episode.
type Own map[string]map[string][]float64

// Scores are one report in the forms that allot eval prints, and as arrays.
type Scores struct {
	Data     *results.Report `json:"data"`
	Text     string          `json:"text"`
	Markdown string          `json:"markdown"`
	Details  Details         `json:"_details"`
}

// Details are what the methods of Python's Report read.
type Details struct {
	Episodes Arrays `json:"episodes"`
	Saved    string `json:"saved"` // the saved score, if there is anything to save
}

// Scores adds those metrics to the report.
func (s *Scored) Scores(own Own) (Scores, error) {
	r := s.report
	r.Measure(func(row results.Row, heldOut bool) map[string]results.OwnFigure {
		if heldOut {
			row.Name += run.HeldOutSuffix
		}
		figures := map[string]results.OwnFigure{}
		for metric, means := range own[row.Name] {
			e := env.NewEstimate(means)
			figures[metric] = results.OwnFigure{Mean: e.Mean, CI95: results.IntervalOf(e)}
		}
		return figures
	})
	scores := Scores{r, r.Text(results.Layout{}), r.Text(results.Layout{Markdown: true}), Details{Episodes: episodeArrays(r)}}
	saved := s.setup.Save(r, s.recordings)
	if saved == nil {
		return scores, nil
	}
	text, err := json.Marshal(saved)
	scores.Details.Saved = string(text) + "\n"
	return scores, err
}
