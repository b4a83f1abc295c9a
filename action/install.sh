#!/bin/sh
# Provides the binary: the given one, else this source's release, else a build of this source.
#
# The action restores its cache between the two halves. `install.sh fetch` stops before the build,
# and names the cache's entry; `install.sh build` goes on from there.
set -eu
home=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=action/common.sh
. "$home/action/common.sh"

provide() {
  output binary "$1"
  exit 0
}

if [ -n "${INPUT_BINARY:-}" ]; then
  binary=$INPUT_BINARY
  [ -f "$binary" ] || binary=$(command -v -- "$binary") || true
  if [ ! -f "$binary" ] || [ ! -x "$binary" ]; then
    undecided "the input 'binary' is not an executable file: $INPUT_BINARY"
  fi
  provide "$(cd -- "$(dirname -- "$binary")" && pwd)/$(basename -- "$binary")"
fi

system=$(uname -s)-$(uname -m)
suffix=
case $system in
  Linux-x86_64) target=x86_64-unknown-linux-musl ;;
  Linux-aarch64) target=aarch64-unknown-linux-musl ;;
  Darwin-x86_64) target=x86_64-apple-darwin ;;
  Darwin-arm64) target=aarch64-apple-darwin ;;
  MINGW* | MSYS* | CYGWIN*) target=x86_64-pc-windows-msvc suffix=.exe ;;
  *) target=unknown ;;
esac
asset=covkeeper-$target$suffix
sources=$(source_hash "$home")
# The runner empties it for each job, so no other job can leave a binary there.
scratch=$(printf '%s' "${RUNNER_TEMP:-$(mktemp -d)}" | tr '\134' /)

# recorded KEY: its value in the record that the release workflow committed.
recorded() {
  [ ! -f "$home/action/release.txt" ] || tr -d '\r' <"$home/action/release.txt" | sed -n "s/^$1 //p"
}

# download URL FILE
download() {
  if has curl; then
    curl --fail --silent --show-error --location --retry 2 --connect-timeout 15 --max-time 120 --output "$2" "$1"
    return
  elif has wget; then
    timeout 120 wget -q -O "$2" "$1"
    return
  fi
  # GitHub's runner mounts its own Node.js in every job container, and that brings its certificates.
  for node in node /__e/node*/bin/node; do
    if "$node" -e fetch >/dev/null 2>&1; then
      NODE_USE_ENV_PROXY=1 "$node" "$home/action/download.mjs" "$1" "$2"
      return
    fi
  done
  annotate warning "downloading covkeeper needs curl, wget or Node.js: install one before this step"
  return 1
}

provide_release() {
  expected=$(recorded "$asset")
  if [ -z "$expected" ] || [ "$(recorded source)" != "$sources" ]; then
    annotate notice "there is no release of exactly this source for this runner, so covkeeper is built from source or taken from the cache"
    return
  fi
  binary=$(mktemp -d "$scratch/covkeeper-XXXXXX")/covkeeper$suffix
  if ! download "$(recorded url)/$asset" "$binary"; then
    annotate warning "could not download $asset, so covkeeper is built from source or taken from the cache"
    return
  fi
  checksum=$(sha256 <"$binary")
  if [ "$checksum" != "$expected" ]; then
    rm -f "$binary"
    undecided "the downloaded $asset does not have the SHA-256 that this action records"
  fi
  chmod +x "$binary"
  provide "$binary"
}

# A list of what is safe: pull_request_target, workflow_run and issue_comment can run a fork's code,
# and what they save is the default branch's.
may_save() {
  case ${GITHUB_EVENT_NAME:-} in
    push | schedule | workflow_dispatch) true ;;
    pull_request) [ "${HEAD_REPOSITORY:-unknown}" = "${GITHUB_REPOSITORY:-}" ] ;;
    *) false ;;
  esac
}

[ "${1:-}" = build ] || provide_release

# A build is linked to its distribution's C library.
platform=$({ echo "$system" && grep -sE '^(ID|VERSION_ID)=' /etc/os-release; } | sha256)
key=covkeeper-${COVKEEPER_BUILD_PROFILE:-release}-$(printf '%.16s' "$platform")-$sources
cache=$scratch/$key
if [ "${1:-}" = fetch ]; then
  output key "$key"
  output cache "$cache"
  exit 0
fi

binary=$cache/covkeeper$suffix
if ! "$binary" --version >/dev/null 2>&1; then
  sh "$home/action/build.sh" "$binary"
  if may_save; then output save true; fi
fi
provide "$binary"
