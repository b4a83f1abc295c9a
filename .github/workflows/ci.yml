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
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - run: rustup toolchain install --no-self-update # the version in rust-toolchain.toml
      - run: .ci/run

  coverage:
    runs-on: ubuntu-24.04
    permissions:
      contents: write # to push the baseline
      pull-requests: write # to post the comment
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
          fetch-depth: 2
      - run: rustup toolchain install --no-self-update # the version in rust-toolchain.toml
      - run: .ci/coverage.sh
      # No `binary`: the action builds this source, which also checks the release profile.
      - uses: ./
        with:
          save-baseline: true

  binaries:
    if: github.event_name != 'pull_request'
    uses: ./.github/workflows/binaries.yml

  image:
    if: github.event_name != 'pull_request'
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - run: docker build --tag covkeeper .
      - run: docker run --volume "$PWD:/source:ro" --entrypoint /source/.ci/smoke.sh covkeeper /usr/local/bin/covkeeper
