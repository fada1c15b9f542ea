package trace

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/allot-rl/allot/internal/datafile"
)

// CopyName is the name of a run's copy of its trace.
const CopyName = "trace.csv"

// GraphsFolder is where the server keeps those graphs of its log that no library has.
func GraphsFolder(trace string) string { return trace + ".graphs" }

var copyStart = regexp.MustCompile(`^time(,graph)?(,"?(device_speed|link_factor).*)?\n-?0[,\n]`)

// isCopy tells a run's copy, which is in seconds at any size, from a user's file of that name, by the rest of the run's folder.
func isCopy(path string, text []byte) bool {
	dir, name := filepath.Split(path)
	_, noLibrary := os.Stat(dir + "library.json")
	_, noSettings := os.Stat(dir + "config.yaml")
	return cmp.Or(noLibrary, noSettings) == nil && name == CopyName && copyStart.Match(text)
}

// Write writes the column time, then graph unless graphs is nil, then the kinds.
// What Load gave, it gives again exactly.
func Write(w io.Writer, times []float64, graphs []string, kinds map[string][]float64) error {
	out := []byte("time")
	if graphs != nil {
		out = append(out, ",graph"...)
	}
	columns := slices.Sorted(maps.Keys(kinds))
	for _, name := range columns {
		out = append(out, ","+datafile.Quoted(name)...)
	}
	out = append(out, '\n')
	for i, t := range times {
		out = strconv.AppendFloat(out, t, 'f', -1, 64)
		if graphs != nil {
			if graphs[i] == "" || strings.ContainsAny(graphs[i], "\r\x00") {
				return fmt.Errorf("arrival %d: the graph name %q cannot stand in a trace", i, graphs[i])
			}
			out = append(out, ","+datafile.Quoted(datafile.Cell(graphs[i]))...)
		}
		for _, name := range columns {
			out = append(out, ',')
			if kinds[name][i] > 0 {
				out = strconv.AppendFloat(out, kinds[name][i], 'g', -1, 64)
			}
		}
		out = append(out, '\n')
	}
	_, err := w.Write(out)
	return err
}
