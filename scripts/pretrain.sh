#!/usr/bin/env bash
# Remakes the pretrained agent of the task model. Those with grants are the best weights of
# "allot train --preset NAME" in the release that brought each, and stay as they are.
set -euo pipefail
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
go run ./cmd/allot train --preset tasks --steps 3000000 --out "$scratch/run"
cp "$scratch/run/best.safetensors" cmd/internal/model/pretrained/tasks.safetensors
