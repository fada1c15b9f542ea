package trace

import (
	"fmt"
	"io"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/allot-rl/allot/internal/datafile"
)

// CopyName is the name of a run's copy of its trace. With that name and the start
// that Write gives it, a file is in seconds at any size.
const CopyName = "trace.csv"

// GraphsFolder is where the server keeps those graphs of its log that no library has.
func GraphsFolder(trace string) string { return trace + ".graphs" }

var (
	copyStart = regexp.MustCompile(`^time(,graph)?(,"?(device_speed|link_factor).*)?\n-?0[,\n]`)
	// logStart matches a server's log of arrivals, whose clock counts seconds.
	logStart = regexp.MustCompile(`^time,graph(,"?(device_speed|link_factor).*)?\n\d{1,10}(\.\d+)?,`)
)

// Write writes the column time, then graph unless graphs is nil, then the kinds.
// What Load gave, it gives again exactly.
func Write(w io.Writer, times []float64, graphs []string, kinds map[string][]float64) error {
	out := []byte("time")
	if graphs != nil {
		if len(graphs) != len(times) {
			return fmt.Errorf("the trace has %d times but %d graphs", len(times), len(graphs))
		}
		out = append(out, ",graph"...)
	}
	columns := slices.Sorted(maps.Keys(kinds))
	for _, name := range columns {
		out = append(out, ","+datafile.Quoted(name)...)
	}
	out = append(out, '\n')
	for i, t := range times {
		if math.IsNaN(t) || math.IsInf(t, 0) {
			return fmt.Errorf("arrival %d is at time %v", i, t)
		}
		out = strconv.AppendFloat(out, t, 'f', -1, 64)
		if graphs != nil {
			if graphs[i] == "" || strings.ContainsAny(graphs[i], "\r\x00") {
				return fmt.Errorf("arrival %d: the graph name %q cannot stand in a trace", i, graphs[i])
			}
			out = append(out, ","+datafile.Quoted(datafile.Cell(graphs[i]))...)
		}
		for _, name := range columns {
			if out = append(out, ','); kinds[name][i] > 0 {
				out = strconv.AppendFloat(out, kinds[name][i], 'g', -1, 64)
			}
		}
		out = append(out, '\n')
	}
	_, err := w.Write(out)
	return err
}
