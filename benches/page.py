"""Prints how long the HTML page of 20,000 files takes to open, and to follow a key in the filter.

Usage: page.py [BINARY], with the Python and the browsers that .ci/report-page.sh installs.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from growth import POLICY, write
from playwright.sync_api import Browser, Page, sync_playwright

FILES = 20_000
ROUNDS = 5
TYPED = "d12/f1"
# A timer that is set within a frame runs once that has been painted.
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
KEYSTROKE = f"""async (text) => {{
  const [input, start] = [document.querySelector(".filter"), performance.now()];
  input.value = text;
  input.dispatchEvent(new Event("input"));
  await {PAINTED};
  return performance.now() - start;
}}"""


def make_page(binary: Path, out: Path) -> Path:
    """Each file has 60 lines, and a quarter of them fail a rule."""
    sections = []
    for n in range(FILES):
        path, ran = f"src/d{n % 500}/f{n}.c", 50 if n % 4 else 20
        write(out, {path: "".join(f"step_{n}({line});\n" for line in range(60))})
        lines = "".join(f"DA:{line},{int(line <= ran)}\n" for line in range(1, 61))
        sections.append(f"SF:{path}\nFN:1,run{n}\nFNDA:1,run{n}\n{lines}end_of_record\n")
    write(out, {"coverage.info": "".join(sections), POLICY: "rules: [{per: file, lines: 60}]"})
    command = [str(binary), "check", "coverage.info", "--output", "html=page.html"]
    run = subprocess.run(command, cwd=out, env={"PATH": os.environ["PATH"]}, capture_output=True, check=False)
    if run.returncode != 1:
        raise SystemExit(f"covkeeper should have failed the rule: {run}")
    return out / "page.html"


def opening(page: Page, address: str) -> float:
    """In milliseconds, until all is loaded and the view is painted."""
    page.goto("about:blank")
    start = time.perf_counter()
    page.goto(address)
    page.evaluate(PAINTED)
    return 1000 * (time.perf_counter() - start)


def table_row(browser: Browser, report: Path) -> str:
    page = browser.new_page(viewport={"width": 1200, "height": 800})
    summary, files, keys = [], [], []
    for _ in range(ROUNDS):
        summary.append(opening(page, report.as_uri()))
        files.append(opening(page, f"{report.as_uri()}#files"))
        keys += [page.evaluate(KEYSTROKE, TYPED[: end + 1]) for end in range(len(TYPED))]
        if not page.locator(".count").inner_text().endswith(f"of {FILES:,} files"):
            raise SystemExit("the filter did nothing")
    times = [*map(statistics.median, (summary, files, keys)), max(keys)]
    return f"| {browser.browser_type.name} | {' | '.join(f'{own:.0f} ms' for own in times)} |"


def main() -> None:
    binary = Path(sys.argv[1] if len(sys.argv) > 1 else "target/release/covkeeper").resolve()
    with tempfile.TemporaryDirectory() as work, sync_playwright() as playwright:
        report = make_page(binary, Path(work))
        print(f"{FILES:,} files, {report.stat().st_size / 1e6:.1f} MB\n")
        print(
            "| Browser | Opening Summary | Opening Files | A keystroke | The slowest |\n|---|---|---|---|---|"
        )
        for browser in (
            playwright.chromium.launch(executable_path="/usr/bin/chromium"),
            playwright.firefox.launch(channel="moz-firefox", executable_path="/usr/bin/firefox"),
        ):
            print(table_row(browser, report), flush=True)
            browser.close()


if __name__ == "__main__":
    main()
