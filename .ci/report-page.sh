#!/usr/bin/env bash
# Uses the HTML report in Chromium, and leaves pictures of it in target/screenshots.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=.ci/tools.sh
source .ci/tools.sh

playwright=playwright==1.66.1
debian_packages chromium python3-venv
if [[ $(cat "$tools/browser/.installed" 2>/dev/null) != "$playwright" ]]; then
  /usr/bin/python3 -m venv --clear "$tools/browser"
  "$tools/browser/bin/pip" install --quiet --disable-pip-version-check "$playwright"
  echo "$playwright" >"$tools/browser/.installed"
fi
"$tools/browser/bin/python" .ci/report-page.py "${1:-target/release/covkeeper}"
