#!/usr/bin/env bash
# publish.sh DIRECTORY: releases the binaries there, as the version in Cargo.toml.
#
# The tag is on a commit that adds their checksums, so that pinning the action pins the binary.
# That commit is on no branch: a protected one would refuse it.
set -euo pipefail
assets=$(cd "$1" && pwd)
cd "$(dirname "$0")/.."
# shellcheck source=.ci/tools.sh
source .ci/tools.sh

manifest() { sed -n "s/^$1 = \"\(.*\)\"/\1/p" Cargo.toml; }
tag=v$(manifest version)
repository=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY
[[ $(manifest repository) == "$repository" ]] ||
  fail "cargo binstall would look in the wrong place: set repository = \"$repository\" in Cargo.toml"
released=$(git ls-remote origin "refs/tags/$tag")
[[ -z $released ]] || fail "$tag is already released: raise the version in Cargo.toml"

git switch --quiet --detach
sh action/record-release.sh "$repository/releases/download/$tag" "$assets"
git add action/release.txt
git -c user.name='github-actions[bot]' -c user.email='github-actions[bot]@users.noreply.github.com' \
  commit --quiet -m "Record the binaries of $tag"
git push --quiet origin "HEAD:refs/tags/$tag"
if ! gh release create "$tag" "$assets"/covkeeper-* --verify-tag --generate-notes; then
  git push --quiet origin --delete "refs/tags/$tag"
  fail "the release was not created, so its tag is withdrawn: run the job again"
fi
echo "tag=$tag" >>"$GITHUB_OUTPUT"
