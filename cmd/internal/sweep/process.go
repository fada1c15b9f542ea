package sweep

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/allot-rl/allot/cmd/internal/display"
)

// grace is how long a command has to save. It ends before Slurm's warning does.
const grace = (warning - 10) * time.Second

// run waits for the command, whose output goes to the log. Nothing that it started outlives it.
func (c *command) run(ctx context.Context, dir string, environment []string, log *os.File) error {
	cmd := shell(c.line)
	if c.words != nil {
		cmd = exec.Command(c.words[0], c.words[1:]...)
	}
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, environment, log, log
	_, _ = fmt.Fprintf(log, "running %s in %s\n", c, dir)
	if err := ctx.Err(); err != nil {
		return err
	}
	err := runInGroup(ctx, cmd)
	switch {
	case ctx.Err() != nil: // a score that it left may be of half a training
		return ctx.Err()
	case cmd.ProcessState == nil:
		return fmt.Errorf("the command %s could not start in %s: %w", c, dir, err)
	case err != nil:
		return fmt.Errorf("the command ended with %w; %s ends: %s", err, log.Name(), lastLine(log))
	}
	return nil
}

func lastLine(log *os.File) string {
	tail := make([]byte, 300)
	info, err := log.Stat()
	if err != nil {
		return ""
	}
	n, _ := log.ReadAt(tail, max(0, info.Size()-int64(len(tail))))
	text := strings.TrimSpace(string(tail[:n]))
	return display.Printable(text[strings.LastIndexAny(text, "\r\n")+1:])
}
