#!/usr/bin/env bash
# The action's three ways to get a binary, with a release served on loopback.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=.ci/tools.sh
source .ci/tools.sh

work=$(mktemp -d)
mkdir "$work/my action" "$work/assets"
cp -r Cargo.toml Cargo.lock README.md src action "$work/my action"
cp target/release/covkeeper "$work/assets/covkeeper-$(uname -m)-unknown-linux-musl"
python3 -u -m http.server 0 --bind 127.0.0.1 --directory "$work/assets" >"$work/server" 2>&1 &
trap 'kill $!; rm -rf "$work"' EXIT
for _ in $(seq 100); do if grep -q port "$work/server"; then break; else sleep 0.1; fi; done
bash "$work/my action/action/record-release.sh" \
  "http://127.0.0.1:$(sed -n 's/.* port \([0-9]*\) .*/\1/p' "$work/server")" "$work/assets"

# The source build shares our target directory, to reuse the compiled dependencies.
export GITHUB_OUTPUT=$work/output RUNNER_TEMP=$work COVKEEPER_BUILD_DIR=$PWD/target
install() { : >"$GITHUB_OUTPUT" && bash "$work/my action/action/install.sh" 2>"$work/log"; }
gate() { "$(sed -n 's/^binary=//p' "$GITHUB_OUTPUT")" check --root examples/shop >/dev/null; }

{ INPUT_BINARY=target/release/covkeeper install && gate; } || fail "a given binary"
! INPUT_BINARY=README.md install || fail "a file that is no executable was accepted"

{ install && gate && [[ ! -s $work/log ]]; } || fail "the download"

echo tampered | tee -a "$work"/assets/* >/dev/null
{ ! install && grep -q SHA-256 "$work/log" && ! grep -q binary= "$GITHUB_OUTPUT"; } ||
  fail "a tampered download"

echo "// changed since the release" >>"$work/my action/src/main.rs"
{ RUSTFLAGS=--meant-for-another-project install && gate && grep -q '^::notice' "$work/log"; } ||
  fail "the source build: $(cat "$work/log")"
echo "action install: 5 passed, 0 failed"
