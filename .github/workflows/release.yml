# Started by hand, on the commit whose Cargo.toml has the new version.
name: Release

on: workflow_dispatch

permissions: {}

concurrency: release

jobs:
  build:
    strategy:
      matrix:
        include:
          - {runner: ubuntu-24.04, target: x86_64-unknown-linux-musl}
          - {runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl}
          - {runner: macos-latest, target: x86_64-apple-darwin}
          - {runner: macos-latest, target: aarch64-apple-darwin}
          - {runner: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe}
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
    env:
      TARGET: ${{ matrix.target }}
      SUFFIX: ${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - name: Install a C compiler for static builds
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq && sudo apt-get install -y -qq musl-tools
      - name: Build
        shell: bash
        run: |
          [[ $RUNNER_OS != Linux ]] || export CC=musl-gcc
          rustup toolchain install --no-self-update
          rustup target add "$TARGET"
          cargo build --release --locked --target "$TARGET"
          cp "target/$TARGET/release/covkeeper$SUFFIX" "covkeeper-$TARGET$SUFFIX"
      - uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4.6.2
        with:
          name: ${{ matrix.target }}
          path: covkeeper-${{ matrix.target }}${{ matrix.suffix }}
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write # to push the checksums and the tag, and to create the release
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - uses: actions/download-artifact@d3f86a106a0bac45b974a628896c90dbdf5c8093 # v4.3.0
        with:
          path: ${{ runner.temp }}/assets
          merge-multiple: true
      # The checksums are committed before the tag, so that pinning the action pins the binary.
      - name: Commit the checksums, tag that commit, and upload the same files
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          tag=v$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml | head -1)
          bash action/record-release.sh \
            "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$tag" "$RUNNER_TEMP/assets"
          git add action/release.txt
          git -c user.name='github-actions[bot]' \
            -c user.email='github-actions[bot]@users.noreply.github.com' \
            commit -m "Record the binaries of $tag"
          git tag "$tag"
          gh auth setup-git
          git push --atomic origin "HEAD:$GITHUB_REF" "refs/tags/$tag"
          gh release create "$tag" "$RUNNER_TEMP"/assets/* --verify-tag --generate-notes
