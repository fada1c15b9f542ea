package sweep

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// array is a job array that was submitted. Task i does Runs[i].
type array struct {
	Job string `json:"job"`
	// Cluster is "" for the local one. Earlier records lack it.
	Cluster *string  `json:"cluster"`
	Runs    []string `json:"runs"`
}

// Queued names the runs that are pending or running with Slurm. It asks only the
// clusters that the sweep was ever submitted to.
func (s *Sweep) Queued(ctx context.Context) (map[string]bool, error) {
	queued := map[string]bool{}
	for cluster, runs := range s.submitted() {
		// Not --jobs, which fails once Slurm has forgotten a job.
		out, err := askCluster(ctx, cluster, "squeue", "--noheader", "--array", "--all", "--format=%i")
		if err != nil {
			return queued, err
		}
		for id := range strings.FieldsSeq(out) {
			if name, ok := runs[id]; ok {
				queued[name] = true
			}
		}
	}
	return queued, nil
}

// submitted has the runs' names by cluster and then by JOB_TASK, as each cluster counts its own jobs.
func (s *Sweep) submitted() map[string]map[string]string {
	runs := map[string]map[string]string{}
	records, _ := fs.Glob(os.DirFS(s.dir), slurmDir+"/*/"+arrayFile)
	for _, record := range records {
		var a array
		if readJSON(filepath.Join(s.dir, record), &a) != nil {
			continue
		}
		cluster := clustersOf(nil) // the best guess at where it went
		if a.Cluster != nil {
			cluster = *a.Cluster
		}
		if runs[cluster] == nil {
			runs[cluster] = map[string]string{}
		}
		for i, name := range a.Runs {
			runs[cluster][fmt.Sprintf("%s_%d", a.Job, i)] = name
		}
	}
	return runs
}
