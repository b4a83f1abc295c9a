#!/bin/sh
# record-release.sh URL DIRECTORY: writes the record that install.sh checks downloads against.
set -eu
home=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=action/common.sh
. "$home/action/common.sh"

sources=$(source_hash "$home")
{
  echo "url $1"
  echo "source $sources"
  for asset in "$2"/covkeeper-*; do
    checksum=$(sha256 <"$asset")
    echo "$(basename "$asset") $checksum"
  done
} >"$home/action/release.txt"
