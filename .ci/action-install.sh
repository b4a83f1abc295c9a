#!/usr/bin/env bash
# Publishes a release on loopback, then tries each way in which a job gets the binary.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=.ci/tools.sh
source .ci/tools.sh

binary=${1:-target/debug/covkeeper}
debian_packages busybox jq python3-yaml
command -v node >/dev/null || debian_packages nodejs
work=$(mktemp -d)
action="$work/my action"
mkdir "$action" "$work"/{assets,served,bin,slim,temp}
cp -r Cargo.toml Cargo.lock rust-toolchain.toml README.md src action .ci "$action"
cp "$binary" "$work/assets/covkeeper-$(uname -m)-unknown-linux-musl"
python3 -u -m http.server 0 --bind 127.0.0.1 --directory "$work/served" >"$work/server" 2>&1 &
trap 'kill $!; rm -rf "$work"' EXIT
for _ in $(seq 100); do if grep -qs port "$work/server"; then break; else sleep 0.1; fi; done
GITHUB_SERVER_URL=http://127.0.0.1:$(sed -n 's/.* port \([0-9]*\) .*/\1/p' "$work/server")
export GITHUB_SERVER_URL GITHUB_REPOSITORY=o/r GITHUB_OUTPUT=$work/output RUNNER_TEMP=$work/temp
unset GITHUB_ACTIONS GITHUB_EVENT_NAME

checks=0
# expect WHAT COMMAND...
expect() {
  "${@:2}" || fail "$1: $(cat "$work/log")"
  checks=$((checks + 1))
}
# refuses TEXT COMMAND...: it fails, says so, and provides nothing.
refuses() { ! "${@:2}" && grep -q "$1" "$work/log" && ! grep -q binary= "$GITHUB_OUTPUT"; }
stand_in() { cat >"$work/bin/$1" && chmod +x "$work/bin/$1"; }

# The release, to a remote whose branches are protected.
git -C "$action" init -q -b main
git -C "$action" add -A
git -C "$action" -c user.name=test -c user.email=test@example.invalid commit -qm source
git clone -q --bare "$action" "$work/remote.git"
git -C "$action" remote add origin "$work/remote.git"
printf '#!/bin/sh\n! grep refs/heads/\n' | install -D /dev/stdin "$work/remote.git/hooks/pre-receive"
publish() {
  : >"$GITHUB_OUTPUT" && git -C "$action" checkout -q main &&
    PATH=$work/bin:$PATH "$action/.ci/publish.sh" "$work/assets" 2>"$work/log"
}
expect "a release from another repository than the manifest's" refuses "set repository" publish
sed -i "s|^repository = .*|repository = \"$GITHUB_SERVER_URL/o/r\"|" "$action/Cargo.toml"
git -C "$action" -c user.name=test -c user.email=test@example.invalid commit -qam "Name the repository"
stand_in gh <<<$'#!/bin/sh\nexit 1'
expect "a failed upload" refuses withdrawn publish
stand_in gh <<EOF
#!/bin/sh
install -D -t "$work/served/o/r/releases/download/\$3" "\$4"
EOF
expect "the release" publish
tag=$(sed -n 's/^tag=//p' "$GITHUB_OUTPUT")
expect "a second release of one version" refuses "already released" publish
git -C "$action" fetch -q origin tag "$tag"
git -C "$action" checkout -q "$tag"

