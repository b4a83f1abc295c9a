#!/usr/bin/env bash
# Runs the tests under cargo-llvm-cov and writes target/coverage.info, for covkeeper's own gate.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=.ci/tools.sh
source .ci/tools.sh

cargo_program cargo-llvm-cov 0.8.5
if ! rustup component add llvm-tools 2>/dev/null; then
  # The LLVM that Rust 1.95 is built on.
  conda_packages llvm llvm-tools=22.1.2
  export LLVM_COV=$tools/llvm/bin/llvm-cov LLVM_PROFDATA=$tools/llvm/bin/llvm-profdata
fi
mkdir -p target
cargo llvm-cov --locked --lcov --output-path target/coverage.info -- --quiet
