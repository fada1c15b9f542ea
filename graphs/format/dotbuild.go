package format

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/allot-rl/allot/graphs"
)

var (
	dotVague = []string{"cost", "weight", "label"}
	dotWork  = quantity{sure: slices.Concat(workNames, []string{"size"}), vague: dotVague}
	dotData  = quantity{sure: slices.Concat(dataNames, []string{"size"}), vague: dotVague}
	// dummyNames are those of SimGrid's first and last task, and their like.
	dummyNames = []string{"root", "end", "start", "entry", "exit"}
)

// buildDOT finishes a digraph that has the given attributes of its own.
func buildDOT(g *attributed, graph attributes) ([]*graphs.Graph, error) {
	weight, weightErr := number("allot_weight", graph.get("allot_weight"))
	deadline, deadlineErr := number("allot_deadline", graph.get("allot_deadline"))
	if err := cmp.Or(weightErr, deadlineErr); err != nil {
		return nil, err
	}
	g.Name, g.Weight, g.Deadline = unescape(graph.get("allot_name")), weight, deadline
	mrlco := anyHas(g.nodes, named("expect_size"))
	switch {
	case mrlco:
		g.src.format, g.src.units = "MRLCO's DOT", onlyBytes
	case g.Name == "" && anyHas(g.nodes, named("size")):
		g.src.units = "operations and bytes"
	default:
		g.src.units = unstatedUnits
	}
	hasParent, hasChild := make([]bool, len(g.Tasks)), make([]bool, len(g.Tasks))
	for _, e := range g.Edges {
		hasChild[e.From], hasParent[e.To] = true, true
	}
	dummies := make(map[int]bool)
	for i, t := range g.Tasks {
		if mrlco && !hasParent[i] {
			g.nodes[i] = attributes{{"input", g.nodes[i].get("size")}}.with(g.nodes[i]...)
		}
		if mrlco && !hasChild[i] {
			g.nodes[i] = attributes{{"output", g.nodes[i].get("expect_size")}}.with(g.nodes[i]...)
		}
		if g.Name != "" { // WriteDOT's
			g.Tasks[i].ID = unescape(t.ID)
		}
		legend := !hasParent[i] && !hasChild[i] && len(g.Edges) > 0
		dummies[i] = legend || slices.Contains(dummyNames, strings.ToLower(t.ID))
	}
	if g.src.WorkAttribute != "label" {
		dropNameLabels(g)
	}
	return g.build(dotWork, dotData, dummies)
}

// dropNameLabels blanks the nodes' labels that are text, and all of them if they only
// repeat the ids, as 7 does t7, or number the nodes from 0 or 1.
func dropNameLabels(g *attributed) {
	ids, counting := true, true
	var numbers []float64
	for task, as := range g.nodes {
		if x, err := strconv.ParseFloat(strings.TrimSpace(as.get("label")), 64); err == nil {
			ids, numbers = ids && strings.HasSuffix(g.Tasks[task].ID, as.get("label")), append(numbers, x)
		}
	}
	slices.Sort(numbers)
	for i, x := range numbers {
		counting = counting && numbers[0] <= 1 && x == numbers[0]+float64(i)
	}
	for task, as := range g.nodes {
		if _, err := number("", as.get("label")); as.get("label") != "" && (err != nil || ids || counting) {
			g.nodes[task] = slices.DeleteFunc(slices.Clone(as), named("label"))
		}
	}
}

// unescape undoes the Go escapes with which WriteDOT spells what DOT cannot.
func unescape(text string) string {
	if plain, err := strconv.Unquote(`"` + strings.ReplaceAll(text, `"`, `\"`) + `"`); err == nil {
		return strings.ToValidUTF8(plain, "\uFFFD")
	}
	return text
}
