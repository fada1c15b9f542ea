package sweep

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func parse(t *testing.T, text string) *Spec {
	t.Helper()
	spec, err := parseSpec([]byte(text), "spec.yaml", filepath.Join("/study", "spec.yaml"), manifestFormat)
	if err != nil {
		t.Fatal(err)
	}
	return spec
}

func TestGridIsMultipliedOutOverBaseAndPreset(t *testing.T) {
	spec := parse(t, `
grid: {agent: {lr: [1e-3, 0.01]}, preset: [small, bursty]}
steps: 7
seeds: 3
base: {pool.bandwidth: 20, agent.lr: 5, graphs: lib}`)
	var labels []string
	for _, c := range spec.cells {
		labels = append(labels, c.label)
	}
	want := []string{"agent.lr=0.001 preset=small", "agent.lr=0.001 preset=bursty", "agent.lr=0.01 preset=small", "agent.lr=0.01 preset=bursty"}
	if !slices.Equal(labels, want) || !slices.Equal(spec.seeds, []uint64{1, 2, 3}) {
		t.Errorf("cells %q, seeds %v", labels, spec.seeds)
	}
	s := spec.cells[2].settings
	if s.Env.Pool.Cores != 12 || s.Env.Pool.Bandwidth != 20 || s.Agent.Train.Steps != 7 || s.Env.Graphs[0] != filepath.Join("/study", "lib") {
		t.Errorf("the small cell has %+v", s)
	}
	if lr, _ := s.Value("agent.lr"); lr != "0.01" {
		t.Errorf("the grid's lr came to %s", lr)
	}
}

func TestSweptSeedIsNoAxis(t *testing.T) {
	if spec := parse(t, "grid: {train.seed: [7, 0]}"); len(spec.keys) != 0 || !slices.Equal(spec.seeds, []uint64{7, 0}) {
		t.Errorf("keys %v, seeds %v", spec.keys, spec.seeds)
	}
}

func TestBadSpecsNameTheirCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                                "not a sweep's spec",
		"[1]":                             "not a sweep's spec",
		"seeds: 2\ngird: {}":              `spec.yaml:2: a spec has no key "gird" (did you mean`,
		"seeds: 1\nseeds: 2":              "set twice",
		"grid: [1]":                       "key: value",
		"grid: {pool.core: [1]}":          `no setting "pool.core"`,
		"base: {pool.cores: many}":        "pool.cores must be a whole number",
		"grid: {pool.cores: []}":          "lists no value",
		"grid: {agent.lr: [1e-3, 0.001]}": "lists 0.001 twice",
		"derive: grid":                    "derive must be",
		"seeds: 0":                        "seeds must be a whole number from 1",
		"seeds: []":                       "lists no seed",
		"seeds: [1, 1]":                   "listed twice",
		"seeds: [-1]":                     "not negative",
		"episodes: 1.5":                   "episodes must be a whole number",
		"seeds: 2\nbase: {train.seed: 3}": "exclude each other",

		"steps: 2\ngrid: {train.steps: [3]}":               "exclude each other",
		"grid: {arrivals.load: [1], arrivals.rate: [2]}":   "overrule each other",
		"seeds: 60000\ngrid: {agent.double: [true,false]}": "more than 100000 runs",
	} {
		if _, err := parseSpec([]byte(text), "spec.yaml", "/spec.yaml", manifestFormat); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}

func TestFoldersArePlainAndDistinct(t *testing.T) {
	long := strings.Repeat("x", 300)
	spec := parse(t, `grid: {graphs: [a, A, a., "a b", a_b, a/b, ../../a, "$(a)", [a, b], `+long+`1, `+long+`2]}`)
	seen := map[string]bool{}
	for _, c := range spec.cells {
		if seen[c.folder] || !regexp.MustCompile(`^graphs=[a-z0-9_.-]{0,39}[a-z0-9]$`).MatchString(c.folder) {
			t.Errorf("%s has the folder %q", c.label, c.folder)
		}
		seen[c.folder] = true
	}
}

func TestShardsPartitionTheRuns(t *testing.T) {
	spec := parse(t, "seeds: 5\ngrid: {pool.cores: [10, 20]}")
	for count := 1; count <= 12; count++ {
		names := map[string]int{}
		for index := range count {
			runs := spec.Runs(Shard{index, count})
			if len(runs) > (10+count-1)/count {
				t.Errorf("shard %d/%d has %d of 10 runs", index, count, len(runs))
			}
			for _, r := range runs {
				name := fmt.Sprint(r.Label, " ", r.Seed)
				names[name]++
				if names[name] > 1 {
					t.Errorf("%s is in two of %d shards", name, count)
				}
			}
		}
		if len(names) != 10 {
			t.Errorf("%d shards have %d of 10 runs", count, len(names))
		}
	}
}

func TestMergeKeysInASpec(t *testing.T) {
	spec := parse(t, `
shared: &shared {pool.cores: 20, pool.bandwidth: 30}
<<: {seeds: 2}
base: {<<: *shared, pool.bandwidth: 31}
grid: {<<: {agent.lr: [0.1, 0.2, 0.3]}}`)
	if pool := spec.cells[0].settings.Env.Pool; pool.Cores != 20 || pool.Bandwidth != 31 || len(spec.cells) != 3 || len(spec.seeds) != 2 {
		t.Errorf("pool %+v, %d cells, seeds %v", pool, len(spec.cells), spec.seeds)
	}
}

func TestListsOfSitesAreCells(t *testing.T) {
	spec := parse(t, "grid: {sites: [[&a {name: a}], [{name: a, cores: 5}], [*a, {name: b}]]}")
	var labels []string
	for _, c := range spec.cells {
		labels = append(labels, c.label)
	}
	if want := []string{"sites={name: a}", "sites={name: a, cores: 5}", "sites=[{name: a}, {name: b}]"}; !slices.Equal(labels, want) {
		t.Errorf("cells %q", labels)
	}
}
