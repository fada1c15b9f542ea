package server

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"github.com/allot-rl/allot/cmd/internal/outcomes"
)

func outcomeLog(path string) csvLog {
	return csvLog{path: path, flag: "--log-outcomes", first: strings.Split(outcomes.Header, ",")}
}

func (s *Server) prepareLogs(ctx context.Context) error {
	if err := s.arrivals.prepare(ctx, s.config.Warn); err != nil {
		return fmt.Errorf("arrival log: %w", err)
	}
	if err := s.outcomes.prepare(ctx, s.config.Warn); err != nil {
		return fmt.Errorf("outcome log: %w", err)
	}
	return nil
}

// log adds what has been saved to the logs. One that cannot be written stops no job.
func (s *Server) log(p pending) {
	if err := s.logArrivals(p.arrivals); err != nil {
		s.metrics.unloggedArrivals.Add(float64(len(p.arrivals)))
		s.config.Warn(fmt.Sprintf("arrivals are missing from the log: %v", err))
	}
	if err := s.logOutcomes(p.ended); err != nil {
		s.metrics.unloggedOutcomes.Add(float64(len(p.ended)))
		s.config.Warn(fmt.Sprintf("outcomes are missing from the log: %v", err))
	}
}

func (s *Server) logOutcomes(ended []*job) error {
	if s.outcomes.path == "" || len(ended) == 0 {
		return nil
	}
	jobs := make([]outcomes.Job, len(ended))
	for i, j := range ended {
		jobs[i] = outcomes.Job{
			SubmittedAt: j.SubmittedAt, Graph: j.Name, ID: j.ID, State: string(j.State),
			Site: j.Site, Cores: j.Cores, Bandwidth: j.Bandwidth, HoldTime: j.HoldTime, End: j.EndedAt,
		}
		if j.Site != "" {
			jobs[i].PlannedStart = &j.PlannedStart
		}
		if j.State == released || j.GrantedAt != 0 {
			jobs[i].Start = &j.GrantedAt
		}
	}
	return s.outcomes.add(func(w *bytes.Buffer, _ []string) error { return outcomes.Write(w, jobs) })
}
