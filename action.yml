name: covkeeper
description: Gate pull requests on code coverage, with a YAML policy and one comment
branding:
  icon: shield
  color: green

inputs:
  mode:
    description: With affected, nothing is checked, and the output `suites` names the suites that must run.
    default: check
  reports:
    description: Reports, globs or directories, one per line. Default is the policy's `reports`.
  policy:
    description: The policy file. Default is .covkeeper.yml, .covkeeper.yaml or .github/covkeeper.yml.
  min:
    description: Floors for all files together, such as `lines=80 branches=60`.
  working-directory:
    description: The project's root. Other paths, and those in the policy, are relative to it.
    default: .
  comment:
    description: When to comment on the pull request. One of always, on-change, on-failure, never.
    default: always
  comment-id:
    description: Keeps the comments of several gates on one pull request apart.
  annotations:
    description: With false, findings are not pinned to their lines in the diff.
    default: "true"
  statuses:
    description: "With false, no commit status is posted for the rules that have `status: true`."
    default: "true"
  token:
    description: The token to comment with, and for git where the checkout kept no credentials. It needs write access to pull requests.
    default: ${{ github.token }}
  fail:
    description: With false, a violated policy doesn't fail the step. A run that cannot decide always does.
    default: "true"
  base:
    description: Judge the change since this revision, or `none`. Default is the pull request's base.
  baseline:
    description: A report of the base to compare with. Default is the stored baseline.
  save-baseline:
    description: With true, a run on the default branch stores its coverage as that commit's baseline.
    default: "false"
  baseline-id:
    description: Keeps the stored baselines of several jobs apart.
  binary:
    description: A covkeeper executable to use, in place of downloading or building one.
  verdict:
    description: In a workflow_run workflow, a saved JSON verdict to post. Nothing is checked.

outputs:
  passed:
    description: true or false.
    value: ${{ steps.gate.outputs.passed || 'false' }}
  lines:
    description: The percentage of lines covered, rounded down to two decimals. Empty if unmeasured.
    value: ${{ steps.gate.outputs.lines }}
  functions:
    description: The same for functions.
    value: ${{ steps.gate.outputs.functions }}
  branches:
    description: The same for branches.
    value: ${{ steps.gate.outputs.branches }}
  verdict:
    description: The path of the JSON verdict.
    value: ${{ steps.gate.outputs.verdict }}
  suites:
    description: In the mode affected, a JSON array of the suites that must run, for a job matrix.
    value: ${{ steps.gate.outputs.suites }}

runs:
  using: composite
  steps:
    - id: fetch
      shell: sh
      env:
        INPUT_BINARY: ${{ inputs.binary }}
      run: sh "$GITHUB_ACTION_PATH/action/install.sh" fetch
    # A runner fetches every action named here before the job starts, and fails the job if it can't.
    # One in the workspace is read only when its step runs, so a job needs actions/cache only to cache.
    - if: steps.fetch.outputs.key != ''
      shell: sh
      continue-on-error: true
      run: rm -rf .covkeeper-cache && cp -r "$GITHUB_ACTION_PATH/action/cache" .covkeeper-cache
    - if: steps.fetch.outputs.key != ''
      uses: ./.covkeeper-cache
      continue-on-error: true
      with:
        step: restore
        key: ${{ steps.fetch.outputs.key }}
        path: ${{ steps.fetch.outputs.cache }}
    # A step of its own, so that a source build never sees the token.
    - id: build
      if: steps.fetch.outputs.key != ''
      shell: sh
      env:
        HEAD_REPOSITORY: ${{ github.event.pull_request.head.repo.full_name }}
      run: sh "$GITHUB_ACTION_PATH/action/install.sh" build
    # Before the gate, which may fail.
    - if: steps.build.outputs.save == 'true'
      uses: ./.covkeeper-cache
      continue-on-error: true
      with:
        step: save
        key: ${{ steps.fetch.outputs.key }}
        path: ${{ steps.fetch.outputs.cache }}
    - if: always() && steps.fetch.outputs.key != ''
      shell: sh
      continue-on-error: true
      run: rm -rf .covkeeper-cache
    - id: gate
      shell: sh
      env:
        COVKEEPER: ${{ steps.fetch.outputs.binary || steps.build.outputs.binary }}
        GITHUB_TOKEN: ${{ inputs.token }}
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_REPORTS: ${{ inputs.reports }}
        INPUT_POLICY: ${{ inputs.policy }}
        INPUT_MIN: ${{ inputs.min }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_COMMENT_ID: ${{ inputs.comment-id }}
        INPUT_ANNOTATIONS: ${{ inputs.annotations }}
        INPUT_STATUSES: ${{ inputs.statuses }}
        INPUT_FAIL: ${{ inputs.fail }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_SAVE_BASELINE: ${{ inputs.save-baseline }}
        INPUT_BASELINE_ID: ${{ inputs.baseline-id }}
        INPUT_VERDICT: ${{ inputs.verdict }}
      run: sh "$GITHUB_ACTION_PATH/action/run.sh"
