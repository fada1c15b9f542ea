//go:build unix

package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// workshop is a folder in which allot runs as a process of its own.
type workshop struct {
	*testing.T
	dir string
}

func newWorkshop(t *testing.T) workshop {
	w := workshop{t, t.TempDir()}
	w.write("g.json", []byte(`{"name": "g", "tasks": [{"id": "a", "work": 5, "input": 1}, {"id": "b", "work": 3, "input": 2}], "edges": []}`))
	w.write("s.yaml", []byte(`
graphs: [g.json]
pool: {cores: 4, bandwidth: 5, max_cores: 2, max_bandwidth: 3}
episode: {users: 3}
train: {steps: 40000, validations: 40, validation_episodes: 5}
agent: {hidden: [16], batch: 16}
replay: {capacity: 5000}`))
	return w
}

func (w workshop) write(name string, data []byte) {
	if err := os.WriteFile(filepath.Join(w.dir, name), data, 0o666); err != nil {
		w.Fatal(err)
	}
}

func (w workshop) read(name string) []byte {
	w.Helper()
	data, err := os.ReadFile(filepath.Join(w.dir, name))
	if err != nil {
		w.Fatal(err)
	}
	return data
}

func (w workshop) command(line string) *exec.Cmd {
	cmd := exec.CommandContext(context.Background(), "sh", "-c", line)
	cmd.Dir, cmd.Env = w.dir, append(os.Environ(), "ALLOT_CACHE="+filepath.Join(w.dir, "cache"))
	return cmd
}

// exits runs a shell line, demands its status, and returns its standard error.
func (w workshop) exits(status int, line string) string {
	w.Helper()
	var stderr strings.Builder
	cmd := w.command(line)
	cmd.Stderr = &stderr
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != status || strings.Contains(stderr.String(), "goroutine ") {
		w.Fatalf("%s: %v, want status %d\n%s", line, err, status, &stderr)
	}
	return stderr.String()
}

// interrupt signals allot once it has logged a line with that beginning.
// It returns the status and what was logged afterwards.
func (w workshop) interrupt(args, at string, signal syscall.Signal) (status int, rest string) {
	w.Helper()
	cmd := w.command("exec allot " + args)
	stderr, err := cmd.StderrPipe()
	if err = errors.Join(err, cmd.Start()); err != nil {
		w.Fatal(err)
	}
	sent := false
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if sent {
			rest += lines.Text() + "\n"
		} else if sent = strings.HasPrefix(lines.Text(), at); sent {
			_ = cmd.Process.Signal(signal)
		}
	}
	if _ = cmd.Wait(); !sent {
		w.Fatalf("allot %s never logged %q", args, at)
	}
	return cmd.ProcessState.ExitCode(), rest
}

func (w workshop) resumesLike(unbroken, dir string) {
	w.Helper()
	w.exits(0, "allot train --resume "+dir)
	for _, name := range []string{"best.safetensors", "last.safetensors", "metrics.csv", "config.yaml"} {
		if !bytes.Equal(w.read(dir+"/"+name), w.read(unbroken+"/"+name)) {
			w.Errorf("%s/%s is not that of an unbroken run", dir, name)
		}
	}
	if left, _ := filepath.Glob(filepath.Join(w.dir, dir, ".partial*")); len(left) > 0 {
		w.Errorf("left behind: %v", left)
	}
}

