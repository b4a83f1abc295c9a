#!/usr/bin/env bash
# Judges target/coverage.info by our own policy, with no pull request and no stored baseline.
#
# It works in a new repository that has no remote, so that nothing is fetched or pushed.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=.ci/tools.sh
source .ci/tools.sh

binary=$(realpath "${1:-target/debug/covkeeper}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/copy"
cp -r --parents src tests fuzz/fuzz_targets .github/covkeeper.yml target/coverage.info "$work/copy"
# Work that is not on main yet, if there is any, is judged as its pull request will be.
if base=$(git merge-base refs/heads/main HEAD 2>/dev/null); then
  git diff-index --patch --find-renames "$base" -- src >"$work/branch.diff"
fi
cd "$work/copy"

# Keeps the run apart from the CI job's pull request and from the user's git settings.
isolated() { env -i PATH="$PATH" GIT_CONFIG_NOSYSTEM=1 "$@"; }
commit() { isolated git -c user.name=test -c user.email=test@example.invalid commit -qm "$1"; }
covkeeper() { isolated "$binary" "$@"; }
# refuses CODE ARGUMENT...: the check fails with an error of that code.
refuses() {
  local status=0
  covkeeper check --format json "${@:2}" >"$work/verdict.json" || status=$?
  ((status == 1)) && jq -e --arg code "$1" \
    'any(.findings[]; .code == $code and .severity == "error")' "$work/verdict.json" >/dev/null
}

debian_packages jq
isolated git init -q -b main
isolated git add .github
commit "The policy"
isolated git add src tests fuzz
commit "The sources"
covkeeper baseline save

covkeeper check --base HEAD --output json="$work/verdict.json"
jq -e 'all(.findings[]; .code != "baseline-missing")' "$work/verdict.json" >/dev/null ||
  fail "the saved baseline was not used"
if [[ -s $work/branch.diff ]]; then
  covkeeper check --diff "$work/branch.diff" --baseline target/coverage.info
fi

# The limits must bite: once with a report in which nothing ran, once with new untested code.
sed -E 's/^(DA:[0-9]+),[0-9]+/\1,0/; s/^FNDA:[0-9]+/FNDA:0/; /^(LH|FNH):/d' target/coverage.info >"$work/idle.info"
refuses coverage-dropped --base HEAD "$work/idle.info" || fail "max_drop let a drop pass"
refuses coverage-lost --base HEAD "$work/idle.info" || fail "max_lost let a loss pass"
seq -f 'untested(%g);' 20 >src/untested.rs
{ echo SF:src/untested.rs && seq -f 'DA:%g,0' 20 && echo end_of_record; } >>target/coverage.info
refuses below-threshold --base HEAD || fail "patch let untested code pass"
echo "own gate: 4 passed, 0 failed"
