#!/usr/bin/env bash
# Times one sweep with one worker and with two. A worker is one core: --workers N
# lets planning, tuning, training and evaluation together use N cores.
#
# Every timing starts from an empty folder and an empty cache, the two take turns,
# and the least time of each counts. It needs two idle cores.
#
#   scripts/sweep_speed.sh [ROUNDS [STEPS]]
set -euo pipefail
rounds=${1:-3} steps=${2:-400000}

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$(dirname "$0")/.."
go build -o "$scratch/allot" ./cmd/allot
cd "$scratch"
cat >spec.yaml <<SPEC
base: {arrivals: {rate: 6}}
grid: {pool.cores: [30, 40]}
seeds: 2
steps: $steps
SPEC

export LC_ALL=C
TIMEFORMAT='%R %U %S'
for round in $(seq "$rounds"); do
	for workers in 1 2; do
		rm -rf cache "out$workers"
		{ time ALLOT_CACHE=cache ./allot sweep spec.yaml --out "out$workers" --workers "$workers" >log 2>&1; } 2>took ||
			{ cat log >&2; exit 1; }
		read -r wall user system <took
		echo "round $round, --workers $workers: $wall s on the clock, $user s user, $system s system"
		echo "$wall" >>"times$workers"
	done
done

# The last column is the time.
diff <(sed 's/,[^,]*$//' out1/results.csv) <(sed 's/,[^,]*$//' out2/results.csv)
least() { sort -n "$1" | sed -n 1p; }
awk -v one="$(least times1)" -v two="$(least times2)" 'BEGIN {
	printf "one worker %.1f s, two workers %.1f s: %.2f times as fast (target 1.7), with the same results\n", one, two, one / two
	exit one / two < 1.7
}'
