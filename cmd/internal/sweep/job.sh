#!/bin/sh
# One job array of an allot sweep: a task does one run.
allot={{quote .Program}}
sweep={{quote .Dir}}
case $SLURM_ARRAY_TASK_ID in
{{- range $i, $name := .Runs}}
{{$i}}) run={{quote $name}} ;;
{{- end}}
esac
export GOMAXPROCS="${SLURM_CPUS_PER_TASK:-1}"
export OMP_NUM_THREADS="${OMP_NUM_THREADS:-$GOMAXPROCS}"

stopped=
trap 'stopped=yes; kill -TERM "$worker" 2>/dev/null' TERM
"$allot" sweep work -- "$sweep" "$run" &
worker=$!
wait "$worker"
status=$?
[ -n "$stopped" ] || exit "$status"

# The signal cut the wait short, and the worker is still saving.
trap '' TERM
wait "$worker" && exit 0

# The submitter's variables would make squeue hide this job, or ask another cluster.
for name in SLURM_CLUSTERS $(env | sed -n 's/^\(SQUEUE_[A-Z0-9_]*\)=.*/\1/p'); do
	unset "$name"
done

# A job that is cancelled, or that Slurm requeues itself, is no longer RUNNING. Any
# other has been warned of its time limit or of pre-emption.
job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID
if [ "$(squeue --noheader --jobs="$job" --format=%T)" = RUNNING ] && [ "${SLURM_RESTART_COUNT:-0}" -lt {{.Restarts}} ]; then
	scontrol requeue "$job"
fi
exit 1
