package sweep

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

// askCluster runs squeue or scontrol for the given cluster, or the local one for "".
// It leaves out the variables by which they would hide jobs or ask another cluster.
func askCluster(ctx context.Context, cluster, name string, args ...string) (string, error) {
	if cluster != "" {
		args = append([]string{"--clusters=" + cluster}, args...)
	}
	cmd := newSlurmCommand(ctx, []string{"SQUEUE_", "SLURM_CLUSTERS="}, name, args...)
	out, err := cmd.Output()
	return string(out), cmd.explain(ctx, err)
}

// Job is a job array that Slurm has taken. Its sbatch may still be waiting for it.
type Job struct {
	ID, cluster string
	sbatch      *slurmCommand
}

// jobID matches the line that sbatch --parsable prints: ID, or ID;CLUSTER.
var jobID = regexp.MustCompile(`^(\d+)(?:;(\S*))?$`)

// sbatch returns as soon as the job has an id. It takes no context, as an interrupt must
// not come between a job's submission and its record. It keeps the user's defaults, such
// as SBATCH_ACCOUNT, but waits only if the command line asks for that.
func sbatch(args ...string) (*Job, error) {
	ctx := context.Background()
	cmd := newSlurmCommand(ctx, []string{"SBATCH_WAIT="}, "sbatch", args...)
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, cmd.explain(ctx, err)
	}
	var said []string
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if found := jobID.FindStringSubmatch(lines.Text()); found != nil {
			return &Job{found[1], found[2], cmd}, nil
		}
		said = append(said, lines.Text())
	}
	return nil, cmp.Or(cmd.explain(ctx, cmd.Wait()), fmt.Errorf("sbatch gave no job id, but %q", strings.Join(said, "\n")))
}

// Wait returns when the job's sbatch has ended, which it does at once unless it has the
// option --wait. If ctx ends first, the job goes on.
func (j *Job) Wait(ctx context.Context) error {
	stop := context.AfterFunc(ctx, func() { _ = j.sbatch.Process.Kill() })
	defer stop()
	return j.sbatch.explain(ctx, j.sbatch.Wait())
}

var clustersOption = regexp.MustCompile(`(?:^| )(?:--clusters?[= ]|-M ?)(\S+)`)

// clustersOf lists, with commas, the clusters that sbatch chooses among under these options.
func clustersOf(options []string) string {
	if given := clustersOption.FindAllStringSubmatch(strings.Join(options, " "), -1); given != nil {
		return given[len(given)-1][1]
	}
	return cmp.Or(os.Getenv("SLURM_CLUSTERS"), os.Getenv("SBATCH_CLUSTERS"))
}

// slurmCommand is a command that keeps what it says of its errors.
type slurmCommand struct {
	*exec.Cmd
	stderr strings.Builder
}

// newSlurmCommand leaves out the environment's entries that have one of the prefixes.
func newSlurmCommand(ctx context.Context, without []string, name string, args ...string) *slurmCommand {
	cmd := &slurmCommand{Cmd: exec.CommandContext(ctx, name, args...)}
	cmd.Stderr = &cmd.stderr
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return slices.ContainsFunc(without, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
	})
	return cmd
}

// explain words the error with which the command ended, if there is one.
func (c *slurmCommand) explain(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Errorf("there is no %s on the PATH; Slurm's commands are on a cluster's login nodes", c.Args[0])
	}
	return fmt.Errorf("%s failed: %s", c.Args[0], cmp.Or(strings.TrimSpace(c.stderr.String()), err.Error()))
}
