//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestASweepsCommandSavesAndEndsWithIt(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		w := newWorkshop(t)
		w.write("spec.yaml", []byte(`
base: {graphs: g.json, queue.decide: tasks, episode.users: 3}
variants: {mine: {command: 'sh agent.sh; exit $?'}}
baselines: [edge]
episodes: 2`))
		// Its child holds the pipe for as long as it lives. It saves only after the shell above it has ended.
		w.write("agent.sh", []byte(`
[ -e "$ALLOT_OUT/begun" ] && exec own-agent greedy
touch "$ALLOT_OUT/begun"
trap 'sleep 0.3; touch saved; exit' TERM
sleep 600 > alive & wait`))
		pipe := filepath.Join(w.dir, "alive")
		if err := syscall.Mkfifo(pipe, 0o600); err != nil {
			t.Fatal(err)
		}
		sweep := w.command("exec allot sweep spec.yaml --out study")
		if err := sweep.Start(); err != nil {
			t.Fatal(err)
		}
		alive, err := os.Open(pipe) // waits for the agent
		if err != nil {
			t.Fatal(err)
		}
		_ = sweep.Process.Signal(signal)
		_ = sweep.Wait()
		hung := time.AfterFunc(time.Minute, func() { panic("the command has outlived the sweep") })
		_, _ = alive.Read(make([]byte, 1))
		hung.Stop()
		_ = alive.Close()
		if _, err := os.Stat(filepath.Join(w.dir, "saved")); signal == syscall.SIGINT && err != nil {
			t.Errorf("the command had no time to save: %v", err)
		}
		if status := w.exits(0, "allot sweep status study >&2"); !strings.Contains(status, "1 stopped") {
			t.Errorf("after %v the status is\n%s", signal, status)
		}
		w.exits(0, "allot sweep spec.yaml --out study && grep -q ,done, study/results.csv")
	}
}
