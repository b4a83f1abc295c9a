#!/usr/bin/env bash
# record-release.sh URL DIRECTORY: writes the record that install.sh checks downloads against.
set -euo pipefail
home=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=action/common.sh
source "$home/action/common.sh"

{
  echo "url $1"
  echo "source $(source_hash "$home")"
  for asset in "$2"/covkeeper-*; do
    checksum=$(sha256 <"$asset")
    echo "$(basename "$asset") $checksum"
  done
} >"$home/action/release.txt"
