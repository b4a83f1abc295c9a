#!/usr/bin/env bash
# Builds the binary that is shipped for a target. Usage: build-binary.sh TARGET
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=.ci/tools.sh
source .ci/tools.sh

target=$1
link=()
if [[ $target == *-musl ]]; then
  debian_packages musl-tools
  export "CC_${target//-/_}=musl-gcc"
fi
# musl's own routines are slow on short strings, which is what reports are made of. LLVM's libc is
# made to be laid over another, and these few of its objects need nothing else.
if [[ $target == x86_64-*-musl ]]; then
  debian_packages libllvmlibc-19-dev
  overlay=${CARGO_TARGET_DIR:-$PWD/target}/overlay
  mkdir -p "$overlay"
  (cd "$overlay" && ar x /usr/lib/llvm-19/lib/libllvmlibc.a {bcmp,memcmp,memcpy,memmove,memset}.cpp.o && ar rcs liboverlay.a ./*.o)
  link=(-L "native=$overlay" -l static:+whole-archive=overlay)
fi
# The spelling that macOS's old bash takes for an array that may be empty.
cargo rustc --release --locked --target "$target" --bin covkeeper -- ${link[@]+"${link[@]}"}
