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
rounds=3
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

# Sections can be remade one at a time, so each names its own machine.
cpu() { sed -n "s/^$1[[:space:]]*: //p" /proc/cpuinfo | sed -n 1p; }
footnote="*$(cpu 'model name') (family $(cpu 'cpu family')), $(nproc) cores; $(allot version | sed 's/.*(\(.*\))/\1/').*"

# steps PRESET is the number that it trains on.
steps() { allot config --preset "$1" | awk '$1 == "steps:" { print $2 }'; }

section_runs() {
  printf '| `allot train --preset` | first time | again | peak memory |\n|---|--:|--:|--:|\n'
  local preset first memory again
  for preset in default booking campus tasks; do
    export ALLOT_CACHE=$scratch/cache-$preset
    read -r first memory < <(train --preset $preset)
    read -r again _ < <(train --preset $preset)
    printf '| %s | %.1f s | %.1f s | %d MB |\n' $preset "$first" "$again" "$memory"
  done
}

section_steps() {
  export ALLOT_CACHE=$scratch/cache
  local preset
  local -A peer=([default]="--actions 14" [booking]="--inputs 34 --actions 20" [tasks]="--play 1")
  # timed PRESET notes the steps a second of its training, and of the whole command.
  timed() {
    local began=$EPOCHREALTIME
    GOMAXPROCS=1 allot train --preset "$1" --out "$scratch/run" --force 2>&1 | sed -nE 's/^trained .*\(([0-9]+) a second.*/\1/p' >>"$scratch/noted-$1"
    note "whole-$1" calc '%.0f\n' "$(steps "$1") / ($EPOCHREALTIME - $began)"
  }
  printf '| preset | Stable-Baselines3 | allot, training | ratio | allot, whole command | ratio |\n|---|--:|--:|--:|--:|--:|\n'
  for preset in default booking tasks; do
    train --preset $preset --steps 0 >/dev/null # fills the cache
    for _ in $(seq $rounds); do
      timed $preset
      # shellcheck disable=SC2086
      note "sb3-$preset" python scripts/sb3_speed.py --preset $preset ${peer[$preset]} --rounds 2
    done
    sb3=$(most "sb3-$preset") own=$(most $preset) whole=$(most "whole-$preset")
    echo "| $preset | $sb3 | $own | $(calc %.0f "$own / $sb3")× | $whole | $(calc %.0f "$whole / $sb3")× |"
  done
}

# This keeps the rows of the two agents and of the best rule.
section_sb3() {
  python scripts/sb3_results.py --preset tasks --only sb3-dqn --validations 10 --train-allot "$scratch/dqn" | grep '^|' | awk 'NR <= 5'
}

section_others() {
  export ALLOT_CACHE=$scratch/cache
  local rate
  allot graphs generate --out "$scratch/default.json" >&2
  allot graphs table "$scratch/default.json" --json >"$scratch/tables.json"
  rate=$(allot config --resolve | awk '$1 == "rate:" { print $2 }')
  simpy_speed() { python scripts/simpy_queue.py "$scratch/tables.json" --rate "$rate" | grep -oE '[0-9.]+' | sed -n 1p; }
  for _ in $(seq $rounds); do
    note fused bench ./models BenchmarkUpdate/fused ns/op
    note gorgonia bench ./models BenchmarkUpdate/gorgonia ns/op
    note queue bench ./env BenchmarkFixedGrant ns/op
    note simpy simpy_speed
    note placing bench ./env/tasks BenchmarkBusy ns/decision
  done
  row() { echo "| $1 | $(calc %.0f "$2") |"; }
  gym() { python scripts/gym_speed.py "$@" | awk '$1 == "vector" { print $2 }'; }
  printf '| what | a second |\n|---|--:|\n'
  row "updates of a network by the fused engine" "1e9 / $(least fused)"
  row "the same by gorgonia" "1e9 / $(least gorgonia)"
  row "users through the queue, with a fixed grant" "1e9 / $(least queue)"
  row "the same in SimPy" "$(most simpy)"
  row "tasks that \`greedy\` places on tasks-busy" "1e9 / $(least placing)"
  row "steps of a vector of 64 in Python, with grants" "$(gym)"
  row "the same with tasks" "$(gym --preset tasks)"
  row "the same with the graph view" "$(gym --preset tasks --observation graph --steps 200000)"
  row "jobs through \`allot serve\`, from 64 clients on loopback" \
    "$(go run ./cmd/bench/serve -allot "$scratch/bin/allot" | sed -nE 's/^In all ([0-9]+) jobs.*/\1/p')"
}

[ $# -gt 0 ] || set -- runs steps sb3 others
remake docs/performance.md "$@"
