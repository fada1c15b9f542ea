#!/usr/bin/env bash
# Builds archives of allot with their checksums.
#
#   scripts/release.sh [VERSION [DIR [OS/ARCH...]]]
#
# By default: the version that git describes, into dist/, for all six systems.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
version=${1:-$(git -C "$root" describe --tags --always --dirty)}
mkdir -p "${2:-$root/dist}"
out=$(cd "${2:-$root/dist}" && pwd)
systems=("${@:3}")
[ ${#systems[@]} -gt 0 ] || systems=({linux,darwin,windows}/{amd64,arm64})

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
cd "$root"
archives=()
for system in "${systems[@]}"; do
  os=${system%/*} arch=${system#*/}
  name=allot_${version}_${os}_$arch
  mkdir "$stage/$name"
  CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath -ldflags "-s -w -X main.version=$version" -o "$stage/$name/" ./cmd/allot
  cp -R README.md CHANGELOG.md CONTRIBUTING.md LICENSE docs "$stage/$name"
  if [ "$os" = windows ]; then
    archives+=("$name.zip")
    (cd "$stage" && python3 -m zipfile -c "$out/$name.zip" "$name")
  else
    archives+=("$name.tar.gz")
    tar -C "$stage" -czf "$out/$name.tar.gz" "$name"
  fi
done
cd "$out"
if command -v sha256sum >/dev/null; then sum=(sha256sum); else sum=(shasum -a 256); fi
"${sum[@]}" "${archives[@]}" | tee SHA256SUMS
