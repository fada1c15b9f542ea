package sweep

import (
	"slices"
	"strings"
	"testing"
)

const threeVariants = `
base: {preset: booking, agent.lr: 0.5}
variants: {A: , B b: {agent.lr: 0.25, train.steps: 9}, Small: {pool.cores: 10}}
grid: {arrivals.load: [0.3, 0.6]}
steps: 7`

func TestVariantsAreCrossedWithTheGrid(t *testing.T) {
	spec := parse(t, threeVariants)
	if len(spec.cells) != 6 || spec.cells[3].label != "B b arrivals.load=0.6" {
		t.Fatalf("the cells are %+v", spec.cells)
	}
	a, b := spec.cells[0].settings.Agent, spec.cells[3].settings.Agent
	if a.Agent.LR != 0.5 || a.Train.Steps != 7 || b.Agent.LR != 0.25 || b.Train.Steps != 9 {
		t.Errorf("A has %+v, and B %+v", a, b)
	}
}

func TestOnlyVariantsOfOneScenarioShareATable(t *testing.T) {
	spec := parse(t, threeVariants)
	study, err := (&Sweep{dir: t.TempDir(), spec: spec, inputs: make([]inputs, len(spec.cells))}).Study()
	must(t, err)
	for i := range study.Cells {
		study.Cells[i].Runs = []Run{finished(float64(9-i), 1)}
	}
	var tables []string
	for _, sc := range study.Scenarios() {
		table := sc.Label + ":"
		for _, row := range sc.Report().Policies {
			table += " " + row.Name
		}
		tables = append(tables, table)
	}
	want := []string{"A and B b, arrivals.load=0.3: A B b", "A and B b, arrivals.load=0.6: A B b", "Small, arrivals.load=0.3: Small", "Small, arrivals.load=0.6: Small"}
	if !slices.Equal(tables, want) {
		t.Errorf("the tables are %q", tables)
	}
	if ranks := column(study.Summary(), "rank"); !slices.Equal(ranks, []string{"2", "2", "1", "1", "1", "1"}) {
		t.Errorf("the ranks are %q", ranks)
	}
}

func TestAFixedGrantMayNameCoresAlone(t *testing.T) {
	if got := parse(t, "baselines: [fixed:1, fixed:2]").baselines; !slices.Equal(got, []string{"fixed:1", "fixed:2"}) {
		t.Errorf("got %q", got)
	}
}

func TestBadVariantsAndBaselinesNameTheirCause(t *testing.T) {
	for text, want := range map[string]string{
		"variants: [a, b]":                "must give each name its settings",
		"variants: {a: {agent.lrr: 1}}":   `no setting "agent.lrr"`,
		"variants: {a: {}, 'a ': {}}":     "listed twice",
		"variants: {'': {}}":              "needs a name",
		"variants: {greedy: {}}":          "names a baseline",
		"variants: {a: {train.seed: 2}}":  "the spec's seeds",
		"baselines: [best-fixd]":          `did you mean "best-fixed"`,
		"baselines: [fixed:2,3]":          "put the name in quotes",
		"baselines: [greedy, greedy]":     "twice",
		"baselines: [greedy@holdout=0.5]": "would change the users",

		"variants: {a: {arrivals.rate: 1}}\ngrid: {arrivals.load: [1]}": "the grid would overrule",
	} {
		if _, err := parseSpec([]byte(text), "spec.yaml", "/spec.yaml", manifestFormat); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}
