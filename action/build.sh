#!/bin/sh
# build.sh FILE: builds this source into that file, untouched by the job's settings. Those are meant
# for the project under test, and in a coverage job they would instrument covkeeper.
set -euf
home=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=action/common.sh
. "$home/action/common.sh"

# What a build needs to find its tools and to reach its crates. It sees no other variable.
needed='PATH|HOME|USER|TMPDIR|CARGO_HOME|CARGO_BUILD_JOBS|RUSTUP_(HOME|DIST_SERVER|UPDATE_ROOT|AUTO_INSTALL)'
needed="$needed|CARGO_(REGISTRIES|SOURCE|NET|HTTP)_.*|CARGO_REGISTRY_(DEFAULT|GLOBAL_CREDENTIAL_PROVIDERS)"
needed="$needed|(HTTPS?|ALL|NO)_PROXY|SSL_CERT_(FILE|DIR)|CURL_CA_BUNDLE|GIT_SSL_CA(INFO|PATH)|SSH_AUTH_SOCK"
needed="$needed|DEVELOPER_DIR|SYSTEM(ROOT|DRIVE)|WINDIR|COMSPEC|PATHEXT|TE?MP|USERPROFILE|(LOCAL)?APPDATA"
needed="$needed|PROGRAM(DATA|FILES.*|W6432)|MSYSTEM|SDKROOT|INCLUDE|LIB|VC(TOOLS)?INSTALLDIR"
# Where there is no default compiler, the job's own must do, unless it comes with flags.
case ${CC:-} in
  *" "*) ;;
  *) has cc || needed="$needed|CC|AR" ;;
esac

# clean [NAME=VALUE]... COMMAND...: the empty settings override those in the runner's cargo configuration.
clean() {
  set -- CARGO_ENCODED_RUSTFLAGS= RUSTC_WRAPPER= RUSTC_WORKSPACE_WRAPPER= CARGO_INCREMENTAL=0 "$@"
  # With `env`, because `unset` refuses names such as CFLAGS_x86_64-apple-darwin.
  for name in $(env | LC_ALL=C sed -n 's/^\([A-Za-z_][A-Za-z0-9_.()-]*\)=.*/\1/p' | grep -vixE "$needed"); do
    set -- -u "$name" "$@"
  done
  env "$@"
}

file=$1
has cargo || undecided "building covkeeper needs Rust: install it before this step, or set the input 'binary'"
build=${COVKEEPER_BUILD_DIR:-$(dirname "$file")-build}
mkdir -p "$build" "$(dirname "$file")"
build=$(cd "$build" && pwd)
profile=release directory=release
[ "${COVKEEPER_BUILD_PROFILE:-}" != dev ] || profile=dev directory=debug

cd "$home"
set -- cargo build --quiet --profile "$profile" --locked --bin covkeeper --target-dir "$build"
# Where rustup can't get the pinned Rust, the runner's own may do.
if ! clean cargo --version >/dev/null 2>&1; then
  set -- "RUSTUP_TOOLCHAIN=$(clean rustup default | cut -d' ' -f1)" "$@"
fi
clean "$@" || undecided "the build of covkeeper failed: it needs Rust 1.95 or later, and a C compiler"
cp -f "$build/$directory/$(basename "$file")" "$file" ||
  undecided "the build left no binary for this runner: remove 'build.target' from cargo's configuration"
