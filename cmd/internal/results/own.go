package results

import (
	"maps"
	"math"
	"slices"
	"strings"
)

// OwnPrefix begins the name of a metric of the user's own, which only Python can work out.
// Nothing tells whether more of it is better, so it is shown and never ranked.
const OwnPrefix = "own:"

// OwnFigure is the mean of such a metric over the users.
type OwnFigure struct {
	Mean float64  `json:"mean"`
	CI95 Interval `json:"ci95"`
}

// Own gives the name of a metric of the user's own, if it is one.
func (m Metric) Own() (name string, ok bool) { return strings.CutPrefix(string(m), OwnPrefix) }

func (m Metric) isOwn() bool { return strings.HasPrefix(string(m), OwnPrefix) }

// own has the mean NaN if the row was not measured so.
func (row Row) own(name string) OwnFigure {
	if figure, ok := row.Own[name]; ok {
		return figure
	}
	return OwnFigure{Mean: math.NaN()}
}

// ownMetrics lists those that any of the rows has.
func ownMetrics(rows []Row) (metrics []Metric) {
	for _, row := range rows {
		for name := range row.Own {
			metrics = append(metrics, Metric(OwnPrefix+name))
		}
	}
	slices.Sort(metrics)
	return slices.Compact(metrics)
}

// own pools the metrics that all the seeds have.
func (s seeds) own() map[string]OwnFigure {
	pooled := map[string]OwnFigure{}
	for name := range s[0].Own {
		if e := s.estimate(func(row Row) float64 { return row.own(name).Mean }); !math.IsNaN(e.Mean) {
			pooled[name] = OwnFigure{e.Mean, IntervalOf(e)}
		}
	}
	return pooled
}

// Measure gives each row, the held-out ones too, the metrics of the user's own that own has for it.
func (r *Report) Measure(own func(row Row, heldOut bool) map[string]OwnFigure) {
	for _, part := range r.parts() {
		for i, row := range part.Policies {
			all := map[string]OwnFigure{}
			maps.Copy(all, own(row, part != r))
			maps.Copy(all, row.Own)
			part.Policies[i].Own = all
		}
		part.Groups = pooledGroups(part.Policies)
	}
}
