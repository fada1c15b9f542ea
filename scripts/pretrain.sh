#!/usr/bin/env bash
# Remakes the pretrained policy: the best weights of a plain "allot train".
set -euo pipefail
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
go run ./cmd/allot train --out "$scratch/run"
cp "$scratch/run/best.safetensors" models/pretrained.safetensors
