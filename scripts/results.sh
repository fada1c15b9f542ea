#!/usr/bin/env bash
# Remakes every figure of docs/results.md and the README, or the named sections, in place.
#
#   ALLOT_CORPUS=DIR scripts/results.sh [SECTION...]
. "$(dirname "$0")/figures.sh"

for name in presets arrival parts sites tasks head policies traces others loads ablation classic; do
  eval "section_$name() { go run ./cmd/bench/results $name; }"
done
for name in means exhaustive optima placements; do
  eval "section_$name() { go run ./scripts/planner -only $name; }"
done
section_cartpole() { go run ./scripts/control cartpole; }
section_cliffwalk() { go run ./scripts/control cliffwalk; }

# This also draws the README's picture. The pretrained agent is that of seed 1.
section_gain() {
  allot plot --preset booking --set pool.cores=10 --set pool.bandwidth=14 --set pool.max_cores=5 --set pool.max_bandwidth=5 \
    --policy adaptive-price --kind calendar --out docs/calendar.png >&2
  allot eval pretrained --preset booking --policy fcfs-price --policy adaptive-price --csv | awk -F, '
    { response[$1] = $6 }
    END {
      head = response["fcfs-price"]; rule = response["adaptive-price"]
      printf "At the rate of `booking`, deciding on arrival takes the tuned rule from %.3f to %.3f, which is %.1f%% less, and the agent takes off another %.1f%%.\n",
        head, rule, 100 * (1 - rule / head), 100 * (1 - response["dqn"] / rule)
    }'
}

[ $# -gt 0 ] || set -- presets gain parts arrival sites tasks head policies traces others loads ablation classic cartpole cliffwalk means exhaustive optima placements
for section; do
  remake docs/results.md "$section"
  case $section in presets | gain) splice README.md "$section" ;; esac
done
