#!/usr/bin/env bash
# Remakes every figure of docs/results.md and the README, or the named sections, in place.
#
#   ALLOT_CORPUS=DIR scripts/results.sh [SECTION...]
. "$(dirname "$0")/figures.sh"

for name in presets tasks unseen dws tasks-ablation head arrival ablation; do
  eval "section_$name() { go run ./cmd/bench/results $name; }"
done
for name in exhaustive optima; do
  eval "section_$name() { go run ./scripts/planner -only $name | grep '^|'; }"
done

# The README's pictures.
draw() {
  allot plot --preset booking --set pool.cores=10 --set pool.bandwidth=14 --set pool.max_cores=5 --set pool.max_bandwidth=5 \
    --policy adaptive-price --kind calendar --out docs/calendar.png
  allot plot pretrained --preset tasks --set pool.cores=4 --set pool.bandwidth=4 --set pool.max_cores=4 --set pool.max_bandwidth=2 \
    --kind tasks --out docs/tasks.png
}

[ $# -gt 0 ] || set -- presets tasks unseen dws tasks-ablation head arrival ablation exhaustive optima pictures
for section; do
  case $section in
    pictures) draw ;;
    presets) remake README.md presets ;;
    *) remake docs/results.md "$section" ;;
  esac
done
