#!/usr/bin/env bash
# Turns the action's inputs into a covkeeper command. The binary does the rest.
set -euo pipefail
# shellcheck source=action/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

case "${INPUT_FAIL:-true}" in
  true | True | TRUE) fail=1 ;;
  false | False | FALSE) fail=0 ;;
  *) fail=invalid ;;
esac

options=("--comment=${INPUT_COMMENT:-always}")
[[ -z ${INPUT_COMMENT_ID:-} ]] || options+=("--comment-id=$INPUT_COMMENT_ID")
[[ -z ${INPUT_STATUSES:-} ]] || options+=("--statuses=$INPUT_STATUSES")

# What checking and saving a baseline both take.
shared=("--baseline-id=${INPUT_BASELINE_ID:-default}")

# Where the directory is missing, the binary says so, and replaces an old green comment.
directory=${INPUT_WORKING_DIRECTORY:-.}
if [[ ! -d $directory ]]; then
  shared+=("--root=$directory")
elif [[ $directory != . ]]; then
  cd -- "$directory"
  shared+=("--root=.")
fi

# In a job container the checkout is another user's. actions/checkout tells git to trust it, but
# only for its own step.
top=$PWD
while [[ $top == */* && ! -e $top/.git ]]; do top=${top%/*}; done
if [[ -n ${GITHUB_WORKSPACE:-} && $top/ == "$GITHUB_WORKSPACE"/* ]]; then
  count=${GIT_CONFIG_COUNT:-0}
  export "GIT_CONFIG_KEY_$count=safe.directory" "GIT_CONFIG_VALUE_$count=$top" GIT_CONFIG_COUNT=$((count + 1))
fi

if [[ -n ${INPUT_VERDICT:-} ]]; then
  [[ ! -d $directory || $directory == . ]] || options+=(--root=.)
  [[ -z ${INPUT_POLICY:-} ]] || options+=("--policy=$INPUT_POLICY")
  exec "$COVKEEPER" comment "--verdict=$INPUT_VERDICT" "${options[@]}"
fi

[[ -z ${INPUT_POLICY:-} ]] || shared+=("--policy=$INPUT_POLICY")

case "${INPUT_MODE:-check}" in
  [Cc]heck) ;;
  [Aa]ffected)
    suites=$("$COVKEEPER" affected --format=json "${shared[@]}") || undecided "the suites that must run are not known"
    echo "suites=$suites" >>"$GITHUB_OUTPUT"
    exit 0
    ;;
  *) undecided "the input 'mode' must be check or affected, not '$INPUT_MODE'" ;;
esac

[[ -z ${INPUT_ANNOTATIONS:-} ]] || options+=("--annotations=$INPUT_ANNOTATIONS")
[[ -z ${INPUT_BASE:-} ]] || options+=("--base=$INPUT_BASE")
[[ -z ${INPUT_BASELINE:-} ]] || options+=("--baseline=$INPUT_BASELINE")

set -f
minimums=$(printf '%s' "${INPUT_MIN:-}" | sed 's/ *[=:] */=/g')
for minimum in ${minimums//[,$'\r']/ }; do
  [[ $minimum == *=* ]] || minimum=lines=$minimum
  options+=("--min=$minimum")
done

shared+=(--)
reports=${INPUT_REPORTS:-}
while read -r report; do
  [[ -z $report ]] || shared+=("$report")
done <<<"${reports//$'\r'/}"

status=0
"$COVKEEPER" check "${options[@]}" "${shared[@]}" || status=$?

# A commit that fails its policy is still what the next pull request starts from.
if [[ ${INPUT_SAVE_BASELINE:-false} == [Tt][Rr][Uu][Ee] && $status -lt 2 ]]; then
  "$COVKEEPER" baseline save --push --if-default-branch "${shared[@]}" ||
    annotate warning "the baseline was not saved; the job needs 'permissions: contents: write'"
fi

# Only now, so that the comment is up to date all the same.
[[ $fail != invalid ]] || undecided "the input 'fail' must be true or false, not '$INPUT_FAIL'"
case $status in
  0) ;;
  1) exit "$fail" ;;
  2) exit 2 ;;
  *) undecided "covkeeper ended with status $status" ;;
esac
