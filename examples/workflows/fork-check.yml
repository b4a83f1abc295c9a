# For pull requests from forks, 1 of 2. A fork's run can't comment, so it saves its verdict.
name: Coverage check

on:
  pull_request:
    # A label can override the gate.
    types: [opened, synchronize, reopened, labeled, unlabeled]
  merge_group:

permissions:
  contents: read
  pull-requests: read # to read the labels

# An older run must not finish after the one that a label started.
concurrency:
  group: coverage-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true

jobs:
  coverage:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
          fetch-depth: 2
      - run: make coverage # your tests; they write coverage.info
      - id: gate
        uses: OWNER/covkeeper@v0.1.0
        with:
          reports: coverage.info
          comment: never
          statuses: false
      - if: ${{ !cancelled() && steps.gate.outputs.verdict != '' }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: coverage-verdict
          path: ${{ steps.gate.outputs.verdict }}
