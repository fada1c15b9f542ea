package sweep

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// inFolder plans a spec beside its inputs. A graph has one task with 2 of data, which is 4 of work
// in a.json and 8 in b.json. With 4 cores at speed 4, a.json has an auto link of 0.5, and so a best run
// time of 2/0.5 + 4/4 = 5. It holds its grant for all that time, so the capacity is 0.8.
func inFolder(t *testing.T, dir, spec string) (*Sweep, error) {
	t.Helper()
	for name, work := range map[string]int{"a": 4, "b": 8} {
		graph := fmt.Sprintf(`{"name": %q, "tasks": [{"id": "t", "work": %d, "input": 2, "pin": "edge"}]}`, name, work)
		write(t, filepath.Join(dir, name+".json"), graph)
	}
	write(t, filepath.Join(dir, "slow.csv"), "time\n0\n10\n20\n30\n40\n")
	write(t, filepath.Join(dir, "fast.csv"), "time\n0\n5\n10\n15\n20\n")
	const common = "base: {pool: {cores: 4, max_cores: 1, max_bandwidth: 1}, arrivals.load: 0.5, objective.deadline_factor: 2, episode.users: 2"
	path := filepath.Join(dir, "spec.yaml")
	write(t, path, "steps: 0\nepisodes: 2\nbaselines: [random]\n"+common+spec)
	read, err := ReadSpec(path)
	must(t, err)
	return Plan(read, filepath.Join(dir, "out"), quiet)
}

func TestCellsTakeRateLinkAndDeadlinesFromTheBase(t *testing.T) {
	const same = "0.4 0.5 10"
	for spec, want := range map[string][]string{
		", graphs: a.json}\ngrid: {pool.cores: [2, 8], platform.edge_speed: [4, 1]}":          {same, same, same, same},
		", graphs: a.json}\nvariants: {A: {}, B: {platform.edge_speed: 1}}":                   {same, same},
		", graphs: a.json}\ngrid: {sites: [[{name: x}], [{name: x}, {name: y}]]}":             {same, same},
		", graphs: a.json}\ngrid: {pool.cores: [8], arrivals.load: [0.25, 1]}":                {"0.2 0.5 10", "0.8 0.5 10"},
		", graphs: a.json}\ngrid: {platform.link_speed: [2, auto], arrivals.rate: [3]}":       {"3 2 10", "3 0.5 10"},
		", graphs: a.json}\ngrid: {objective.deadline_factor: [3], platform.edge_speed: [1]}": {"0.4 0.5 15"},

		"}\nderive: cell\ngrid: {graphs: [a.json], pool.cores: [8], platform.edge_speed: [4, 1]}": {"0.8 0.5 10", "0.5 0.5 16"},

		// On the base's link and platform, b.json takes 2/0.5 + 8/4.
		", graphs: a.json}\ngrid: {graphs: [b.json], platform.edge_speed: [4, 1]}": {"0.4 0.5 12", "0.4 0.5 12"},
		// Where the base names no graphs, each library has a base of its own.
		"}\ngrid: {graphs: [a.json, b.json], pool.cores: [2, 8]}": {same, same, "0.2 0.25 20", "0.2 0.25 20"},

		", graphs: a.json, arrivals.process: trace}\ngrid: {arrivals.trace: [slow.csv, fast.csv], pool.cores: [8]}": {same, same},
		", graphs: a.json, arrivals.rate: trace}\ngrid: {arrivals.trace: [slow.csv, fast.csv], pool.cores: [8]}":    {"0.1 0.5 10", "0.2 0.5 10"},
	} {
		s, err := inFolder(t, t.TempDir(), spec)
		must(t, err)
		var got []string
		for _, one := range s.runs() {
			setup, err := s.prepare(t.Context(), one, quiet)
			must(t, err)
			e := setup.Settings.Env
			got = append(got, fmt.Sprintf("%.6g %.6g %.6g", e.Arrivals.Rate.Mean(), e.Platform.LinkSpeed, setup.Whole.Profiles()[0].Deadline))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q gives the rates, links and deadlines %q, want %q", spec, got, want)
		}
	}
}

func TestAnotherBaseChangesTheRuns(t *testing.T) {
	const grid = "}\ngrid: {graphs: [a.json], platform.edge_speed: [1]}"
	dir := t.TempDir()
	s, err := inFolder(t, dir, ", graphs: b.json"+grid)
	must(t, err)
	must(t, s.Save(t.Context(), false, quiet))
	work(t, s, Shard{})
	must(t, os.Link(filepath.Join(dir, "b.json"), filepath.Join(dir, "moved.json")))
	for spec, want := range map[string]string{
		", graphs: b.json, platform.edge_speed: 2" + grid: "the base's platform.edge_speed was 4 and is now 2",
		", graphs: a.json" + grid:                         "the base's graphs or trace have changed",
		", graphs: b.json" + grid + "\nderive: cell":      "derive has changed",
		", graphs: moved.json" + grid + "\nderive: base":  "<nil>",
	} {
		s, err := inFolder(t, dir, spec)
		must(t, err)
		if got := fmt.Sprint(s.Check()); !strings.Contains(got, want) {
			t.Errorf("%q gives %s, want %s", spec, got, want)
		}
	}
	if _, err := inFolder(t, dir, ", graphs: lost.json"+grid); err == nil || !strings.Contains(err.Error(), "derive: cell") {
		t.Errorf("a base that cannot be read gives %v", err)
	}
}
