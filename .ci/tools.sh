# shellcheck shell=bash
# Installers for the CI scripts. Each does nothing if its programs are already there.

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

debian_packages() {
  if ! dpkg-query --status "$@" >/dev/null 2>&1; then
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@" >/dev/null
  fi
}

# Outside the checkout, where the unprivileged user that runs Gitea can read it.
tools=${COVKEEPER_CI_TOOLS:-/tmp/covkeeper-ci-tools}

# conda_packages NAME SPEC...: an environment from conda-forge, put on PATH.
conda_packages() {
  local prefix=$tools/$1 installer
  shift
  if [[ $(cat "$prefix/.installed" 2>/dev/null) != "$*" ]]; then
    installer=$(command -v micromamba || command -v conda) || {
      echo "install micromamba or conda: $* come from conda-forge" >&2
      return 1
    }
    rm -rf "$prefix"
    "$installer" create --yes --quiet --prefix "$prefix" --override-channels -c conda-forge "$@" >/dev/null
    echo "$*" >"$prefix/.installed"
  fi
  PATH=$PATH:$prefix/bin
}

# cargo_program NAME VERSION: built from crates.io, put on PATH.
cargo_program() {
  [[ -x $tools/cargo/bin/$1 ]] || cargo install --quiet --locked --root "$tools/cargo" "$1@$2"
  PATH=$tools/cargo/bin:$PATH
}

fail() {
  echo "FAILED: $*" >&2
  exit 1
}
