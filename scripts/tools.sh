#!/usr/bin/env bash
# Installs the linters and the Python programs that checks and benchmarks need,
# from conda-forge, unless they are there already. Prints their bin folder.
set -euo pipefail
cd "$(dirname "$0")/.."

mapfile -t packages <.ci/python-packages.txt
packages+=(golangci-lint=2)
prefix=${XDG_CACHE_HOME:-$HOME/.cache}/allot-tools/$(echo "${packages[@]}" | cksum | cut -d' ' -f1)
if [ ! -e "$prefix/.complete" ]; then
  command -v micromamba >/dev/null || { echo "install micromamba first: it fetches the tools from conda-forge" >&2; exit 1; }
  rm -rf "$prefix"
  micromamba create -y -q -p "$prefix" -c conda-forge "${packages[@]}" >&2
  touch "$prefix/.complete"
fi
echo "$prefix/bin"
