package placement

import (
	"strings"
	"testing"

	"github.com/allot-rl/allot/graphs"
)

// places reads text for a graph whose ids look like a file's own words.
func places(text string) (string, error) {
	g := &graphs.Graph{Name: "g", Tasks: []graphs.Task{{ID: "1"}, {ID: "edge"}, {ID: "tasks"}}}
	p := New(g)
	err := p.Read([]byte(text))
	p.MoveTo(g)
	return string(g.Tasks[0].Pin + "," + g.Tasks[1].Pin + "," + g.Tasks[2].Pin), err
}

var samePlacement = []string{
	"1,edge\nedge,device\ntasks,edge\n",
	"edge,1\ndevice,edge\nedge,tasks\n",
	"device,edge\nedge,1\nedge,tasks\n",
	"My plan\n\nwhere;what\nEdge;1\nDEVICE;edge\nedge;tasks\n",
	"note,Place,Task\nx,edge,1\n,device,edge\ny,edge,tasks\n",
	`{"1": "edge", "edge": "device", "tasks": "Edge"}`,
	`{"run_time": 3, "tasks": [{"id": 1, "place": "edge"}, {"place": "device", "id": "edge"}, {"id": "tasks", "place": "edge"}]}`,
}

func TestForms(t *testing.T) {
	for _, text := range samePlacement {
		if got, err := places(text); err != nil || got != "edge,device,edge" {
			t.Errorf("%q: %s, %v", text, got, err)
		}
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		`{"1": "edge", "1": "device"}`:                                 `the key "1" is given twice`,
		`{"tasks": [{"id": "1", "place": "edge", "Place": "device"}]}`: `the key "Place" is given twice`,
		`{"1": 2}`:             "expected a string, found a number",
		`["edge"]`:             "write an object such as",
		"device,z\n":           `line 1: graph "g" has no task "z"`,
		"cloud,1\n":            `line 1: task "1" is placed on "cloud"`,
		"edge,1\ndevice,1\n":   "line 2: task \"1\" is placed on both",
		"1,edge\nedge,tasks\n": `line 2: task "edge" is placed on "tasks"`,
		"task,place\n":         "places no task",
	} {
		if _, err := places(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range samePlacement {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got, err := places(text); err == nil && got == ",," {
			t.Error("no task is placed, and there is no error")
		}
	})
}
