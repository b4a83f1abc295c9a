#!/usr/bin/env bash
# One build for clippy, `cargo test` and coverage. Writes target/coverage.info, for our own gate.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=.ci/tools.sh
source .ci/tools.sh

require_pinned_rust
debian_packages jq
llvm_tools

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
rm -f target/coverage.info
export RUSTC_WORKSPACE_WRAPPER=$PWD/.ci/rustc.sh
# The tests start many processes, which %4m pools into four files for each program.
export LLVM_PROFILE_FILE=$work/%4m.profraw

cargo test --locked --no-run --message-format json-render-diagnostics >"$work/build.json"
cargo test --locked

mapfile -t objects < <(jq -r '.executable // empty | "--object=" + .' "$work/build.json")
"$tools/llvm/bin/llvm-profdata" merge --sparse "$work"/*.profraw -o "$work/all.profdata"
# Relative paths, so that the report also fits a copy of the sources.
"$tools/llvm/bin/llvm-cov" export --format=lcov --instr-profile="$work/all.profdata" "${objects[@]}" \
  --ignore-filename-regex='/tests\.rs$' --sources src |
  sed "s|^SF:$(pwd -P)/|SF:|" >"$work/coverage.info"
mv "$work/coverage.info" target/coverage.info
