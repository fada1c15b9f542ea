//go:build unix

package sweep

import (
	"cmp"
	"context"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

func shell(line string) *exec.Cmd { return exec.Command("/bin/sh", "-c", line) }

// runInGroup gives the command a process group of its own. When ctx ends, all of that get SIGTERM,
// and the grace to save.
func runInGroup(ctx context.Context, cmd *exec.Cmd) error {
	// The guard kills the group when its input ends, which it does even if allot is killed. A command
	// that lived on would be a second writer in the folder of the next attempt.
	guard := shell(`trap '' TERM; echo; read -r line; kill -KILL 0`)
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	release, errIn := guard.StdinPipe()
	ready, errOut := guard.StdoutPipe()
	if err := cmp.Or(errIn, errOut, guard.Start()); err != nil {
		return err
	}
	defer func() {
		_ = release.Close()
		_ = guard.Wait()
	}()
	_, _ = ready.Read(make([]byte, 1)) // now it has set its trap

	// Each process of the group inherits this pipe, so it ends when the last of them has.
	ended, alive, err := os.Pipe()
	if err != nil {
		return err
	}
	defer func() { _ = ended.Close() }()
	cmd.SysProcAttr, cmd.ExtraFiles = &syscall.SysProcAttr{Setpgid: true, Pgid: guard.Process.Pid}, []*os.File{alive}
	err = cmd.Start()
	_ = alive.Close()
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() {
		_ = syscall.Kill(-guard.Process.Pid, syscall.SIGTERM)
		time.AfterFunc(grace, func() { _ = release.Close() })
	})()
	err = cmd.Wait()
	if err != nil {
		// Slurm signals all of a job's processes, and the command may end before the signal is seen here.
		select {
		case <-ctx.Done():
		case <-time.After(200 * time.Millisecond):
		}
	}
	if ctx.Err() != nil { // a shell ends at once, while the program that it started is still saving
		_ = ended.SetReadDeadline(time.Now().Add(grace))
		_, _ = io.Copy(io.Discard, ended)
	}
	return err
}
