# Runs only the suites that a change affects. The gate carries the others from an ancestor.
name: Coverage by suite

on:
  pull_request:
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
  affected:
    runs-on: ubuntu-latest
    outputs:
      suites: ${{ steps.affected.outputs.suites }}
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - id: affected
        uses: OWNER/covkeeper@v0.1.0
        with:
          mode: affected

  test:
    needs: affected
    # A matrix can't be empty.
    if: ${{ needs.affected.outputs.suites != '[]' }}
    strategy:
      fail-fast: false
      matrix:
        suite: ${{ fromJSON(needs.affected.outputs.suites) }}
    runs-on: ubuntu-latest
    env:
      SUITE: ${{ matrix.suite }}
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - run: make "$SUITE" # this suite's tests; they write under artifacts/
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: coverage-${{ strategy.job-index }}
          path: artifacts

  gate:
    needs: test
    # Also when no suite ran, or one failed: GitHub would count a skipped gate as passed.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      contents: write # to push the baseline
      pull-requests: write # to post the comment
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: coverage-*
          path: artifacts
          merge-multiple: true
      - uses: OWNER/covkeeper@v0.1.0
        with:
          save-baseline: true
