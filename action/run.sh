#!/bin/sh
# Turns the action's inputs into a covkeeper command. The binary does the rest.
set -euf
# shellcheck source=action/common.sh
. "$(dirname "$0")/common.sh"

case "${INPUT_FAIL:-true}" in
  true | True | TRUE) fail=1 ;;
  false | False | FALSE) fail=0 ;;
  *) fail=invalid ;;
esac

# Where the directory is missing, the binary says so, and replaces an old green comment.
directory=${INPUT_WORKING_DIRECTORY:-.}
root=
if [ ! -d "$directory" ]; then
  root=$directory
elif [ "$directory" != . ]; then
  cd -- "$directory"
  root=.
fi

# In a job container the checkout is another user's. actions/checkout tells git to trust it, but
# only for its own step.
top=$PWD
while [ "$top" != "${top%/*}" ] && [ ! -e "$top/.git" ]; do top=${top%/*}; done
workspace=${GITHUB_WORKSPACE:-none}
case $top/ in
  "${workspace%/}"/*)
    count=${GIT_CONFIG_COUNT:-0}
    export "GIT_CONFIG_KEY_$count=safe.directory" "GIT_CONFIG_VALUE_$count=$top" GIT_CONFIG_COUNT=$((count + 1))
    # Before 2.38, git takes that only from the user's files. It reads this one besides ~/.gitconfig.
    if git rev-parse 2>&1 | grep -q safe.directory; then
      own=${XDG_CONFIG_HOME:-${HOME:-}/.config}/git/config
      XDG_CONFIG_HOME=$(mktemp -d "${RUNNER_TEMP:-/tmp}/covkeeper-git.XXXXXX")
      export XDG_CONFIG_HOME
      mkdir "$XDG_CONFIG_HOME/git"
      git config --file "$XDG_CONFIG_HOME/git/config" include.path "$own"
      git config --file "$XDG_CONFIG_HOME/git/config" safe.directory "$(cd "$top" && pwd -P)"
    fi
    ;;
esac

# in_project ARGUMENT...: runs covkeeper with what every command on the project takes.
in_project() {
  set -- "$@" "--baseline-id=${INPUT_BASELINE_ID:-default}"
  [ -z "$root" ] || set -- "$@" "--root=$root"
  [ -z "${INPUT_POLICY:-}" ] || set -- "$@" "--policy=$INPUT_POLICY"
  if [ "$1" != affected ]; then
    set -- "$@" --
    while read -r report; do
      [ -z "$report" ] || set -- "$@" "$report"
    done <<EOF
$(printf '%s' "${INPUT_REPORTS:-}" | LC_ALL=C tr -d '\r')
EOF
  fi
  "$COVKEEPER" "$@"
}

# From here on, the script's arguments are the options of `check` or `comment`.
set -- "--comment=${INPUT_COMMENT:-always}"
[ -z "${INPUT_COMMENT_ID:-}" ] || set -- "$@" "--comment-id=$INPUT_COMMENT_ID"
[ -z "${INPUT_STATUSES:-}" ] || set -- "$@" "--statuses=$INPUT_STATUSES"

if [ -n "${INPUT_VERDICT:-}" ]; then
  [ "$root" != . ] || set -- "$@" --root=.
  [ -z "${INPUT_POLICY:-}" ] || set -- "$@" "--policy=$INPUT_POLICY"
  exec "$COVKEEPER" comment "--verdict=$INPUT_VERDICT" "$@"
fi

case "${INPUT_MODE:-check}" in
  [Cc]heck) ;;
  [Aa]ffected)
    suites=$(in_project affected --format=json) || undecided "the suites that must run are not known"
    output suites "$suites"
    exit 0
    ;;
  *) undecided "the input 'mode' must be check or affected, not '$INPUT_MODE'" ;;
esac

[ -z "${INPUT_ANNOTATIONS:-}" ] || set -- "$@" "--annotations=$INPUT_ANNOTATIONS"
[ -z "${INPUT_BASE:-}" ] || set -- "$@" "--base=$INPUT_BASE"
[ -z "${INPUT_BASELINE:-}" ] || set -- "$@" "--baseline=$INPUT_BASELINE"

minimums=$(printf '%s\n' "${INPUT_MIN:-}" | sed -e 's/ *[=:] */=/g' -e "s/[,$cr]/ /g")
for minimum in $minimums; do
  case $minimum in
    *=*) set -- "$@" "--min=$minimum" ;;
    *) set -- "$@" "--min=lines=$minimum" ;;
  esac
done

status=0
in_project check "$@" || status=$?

# A commit that fails its policy is still what the next pull request starts from.
case ${INPUT_SAVE_BASELINE:-false}-$status in
  [Tt][Rr][Uu][Ee]-[01])
    in_project baseline save --push --if-default-branch ||
      annotate warning "the baseline was not saved; the job needs 'permissions: contents: write'"
    ;;
esac

# Only now, so that the comment is up to date all the same.
[ "$fail" != invalid ] || undecided "the input 'fail' must be true or false, not '$INPUT_FAIL'"
case $status in
  0) ;;
  1) exit "$fail" ;;
  2) exit 2 ;;
  *) undecided "covkeeper ended with status $status" ;;
esac
