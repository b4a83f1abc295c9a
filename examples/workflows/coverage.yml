# The usual setup: one step after the tests.
name: Coverage

on:
  pull_request:
    # A label can override the gate.
    types: [opened, synchronize, reopened, labeled, unlabeled]
  merge_group:
  push:
    branches: [main]

permissions:
  contents: read

# GitHub can't create a comment only if it is absent, so two runs must not race.
concurrency:
  group: coverage-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true

jobs:
  coverage:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write # to post the comment
      statuses: write # for rules with `status: true`
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
          fetch-depth: 2
      - run: make coverage # your tests; they write coverage.info
      - uses: OWNER/covkeeper@v0.1.0
        with:
          reports: coverage.info
