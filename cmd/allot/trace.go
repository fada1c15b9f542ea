package main

import (
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/results"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/internal/trace"
)

func newTrace(s streams) *cobra.Command {
	return group("trace", "Inspect arrival traces", newTraceInfo(s))
}

// readerFlags stand for the settings of the same names under arrivals.
var readerFlags = map[string]string{
	"time-column":  "take the times from the `COLUMN` of that name or number",
	"time-unit":    "the `UNIT` of times that are numbers: s, ms, us, ns, min, h or d",
	"time-format":  "the strftime `LAYOUT` of dates",
	"time-values":  "`WHAT` the column holds: times or gaps",
	"date-order":   "the `ORDER` of dates that could be either: day-first or month-first",
	"graph-column": "take the graphs' names from that `COLUMN`",
	"count-column": "take each row's number of arrivals from that `COLUMN`, or none",
	"rows":         "`WHICH` rows count: all, each job's first, or a condition such as event=submit",
}

func newTraceInfo(s streams) *cobra.Command {
	var flags scenarioFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "info FILE",
		Short: "Show how a trace is read",
		Long: `Show how a trace is read: its column and unit, its first and last time, and the
rate of the part to train on and of the part to evaluate on. No graphs are read.
A flag such as --time-unit stands for the setting arrivals.time_unit.`,
		Example: `  allot trace info requests.jsonl --time-unit ms
  allot trace info events.csv --rows event=submit`,
		Args: oneArgument("a trace file"),
		RunE: func(cmd *cobra.Command, args []string) error {
			for _, name := range slices.Sorted(maps.Keys(readerFlags)) {
				flags.shorthand(cmd, name, "arrivals."+strings.ReplaceAll(name, "-", "_"))
			}
			flags.Sets = append(flags.Sets, "arrivals.trace=-") // so that arrivals.rate=trace is possible
			chosen, err := flags.settings(s)
			if err != nil {
				return err
			}
			a := chosen.Env.Arrivals
			t, err := trace.Load(args[0], trace.Options{
				TimeColumn: a.TimeColumn, GraphColumn: a.GraphColumn, CountColumn: a.CountColumn, Rows: a.Rows,
				TimeUnit: a.TimeUnit, TimeFormat: a.TimeFormat, TimeValues: a.TimeValues, DateOrder: a.DateOrder,
				Sites: siteNames(chosen.Env),
			}, s.console.Warn)
			if err != nil {
				return err
			}
			info := traceInfoOf(t, a.TrainShare)
			if asJSON {
				return display.WriteJSON(s.out, info)
			}
			return info.write(s.out, t)
		},
	}
	flags.add(cmd)
	for name, usage := range readerFlags {
		cmd.Flags().String(name, "", usage)
	}
	_ = cmd.Flags().MarkHidden("graphs")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

// siteNames is nil unless the settings name all their sites.
func siteNames(s env.Settings) []string {
	if s.Sites == nil || slices.ContainsFunc(s.Sites, func(at env.Site) bool { return at.Name == "" }) {
		return nil
	}
	return s.SiteNames()
}

// traceInfo has its span in seconds, and its rates in arrivals a second.
type traceInfo struct {
	Format          string         `json:"format"`
	Column          string         `json:"column"`
	Unit            string         `json:"unit"`
	UnitAssumed     bool           `json:"unit_assumed"`
	Arrivals        int            `json:"arrivals"`
	First           string         `json:"first"`
	Last            string         `json:"last"`
	Span            float64        `json:"span"`
	Graphs          int            `json:"graphs"`
	KindColumns     []string       `json:"kind_columns"`
	Rate            results.Number `json:"rate"`
	EarlierArrivals int            `json:"earlier_arrivals"`
	EarlierRate     results.Number `json:"earlier_rate"`
	LaterArrivals   int            `json:"later_arrivals"`
	LaterRate       results.Number `json:"later_rate"`
}

func traceInfoOf(t *trace.Trace, trainShare float64) traceInfo {
	split := int(trainShare * float64(len(t.Times)))
	rate := func(times []float64) results.Number {
		if len(times) < 2 || times[0] == times[len(times)-1] {
			return results.Number(math.NaN())
		}
		return results.Number(float64(len(times)-1) / (times[len(times)-1] - times[0]))
	}
	graphs := map[string]bool{}
	for _, name := range t.Graphs {
		graphs[name] = true
	}
	return traceInfo{
		Format: t.Format, Column: t.Column, Unit: t.Unit, UnitAssumed: t.UnitAssumed,
		Arrivals: len(t.Times), First: t.First, Last: t.Last, Span: t.Span(), Graphs: len(graphs), Rate: rate(t.Times),
		KindColumns:     append([]string{}, slices.Sorted(maps.Keys(t.Kinds))...),
		EarlierArrivals: split, EarlierRate: rate(t.Times[:split]),
		LaterArrivals: len(t.Times) - split, LaterRate: rate(t.Times[split:]),
	}
}

func (i traceInfo) write(w io.Writer, t *trace.Trace) error {
	part := func(arrivals int, rate results.Number) string {
		if !rate.Known() {
			return fmt.Sprintf("%d, with no rate", arrivals)
		}
		return fmt.Sprintf("%d, at %s a second", arrivals, display.Figure(float64(rate)))
	}
	graphs := fmt.Sprintf("%d named", i.Graphs)
	if i.Graphs == 0 {
		graphs = "none named, so users draw theirs from the library; without --graphs they run generated jobs"
	}
	kinds := "none named"
	if len(i.KindColumns) > 0 {
		kinds = strings.Join(i.KindColumns, ", ") + "; each user gets the nearest values that the settings list under users"
	}
	_, err := fmt.Fprintf(w, `format        %s
column        %s
unit          %s
first         %s
last          %s
span          %s
arrivals      %s
earlier part  %s
later part    %s
graphs        %s
kinds         %s
`, i.Format, i.Column, t.UnitText(), i.First, i.Last, trace.Duration(i.Span),
		part(i.Arrivals, i.Rate), part(i.EarlierArrivals, i.EarlierRate), part(i.LaterArrivals, i.LaterRate), graphs, kinds)
	return err
}
