#!/bin/sh
# smoke.sh BINARY: the main job, once, with a binary as it is shipped. It needs only sh and git.
set -eu
binary=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
home=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'cd / && rm -rf "$work"' EXIT
# The projects here are not the one that this CI run is about.
unset CI GITHUB_ACTIONS GITLAB_CI

checks=0
# exits STATUS ARGUMENT...
exits() {
  wanted=$1 status=0
  shift
  "$binary" "$@" >"$work/log" 2>&1 || status=$?
  if [ "$status" != "$wanted" ]; then
    cat "$work/log"
    echo "FAILED: covkeeper $* exited $status, not $wanted" >&2
    exit 1
  fi
  checks=$((checks + 1))
}
commit() {
  git add -A
  git -c user.name=test -c user.email=test@example.invalid commit -qm change
}

cp -r "$home/examples/shop" "$work/shop"
cd "$work/shop"
exits 0 check --output html=page.html
[ -s page.html ] || { echo "FAILED: no page was written" >&2 && exit 1; }
exits 1 check --min lines=100
exits 2 check absent.info

git init -q
commit
exits 0 baseline save
echo '{reports: coverage.info, rules: [{lines: {max_lost: 0}}], baseline: {missing: error}}' >../lost.yml
exits 0 check --policy ../lost.yml --base HEAD
sed 's/^DA:43,[0-9]*$/DA:43,0/' "$home/examples/shop/coverage.info" >coverage.info
exits 1 check --policy ../lost.yml --base HEAD

# Only its grammar can tell that a comment on an untested line is not new code.
mkdir "$work/grammars"
cd "$work/grammars"
git init -q
echo '{reports: ../line.info, patch: {lines: 100}}' >.covkeeper.yml
while IFS='|' read -r file comment code; do
  printf 'SF:%s\nDA:1,0\nend_of_record\n' "$file" >../line.info
  echo "$code" >"$file"
  commit
  echo "$code $comment why" >"$file"
  exits 0 check --base HEAD
  echo "$code" | tr 1 2 >"$file"
  exits 1 check --base HEAD
done <<'EOF'
a.c|//|void f(void) { g(1); }
a.cpp|//|void f() { n::g(1); }
a.rs|//|fn f() { g(1); }
a.go|//|package a; func f() { g(1) }
a.py|#|g(1)
a.js|//|g(1);
a.ts|//|g<string>(1);
a.tsx|//|g(<b />, 1);
A.java|//|class A { void f() { g(1); } }
A.cs|//|class A { void F() { G(1); } }
EOF
echo "smoke: $checks passed, 0 failed"
