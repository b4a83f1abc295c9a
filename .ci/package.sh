#!/usr/bin/env bash
# The archive that `cargo package` makes must install, and run outside the checkout.
# Leaves the installed binary in target/packaged, for the other checks.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=.ci/tools.sh
source .ci/tools.sh

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cargo package --quiet --locked --allow-dirty --no-verify --target-dir "$work"
# With new file times: the archive's are fixed, so cargo would take any earlier build for current.
tar -xmzf "$work"/package/covkeeper-*.crate -C "$work"
# Unoptimised and in the checkout's target directory, to reuse the compiled dependencies.
cargo install --quiet --locked --debug --path "$work"/covkeeper-* --root "$work/installed" --target-dir target
install -D "$work/installed/bin/covkeeper" target/packaged/covkeeper

.ci/smoke.sh "$work/installed/bin/covkeeper"
