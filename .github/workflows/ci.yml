name: CI

on:
  pull_request:
  merge_group:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - run: rustup toolchain install --no-self-update
      - run: .ci/run

  coverage:
    runs-on: ubuntu-latest
    permissions:
      contents: write # to push the baseline
      pull-requests: write # to post the comment
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
          fetch-depth: 2
      - run: rustup toolchain install --no-self-update
      - run: .ci/coverage.sh
      # No `binary`: the action builds this source, which also checks the release profile.
      - uses: ./
        with:
          save-baseline: true
