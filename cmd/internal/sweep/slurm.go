package sweep

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/allot-rl/allot/cmd/internal/console"
	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/internal/atomicfile"
	"github.com/allot-rl/allot/internal/filelock"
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
// returns the job arrays, also those before a failure.
func (s *Sweep) Submit(ctx context.Context, o Slurm, c *console.Console) (jobs []*Job, _ error) {
	size, err := leastArraySize(ctx, clustersOf(o.Extra))
	if err != nil {
		return nil, err
	}
	// Not the sweep's lock: the tasks need that, and may begin before sbatch answers.
	unlock, err := filelock.Wait(ctx, filepath.Join(s.dir, submitLockFile), nil)
	if err != nil {
		return nil, err
	}
	defer unlock()
	// First the queue: a run that leaves it after this is seen to be done below.
	queued, err := s.Queued(ctx)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, r := range s.runs() {
		if !queued[r.name] && r.needed() {
			names = append(names, r.name)
		}
	}
	for part := range slices.Chunk(names, size) {
		job, err := s.submitArray(ctx, o, part)
		if err != nil {
			return jobs, err
		}
		jobs = append(jobs, job)
		where := ""
		if job.cluster != "" {
			where = " on cluster " + job.cluster
		}
		c.Notef("submitted %s as job array %s%s", display.Count(len(part), "run"), job.ID, where)
	}
	if len(queued) > 0 {
		c.Notef("Slurm already has %s", display.Count(len(queued), "run"))
	} else if len(names) == 0 {
		c.Notef("all runs are done; there is nothing to submit")
	}
	return jobs, nil
}

// leastArraySize asks the clusters one by one, as scontrol takes no list. For
// "all" the local one must stand.
func leastArraySize(ctx context.Context, clusters string) (int, error) {
	if clusters == "all" {
		clusters = ""
	}
	var configs []string
	for cluster := range strings.SplitSeq(clusters, ",") {
		config, err := askCluster(ctx, cluster, "scontrol", "show", "config")
		if err != nil {
			return 0, err
		}
		configs = append(configs, config)
	}
	return arraySize(strings.Join(configs, "\n"))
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

func (s *Sweep) submitArray(ctx context.Context, o Slurm, names []string) (*Job, error) {
	dir, err := filepath.Abs(s.dir)
	if err != nil {
		return nil, err
	}
	folder, err := run.NewFolder(filepath.Join(dir, slurmDir))
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	if err := script.Execute(&text, map[string]any{"Program": o.Program, "Dir": dir, "Runs": names, "Restarts": maxRestarts}); err != nil {
		return nil, err
	}
	path := filepath.Join(string(folder), scriptFile)
	if err := atomicfile.WriteBytes(path, text.Bytes()); err != nil {
		return nil, err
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
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	job, err := sbatch(slices.Concat(args, o.Extra, []string{path})...)
	if err != nil {
		return nil, err
	}
	return job, writeJSON(filepath.Join(string(folder), arrayFile), array{job.ID, &job.cluster, names})
}

const jobName = "allot-sweep"

// logPattern names each task's log. Slurm expands % in the whole path, unless
// there is a backslash in it, which it takes for an escape; then there is one log.
func logPattern(folder string) string {
	if strings.Contains(folder, `\`) {
		return strings.ReplaceAll(folder, `\`, `\\`) + "/all.log"
	}
	return strings.ReplaceAll(folder, "%", "%%") + "/%a.log"
}
