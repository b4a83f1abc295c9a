#!/usr/bin/env bash
# Run by gitea-chain.sh, inside its namespace. The servers end with the namespace.
set -euo pipefail
cd

cat >app.ini <<EOF
[server]
HTTP_ADDR=127.0.0.1
HTTP_PORT=3999
OFFLINE_MODE=true
DISABLE_SSH=true
[database]
DB_TYPE=sqlite3
[security]
INSTALL_LOCK=true
[cron.update_checker]
ENABLED=false
EOF
forge() { gitea -w "$HOME" -c "$HOME/app.ini" "$@"; }
forge migrate >/dev/null
forge admin user create --username dev --random-password --email dev@example.invalid \
  --must-change-password=false >/dev/null
token=$(forge admin user generate-access-token -u dev --scopes all --raw)
forge web >gitea.log 2>&1 &
python3 -m http.server 3998 --bind 127.0.0.1 --directory assets >/dev/null 2>&1 &
server=http://127.0.0.1:3999
api() { curl -fsS -H "Authorization: Bearer $token" "$server/api/v1$1" "${@:2}"; }
curl -fs --retry 60 --retry-delay 1 --retry-connrefused "$server/api/v1/version" >/dev/null

checks=0
expect() {
  "${@:2}" || { cat "$HOME/act.log" && echo "FAILED: $1" && exit 1; }
  checks=$((checks + 1))
}

# comments_say TEXT...: the pull request has exactly one comment, and it holds each text.
comments_say() {
  api "/repos/dev/$project/issues/$number/comments" | jq -e \
    'length == 1 and (.[0].body as $body | all($ARGS.positional[]; inside($body)))' --args "$@" >/dev/null
}

# status_is STATE: the newest commit status of the checked-out commit is the rule's, with that state.
status_is() {
  api "/repos/dev/shop/commits/$(git rev-parse HEAD)/statuses" | jq -e --arg state "$1" \
    'max_by(.id) | .context == "covkeeper/no losses" and .status == $state' >/dev/null
}

# Artifacts need GitHub's own service, so two local actions pass the file along instead.
stand_in() {
  mkdir "$HOME/$1"
  jq -n --arg run "$2" '{inputs: {path: {}}, runs: {using: "composite",
    steps: [{shell: "bash", env: {TARGET: "${{ inputs.path }}"}, run: $run}]}}' >"$HOME/$1/action.yml"
  actions+=(--local-repository "$(grep -ohm1 "actions/$1@[0-9a-f]*" "$HOME"/examples/workflows/fork-*)=$HOME/$1")
}
actions=(--local-repository "OWNER/covkeeper@v0.1.0=$HOME/action")
# Of a directory, an artifact holds the contents.
stand_in upload-artifact "[[ -f \$TARGET ]] || TARGET+=/.; cp -r \"\$TARGET\" '$HOME/artifact'"
stand_in download-artifact "cp -r '$HOME/artifact' \"\$TARGET\""
mkdir "$HOME/artifact"

# workflow EXAMPLE EVENT PAYLOAD
workflow() {
  echo "$3" >"$HOME/event.json"
  ACT_DISABLE_VERSION_CHECK=1 act "$2" -W "$HOME/examples/workflows/$1.yml" -e "$HOME/event.json" \
    -P ubuntu-latest=-self-hosted --no-cache-server --container-daemon-socket - \
    "${actions[@]}" -s "GITHUB_TOKEN=$token" --env "GITHUB_API_URL=$server/api/v1" \
    --env "GITHUB_SERVER_URL=$server" --env "GITHUB_REPOSITORY=dev/$project" >"$HOME/act.log" 2>&1
}
fails() { ! "$@"; }
pull() { api "/repos/dev/$project/pulls/$number" | jq '{number, pull_request: ., repository: .base.repo}'; }

# push_commit MESSAGE: Gitea updates a pull request's head in the background.
push_commit() {
  git add -A && git commit -qm "$1" && git -c "http.extraheader=Authorization: Bearer $token" push -q origin HEAD 2>>"$HOME/push.log"
  while [[ $(git branch --show-current) != main && -n ${number:-} ]] &&
    [[ $(pull | jq -r .pull_request.head.sha) != $(git rev-parse HEAD) ]]; do sleep 0.2; done
}

# start_project EXAMPLE: makes it a repository on the server, and the one that the steps are about.
start_project() {
  project=$1
  api /user/repos --json "{\"name\": \"$project\", \"default_branch\": \"main\"}" >/dev/null
  cd "$HOME/examples/$project"
  git init -q -b main
  # With no stored credentials, and a header such as a proxy needs, the action must push with its own token.
  git remote add origin "$server/dev/$project.git"
  git config http.extraheader "X-Proxy: 1"
}
pushed() { api "/repos/dev/$project" | jq '{ref: "refs/heads/main", repository: .}'; }

# open_pull BRANCH MESSAGE: commits the working tree to a new branch, and opens its pull request.
open_pull() {
  number=
  git switch -qc "$1"
  push_commit "$2"
  number=$(curl -fs --retry 20 --retry-delay 1 --retry-all-errors -H "Authorization: Bearer $token" \
    "$server/api/v1/repos/dev/$project/pulls" --json "{\"head\": \"$1\", \"base\": \"main\", \"title\": \"$2\"}" | jq .number)
}

