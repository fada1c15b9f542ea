package sweep

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/allot-rl/allot/internal/atomicfile"
	"github.com/allot-rl/allot/internal/console"
	"github.com/allot-rl/allot/internal/results"
	"github.com/allot-rl/allot/internal/run"
)

// Slurm says how to submit. Only Program is needed.
type Slurm struct {
	Program                  string // allot, as the nodes reach it
	Partition, Time, Account string
	Extra                    []string // further options of sbatch
}

// Each array has a numbered folder under slurm, with these files and its tasks' logs.
const (
	scriptFile = "job.sh"
	arrayFile  = "array.json"
)

// array is a job array that was submitted. Task i does Runs[i].
type array struct {
	Job  string   `json:"job"`
	Runs []string `json:"runs"`
}

const (
	// warning is how many seconds before its time limit a job is told to save.
	warning = 30
	// maxRestarts ends a job whose time limit is too short to get anywhere.
	maxRestarts = 50
)

//go:embed job.sh
var scriptText string

var script = template.Must(template.New(scriptFile).Funcs(template.FuncMap{"quote": console.Quote}).Parse(scriptText))

// Submit gives Slurm the runs that are neither done nor with it already, and
// returns the ids of the job arrays, also of those before a failure.
func (s *Sweep) Submit(ctx context.Context, o Slurm, c *console.Console) (jobs []string, _ error) {
	config, err := slurmCommand(ctx, "scontrol", "show", "config")
	if err != nil {
		return nil, err
	}
	size, err := arraySize(config)
	if err != nil {
		return nil, err
	}
	err = s.locked(ctx, func() error {
		// First the queue: a run that leaves it after this is seen to be done below.
		queued, err := s.Queued(ctx)
		if err != nil {
			return err
		}
		var names []string
		for _, t := range s.tasks() {
			if !queued[t.name] && t.needed() {
				names = append(names, t.name)
			}
		}
		for part := range slices.Chunk(names, size) {
			job, err := s.submitArray(ctx, o, part)
			if err != nil {
				return err
			}
			jobs = append(jobs, job)
			c.Notef("submitted %s as job array %s", results.Count(len(part), "run"), job)
		}
		if len(queued) > 0 {
			c.Notef("Slurm already has %s", results.Count(len(queued), "run"))
		} else if len(names) == 0 {
			c.Notef("all runs are done; there is nothing to submit")
		}
		return nil
	})
	return jobs, err
}

var arrayLimit = regexp.MustCompile(`(?m)(?:^MaxArraySize\s*=\s*|\bmax_array_tasks=)(\d+)`)

// arraySize is the most tasks in one array, by the text of scontrol show config.
func arraySize(config string) (int, error) {
	var limits []int
	for _, match := range arrayLimit.FindAllStringSubmatch(config, -1) {
		if n, err := strconv.Atoi(match[1]); err == nil {
			limits = append(limits, n)
		}
	}
	switch {
	case len(limits) == 0:
		return 0, errors.New("scontrol show config names no MaxArraySize")
	case slices.Min(limits) == 0:
		return 0, errors.New("this cluster allows no job arrays; submit jobs of your own with --shard")
	}
	return slices.Min(limits), nil
}

func (s *Sweep) submitArray(ctx context.Context, o Slurm, names []string) (job string, _ error) {
	dir, err := filepath.Abs(s.dir)
	if err != nil {
		return "", err
	}
	folder, err := run.NewFolder(filepath.Join(dir, slurmDir))
	if err != nil {
		return "", err
	}
	var text bytes.Buffer
	if err := script.Execute(&text, map[string]any{"Program": o.Program, "Dir": dir, "Runs": names, "Restarts": maxRestarts}); err != nil {
		return "", err
	}
	path := filepath.Join(string(folder), scriptFile)
	if err := atomicfile.WriteBytes(path, text.Bytes()); err != nil {
		return "", err
	}
	// Options go as arguments, which no shell reads, and not as #SBATCH lines.
	args := []string{
		"--parsable", "--job-name=" + jobName, fmt.Sprintf("--array=0-%d", len(names)-1), "--ntasks=1",
		"--requeue", fmt.Sprintf("--signal=B:TERM@%d", warning),
		"--chdir=" + dir, "--open-mode=append", "--output=" + logPattern(string(folder)),
	}
	for _, option := range [][2]string{{"partition", o.Partition}, {"time", o.Time}, {"account", o.Account}} {
		if option[1] != "" {
			args = append(args, "--"+option[0]+"="+option[1])
		}
	}
	// An interrupt must not come between a job's submission and its record.
	if err := ctx.Err(); err != nil {
		return "", err
	}
	out, err := slurmCommand(context.WithoutCancel(ctx), "sbatch", slices.Concat(args, o.Extra, []string{path})...)
	if err != nil {
		return "", err
	}
	found := jobID.FindStringSubmatch(out)
	if found == nil {
		return "", fmt.Errorf("sbatch gave no job id, but %q", out)
	}
	return found[1], writeJSON(filepath.Join(string(folder), arrayFile), array{found[1], names})
}

const jobName = "allot-sweep"

var jobID = regexp.MustCompile(`(?m)^(\d+)(;.*)?$`)

// logPattern names each task's log. Slurm expands % in the whole path, unless
// there is a backslash in it, which it takes for an escape; then there is one log.
func logPattern(folder string) string {
	if strings.Contains(folder, `\`) {
		return strings.ReplaceAll(folder, `\`, `\\`) + "/all.log"
	}
	return strings.ReplaceAll(folder, "%", "%%") + "/%a.log"
}

// Queued names the runs that are pending or running with Slurm. It asks only if
// the sweep was ever submitted.
func (s *Sweep) Queued(ctx context.Context) (map[string]bool, error) {
	runs := map[string]string{} // by JOB_TASK
	for n := 1; exists(filepath.Join(s.dir, slurmDir, strconv.Itoa(n))); n++ {
		var a array
		if readJSON(filepath.Join(s.dir, slurmDir, strconv.Itoa(n), arrayFile), &a) == nil {
			for i, name := range a.Runs {
				runs[fmt.Sprintf("%s_%d", a.Job, i)] = name
			}
		}
	}
	queued := map[string]bool{}
	if len(runs) == 0 {
		return queued, nil
	}
	// Not --jobs, which fails once Slurm has forgotten a job.
	out, err := slurmCommand(ctx, "squeue", "--noheader", "--array", "--all", "--format=%i")
	for id := range strings.FieldsSeq(out) {
		if name, ok := runs[id]; ok {
			queued[name] = true
		}
	}
	return queued, err
}

func slurmCommand(ctx context.Context, name string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	switch {
	case err == nil:
		return string(out), nil
	case ctx.Err() != nil:
		return "", ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return "", fmt.Errorf("there is no %s on the PATH; Slurm's commands are on a cluster's login nodes", name)
	}
	return "", fmt.Errorf("%s failed: %s", name, cmp.Or(strings.TrimSpace(stderr.String()), err.Error()))
}
