#!/usr/bin/env bash
# Remakes the pretrained agents that decide on arrival or place tasks: the best weights of
# "allot train --preset NAME". The one in models, which decides at the head, is
# that of a plain "allot train" of the first release, and stays as it is.
set -euo pipefail
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
for preset in booking campus deadlines tasks; do
  go run ./cmd/allot train --preset "$preset" --out "$scratch/$preset"
  cp "$scratch/$preset/best.safetensors" cmd/internal/model/pretrained/$preset.safetensors
done
