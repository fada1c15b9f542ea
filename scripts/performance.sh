#!/usr/bin/env bash
# Remakes every figure of docs/performance.md, or the named sections, in place.
# It needs Linux and an idle machine with two cores.
#
#   ALLOT_CORPUS=DIR scripts/performance.sh [SECTION...]
. "$(dirname "$0")/figures.sh"
with_python

# bench PACKAGE NAME UNIT prints one figure of a one-thread run of a Go benchmark.
bench() {
  go test "$1" -run '^$' -bench "^$2\$" -cpu 1 -benchtime 0.5s |
    awk -v unit="$3" '{ for (i = 2; i <= NF; i++) if ($i == unit) print $(i-1) }' | grep .
}

# The machine's speed drifts, so whatever is compared takes turns, and the best of each counts.
rounds=5
note() { "${@:2}" >>"$scratch/noted-$1"; }
least() { sort -g "$scratch/noted-$1" | awk 'NR == 1 { print $1 }'; }
most() { sort -g "$scratch/noted-$1" | awk 'END { print $1 }'; }

calc() { awk "BEGIN { printf \"$1\", $2 }"; }

# measure COMMAND... prints its wall time in seconds and its peak memory in MB.
measure() {
  python - "$@" <<'PY'
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(f"{time.perf_counter() - began:.2f} {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6:.0f}")
PY
}
train() { measure allot train --out "$scratch/run" --force "$@"; }

section_machine() {
  echo "$(sed -n 's/^model name.*: //p' /proc/cpuinfo | head -1) (family $(sed -n 's/^cpu family.*: //p' /proc/cpuinfo | head -1)), $(nproc) virtual cores;" \
    "$(allot version | sed 's/.*(\(.*\))/\1/');" \
    "$(python -c 'import simpy, stable_baselines3 as s, torch; print(f"Stable-Baselines3 {s.__version__}, PyTorch {torch.__version__}, SimPy {simpy.__version__}.")')"
}

section_rivals() {
  export ALLOT_CACHE=$scratch/cache
  train >/dev/null # fills the cache
  local whole sb3 fused gorgonia queue simpy rate
  allot graphs generate --out "$scratch/default.json" >&2
  allot graphs table "$scratch/default.json" --json >"$scratch/tables.json"
  rate=$(allot config | awk '$1 == "rate:" { print $2 }')
  simpy_speed() { python scripts/simpy_queue.py "$scratch/tables.json" --rate "$rate" | grep -oE '[0-9.]+' | sed -n 1p; }
  for _ in $(seq $rounds); do
    GOMAXPROCS=1 note whole train
    note sb3 python scripts/sb3_speed.py --actions 14 --rounds 2
    note fused bench ./models BenchmarkUpdate/fused ns/op
    note gorgonia bench ./models BenchmarkUpdate/gorgonia ns/op
    note queue bench ./env BenchmarkFixedGrant ns/op
    note simpy simpy_speed
  done
  whole=$(calc %.0f "$(allot config | awk '$1 == "steps:" { print $2 }') / $(least whole)") sb3=$(most sb3)
  fused=$(least fused) gorgonia=$(least gorgonia) queue=$(calc %.0f "1e9 / $(least queue)") simpy=$(most simpy)
  echo "| on one thread | allot | rival | ratio |"
  echo "|---|--:|--:|--:|"
  echo "| default training, steps/s | $whole | Stable-Baselines3: $(calc %.0f "$sb3") | $(calc %.0f "$whole / $sb3")× |"
  echo "| one update, µs | $(calc %.1f "$fused / 1000") | gorgonia: $(calc %.0f "$gorgonia / 1000") | $(calc %.0f "$gorgonia / $fused")× |"
  echo "| the queue with a fixed grant, steps/s | $queue | SimPy: $simpy | $(calc %.0f "$queue / $simpy")× |"
}

section_kernels() {
  echo "| kernels | an update's GFLOP/s | peak GFLOP/s | time over peak FMA time |"
  echo "|---|--:|--:|--:|"
  local set
  for set in avx512 avx2; do
    grep -qw "${set/512/512f}" /proc/cpuinfo || continue
    for _ in $(seq $rounds); do
      ALLOT_KERNELS=$set note "$set" bench ./models BenchmarkUpdate/fused GFLOP/s
      ALLOT_KERNELS=$set note "peak-$set" bench ./internal/simd BenchmarkPeak GFLOP/s
    done
    echo "| $set | $(most "$set") | $(most "peak-$set") | $(calc %.2f "$(most "peak-$set") / $(most "$set")")× |"
  done
  echo "| plain Go | $(ALLOT_KERNELS=go bench ./models BenchmarkUpdate/fused GFLOP/s) | | |"
}

section_training() {
  export ALLOT_CACHE=$scratch/training-cache
  echo "| \`allot train\`, two cores | seconds | peak MB |"
  echo "|---|--:|--:|"
  row() { echo "| $1 | $(train "${@:2}" | sed 's/ / | /') |"; }
  warm() { allot train --out "$scratch/run" --force --steps 0 "${@:2}" >/dev/null 2>&1 && row "$@"; }
  local steps
  row "the first time: plans tables and tunes the baselines"
  row "again"
  steps=$(allot config | awk '$1 == "steps:" { print $2 }')
  row "10 × the steps" --steps $((10 * steps))
  row "10 × the replay" --set replay.capacity=$((10 * $(allot config | awk '$1 == "capacity:" { print $2 }')))
  warm "10 × the users of an episode" --set episode.users=10000
  warm "10 × the pool" --set pool.cores=400 --set pool.bandwidth=600
  allot graphs generate --count 500 --out "$scratch/500.json" >&2
  warm "10 × the graphs" --graphs "$scratch/500.json"
}

section_tables() { go run ./scripts/planner -timings; }
section_python() {
  printf '| `Allot-v0` | steps/s |\n|---|--:|\n'
  python scripts/gym_speed.py | awk '{ print "| " ($1 == "single" ? "one environment" : "a vector of 64") " | " $2 " |" }'
}
section_sweep() { { scripts/sweep_speed.sh || true; } | tail -1 | grep "two workers"; } # it fails below its target
section_serve() { go run ./scripts/serve -allot "$scratch/bin/allot"; }

[ $# -gt 0 ] || set -- machine rivals kernels training tables python sweep serve
remake docs/performance.md "$@"
