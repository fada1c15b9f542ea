//go:build unix

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

const serveToken = "sesame"

// childIn prepares a process in dir, which a test that fails does not leave behind.
func childIn(t *testing.T, dir, name string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "ALLOT_CACHE="+filepath.Join(dir, "cache"), "XDG_STATE_HOME="+filepath.Join(dir, "state"), "ALLOT_TOKEN=", "no_proxy=127.0.0.1")
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, time.Second
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	t.Cleanup(func() {
		cancel()
		if cmd.Process != nil {
			_ = cmd.Wait()
		}
	})
	return cmd
}

type childServer struct {
	*exec.Cmd
	url    string
	stderr *bufio.Scanner
	said   *strings.Builder // what has been read from stderr
	client *http.Client
}

func startServer(t *testing.T, dir string, args ...string) childServer {
	return startPlainServer(t, dir, append([]string{"--state", "pool.db", "--log-arrivals", "arrivals.csv", "--lease", "1h"}, args...)...)
}

func startPlainServer(t *testing.T, dir string, args ...string) childServer {
	cmd := childIn(t, dir, "allot", append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...)
	cmd.Env = append(cmd.Env, "ALLOT_TOKEN="+serveToken)
	stderr, err := cmd.StderrPipe()
	if err != nil || cmd.Start() != nil {
		t.Fatal("allot does not start")
	}
	said := new(strings.Builder)
	s := childServer{Cmd: cmd, stderr: bufio.NewScanner(io.TeeReader(stderr, said)), said: said, client: http.DefaultClient}
	s.url = "http" + s.await(t, " on http")
	return s
}

// await returns what follows text, in the next line of the server's that has it.
func (s childServer) await(t *testing.T, text string) string {
	t.Helper()
	for s.stderr.Scan() {
		if _, rest, ok := strings.Cut(s.stderr.Text(), text); ok {
			return rest
		}
	}
	t.Fatalf("the server ended without saying %q, but:\n%s", text, s.said)
	return ""
}

func allotIn(t *testing.T, dir string, args ...string) {
	t.Helper()
	if out, err := childIn(t, dir, "allot", args...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", args, err, out)
	}
}

// trainTiny leaves a small library and a run on it in a new folder.
func trainTiny(t *testing.T) (dir string) {
	dir = t.TempDir()
	tiny, _ := filepath.Abs(filepath.Join("testdata", "tiny.yaml"))
	allotIn(t, dir, "graphs", "generate", "--count", "3", "--out", "library.json")
	allotIn(t, dir, "train", "--config", tiny, "--graphs", "library.json", "--out", "run")
	return dir
}

// servedJob also takes the fields of the statistics.
type servedJob struct {
	ID, State, Site           string
	Version, Cores, Bandwidth int
	Plan                      json.RawMessage
	Queued                    int
	Jobs                      []servedJob
	Sites                     []struct {
		Name             string
		Cores, Bandwidth int
	}
}

func (s childServer) call(method, path, key string) (j servedJob, err error) {
	r, err := http.NewRequest(method, s.url+path, strings.NewReader(`{"graph": "random-01"}`))
	if err != nil {
		return j, err
	}
	r.Header.Set("Authorization", "Bearer "+serveToken)
	r.Header.Set("Idempotency-Key", key)
	answer, err := s.client.Do(r)
	if err != nil {
		return j, err
	}
	defer func() { _ = answer.Body.Close() }()
	body, err := io.ReadAll(answer.Body)
	if err != nil || answer.StatusCode >= 300 {
		return j, fmt.Errorf("%s %s: %w", answer.Status, body, err)
	}
	return j, json.Unmarshal(body, &j)
}

// ledger is what clients were told last, by key; a zero job for a submission without an answer.
type ledger struct {
	sync.Mutex
	jobs map[string]servedJob
}

// client submits jobs, and ends each a few jobs later, until the server is gone.
func (l *ledger) client(s childServer, name string, answered *atomic.Int64) {
	note := func(key string, j servedJob, err error) bool {
		l.Lock()
		defer l.Unlock()
		if _, known := l.jobs[key]; err == nil || !known {
			l.jobs[key] = j
		}
		answered.Add(1)
		return err == nil
	}
	var ids []string
	for i := 0; ; i++ {
		key := fmt.Sprint(name, i)
		j, err := s.call("POST", "/v1/jobs", key)
		ids = append(ids, j.ID)
		if !note(key, j, err) {
			return
		}
		if old := i - 2; old >= 0 {
			j, err = s.call("DELETE", "/v1/jobs/"+ids[old], "")
			if !note(fmt.Sprint(name, old), j, err) {
				return
			}
		}
	}
}

