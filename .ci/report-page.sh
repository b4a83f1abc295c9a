#!/usr/bin/env bash
# Uses the HTML report in Chromium, and leaves pictures of it in target/screenshots.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=.ci/tools.sh
source .ci/tools.sh

browser_tools
"$tools/browser/bin/python" .ci/report-page.py "${1:-target/debug/covkeeper}"
