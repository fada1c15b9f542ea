package sweep

import (
	"context"
	"os/exec"
	"strconv"
	"syscall"
	"time"
)

// shell passes the line as it is, since cmd.exe does not read Go's quoting.
func shell(line string) *exec.Cmd {
	cmd := exec.Command("cmd.exe")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /S /C "` + line + `"`}
	return cmd
}

// runInGroup leaves it to the console to pass on Ctrl-C, and ends what still runs after the grace.
func runInGroup(ctx context.Context, cmd *exec.Cmd) error {
	if err := cmd.Start(); err != nil {
		return err
	}
	ended := make(chan struct{})
	defer close(ended)
	defer context.AfterFunc(ctx, func() {
		select {
		case <-ended:
		case <-time.After(grace):
			_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
		}
	})()
	return cmd.Wait()
}
