#!/usr/bin/env bash
# The real chain: act runs the example workflows, and so action.yml, against a real Gitea.
#
# Gitea refuses root and act opens an outward socket, so both run unprivileged in a network
# namespace that has only loopback.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=.ci/tools.sh
source .ci/tools.sh

binary=${1:-target/debug/covkeeper}
forge_tools

work=$(mktemp -d)
trap 'as_root rm -rf "$work"' EXIT
mkdir "$work/action" "$work/assets"
cp -r action.yml action Cargo.toml Cargo.lock src "$work/action"
cp -r examples .ci/gitea-scenario.sh "$work"
cp "$binary" "$work/assets/covkeeper-$(uname -m)-unknown-linux-musl"
bash "$work/action/action/record-release.sh" http://127.0.0.1:3998 "$work/assets"
as_root chown -R 65534:65534 "$work"

# shellcheck disable=SC2016
as_root unshare --net --pid --fork --kill-child sh -c \
  'ip link set lo up && exec setpriv --reuid=65534 --regid=65534 --clear-groups "$@"' sh \
  env -i HOME="$work" USER=nobody PATH="/usr/bin:/bin:$tools/forge/bin" \
  timeout 600 bash "$work/gitea-scenario.sh"