func TestResumeEndsLikeAnUnbrokenRun(t *testing.T) {
	t.Parallel()
	w := newWorkshop(t)
	w.exits(0, "allot train --config s.yaml --out whole")

	t.Run("signals", func(t *testing.T) {
		w, args := workshop{t, w.dir}, "--config s.yaml --out broken"
		for _, stop := range []struct {
			at     string
			signal syscall.Signal
		}{
			{"step 1000:", syscall.SIGKILL}, {"step ", syscall.SIGTERM}, {"resuming", syscall.SIGKILL},
			{"training:", syscall.SIGKILL}, {"step ", syscall.SIGINT}, {"resuming", syscall.SIGTERM},
		} {
			status, rest := w.interrupt("train -v "+args, stop.at, stop.signal)
			// A busy machine may let the run finish before the signal comes.
			if stop.signal != syscall.SIGKILL && !strings.Contains(rest, "trained ") &&
				(status != 1 || !strings.Contains(rest, "go on with: allot train --resume broken")) {
				t.Fatalf("%v gave status %d and\n%s", stop.signal, status, rest)
			}
			args = "--resume broken"
		}
		w.resumesLike("whole", "broken")
	})

	t.Run("killed while saving", func(t *testing.T) {
		w := workshop{t, w.dir}
		w.interrupt("train -v --config s.yaml --out torn", "step 20000:", syscall.SIGTERM)
		// What a kill between and within a save's files leaves.
		w.write("torn/.partial-0123", []byte("half"))
		w.exits(0, "cp whole/metrics.csv whole/last.safetensors torn && rm torn/best.safetensors")
		w.resumesLike("whole", "torn")
	})

	t.Run("killed at once", func(t *testing.T) {
		w := workshop{t, w.dir}
		for delay := time.Duration(0); ; delay = 2*delay + time.Millisecond {
			cmd := w.command("exec allot train --config s.yaml --out early")
			var stderr strings.Builder
			if cmd.Stderr = &stderr; cmd.Start() != nil {
				t.Fatal("cannot start allot")
			}
			time.Sleep(delay)
			_ = cmd.Process.Kill()
			if _ = cmd.Wait(); strings.Contains(stderr.String(), "allot: ") {
				t.Fatalf("the remains of a killed start are in the way: %s", &stderr)
			}
			if _, err := os.Stat(filepath.Join(w.dir, "early", "config.yaml")); err == nil {
				break
			}
		}
		w.resumesLike("whole", "early")
	})

	// Under a limit on the size of files the state of step 0 fits, and a later one does not.
	t.Run("full disk", func(t *testing.T) {
		w := workshop{t, w.dir}
		blocks := len(w.read("whole/resume.state"))/512 - 1
		stderr := w.exits(1, fmt.Sprintf("ulimit -f %d && allot train --config s.yaml --out full", blocks))
		if !strings.Contains(stderr, "allot: cannot write full/resume.state: file too large") {
			t.Errorf("the cause is not named:\n%s", stderr)
		}
		w.exits(0, "allot eval full --policy dqn")
		w.resumesLike("whole", "full")
	})

	t.Run("full disk under --force", func(t *testing.T) {
		w := workshop{t, w.dir}
		stderr := w.exits(1, "cp -R whole kept && ulimit -f 2 && allot train --config kept/config.yaml --init kept --out kept --force")
		if !strings.Contains(stderr, "file too large; the run in kept stays as it was") {
			t.Errorf("the cause is not named:\n%s", stderr)
		}
		w.exits(0, "diff -r whole kept >&2")
	})

	t.Run("signals under --force", func(t *testing.T) {
		w, args := workshop{t, w.dir}, "--config s.yaml --out forced --force"
		w.exits(0, "allot train --config s.yaml --steps 10 --out old && cp -R old forced")
		for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGINT} {
			_, rest := w.interrupt("train -v "+args, "step ", signal)
			if strings.Contains(rest, "trained ") { // a busy machine let it finish
				break
			}
			if signal == syscall.SIGINT && !strings.Contains(rest, "go on with: allot train --resume forced/.replacement") {
				t.Errorf("it does not say how to go on:\n%s", rest)
			}
			w.exits(0, "diff -r -x .replacement old forced >&2")
			args = "--resume forced/.replacement"
		}
		w.resumesLike("whole", "forced")
	})

	t.Run("a finished run has no replay buffer", func(t *testing.T) {
		// That of 5,000 steps takes over 400 kB.
		if size := len(workshop{t, w.dir}.read("whole/resume.state")); size > 100_000 {
			t.Errorf("the state has %d bytes", size)
		}
	})

	t.Run("standard output is not replaced", func(t *testing.T) {
		w := workshop{t, w.dir}
		w.exits(0, "allot eval whole --policy dqn --episodes 1 --users-csv /dev/stdout > both.txt")
		if text := string(w.read("both.txt")); !strings.HasPrefix(text, "policy,episode,") || !strings.Contains(text, "\nbound ") {
			t.Errorf("the users or the table are lost:\n%s", text)
		}
	})

	t.Run("cut files", func(t *testing.T) {
		w := workshop{t, w.dir}
		for name, line := range map[string]string{"best.safetensors": "allot eval whole", "resume.state": "allot train --resume whole"} {
			whole := w.read("whole/" + name)
			w.write("whole/"+name, whole[:len(whole)-10])
			if stderr := w.exits(1, line); !strings.Contains(stderr, name) || !strings.Contains(stderr, "cut short") {
				t.Errorf("%s: %s", line, stderr)
			}
		}
	})
}
