#!/usr/bin/env bash
# A RUSTC_WORKSPACE_WRAPPER: cargo runs it for our crates only, so dependencies are built as usual.
# clippy-driver is rustc with more lints. `cargo clippy` would check every dependency over again.
case ${CARGO_CRATE_NAME:-} in
  "") exec "$@" ;; # cargo asks about the compiler
  build_script_*) exec clippy-driver "$@" -D warnings ;;
  *) exec clippy-driver "$@" -D warnings -C instrument-coverage ;;
esac
