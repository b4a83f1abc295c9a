#!/usr/bin/env bash
# The action's three ways to get a binary, with a release served on loopback.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=.ci/tools.sh
source .ci/tools.sh

binary=${1:-target/debug/covkeeper}
work=$(mktemp -d)
mkdir "$work/my action" "$work/assets"
cp -r Cargo.toml Cargo.lock rust-toolchain.toml README.md src action "$work/my action"
cp "$binary" "$work/assets/covkeeper-$(uname -m)-unknown-linux-musl"
python3 -u -m http.server 0 --bind 127.0.0.1 --directory "$work/assets" >"$work/server" 2>&1 &
trap 'kill $!; rm -rf "$work"' EXIT
for _ in $(seq 100); do if grep -q port "$work/server"; then break; else sleep 0.1; fi; done
bash "$work/my action/action/record-release.sh" \
  "http://127.0.0.1:$(sed -n 's/.* port \([0-9]*\) .*/\1/p' "$work/server")" "$work/assets"

export GITHUB_OUTPUT=$work/output RUNNER_TEMP=$work
install() { : >"$GITHUB_OUTPUT" && bash "$work/my action/action/install.sh" 2>"$work/log"; }
gate() { "$(sed -n 's/^binary=//p' "$GITHUB_OUTPUT")" check --root examples/shop >/dev/null; }

{ INPUT_BINARY=$binary install && gate; } || fail "a given binary"
! INPUT_BINARY=README.md install || fail "a file that is no executable was accepted"

{ install && gate && [[ ! -s $work/log ]]; } || fail "the download"

echo tampered | tee -a "$work"/assets/* >/dev/null
{ ! install && grep -q SHA-256 "$work/log" && ! grep -q binary= "$GITHUB_OUTPUT"; } ||
  fail "a tampered download"

echo "// changed since the release" >>"$work/my action/src/main.rs"
# Unoptimised and in our target directory, to reuse the compiled dependencies.
{ RUSTFLAGS=--meant-for-another-project COVKEEPER_BUILD_PROFILE=dev COVKEEPER_BUILD_DIR=$PWD/target install &&
  gate && grep -q '^::notice' "$work/log"; } || fail "the source build: $(cat "$work/log")"

# An optimised build takes minutes, so stand-ins play a runner that can't get the pinned Rust.
mkdir "$work/bin"
cat >"$work/bin/cargo" <<'EOF'
#!/bin/sh
[ "$RUSTUP_TOOLCHAIN" = other ] && echo "cargo $*" >&2
EOF
printf '#!/bin/sh\necho "other (default)"\n' >"$work/bin/rustup"
chmod +x "$work"/bin/*
PATH=$work/bin:$PATH install || fail "the fallback to the runner's Rust: $(cat "$work/log")"
{ grep -q '^cargo build.* --profile release ' "$work/log" && grep -q '/release/covkeeper$' "$GITHUB_OUTPUT"; } ||
  fail "the source build is not optimised by default"
echo "action install: 7 passed, 0 failed"
