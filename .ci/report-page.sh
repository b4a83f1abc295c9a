#!/usr/bin/env bash
# Uses the HTML report in Chromium and Firefox, and leaves pictures of it in target/screenshots.
# Usage: report-page.sh [BINARY [PATTERN]], where PATTERN selects among `BROWSER CHECK`.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=.ci/tools.sh
source .ci/tools.sh

browser_tools
"$tools/browser/bin/python" .ci/report-page.py "${1:-target/debug/covkeeper}" "${@:2}"
