# For pull requests from forks, 2 of 2. It runs from the default branch and posts the saved verdict.
name: Coverage comment

# This checks out nothing of the fork's, and covkeeper treats the artifact as untrusted.
on: # zizmor: ignore[dangerous-triggers]
  workflow_run:
    workflows: [Coverage check]
    types: [completed]

permissions: {}

concurrency: comment-${{ github.event.workflow_run.head_repository.id }}-${{ github.event.workflow_run.head_branch }}

jobs:
  comment:
    if: github.event.workflow_run.conclusion != 'cancelled'
    runs-on: ubuntu-latest
    permissions:
      actions: read # to download the artifact
      contents: read
      pull-requests: write # to post the comment
      statuses: write # for rules with `status: true`
    steps:
      # If the run saved no verdict, the default branch's policy says which statuses are owed.
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
          sparse-checkout: .github
      # Without a verdict the next step still runs, and replaces an old green comment.
      - continue-on-error: true
        uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: coverage-verdict
          path: ${{ runner.temp }}/coverage
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - uses: OWNER/covkeeper@v0.1.0
        with:
          verdict: ${{ runner.temp }}/coverage/verdict.json
