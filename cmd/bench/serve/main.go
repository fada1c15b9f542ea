// Serve measures allot serve on loopback, with a trained policy and the state on
// disk, and prints Markdown. Run it in the checkout:
//
//	go run ./cmd/bench/serve                 # builds allot, and trains on the default scenario
//	go run ./cmd/bench/serve -preset campus  # trains on that preset
//	go run ./cmd/bench/serve -run runs/1     # serves that run
//
// Each client submits a graph of the library under a new key, waits for the grant,
// releases it at once, and starts again. When deciding on arrival it also gives a device
// and links, and says that it is ready without waiting out its lead time. The clients share the machine with the server.
package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/env"
)

var (
	binary  = flag.String("allot", "", "the allot program (default: built from the checkout)")
	folder  = flag.String("run", "", "the run folder to serve (default: a short training)")
	preset  = flag.String("preset", "default", "the scenario of that training")
	parent  = flag.String("dir", "", "a folder on the disk to measure (default: the temporary one, which may be in memory)")
	jobs    = flag.Int("jobs", 100_000, "jobs in all")
	clients = flag.Int("clients", 64, "clients at one time")
	timeout = flag.Duration("timeout", 15*time.Minute, "give up after this long")
)

const (
	rows = 10
	// These jobs come first and are not measured, as they wait for the library's plans.
	warmUp = 3000
)

func main() {
	flag.Parse()
	if err := measure(); err != nil {
		fmt.Fprintln(os.Stderr, "serve:", err)
		os.Exit(1)
	}
}

func measure() (err error) {
	if *jobs < rows || *clients < 1 {
		return fmt.Errorf("it takes at least %d jobs and 1 client", rows)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, *timeout)
	defer cancel()
	dir, err := os.MkdirTemp(*parent, "allot-serve-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	names, err := prepare(ctx, dir)
	if err != nil {
		return err
	}
	state := filepath.Join(dir, "pool.db")
	server := exec.CommandContext(ctx, *binary, "serve", *folder, "--policy", "dqn", "--listen", "127.0.0.1:0", "--state", state)
	server.Env = append(os.Environ(), "ALLOT_TOKEN=")
	url, err := start(server)
	if err != nil {
		return err
	}
	defer func() { _, _ = server.Process.Kill(), server.Wait() }()
	clients, err := newLoad(ctx, url, names, *clients)
	if err != nil {
		return err
	}
	return report(ctx, clients, state)
}

// prepare makes what the flags do not give, and lists the library.
func prepare(ctx context.Context, dir string) (names []string, err error) {
	command := func(name string, args ...string) error {
		if out, err := exec.CommandContext(ctx, name, args...).CombinedOutput(); err != nil {
			return fmt.Errorf("%s %s: %w\n%s", name, args[0], err, out)
		}
		return nil
	}
	if *binary == "" {
		*binary = filepath.Join(dir, "allot.exe")
		err = command("go", "build", "-o", *binary, "github.com/allot-rl/allot/cmd/allot")
	}
	if *folder == "" && err == nil {
		*folder = filepath.Join(dir, "run")
		err = command(*binary, "train", "--preset", *preset, "--steps", "50000", "--out", *folder)
	}
	if err != nil {
		return nil, err
	}
	source, err := run.Open(*folder)
	if err != nil {
		return nil, err
	}
	library, _, err := env.LoadLibrary(source.Settings.Env, env.Options{})
	for _, g := range library {
		names = append(names, g.Name)
	}
	return names, err
}

// start returns once the server has said where it listens.
func start(server *exec.Cmd) (url string, err error) {
	stderr, err := server.StderrPipe()
	if err != nil {
		return "", err
	}
	if err := server.Start(); err != nil {
		return "", err
	}
	said := ""
	for lines := bufio.NewScanner(stderr); lines.Scan(); said += "\n" + lines.Text() {
		if _, address, ok := strings.Cut(lines.Text(), " on http://"); ok {
			go func() { _, _ = io.Copy(os.Stderr, stderr) }()
			return "http://" + address, nil
		}
	}
	return "", fmt.Errorf("the server ended: %w%s", server.Wait(), said)
}

func report(ctx context.Context, l *load, state string) error {
	const mib = 1 << 20
	if _, err := l.run(ctx, *jobs, *jobs+warmUp); err != nil {
		return err
	}
	first, err := l.metrics(ctx)
	if err != nil {
		return err
	}
	fmt.Printf("%d clients on loopback, %s/%s, %d cores for clients and server together, after %d jobs of warm-up.\n\n",
		*clients, runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), warmUp)
	fmt.Println("| jobs | jobs/s | median ms to a grant | 99th percentile | resident MiB | Go heap MiB | state file MiB |")
	fmt.Println("|---:|---:|---:|---:|---:|---:|---:|")
	last, done := first, 0
	var total time.Duration
	for row := 1; row <= rows; row++ {
		upTo, began := *jobs*row/rows, time.Now()
		waits, err := l.run(ctx, done, upTo)
		if err != nil {
			return err
		}
		took := time.Since(began)
		file, statErr := os.Stat(state)
		last, err = l.metrics(ctx)
		if err != nil || statErr != nil {
			return cmp.Or(err, statErr)
		}
		slices.Sort(waits)
		fmt.Printf("| %d | %.0f | %.1f | %.1f | %.0f | %.0f | %.0f |\n", upTo, float64(len(waits))/took.Seconds(),
			1e3*waits[len(waits)/2].Seconds(), 1e3*waits[len(waits)*99/100].Seconds(),
			last["process_resident_memory_bytes"]/mib, last["go_memstats_heap_inuse_bytes"]/mib, float64(file.Size())/mib)
		done, total = upTo, total+took
	}
	since := func(name string) float64 { return last[name] - first[name] }
	n, commits := float64(done), since("allot_commit_seconds_count")
	released, local := since(`allot_jobs_total{state="released"}`), since(`allot_jobs_total{state="local"}`)
	if released+local != n {
		return fmt.Errorf("the server counts %.0f released and %.0f local jobs, not %d in all", released, local, done)
	}
	cpu := since("process_cpu_seconds_total")
	fmt.Printf("\nIn all %.0f jobs/s, and %.0f jobs for each second of the server's CPU. A decision took %.1f µs, and a commit %.2f ms; there was one for every %.1f jobs.\n",
		n/total.Seconds(), n/cpu, 1e6*since("allot_decision_seconds_sum")/n, 1e3*since("allot_commit_seconds_sum")/commits, n/commits)
	if l.sites != nil {
		fmt.Printf("%.1f%% of the jobs ran locally.\n", 100*local/n)
	}
	return nil
}
