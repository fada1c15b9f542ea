//go:build unix

package main

import (
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/allot-rl/allot/internal/filelock"
)

// busyPool is a folder with an overloaded scenario on which the pretrained agent loses to the rule.
func busyPool(t *testing.T) (dir string) {
	dir = t.TempDir()
	for name, text := range map[string]string{
		"job.json":  `{"name": "random-01", "tasks": [{"id": "a", "work": 4}, {"id": "b", "work": 4}]}`,
		"busy.yaml": "{preset: booking, graphs: [job.json], pool: {cores: 4, max_cores: 2, max_bandwidth: 1}, arrivals: {load: 1.2}}",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func (s childServer) kill() { _, _ = s.Process.Kill(), s.Wait() }

func (s childServer) submit(t *testing.T) string {
	t.Helper()
	j, err := s.call("POST", "/v1/jobs", "key")
	if err != nil {
		t.Fatal(err)
	}
	return j.ID
}

func (s childServer) has(id string) bool {
	_, err := s.call("GET", "/v1/jobs/"+id, "")
	return err == nil
}

func TestServeKeepsItsStateByDefault(t *testing.T) {
	t.Parallel()
	dir := busyPool(t)
	start := func(args ...string) childServer {
		return startPlainServer(t, dir, slices.Concat([]string{"--config", "busy.yaml", "--policy", "greedy"}, args)...)
	}
	s := start()
	id := s.submit(t)
	files, _ := filepath.Glob(filepath.Join(dir, "state", "allot", "*"))
	if len(files) != 1 || !strings.Contains(s.said.String(), "keeping the jobs in "+files[0]) {
		t.Fatalf("with the files %q it says:\n%s", files, s.said)
	}
	for _, path := range []string{files[0], filepath.Dir(files[0])} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is not private: %v, %v", path, info, err)
		}
	}
	if start("--set", "pool.cores=8").has(id) || start("--state", "none").has(id) {
		t.Error("another server has the job")
	}
	s.kill()
	if _, err := os.Stat(filepath.Join(dir, "none")); err == nil || !start().has(id) {
		t.Error("the job is lost, or none was taken for a file")
	}

	address := freeAddress(t)
	s = start("--listen", address)
	id = s.submit(t)
	s.kill()
	s = start("--listen", address, "--graphs", "job.json")
	if !s.has(id) {
		t.Errorf("with one more graph the server has lost the job, and would give its cores again:\n%s", s.said)
	}
	s.kill()
	if !start("--listen", address, "--set", "pool.cores=8").has(id) {
		t.Error("a larger pool on the same port has lost the job")
	}
}

// A later version must look for its jobs where this one has put them.
func TestTheDefaultStateFileKeepsItsName(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	var o serveOptions
	o.Preset, o.Configs, o.Graphs, o.Sets = "campus", []string{"/etc/pool.yaml"}, []string{"/srv/graphs"}, []string{"pool.cores=8"}
	for port, want := range map[int]string{8080: "port-8080-b678fa77dde442f6.db", 0: "port-0-a70f77fdcf67d3a2.db"} {
		got, err := o.stateFile(&net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port}, []string{"/srv/runs/1"})
		if err != nil || filepath.Base(got) != want {
			t.Errorf("got %s and %v, want %s", got, err, want)
		}
	}
}

func TestServeServesTheBetterPolicy(t *testing.T) {
	t.Parallel()
	dir := busyPool(t)
	start := func(want string, args ...string) childServer {
		t.Helper()
		s := startPlainServer(t, dir, slices.Concat([]string{"pretrained", "--config", "busy.yaml"}, args)...)
		if !strings.Contains(s.said.String(), want) {
			t.Fatalf("it does not say %q, but:\n%s", want, s.said)
		}
		return s
	}
	start(" by dqn on ", "--policy", "dqn").kill()
	s := start(" by adaptive-price on ")
	id := s.submit(t)
	s.kill()

	// While its entry in the cache is gone and locked, the scoring cannot end.
	scores, _ := filepath.Glob(filepath.Join(dir, "cache", "trials", "*"))
	if len(scores) != 1 || os.Remove(scores[0]) != nil {
		t.Fatalf("the cache has the scores %q", scores)
	}
	unlock, err := filelock.Try(scores[0]+".lock", nil)
	if err != nil {
		t.Fatal(err)
	}
	s = start("the agent decides until it is scored")
	if !s.has(id) {
		t.Error("the job is lost")
	}
	unlock()
	s.await(t, "so adaptive-price is served")
}
