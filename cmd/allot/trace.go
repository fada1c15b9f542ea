package main

import (
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/internal/app/display"
	"github.com/allot-rl/allot/internal/app/results"
	"github.com/allot-rl/allot/internal/trace"
	"github.com/allot-rl/allot/internal/trace/times"
)

func newTrace(s streams) *cobra.Command {
	return group("trace", "Inspect arrival traces", newTraceInfo(s))
}

func newTraceInfo(s streams) *cobra.Command {
	var flags scenarioFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "info FILE",
		Short: "Show how a trace is read",
		Long: `Show how a trace is read: its column and unit, its first and last time, and the
rate of the part to train on and of the part to evaluate on. No graphs are read.`,
		Example: `  allot trace info requests.jsonl --set arrivals.time_unit=ms`,
		Args:    oneArgument("a trace file"),
		RunE: func(_ *cobra.Command, args []string) error {
			flags.Sets = append(flags.Sets, "arrivals.trace=-") // so that arrivals.rate=trace is possible
			chosen, err := flags.settings(s)
			if err != nil {
				return err
			}
			a := chosen.Env.Arrivals
			t, err := trace.Load(args[0], trace.Options{
				TimeColumn: a.TimeColumn, TimeUnit: a.TimeUnit, TimeFormat: a.TimeFormat, GraphColumn: a.GraphColumn, DateOrder: a.DateOrder,
				Sites: siteNames(chosen.Env.Sites),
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
	_ = cmd.Flags().MarkHidden("graphs")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

// siteNames is nil unless the settings name all their sites.
func siteNames(sites []env.Site) (names []string) {
	for _, at := range sites {
		if at.Name == "" {
			return nil
		}
		names = append(names, at.Name)
	}
	return names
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
	parts := env.Trace{Times: t.Times, Split: int(trainShare * float64(len(t.Times)))}
	whole, earlier, later := math.NaN(), math.NaN(), math.NaN()
	if parts.Split > 0 && parts.Split < len(t.Times) {
		whole, earlier, later = parts.Rates()
	}
	graphs := map[string]bool{}
	for _, name := range t.Graphs {
		graphs[name] = true
	}
	return traceInfo{
		Format: t.Format, Column: t.Column, Unit: t.Unit.Name, UnitAssumed: t.Unit.Assumed,
		Arrivals: len(t.Times), First: t.First.Text, Last: t.Last.Text, Span: t.Span(), Graphs: len(graphs), Rate: results.Number(whole),
		KindColumns:     append([]string{}, slices.Sorted(maps.Keys(t.Kinds))...),
		EarlierArrivals: parts.Split, EarlierRate: results.Number(earlier),
		LaterArrivals: len(t.Times) - parts.Split, LaterRate: results.Number(later),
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
`, i.Format, i.Column, t.Unit, i.First, i.Last, times.Duration(i.Span),
		part(i.Arrivals, i.Rate), part(i.EarlierArrivals, i.EarlierRate), part(i.LaterArrivals, i.LaterRate), graphs, kinds)
	return err
}
