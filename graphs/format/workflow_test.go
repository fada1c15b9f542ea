package format

import (
	"fmt"
	"strings"
	"testing"

	"github.com/allot-rl/allot/graphs"
)

// daxOf writes a workflow from jobs such as "b <f >g" (b reads f and writes g)
// and edges such as "a-b". Every file has 100 bytes.
func daxOf(items ...string) string {
	var out strings.Builder
	for _, item := range items {
		if parent, child, ok := strings.Cut(item, "-"); ok {
			fmt.Fprintf(&out, `<child ref=%q><parent ref=%q/></child>`, child, parent)
			continue
		}
		words := strings.Fields(item)
		fmt.Fprintf(&out, `<job id=%q runtime="1">`, words[0])
		for _, word := range words[1:] {
			fmt.Fprintf(&out, `<uses file=%q link=%q size="100"/>`, word[1:], map[byte]string{'<': "input", '>': "output"}[word[0]])
		}
		out.WriteString("</job>")
	}
	return "<adag>" + out.String() + "</adag>"
}

// flowsOf lists a graph's edges, inputs and outputs, each with the number of its files.
func flowsOf(g *graphs.Graph) string {
	var flows []string
	for _, e := range g.Edges {
		flows = append(flows, fmt.Sprintf("%s-%s:%v", g.Tasks[e.From].ID, g.Tasks[e.To].ID, e.Data/100))
	}
	for _, t := range g.Tasks {
		if t.Input > 0 {
			flows = append(flows, fmt.Sprintf("%s<%v", t.ID, t.Input/100))
		}
		if t.Output > 0 {
			flows = append(flows, fmt.Sprintf("%s>%v", t.ID, t.Output/100))
		}
	}
	return strings.Join(flows, " ")
}

func TestFilesMakeEdges(t *testing.T) {
	for _, c := range []struct{ items, flows, warning string }{
		{"a >f >g, b <f >h, c <g <h, a-b, b-c", "a-b:1 b-c:1 a-c:1", "taken from their files"},
		{"a >f, b <f >g, c <g, a-b", "a-b:1 b-c:1", "taken from their files"},
		{"c <f <g <h, a >f >g, b <f >h", "a-c:2 b-c:1 a-b:1", "taken from their files"},
		{"a >f, b <f >f, c >g, d <f <g, a-b, b-c, c-d", "a-b:1 b-c:0 c-d:1 b-d:1", "taken from their files"},
		{"a <f, b <g, c <h, a-c, b-c", "a-c:0 b-c:0 a<1 b<1 c<1", "no output files, whose edges carry no data: 2"},
		{"a <f >f, b <f >f, a-b", "a-b:1 a<1 b>1", "edited in place"},
		{"a >f, b <f >f", "a-b:1 b>1", "edited in place"},
		{"a >f, b <f >f, c <f, a-b, b-c", "a-b:1 b-c:1", ""},
		{"a >f, b >f, c <f, d <f, a-c, b-d", "a-c:1 b-d:1", ""},
	} {
		library, warnings, err := loadText(t, daxOf(strings.Split(c.items, ", ")...))
		if err != nil {
			t.Errorf("%s: %v", c.items, err)
		} else if got := flowsOf(library[0]); got != c.flows || (warnings == nil) != (c.warning == "") || !strings.Contains(fmt.Sprint(warnings), c.warning) {
			t.Errorf("%s: got %s, %q; want %s, %s", c.items, got, warnings, c.flows, c.warning)
		}
	}
}

func TestFilesThatGiveNoOrder(t *testing.T) {
	for items, flows := range map[string]string{"a <g >f, b <f >g, a-b": "a-b:1 a<1 b>1", "a <f >f, b <f >f": "a<1 a>1 b<1 b>1"} {
		paths := []string{fileOf(t, daxOf(strings.Split(items, ", ")...))}
		if _, err := Load(paths, nil); err == nil || !strings.Contains(err.Error(), "listed_edges=true") {
			t.Errorf("%s: %v", items, err)
		}
		if library, err := (Options{ListedEdges: true}).Load(paths, nil); err != nil || flowsOf(library[0]) != flows {
			t.Errorf("%s: got %+v, %v; want %s", items, library, err, flows)
		}
	}
}

func TestTooManyEdgesFromFiles(t *testing.T) {
	var dense []string
	for i := range 2300 {
		dense = append(dense, fmt.Sprintf("w%d >f", i), fmt.Sprintf("r%d <f", i))
	}
	if _, _, err := loadText(t, daxOf(dense...)); err == nil || !strings.Contains(err.Error(), "5000000 edges, which is the limit") {
		t.Error(err)
	}
}
