package format

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strconv"

	"github.com/allot-rl/allot/graphs"
)

// WriteDOT writes one digraph for each graph, with work and data as size
// attributes, as daggen and SimGrid have them. If the graphs have distinct names,
// [Load] gives exactly the same library back.
func WriteDOT(w io.Writer, library []*graphs.Graph) error {
	if err := validate(library); err != nil {
		return err
	}
	var out bytes.Buffer
	for _, g := range library {
		name := cmp.Or(g.Name, "graph")
		fmt.Fprintf(&out, "digraph %q {\n  graph [allot_name=%q%s%s];\n", name, name,
			optional("allot_weight", g.Weight), optional("allot_deadline", g.Deadline))
		for _, t := range g.Tasks {
			pin := ""
			if t.Pin != graphs.Anywhere {
				pin = fmt.Sprintf(", pin=%q", t.Pin)
			}
			fmt.Fprintf(&out, "  %q [size=%q%s%s%s];\n", t.ID, decimal(t.Work), pin, optional("input", t.Input), optional("output", t.Output))
		}
		for _, e := range g.Edges {
			fmt.Fprintf(&out, "  %q -> %q [size=%q];\n", g.Tasks[e.From].ID, g.Tasks[e.To].ID, decimal(e.Data))
		}
		out.WriteString("}\n")
	}
	_, err := out.WriteTo(w)
	return err
}

func optional(key string, x float64) string {
	if x == 0 {
		return ""
	}
	return fmt.Sprintf(", %s=%q", key, decimal(x))
}

// decimal is exact, and spares sizes in bytes an exponent.
func decimal(x float64) string {
	if x >= 1 && x < 1e21 {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}
