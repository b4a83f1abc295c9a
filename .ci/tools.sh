# shellcheck shell=bash
# Installers for the CI scripts. Each does nothing if its programs are already there.

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

debian_packages() {
  if ! dpkg-query --status "$@" >/dev/null 2>&1; then
    [[ -n ${apt_updated:-} ]] || as_root apt-get update -qq
    apt_updated=1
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

lint_tools() {
  debian_packages python3
  conda_packages shellcheck shellcheck=0.11.0
  conda_packages lint actionlint=1.7.12 zizmor=1.23.1 ruff=0.16.9 mypy=2.3.0 biome=2.4.10
}

# The LLVM that the pinned Rust is built on: others may not read its profiles.
llvm_tools() {
  conda_packages llvm llvm-tools=22.1.2
}

forge_tools() {
  debian_packages iproute2 jq make g++ python3-coverage
  conda_packages forge act=0.2.87 gitea=1.25.5
}

browser_tools() {
  # Playwright 1.66 sends a command that Firefox ESR lacks. The second package ships axe-core.
  local packages=(playwright==1.60.0 axe-playwright-python==0.1.8)
  debian_packages chromium python3-venv
  # Ubuntu has no such package, but GitHub's runners have a Firefox.
  [[ -x /usr/bin/firefox ]] || debian_packages firefox-esr
  if [[ $(cat "$tools/browser/.installed" 2>/dev/null) != "${packages[*]}" ]]; then
    /usr/bin/python3 -m venv --clear "$tools/browser"
    "$tools/browser/bin/pip" install --quiet --disable-pip-version-check "${packages[@]}"
    echo "${packages[*]}" >"$tools/browser/.installed"
  fi
}

# A Rust that rustup doesn't manage ignores rust-toolchain.toml, and RUSTUP_TOOLCHAIN overrides it.
require_pinned_rust() {
  local pinned
  pinned=$(sed -n 's/^channel = "\(.*\)"/\1/p' rust-toolchain.toml)
  [[ $(rustc --version) == "rustc $pinned "* ]] ||
    fail "these checks need Rust $pinned: run 'rustup toolchain install' in the checkout"
}

fail() {
  echo "FAILED: $*" >&2
  exit 1
}
