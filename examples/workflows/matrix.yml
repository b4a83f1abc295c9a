# For tests that run on several machines: each saves a small snapshot, and a last job checks them.
name: Sharded coverage

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]

permissions:
  contents: read

jobs:
  test:
    strategy:
      matrix:
        shard: [1, 2, 3]
    runs-on: ubuntu-latest
    env:
      SHARD: ${{ matrix.shard }}
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - run: cargo install --locked --git https://github.com/OWNER/covkeeper --tag v0.1.0 covkeeper
      - run: make coverage # this shard's tests; they write coverage.info
      - run: covkeeper merge coverage.info --format snapshot -o "shard-$SHARD.snapshot"
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.snapshot

  gate:
    needs: test
    # Also after a failed shard: GitHub would count a skipped gate as passed.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write # to post the comment
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
          fetch-depth: 2
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: shard-*
          path: shards
          merge-multiple: true
      - uses: OWNER/covkeeper@v0.1.0
        with:
          # Each by name, not by a glob, so that a missing shard fails the gate.
          reports: |
            shards/shard-1.snapshot
            shards/shard-2.snapshot
            shards/shard-3.snapshot