// audit retries every submission, and holds the server to all that it has said.
func (l *ledger) audit(t *testing.T, s childServer) {
	live := 0
	for key, before := range l.jobs {
		now, err := s.call("POST", "/v1/jobs", key)
		l.jobs[key] = now
		switch {
		case err != nil:
			t.Fatal(err)
		case before.ID == "":
		case now.ID != before.ID || now.Version < before.Version || now.Version == before.Version && now.State != before.State,
			before.Cores > 0 && (now.Site != before.Site || now.Cores != before.Cores || now.Bandwidth != before.Bandwidth),
			before.Plan != nil && (now.State == "queued" || now.State == "granted" || now.State == "local") && string(now.Plan) != string(before.Plan):
			t.Errorf("the job under %s was %+v and is %+v", key, before, now)
		}
		if now.State == "queued" || now.State == "granted" {
			live++
		}
	}
	stats, err := s.call("GET", "/v1/statistics", "")
	cores, bandwidth := map[string]int{}, map[string]int{}
	for _, j := range stats.Jobs {
		cores[j.Site], bandwidth[j.Site] = cores[j.Site]+j.Cores, bandwidth[j.Site]+j.Bandwidth
	}
	if err != nil || stats.Queued+len(stats.Jobs) != live || cores[""] > 6 || bandwidth[""] > 8 {
		t.Errorf("clients know of %d live jobs, but the server has %+v (%v)", live, stats, err)
	}
	for _, at := range stats.Sites {
		if cores[at.Name] > at.Cores || bandwidth[at.Name] > at.Bandwidth {
			t.Errorf("the site %s is overdrawn: %+v", at.Name, stats)
		}
	}
}

func TestServeWarnsOfHoldsLongerThanTheLease(t *testing.T) {
	cmd := childIn(t, trainTiny(t), "allot", "serve", "run", "--policy", "dqn", "--listen", "127.0.0.1:0", "--lease", "1ms")
	stderr, err := cmd.StderrPipe()
	if err != nil || cmd.Start() != nil {
		t.Fatal("allot does not start")
	}
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	for lines := bufio.NewScanner(stderr); lines.Scan() && !strings.Contains(lines.Text(), "serving"); {
		if strings.Contains(lines.Text(), "must renew theirs within every --lease of 1ms") {
			return
		}
	}
	t.Error("it serves without a warning")
}

func TestServeOutlivesKill(t *testing.T) {
	t.Parallel()
	dir := trainTiny(t)
	killUnderLoad(t, dir, []string{"run"}, []string{"run"}, []string{"run", "--policy", "fixed:2,3"}, []string{"run", "--set", "pool.cores=3"})
	allotIn(t, dir, "train", "--config", "run/config.yaml", "--set", "arrivals.process=trace", "--set", "arrivals.trace=arrivals.csv", "--set", "arrivals.rate=trace", "--out", "again")
}

func TestServeKeepsBookingsThroughKill(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	allotIn(t, dir, "graphs", "generate", "--count", "2", "--out", "library.json")
	campus := []string{
		"--preset", "campus", "--graphs", "library.json", "--set", "pool.max_cores=3", "--set", "pool.max_bandwidth=3", "--policy", "greedy",
		"--set", "sites=[{name: a, cores: 4}, {name: b, cores: 6}]", "--log-outcomes", "outcomes.csv",
	}
	killUnderLoad(t, dir, campus, campus, slices.Concat(campus, []string{"--set", "queue.order=smallest"}))
	allotIn(t, dir, "outcomes", "outcomes.csv")
}

// killUnderLoad starts a server with each list of arguments in turn, and kills all but the last.
func killUnderLoad(t *testing.T, dir string, starts ...[]string) {
	l, s := ledger{jobs: map[string]servedJob{}}, startServer(t, dir, starts[0]...)
	for round, next := range starts[1:] {
		var clients sync.WaitGroup
		var answered atomic.Int64
		for client := range 8 {
			clients.Go(func() { l.client(s, fmt.Sprintf("%d-%d-", round, client), &answered) })
		}
		for end := time.Now().Add(20 * time.Second); answered.Load() < 100 && time.Now().Before(end); {
			time.Sleep(time.Millisecond)
		}
		if err := s.Process.Kill(); err != nil || answered.Load() < 100 {
			t.Fatalf("after %d answers: %v", answered.Load(), err)
		}
		clients.Wait()
		s = startServer(t, dir, next...)
		l.audit(t, s)
		for key, j := range l.jobs { // makes room, so that the next round has grants of its own
			var err error
			l.jobs[key], err = s.call("DELETE", "/v1/jobs/"+j.ID, "")
			if err != nil {
				t.Fatal(err)
			}
		}
	}
	if err := s.Process.Signal(syscall.SIGTERM); err != nil || s.Wait() != nil {
		t.Errorf("SIGTERM: %v, %v", err, s.ProcessState)
	}
}

func freeAddress(t *testing.T) string {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil || free.Close() != nil {
		t.Fatal("no free port")
	}
	return free.Addr().String()
}

// The sh blocks of docs/serving.md run as they stand, but on a free port, and print what their comments say.
func TestServeWalkThrough(t *testing.T) {
	t.Parallel()
	for _, tool := range []string{"sh", "curl", "jq"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skip(err)
		}
	}
	page, err := os.ReadFile(filepath.Join("..", "..", "docs", "serving.md"))
	if err != nil {
		t.Fatal(err)
	}
	script, want := "", ""
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		script += block[1]
	}
	for _, comment := range regexp.MustCompile(`(?m)^# (.*\n)`).FindAllStringSubmatch(script, -1) {
		want += comment[1]
	}
	address := freeAddress(t)
	script = strings.NewReplacer("127.0.0.1:8080", address, "allot serve", "allot serve --listen "+address).Replace(script)
	cmd := childIn(t, t.TempDir(), "sh", "-ec", `trap 'kill $SERVER 2>/dev/null || true' EXIT`+"\n"+script)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	if got, err := cmd.Output(); err != nil || string(got) != want {
		t.Errorf("%v\n%s\ngot:\n%swant:\n%s", err, &stderr, got, want)
	}
}
