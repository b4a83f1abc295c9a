# shellcheck shell=sh
# Shared by the action's scripts. They are POSIX sh, since a job's image may have no bash, and they
# avoid awk and find, which slim images lack too.

cr=$(printf '\r')
newline='
'

# annotate LEVEL MESSAGE: a workflow command in which the message stays text.
annotate() {
  printf '::%s title=covkeeper::%s\n' "$1" "$(
    printf '%s\n' "$2" |
      LC_ALL=C sed -e 's/%/%25/g' -e "s/$cr/%0D/g" -e 's/##\[/## [/g' -e '$!s/$/%0A/' |
      LC_ALL=C tr -d '\n'
  )" >&2
}

# output NAME VALUE: sets an output of the step.
output() {
  case $2 in *"$newline"*) undecided "the output '$1' would hold a line break: $2" ;; esac
  printf '%s=%s\n' "$1" "$2" >>"${GITHUB_OUTPUT:-/dev/null}"
}

undecided() {
  annotate error "$1"
  output passed false
  exit 2
}

has() { command -v "$1" >/dev/null; }

# The SHA-256 of standard input.
sha256() {
  if has sha256sum; then
    digest=$(sha256sum)
  elif has shasum; then
    digest=$(shasum -a 256)
  else
    undecided "covkeeper's binary can't be verified: install sha256sum or shasum before this step"
  fi
  echo "${digest%% *}"
}

# source_hash DIRECTORY: identifies what the binary is built from, whatever the line endings.
source_hash() (
  export LC_ALL=C
  cd "$1" || exit
  lines=$(grep -ran '^' Cargo.toml Cargo.lock src) || undecided "the sources in $1 can't be read"
  printf '%s\n' "$lines" | tr -d '\r' | sort | sha256
)