binstall_url=$(cargo metadata --no-deps --format-version 1 --manifest-path "$action/Cargo.toml" |
  jq -r --arg target "$(uname -m)-unknown-linux-musl" '.packages[0] |
    {repo: .repository, version, name, $target, "binary-ext": ""} as $values |
    .metadata.binstall."pkg-url" | gsub("\\{ (?<key>[a-z-]+) \\}"; $values[.key])')
expect "the address for cargo binstall" curl -fsSI -o "$work/log" "$binstall_url"

# An image such as Alpine's: BusyBox, with no bash or curl.
for tool in sh cat chmod dirname env grep mktemp rm sed sha256sum sort timeout tr uname wget; do
  ln -s "$(command -v busybox)" "$work/slim/$tool"
done
ln -s "$(command -v git)" "$work/slim"

/usr/bin/python3 -c 'import sys, yaml; print(*yaml.safe_load(sys.stdin)["covkeeper"]["script"], sep="\n")' \
  <templates/gitlab.yml >"$work/job"
cp -r examples/shop "$work/shop"
gitlab_job_exits() {
  env -C "$work/shop" PATH="$work/slim" COVKEEPER_REPOSITORY="file://$work/remote.git" COVKEEPER_VERSION="$tag" \
    COVKEEPER_ARGUMENTS="$2" sh -e "$work/job" >"$work/log" 2>&1
  [[ $? == "$1" && -s $work/shop/covkeeper-quality.json ]]
}
expect "the GitLab template" gitlab_job_exits 0 coverage.info
expect "a failing gate in the GitLab template" gitlab_job_exits 1 "--min lines=100"
expect "the GitLab template's version" grep -q "COVKEEPER_VERSION: $tag$" templates/gitlab.yml

# installs [NAME=VALUE]...: in a new job.
installs() {
  rm -rf "${RUNNER_TEMP:?}"/*
  installs_again "$@"
}
installs_again() { : >"$GITHUB_OUTPUT" && env "$@" sh "$action/action/install.sh" 2>"$work/log"; }
# gates [NAME=VALUE]...: installs, and runs the action's second script.
gates() {
  installs "$@" &&
    env "$@" COVKEEPER="$(sed -n 's/^binary=//p' "$GITHUB_OUTPUT")" INPUT_WORKING_DIRECTORY=examples/shop \
      INPUT_COMMENT=never INPUT_MIN="1, branches: 1" INPUT_REPORTS=$'coverage.info\r\n' sh action/run.sh >/dev/null
}

expect "a given binary" gates INPUT_BINARY="$binary"
expect "a file that is no executable" refuses "not an executable" installs INPUT_BINARY=README.md
# As in a job container. Newer gits take the action's word from the environment; this one doesn't.
conda_packages old-git git=2.35.3
git -C "$work/shop" init -q
git -C "$work/shop" add -A
git -C "$work/shop" -c user.name=test -c user.email=test@example.invalid commit -qm shop
judges_anothers_checkout() {
  env GIT_TEST_ASSUME_DIFFERENT_OWNER=1 COVKEEPER="$(realpath "$binary")" INPUT_WORKING_DIRECTORY="$work/shop" \
    INPUT_COMMENT=never INPUT_BASE=HEAD "$@" sh action/run.sh >"$work/log" 2>&1 && ! grep -q safe.directory "$work/log"
}
# The image has the binary, since the variable would also disown our stand-in for the remote.
ln -s "$(realpath "$binary")" "$work/slim/covkeeper"
GIT_TEST_ASSUME_DIFFERENT_OWNER=1 expect "another user's checkout on GitLab" gitlab_job_exits 0 "--base HEAD"
rm "$work/slim/covkeeper"
expect "git answers there" test "$(grep -c safe.directory "$work/log")" = 0
for path in "$PATH" "$tools/old-git/bin:$PATH"; do
  expect "another user's checkout" judges_anothers_checkout PATH="$path" GITHUB_WORKSPACE="$work/shop"
  judges_anothers_checkout PATH="$path" GITHUB_WORKSPACE="$work/bin" && fail "one outside the workspace was trusted"
done
expect "the download" gates
expect "a download says nothing" test ! -s "$work/log"
expect "the download with wget" gates PATH="$work/slim"
rm "$work/slim/wget"
expect "an image that can't download" refuses "needs curl" installs PATH="$work/slim"
ln -s "$(node -p process.execPath)" "$work/slim/node"
expect "the download with Node.js" gates PATH="$work/slim"
sed -i 's/$/\r/' "$action/src/main.rs"
expect "the download for a checkout with CRLF" gates PATH="$work/slim"
echo tampered | tee -a "$work"/served/o/r/releases/download/*/* >/dev/null
expect "a tampered download" refuses SHA-256 installs

echo "// changed since the release" >>"$action/src/main.rs"
# Unoptimised and in our target directory, to reuse the compiled dependencies.
expect "the source build" gates RUSTFLAGS=--meant-for-another-project CFLAGS=--likewise \
  COVKEEPER_BUILD_PROFILE=dev COVKEEPER_BUILD_DIR="$PWD/target"
expect "a source build is announced" grep -q '^::notice' "$work/log"

# An optimised build takes minutes, so stand-ins play a runner that can't get the pinned Rust.
stand_in cargo <<'EOF'
#!/bin/bash
[[ $RUSTUP_TOOLCHAIN == other ]] || exit
{ echo "cargo $*" && env; } >&2
install -D /bin/true "${!#}/release/covkeeper"
EOF
stand_in rustup <<<$'#!/bin/sh\necho "other (default)"'
PATH=$work/bin:$PATH
built() { grep -q '^cargo build.* --profile release ' "$work/log"; }
builds() { installs_again "$@" && built; }
reuses() { installs_again "$@" && ! built; }
saves() { installs GITHUB_EVENT_NAME="$1" HEAD_REPOSITORY="${2:-}" && grep -q save=true "$GITHUB_OUTPUT"; }
only_builds() { ! saves "$@" && built; }

expect "the fallback to the runner's Rust" builds CARGO_HOME=kept https_proxy=kept RUSTUP_TOOLCHAIN=leaked \
  CC=leaked LDFLAGS=leaked CARGO_PROFILE_RELEASE_OPT_LEVEL=leaked CARGO_REGISTRY_TOKEN=leaked NOTE=$'a\nPATH=leaked'
expect "the build reaches its crates" test "$(grep -c =kept "$work/log")" = 2
expect "the build sees nothing else" test "$(grep -c leaked "$work/log")" = 0
expect "a cached build" reuses
ln -s "$(command -v bash)" "$(command -v install)" "$(command -v cut)" "$(command -v mkdir)" "$(command -v cp)" \
  "$(command -v basename)" "$work/slim"
expect "a runner whose only compiler is named by CC" \
  env PATH="$work/bin:$work/slim" CC=own-cc sh "$action/action/build.sh" "$work/temp/own/covkeeper" 2>"$work/log"
expect "the build gets that compiler" grep -qx CC=own-cc "$work/log"
echo damaged | tee "$RUNNER_TEMP"/covkeeper-release-*/covkeeper >/dev/null
expect "a cached build that doesn't run" builds
echo "// changed again" >>"$action/src/main.rs"
expect "the cache of another source" builds
stand_in uname <<<$'#!/bin/sh\necho other'
expect "the cache of another platform" builds

expect "a push saves its build" saves push
expect "so does the repository's own pull request" saves pull_request o/r
expect "a fork's doesn't" only_builds pull_request fork/r
for event in pull_request_target workflow_run issue_comment; do
  expect "nor does $event" only_builds "$event" o/r
done
echo "action install: $checks passed, 0 failed"
