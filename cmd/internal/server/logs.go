package server

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/allot-rl/allot/cmd/internal/outcomes"
	"github.com/allot-rl/allot/internal/datafile"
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
	rows := make([]logRow, len(ended))
	for i, j := range ended {
		rows[i] = j.outcome()
	}
	return s.outcomes.add(rows)
}

// outcome has those cells of [outcomes.Header] that apply to an ended job.
func (j *job) outcome() logRow {
	r := logRow{
		"submitted_at": seconds(j.SubmittedAt), "graph": oneLine(j.Name), "id": j.ID,
		"state": string(j.State), "site": oneLine(j.Site), "end": seconds(j.EndedAt),
	}
	booked, started := j.Site != "", j.State == released || j.GrantedAt != 0
	if booked || started {
		r["cores"], r["bandwidth"], r["hold_time"] = strconv.Itoa(j.Cores), strconv.Itoa(j.Bandwidth), seconds(j.HoldTime)
	}
	if started {
		r["start"], r["held_for"] = seconds(j.GrantedAt), seconds(j.EndedAt-j.GrantedAt)
		r["planned_end"] = seconds(j.GrantedAt + j.HoldTime) // unless it was booked
	}
	if booked {
		r["planned_start"], r["planned_end"] = seconds(j.PlannedStart), seconds(j.PlannedStart+j.HoldTime)
	}
	if booked && started {
		r["start_delay"] = seconds(j.GrantedAt - j.PlannedStart)
	}
	return r
}

func seconds(t float64) string { return strconv.FormatFloat(t, 'f', 6, 64) }

// oneLine also keeps a client's name for its graph from being taken for a formula.
func oneLine(name string) string {
	return datafile.Cell(strings.Map(func(c rune) rune {
		if unicode.IsControl(c) {
			return ' '
		}
		return c
	}, name))
}
