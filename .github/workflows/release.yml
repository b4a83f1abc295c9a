# Started by hand, on the commit whose Cargo.toml has the new version.
name: Release

on: workflow_dispatch

permissions: {}

concurrency: release

jobs:
  binaries:
    permissions:
      contents: read
    uses: ./.github/workflows/binaries.yml

  publish:
    needs: binaries
    runs-on: ubuntu-24.04
    permissions:
      contents: write # to push the tag, and to create the release
    outputs:
      tag: ${{ steps.publish.outputs.tag }}
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          path: ${{ runner.temp }}/assets
          merge-multiple: true
      - id: publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh auth setup-git
          .ci/publish.sh "$RUNNER_TEMP/assets"

  # What users will get: the tagged action must download the binary, and not build one.
  download:
    needs: publish
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
    defaults:
      run:
        shell: sh
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          ref: ${{ needs.publish.outputs.tag }}
          persist-credentials: false
      - id: fetch
        run: sh action/install.sh fetch
      - env:
          BINARY: ${{ steps.fetch.outputs.binary }}
        run: sh .ci/smoke.sh "${BINARY:?the release was not downloaded}"
      - uses: ./
        with:
          working-directory: examples/shop
