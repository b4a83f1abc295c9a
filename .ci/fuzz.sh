#!/usr/bin/env bash
# Type-checks and lints the fuzz targets and src/fuzzing.rs.
#
# Not with `cargo clippy` in fuzz/: libfuzzer-sys turns on a feature of cc, so every dependency
# with C in it, and all that uses one, would be built again.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=.ci/tools.sh
source .ci/tools.sh

debian_packages jq
manifest=(--manifest-path fuzz/Cargo.toml)
cargo fmt --check "${manifest[@]}"
RUSTC_WORKSPACE_WRAPPER=$PWD/.ci/rustc.sh cargo build --quiet --locked --lib --features fuzzing

# Start from our locked versions. Nothing is linked, so libFuzzer's C++ need not be compiled.
cp Cargo.lock fuzz/Cargo.lock
libfuzzer=$(CUSTOM_LIBFUZZER_PATH=/dev/null cargo check --quiet "${manifest[@]}" --package libfuzzer-sys \
  --target-dir target/fuzz --message-format json-render-diagnostics |
  jq -r 'select(.target.name == "libfuzzer_sys") | .filenames[0]')

checked=0
while read -r edition source; do
  clippy-driver "$source" --edition "$edition" -D warnings --emit metadata --out-dir target/fuzz \
    --extern covkeeper=target/debug/libcovkeeper.rlib -L dependency=target/debug/deps \
    --extern libfuzzer_sys="$libfuzzer" -L dependency=target/fuzz/debug/deps
  checked=$((checked + 1))
done < <(cargo metadata --no-deps --format-version 1 "${manifest[@]}" |
  jq -r '.packages[].targets[] | "\(.edition) \(.src_path)"')

sources=(fuzz/fuzz_targets/*.rs)
((checked == ${#sources[@]})) || fail "fuzz/Cargo.toml lists $checked of ${#sources[@]} targets"
echo "fuzz targets: $checked passed, 0 failed"
