// Package outcomes writes and reads the log of the jobs that allot serve has ended, and
// tells how far their real times were from the planned ones.
package outcomes

import (
	"cmp"
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/allot-rl/allot/internal/datafile"
)

// Header is the log's first line. The last two columns follow from the others, but a
// spreadsheet that saves the log cuts the decimals off Unix times.
const Header = "submitted_at,graph,id,state,site,cores,bandwidth,planned_start,start,planned_end,end,hold_time,held_for,start_delay"

// Job is an ended job. Its times are in seconds.
type Job struct {
	SubmittedAt      float64
	Graph, ID, State string

	Site             string
	Cores, Bandwidth int // 0 if it had no option, or ran locally
	HoldTime         float64

	PlannedStart *float64 // as its client was first told; nil when deciding at the head
	Start        *float64 // nil if it got no grant
	End          float64
}

// Write writes the header, and a row for each job.
func Write(w io.Writer, jobs []Job) error {
	rows := [][]string{strings.Split(Header, ",")}
	for _, j := range jobs {
		var cores, bandwidth, plannedStart, start, plannedEnd, holdTime, heldFor, delay string
		if from := cmp.Or(j.PlannedStart, j.Start); from != nil {
			cores, bandwidth = strconv.Itoa(j.Cores), strconv.Itoa(j.Bandwidth)
			plannedEnd, holdTime = seconds(*from+j.HoldTime), seconds(j.HoldTime)
		}
		if j.PlannedStart != nil {
			plannedStart = seconds(*j.PlannedStart)
		}
		if j.Start != nil {
			start, heldFor = seconds(*j.Start), seconds(j.End-*j.Start)
		}
		if j.PlannedStart != nil && j.Start != nil {
			delay = seconds(*j.Start - *j.PlannedStart)
		}
		rows = append(rows, []string{
			seconds(j.SubmittedAt), text(j.Graph), text(j.ID), j.State, text(j.Site), cores, bandwidth,
			plannedStart, start, plannedEnd, seconds(j.End), holdTime, heldFor, delay,
		})
	}
	return csv.NewWriter(w).WriteAll(rows)
}

func seconds(t float64) string { return strconv.FormatFloat(t, 'f', 6, 64) }

// text keeps a client's name for its graph on one line, and from being taken for a formula.
func text(name string) string {
	return datafile.Cell(strings.Map(func(c rune) rune {
		if unicode.IsControl(c) {
			return ' '
		}
		return c
	}, name))
}
