# Builds each binary that is shipped, and runs it, on its own platform.
name: Binaries

on: workflow_call

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {runner: ubuntu-24.04, target: x86_64-unknown-linux-musl}
          - {runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl}
          - {runner: macos-15-intel, target: x86_64-apple-darwin}
          - {runner: macos-15, target: aarch64-apple-darwin}
          - {runner: windows-2025, target: x86_64-pc-windows-msvc, suffix: .exe}
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      SUFFIX: ${{ matrix.suffix }}
      # So that it needs no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -Ctarget-feature=+crt-static
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - name: Build
        run: |
          rustup toolchain install --no-self-update
          rustup target add "$TARGET"
          .ci/build-binary.sh "$TARGET"
          cp "target/$TARGET/release/covkeeper$SUFFIX" "covkeeper-$TARGET$SUFFIX"
      - name: Run it
        run: .ci/smoke.sh "covkeeper-$TARGET$SUFFIX"
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: ${{ matrix.target }}
          path: covkeeper-${{ matrix.target }}${{ matrix.suffix }}
          if-no-files-found: error
          retention-days: 3
