#!/usr/bin/env bash
# Provides the binary: the given one, else this source's release, else a build of this source.
set -euo pipefail
home=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=action/common.sh
source "$home/action/common.sh"

provide() {
  echo "binary=$1" >>"$GITHUB_OUTPUT"
  exit 0
}

if [[ -n ${INPUT_BINARY:-} ]]; then
  binary=$INPUT_BINARY
  [[ -f $binary ]] || binary=$(command -v -- "$binary") || true
  [[ -f $binary && -x $binary && $binary != *$'\n'* ]] ||
    undecided "the input 'binary' is not an executable file: $INPUT_BINARY"
  provide "$(cd "$(dirname -- "$binary")" && pwd)/$(basename -- "$binary")"
fi

suffix=
case "$(uname -s)-$(uname -m)" in
  Linux-x86_64) target=x86_64-unknown-linux-musl ;;
  Linux-aarch64) target=aarch64-unknown-linux-musl ;;
  Darwin-x86_64) target=x86_64-apple-darwin ;;
  Darwin-arm64) target=aarch64-apple-darwin ;;
  MINGW* | MSYS* | CYGWIN*) target=x86_64-pc-windows-msvc suffix=.exe ;;
  *) target=unknown ;;
esac
asset=covkeeper-$target$suffix
scratch=${RUNNER_TEMP:-${TMPDIR:-/tmp}}
scratch=${scratch//\\//}

# recorded KEY: its value in the record that the release workflow committed.
recorded() {
  [[ ! -f $home/action/release.txt ]] ||
    tr -d '\r' <"$home/action/release.txt" | awk -v key="$1" '$1 == key { print $2 }'
}

expected=$(recorded "$asset")
if [[ -n $expected && $(recorded source) == "$(source_hash "$home")" ]]; then
  binary=$(mktemp -d "$scratch/covkeeper-XXXXXX")/covkeeper$suffix
  if curl --fail --silent --show-error --location --retry 2 --connect-timeout 15 --max-time 120 \
    --output "$binary" "$(recorded url)/$asset"; then
    if [[ $(sha256 <"$binary") != "$expected" ]]; then
      rm -f "$binary"
      undecided "the downloaded $asset does not have the SHA-256 that this action records"
    fi
    chmod +x "$binary"
    provide "$binary"
  fi
  annotate warning "could not download $asset, so covkeeper is built from source"
else
  annotate notice "there is no release of exactly this source for this runner, so covkeeper is built from source"
fi

command -v cargo >/dev/null ||
  undecided "building covkeeper needs Rust: install it before this step, or set the input 'binary'"
build=${COVKEEPER_BUILD_DIR:-$scratch/covkeeper-build}
mkdir -p "$build"
build=$(cd "$build" && pwd)
profile=release directory=release
[[ ${COVKEEPER_BUILD_PROFILE:-} != dev ]] || profile=dev directory=debug
# From its own directory and without the job's flags, which are meant for the project under test.
(
  cd "$home"
  unset RUSTFLAGS CARGO_ENCODED_RUSTFLAGS CARGO_BUILD_TARGET RUSTC_WRAPPER
  # Where rustup can't get the pinned Rust, the runner's own may do.
  if ! cargo --version >/dev/null 2>&1; then
    RUSTUP_TOOLCHAIN=$(rustup default | cut -d' ' -f1)
    export RUSTUP_TOOLCHAIN
  fi
  cargo build --quiet --profile "$profile" --locked --bin covkeeper --target-dir "$build"
) || undecided "the build of covkeeper failed: it needs Rust 1.95 or later"
provide "$build/$directory/covkeeper$suffix"
