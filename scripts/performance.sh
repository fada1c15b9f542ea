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

# Sections can be remade one at a time, so each names its own machine.
cpu() { sed -n "s/^$1[[:space:]]*: //p" /proc/cpuinfo | sed -n 1p; }
footnote="*$(cpu 'model name') (family $(cpu 'cpu family')), $(nproc) cores; $(allot version | sed 's/.*(\(.*\))/\1/').*"

section_sb3() {
  cat >"$scratch/steady.yaml" <<YAML
graphs: ["$ALLOT_CORPUS/cloudlet50"]
platform: {link_speed: 1}
arrivals: {rate: 10}
YAML
  python scripts/sb3_results.py --config "$scratch/steady.yaml" --train-allot "$scratch/dqn"
}

section_rivals() {
  export ALLOT_CACHE=$scratch/cache
  train >/dev/null # fills the cache
  train --preset booking >/dev/null
  local steps whole two booking sb3 fused gorgonia queue simpy rate
  allot graphs generate --out "$scratch/default.json" >&2
  allot graphs table "$scratch/default.json" --json >"$scratch/tables.json"
  rate=$(allot config --resolve | awk '$1 == "rate:" { print $2 }')
  simpy_speed() { python scripts/simpy_queue.py "$scratch/tables.json" --rate "$rate" | grep -oE '[0-9.]+' | sed -n 1p; }
  for _ in $(seq $rounds); do
    GOMAXPROCS=1 note whole train
    note two train
    GOMAXPROCS=1 note booking train --preset booking
    note sb3 python scripts/sb3_speed.py --actions 14 --rounds 2
    note sb3-booking python scripts/sb3_speed.py --preset booking --inputs 34 --actions 20 --rounds 2
    note fused bench ./models BenchmarkUpdate/fused ns/op
    note gorgonia bench ./models BenchmarkUpdate/gorgonia ns/op
    note queue bench ./env BenchmarkFixedGrant ns/op
    note simpy simpy_speed
  done
  steps=$(allot config | awk '$1 == "steps:" { print $2 }') sb3=$(most sb3)
  whole=$(calc %.0f "$steps / $(least whole)") two=$(calc %.0f "$steps / $(least two)") booking=$(calc %.0f "$steps / $(least booking)")
  fused=$(least fused) gorgonia=$(least gorgonia) queue=$(calc %.0f "1e9 / $(least queue)") simpy=$(most simpy)
  echo "| on one thread | allot | rival | ratio |"
  echo "|---|--:|--:|--:|"
  echo "| default training, steps/s | $whole | Stable-Baselines3: $(calc %.0f "$sb3") | $(calc %.0f "$whole / $sb3")× |"
  echo "| the same with \`--preset booking\` | $booking | Stable-Baselines3: $(most sb3-booking) | $(calc %.0f "$booking / $(most sb3-booking)")× |"
  echo "| one update, µs | $(calc %.1f "$fused / 1000") | gorgonia: $(calc %.0f "$gorgonia / 1000") | $(calc %.0f "$gorgonia / $fused")× |"
  echo "| the queue with a fixed grant, steps/s | $queue | SimPy: $simpy | $(calc %.0f "$queue / $simpy")× |"
  echo
  echo "On two cores default training makes $two steps/s, which is $(calc %.2f "$two / $whole") times as many as on one."
  python -c 'import simpy, stable_baselines3 as s, torch; print(f"The rivals are Stable-Baselines3 {s.__version__} on PyTorch {torch.__version__}, and SimPy {simpy.__version__}.")'
}

section_simulator() {
  export ALLOT_CACHE=$scratch/cache
  go test -c -o "$scratch/env.test" ./env
  # step NAME BENCHTIME prints the nanoseconds that a step of a benchmark takes.
  step() { "$scratch/env.test" -test.run '^$' -test.bench "^$1\$" -test.cpu 1 -test.benchtime "$2" | awk '$4 == "ns/op" { print $3 }' | grep .; }
  # growth NAME SMALL LARGE BENCHTIME
  growth() {
    rm -f "$scratch"/noted-{small,large}
    for _ in $(seq $rounds); do
      note small step "$1$2" "$4"
      note large step "$1$3" "$4"
    done
    calc %.1f "$(least large) / $(least small)"
  }
  local noise order cells
  printf '| on one thread | without noise | `runtime_noise` 0.5 |\n|---|--:|--:|\n'
  row() {
    cells=
    for noise in 0 0.5; do cells+=" $("${@:2}") |"; done
    echo "| $1 |$cells"
  }
  speed() {
    for _ in $(seq $rounds); do note "$1-$noise" step "BenchmarkBooking/$1/noise=$noise" 0.5s; done
    calc %.0f "1e9 / $(least "$1-$noise")"
  }
  pool() { echo "$(growth "BenchmarkPoolSize/$1/noise=$noise/cores=" 400 400000 1000000x)×"; }
  users() { echo "$(growth "BenchmarkOverloaded/$1/noise=$noise/users=" 1000 10000 200000x)×"; }
  sites() { echo "$(growth "BenchmarkSites/noise=$noise/sites=" 1 32 32000x)×"; }
  row "\`booking\` with a fixed grant, steps/s" speed fixed
  row "\`booking\` with a rule that prices every option, steps/s" speed priced
  row "time per user at 400,000 cores against 400, at the head" pool head
  row "the same on arrival" pool arrival
  row "time per user at 32 sites against one" sites
  for order in fcfs backfill smallest deadline; do
    row "time per user of an overloaded episode of 10,000 against 1,000, under \`$order\`" users $order
  done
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
  ALLOT_CACHE=$scratch/booking-cache row "\`--preset booking\`, the first time" --preset booking
  ALLOT_CACHE=$scratch/campus-cache row "\`--preset campus\`, the first time" --preset campus
  ALLOT_CACHE=$scratch/campus-cache row "\`--preset campus\`, again" --preset campus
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
section_tasks() {
  local name label cases="Busy tasks-busy
DWSStream the stream of DWS-Testbed, on 24 machines
Scaling/base 2,000 users of 20 tasks, on 40 cores at load 0.8
Scaling/users10 ten times the users
Scaling/tasks10 ten times the tasks
Scaling/pool10 ten times the pool and the users
Scaling/overload at load 3, on 10 lasting devices
Scaling/overload10 the same with ten times the users, and so the queue
Scaling/sites10 10 sites of 4 cores
Scaling/sites100 100 such sites
Scaling/sites1000 1,000 such sites"
  for _ in $(seq $rounds); do
    while read -r name _; do note "${name#*/}" bench ./env/tasks "Benchmark$name" ns/decision; done <<<"$cases"
  done
  printf '| `greedy` on one thread | ns a decision |\n|---|--:|\n'
  while read -r name label; do echo "| $label | $(calc %.0f "$(least "${name#*/}")") |"; done <<<"$cases"
}
section_sweep() { { scripts/sweep_speed.sh || true; } | tail -1 | grep "two workers"; } # it fails below its target
section_serve() { go run ./cmd/bench/serve -allot "$scratch/bin/allot"; }
section_campus() { go run ./cmd/bench/serve -allot "$scratch/bin/allot" -preset campus; }

[ $# -gt 0 ] || set -- sb3 rivals kernels training simulator tasks tables python sweep serve campus
remake docs/performance.md "$@"