git config --global user.name test
git config --global user.email test@example.invalid
start_project shop
echo "coverage:" >Makefile
printf '  - name: no losses\n    lines: {max_lost: 0}\n    status: true\nbaseline: {missing: error}\n' >>.covkeeper.yml
echo 'override: {label: reviewed}' >>.covkeeper.yml
push_commit "Start"
expect "a push passes" workflow baseline push "$(pushed)"
expect "it saves a baseline" git ls-remote --exit-code origin "refs/covkeeper/default/$(git rev-parse HEAD)"

cp strict.yml .covkeeper.yml
open_pull feature "Raise the bar"
expect "a violated policy fails the job" fails workflow coverage pull_request "$(pull)"
expect "the failure is commented" comments_say "gate failed" "6 more lines" "weakens the coverage policy"

git checkout -q main -- .covkeeper.yml
push_commit "Lower it again"
expect "a met policy passes the job" workflow coverage pull_request "$(pull)"
expect "the same comment turns green" comments_say "gate passed" "Compared with the baseline"

sed -i 's/^DA:43,[0-9]*$/DA:43,0/' coverage.info
push_commit "Lose a test"
expect "lost coverage fails the job" fails workflow baseline pull_request "$(pull)"
expect "the loss is commented" comments_say "gate failed" "stopped running" "cart.cpp#L43"
expect "the rule's status fails" status_is failure
label=$(api /repos/dev/shop/labels --json '{"name": "reviewed", "color": "#00aa00"}' | jq .id)
api /repos/dev/shop/issues/1/labels --json "{\"labels\": [$label]}" >/dev/null
expect "a label lets it through" workflow coverage pull_request "$(pull)"
expect "the override is commented" comments_say "passed by override" "stopped running"
expect "the rule's status passes" status_is success
api /repos/dev/shop/issues/1/labels -X DELETE
git checkout -q main -- coverage.info

cp strict.yml .covkeeper.yml
push_commit "Raise it as a fork would"
expect "a fork's check fails" fails workflow fork-check pull_request "$(pull)"
expect "a fork's check posts nothing" comments_say "stopped running"
finished=$(pull | jq '.pull_request.head | {workflow_run:
  {id: 1, event: "pull_request", head_sha: .sha, head_branch: .ref, head_repository: .repo}}')
expect "the second workflow runs" workflow fork-comment workflow_run "$finished"
expect "it posts the saved verdict" comments_say "gate failed" "6 more lines"

# With no release, a stand-in for cargo plays the build, which takes minutes.
mv "$HOME/action/action/release.txt" "$HOME"
mkdir "$HOME/bin"
cat >"$HOME/bin/cargo" <<EOF
#!/bin/bash
[[ \$1 != build ]] || { echo >>"$HOME/builds" && install -D "$HOME"/assets/* "\${!#}/release/covkeeper"; }
EOF
chmod +x "$HOME/bin/cargo"
PATH=$HOME/bin:$PATH
has_built() { [[ $(wc -l <"$HOME/builds") == "$1" ]]; }
git checkout -q main -- .covkeeper.yml
expect "a runner with no actions/cache builds the binary" workflow coverage pull_request "$(pull)"
rm "$HOME/builds"
cache=$(grep -om1 'actions/cache/restore@[0-9a-f]*' "$HOME/action/action/cache/action.yml")
actions+=(--local-repository "actions/cache@${cache#*@}=$HOME/cache")
# cache_stand_in STEP SCRIPT
cache_stand_in() {
  mkdir -p "$HOME/cache/$1" "$HOME/cached"
  jq -n --arg run "$2" --arg cached "$HOME/cached" '{inputs: {path: {}, key: {}}, runs: {using: "composite", steps: [{shell: "bash",
    env: {TARGET: "${{ inputs.path }}", ENTRY: ($cached + "/${{ inputs.key }}")}, run: $run}]}}' >"$HOME/cache/$1/action.yml"
}
cache_stand_in restore "[[ ! -d \$ENTRY ]] || cp -r \"\$ENTRY\" \"\$TARGET\""
cache_stand_in save "cp -r \"\$TARGET\" \"\$ENTRY\""
expect "a fork's run builds the binary" workflow fork-check pull_request "$(pull | jq '.pull_request.head.repo.full_name = "fork/shop"')"
expect "the next run passes" workflow coverage pull_request "$(pull)"
expect "it had nothing of the fork's" has_built 2
expect "a third run passes" workflow coverage pull_request "$(pull)"
expect "it took the binary from the cache" has_built 2
mv "$HOME/release.txt" "$HOME/action/action"

# by_suite EVENT PAYLOAD
by_suite() {
  rm -r "$HOME/artifact" && mkdir "$HOME/artifact"
  workflow monorepo "$@"
}
only_ran() { [[ $(cd "$HOME/artifact" && shopt -s nullglob && echo *) == "$*" ]]; }

start_project monorepo
push_commit "Start"
measured=$(git rev-parse --short=7 HEAD)
expect "a monorepo's first push passes" by_suite push "$(pushed)"
expect "it runs every suite" only_ran billing till

printf '\n\ndef refund(cents: int) -> int:\n    cents -= 30\n    return cents\n' >>packages/billing/billing/__init__.py
open_pull refunds "Add refunds"
expect "untested code in one package fails" fails by_suite pull_request "$(pull)"
expect "only that package's suite runs" only_ran billing
expect "the other is carried" comments_say "gate failed" "refund" "\`till\` from \`$measured\`"

git switch -q main
echo "More words." >>README.md
open_pull words "Edit the README"
expect "a change to documentation passes" by_suite pull_request "$(pull)"
expect "no suite runs" only_ran
expect "both are carried" comments_say "gate passed" "\`till\` and \`billing\` from \`$measured\`"

echo "gitea: $checks passed, 0 failed"
