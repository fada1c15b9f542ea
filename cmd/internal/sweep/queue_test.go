//go:build unix

package sweep

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/allot-rl/allot/internal/filelock"
)

// fakeSlurm puts commands on the PATH that obey the variables as Slurm's do. Each
// cluster numbers its jobs from 1, and its queue is a file in the folder returned.
func fakeSlurm(t *testing.T) string {
	dir := t.TempDir()
	const start = `#!/bin/sh
cd "$(dirname "$0")"
cluster=$SLURM_CLUSTERS
for arg; do case $arg in --clusters=*) cluster=${arg#*=} ;; esac; done
queue=queue-${cluster:-local}
touch "$queue"
`
	for name, body := range map[string]string{
		"sbatch": `[ -z "$SBATCH_WAIT" ] || exit 1
id=$(($(wc -l <"$queue") + 1))
echo "${id}_0" >>"$queue"
echo "$id${cluster:+;$cluster}"
case $* in *--wait*) until [ -s ended ]; do sleep 0.01; done; exit "$(cat ended)" ;; esac`,
		"squeue": `[ -z "$SQUEUE_PARTITION$SQUEUE_USERS" ] || exit 0
case $* in *%T*) [ ! -s "$queue" ] || echo RUNNING ;; *) cat "$queue" ;; esac`,
		"scontrol": `case $* in *config) echo MaxArraySize = 9 ;; *) echo "$*" >>"$queue" ;; esac`,
		// A worker that is told to save while it works.
		"worker": `trap 'exit 1' TERM
kill -TERM $PPID
while :; do sleep 0.01; done`,
	} {
		write(t, filepath.Join(dir, name), start+body+"\n")
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	t.Setenv("SLURM_CLUSTERS", "")
	t.Setenv("SBATCH_CLUSTERS", "")
	t.Setenv("SQUEUE_PARTITION", "other")
	t.Setenv("SQUEUE_USERS", "nobody")
	t.Setenv("SBATCH_WAIT", "1")
	return dir
}

func submit(t *testing.T, s *Sweep, want int, o Slurm) {
	t.Helper()
	jobs, err := s.Submit(t.Context(), o, quiet)
	if err != nil || len(jobs) != want {
		t.Fatalf("got the jobs %v and %v, want %d", jobs, err, want)
	}
	for _, job := range jobs {
		must(t, job.Wait(t.Context()))
	}
}

func TestWhileSbatchWaitsItsJobsAreOnRecordAndNoLockIsHeld(t *testing.T) {
	slurm, s := fakeSlurm(t), saved(t, "seeds: 10", t.TempDir())
	jobs, err := s.Submit(t.Context(), Slurm{Extra: []string{"--wait"}}, quiet)
	if err != nil || len(jobs) != 2 {
		t.Fatalf("got the jobs %v and %v, want both arrays before either ends", jobs, err)
	}
	queued, err := s.Queued(t.Context())
	if err != nil || !queued["base/seed-1"] || !queued["base/seed-10"] {
		t.Errorf("the queue has %v, with %v", queued, err)
	}
	if filelock.Held(filepath.Join(s.dir, lockFile)) || filelock.Held(filepath.Join(s.dir, submitLockFile)) {
		t.Error("the submitter holds a lock")
	}
	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	if err := jobs[0].Wait(interrupted); !errors.Is(err, context.Canceled) {
		t.Errorf("an interrupted wait gives %v", err)
	}
	write(t, filepath.Join(slurm, "ended"), "3")
	if err := jobs[1].Wait(t.Context()); err == nil || !strings.Contains(err.Error(), "exit status 3") {
		t.Errorf("a failed task gives %v", err)
	}
}

func TestARunIsSubmittedOnce(t *testing.T) {
	for cluster, options := range map[string][]string{"local": nil, "far": {"--clusters=far"}} {
		t.Run(cluster, func(t *testing.T) {
			slurm, s := fakeSlurm(t), saved(t, "seeds: 1", t.TempDir())
			submit(t, s, 1, Slurm{Extra: options})
			submit(t, s, 0, Slurm{})
			t.Setenv("SLURM_CLUSTERS", "third")
			submit(t, s, 0, Slurm{})

			// The job ends, and another cluster has one of the same number.
			write(t, filepath.Join(slurm, "queue-"+cluster), "")
			write(t, filepath.Join(slurm, "queue-third"), "1_0\n")
			submit(t, s, 1, Slurm{})
		})
	}
}

func TestAnArrayWithoutAClusterIsLookedForWhereSbatchSendsJobs(t *testing.T) {
	for variable, cluster := range map[string]string{"": "local", "far": "far"} {
		slurm, s := fakeSlurm(t), saved(t, "seeds: 1", t.TempDir())
		t.Setenv("SBATCH_CLUSTERS", variable)
		write(t, filepath.Join(s.dir, slurmDir, "2", arrayFile), `{"job": "7", "runs": ["base/seed-1"]}`)
		write(t, filepath.Join(slurm, "queue-"+cluster), "7_0\n")
		submit(t, s, 0, Slurm{})
	}
}

func TestAJobRequeuesItselfWhateverTheSubmitterHadSet(t *testing.T) {
	slurm, s := fakeSlurm(t), saved(t, "seeds: 1", t.TempDir())
	submit(t, s, 1, Slurm{Program: filepath.Join(slurm, "worker")})
	job := exec.CommandContext(t.Context(), "sh", filepath.Join(s.dir, slurmDir, "1", scriptFile))
	job.Env = append(os.Environ(), "SLURM_ARRAY_JOB_ID=1", "SLURM_ARRAY_TASK_ID=0", "SLURM_CLUSTERS=far,third")
	out, err := job.CombinedOutput()
	if got := text(t, filepath.Join(slurm, "queue-local")); !strings.Contains(got, "requeue 1_0") {
		t.Errorf("Slurm got %q; the job ended with %v: %s", got, err, out)
	}
}
