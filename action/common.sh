# shellcheck shell=bash
# Shared by the action's scripts. They must run on macOS's bash 3.2 and on Git for Windows.

# annotate LEVEL MESSAGE: a workflow command in which the message stays text.
annotate() {
  local text=${2//%/%25}
  text=${text//$'\r'/%0D}
  text=${text//$'\n'/%0A}
  printf '::%s title=covkeeper::%s\n' "$1" "${text//"##["/## [}" >&2
}

undecided() {
  annotate error "$1"
  echo "passed=false" >>"${GITHUB_OUTPUT:-/dev/null}"
  exit 2
}

# The SHA-256 of standard input.
sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d' ' -f1
}

# source_hash DIRECTORY: identifies what the binary is built from, whatever the line endings.
source_hash() (
  cd "$1" || exit
  find Cargo.toml Cargo.lock src -type f | LC_ALL=C sort | while IFS= read -r file; do
    printf '%s\n' "$file"
    cat "$file"
  done | LC_ALL=C tr -d '\r' | sha256
)
