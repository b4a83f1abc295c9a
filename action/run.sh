#!/usr/bin/env bash
# Turns the action's inputs into a covkeeper command. The binary does the rest.
set -euo pipefail
# shellcheck source=action/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

case "${INPUT_FAIL:-true}" in
  true | True | TRUE) fail=1 ;;
  false | False | FALSE) fail=0 ;;
  *) undecided "the input 'fail' must be true or false, not '$INPUT_FAIL'" ;;
esac

options=("--comment=${INPUT_COMMENT:-always}")
[[ -z ${INPUT_COMMENT_ID:-} ]] || options+=("--comment-id=$INPUT_COMMENT_ID")

# Where the directory is missing, the binary says so, and replaces an old green comment.
directory=${INPUT_WORKING_DIRECTORY:-.}
if [[ ! -d $directory ]]; then
  options+=("--root=$directory")
elif [[ $directory != . ]]; then
  cd -- "$directory"
  options+=("--root=.")
fi

if [[ -n ${INPUT_VERDICT:-} ]]; then
  exec "$COVKEEPER" comment "--verdict=$INPUT_VERDICT" "${options[@]}"
fi

[[ -z ${INPUT_POLICY:-} ]] || options+=("--policy=$INPUT_POLICY")

set -f
minimums=${INPUT_MIN:-}
for minimum in ${minimums//[,$'\r']/ }; do
  [[ $minimum == *=* ]] || minimum=lines=$minimum
  options+=("--min=$minimum")
done

options+=(--)
reports=${INPUT_REPORTS:-}
while read -r report; do
  [[ -z $report ]] || options+=("$report")
done <<<"${reports//$'\r'/}"

status=0
"$COVKEEPER" check "${options[@]}" || status=$?
case $status in
  0) ;;
  1) exit "$fail" ;;
  2) exit 2 ;;
  *) undecided "covkeeper ended with status $status" ;;
esac
