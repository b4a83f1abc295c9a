"""Generates HTML reports with the given covkeeper binary and uses them in Chromium."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright

REPOSITORY = Path(__file__).resolve().parent.parent
SCREENSHOTS = REPOSITORY / "target/screenshots"
MARKUP = "</script><img src=x onerror=window.ran=1>"
MARKUP_PATH = f"src/{MARKUP}.cpp"
MARKUP_SOURCE = f"// <!--<script> {MARKUP} /* SCRIPT */ &amp;"
MONEY = "src/core/money.cpp"
POLICY = """\
version: 1
rules:
  - {name: core, paths: src/core, lines: {min: 85, max_lost: 0}}
  - {name: every file, per: file, lines: 50, severity: warning}
exclude: ["tests/**"]
"""
# Keeps the run apart from the CI job's pull request and from the user's git settings.
ENVIRONMENT = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def generate(binary: Path, root: Path, status: int, *arguments: str) -> Path:
    command = [str(binary), "check", *arguments, "--output", "html=report.html"]
    result = subprocess.run(command, cwd=root, env=ENVIRONMENT, capture_output=True, text=True, check=False)
    assert result.returncode == status, result
    return root / "report.html"


def replace(path: Path, old: str, new: str) -> None:
    text = path.read_text()
    assert text.count(old) == 1, (path, old)
    path.write_text(text.replace(old, new))


def shop_report(binary: Path, root: Path) -> Path:
    """In money.cpp, lines 12 and 16 change and line 29 stops running."""
    shutil.copytree(REPOSITORY / "examples/shop", root)
    (root / ".covkeeper.yml").write_text(POLICY)
    (root / MARKUP_PATH).parent.mkdir()
    (root / MARKUP_PATH).write_text(f"{MARKUP_SOURCE}\n")
    with (root / "coverage.info").open("a") as report:
        report.write(f"SF:{MARKUP_PATH}\nFN:1,{MARKUP}\nFNDA:0,{MARKUP}\nDA:1,0\nend_of_record\n")
    shutil.copy(root / "coverage.info", root / "base.info")
    replace(root / "base.info", "DA:29,0\n", "DA:29,1\n")
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for arguments in (["init", "-qb", "main"], ["add", "."], ["commit", "-qm", "Base"]):
        subprocess.run([*git, *arguments], cwd=root, env=ENVIRONMENT, check=True)
    replace(root / MONEY, "cents_ == other.cents_", "other.cents_ == cents_")
    replace(root / MONEY, "cents_ < other.cents_", "other.cents_ > cents_")
    for arguments in (["switch", "-qc", "change"], ["commit", "-qam", "Change"]):
        subprocess.run([*git, *arguments], cwd=root, env=ENVIRONMENT, check=True)
    return generate(binary, root, 1, "coverage.info", "--base", "main", "--baseline", "base.info")


def big_report(binary: Path, root: Path) -> Path:
    """5,000 files in 500 directories, with no source."""
    root.mkdir()
    records = (
        f"SF:src/d{n % 500}/f{n}.c\nFN:1,run{n}\nFNDA:1,run{n}\nDA:1,1\nDA:2,{n % 2}\nend_of_record\n"
        for n in range(5000)
    )
    (root / "coverage.info").write_text("".join(records))
    return generate(binary, root, 0, "coverage.info", "--min", "lines=50")


@contextmanager
def opened(browser: Browser, report: Path) -> Iterator[Page]:
    """Fails on any request, console message, exception or markup that came from the data."""
    page = browser.new_page(viewport={"width": 1200, "height": 900}, offline=True)
    page.set_default_timeout(10_000)
    requests: list[str] = []
    complaints: list[str] = []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.goto(report.as_uri())
    yield page
    assert page.evaluate("[window.ran, document.images.length, document.scripts.length]") == [None, 0, 2]
    assert requests == [report.as_uri()], requests
    assert not complaints, complaints
    page.close()


def names(page: Page) -> Locator:
    return page.locator("#list td:first-child")


def tile(page: Page, name: str) -> Locator:
    return page.locator(f'#treemap button[title^="{name} "]')


def area(element: Locator) -> float:
    box = element.bounding_box()
    assert box
    return float(box["width"] * box["height"])


def source_line(page: Page, number: int) -> Locator:
    return page.locator("#code tbody tr").nth(number - 1)


def tab_to(page: Page, element: Locator) -> None:
    for _ in range(60):
        page.keyboard.press("Tab")
        if element.evaluate("element => element === document.activeElement"):
            return
    raise AssertionError(f"Tab does not reach {element}")


def luminance(colour: str) -> float:
    channels = [int(part) / 255 for part in re.findall(r"\d+", colour)[:3]]
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


def assert_legible(page: Page) -> None:
    """All visible text has the contrast of WCAG AA."""
    pairs = page.evaluate("""() => {
      const behind = (element) => {
        const colour = getComputedStyle(element).backgroundColor;
        return colour === "rgba(0, 0, 0, 0)" ? behind(element.parentElement) : colour;
      };
      return [...document.querySelectorAll("main *")]
        .filter((element) => element.checkVisibility() && element.textContent)
        .map((element) => [getComputedStyle(element).color, behind(element)]);
    }""")
    assert pairs
    for pair in pairs:
        darker, lighter = sorted(map(luminance, pair))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, pair


def verdict(page: Page) -> None:
    expect(page.locator("#verdict")).to_contain_text("✗ Failed")
    expect(page.locator("#totals")).to_contain_text("105/139")
    expect(page.locator("#totals div", has_text="Changed lines")).to_contain_text("50.0% 1/2")
    expect(page.locator("#findings li", has_text="✗ Error")).to_have_count(2)
    expect(page.locator("#findings li", has_text="! Warning")).to_have_count(2)
    page.locator("#findings").get_by_role("link", name=f"{MONEY}:29").first.click()
    expect(source_line(page, 29)).to_be_focused()


def treemap(page: Page) -> None:
    expect(tile(page, "include/")).to_contain_text("88.2%")
    share = area(tile(page, "include/")) / area(page.locator("#treemap"))
    assert abs(share - 17 / 139) < 0.005, share
    expect(tile(page, "include/")).to_have_css("background-image", re.compile("repeating-linear-gradient"))
    tile(page, "src/core/").click()
    expect(names(page)).to_have_text(["src/core/cart.cpp", MONEY])
    tile(page, "money.cpp").click()
    expect(page.locator("#path")).to_have_text(MONEY)
    page.go_back()
    page.locator("#crumbs").get_by_role("button", name="All").click()
    expect(names(page)).to_have_count(9)


def lists(page: Page) -> None:
    page.locator("#search").fill("SRC/IO")
    expect(names(page)).to_have_text(["src/io/café menu.cpp", "src/io/legacy.cpp"])
    for first in ("src/io/legacy.cpp", "src/io/café menu.cpp"):
        page.locator("#list").get_by_role("button", name="Lines").click()
        expect(names(page).first).to_have_text(first)
    page.locator("#show-functions").click()
    page.locator("#search").fill("Money::operator")
    expect(names(page)).to_have_count(5)
    page.locator("#list").get_by_role("button", name="Hits").click()
    expect(page.locator("#list td:last-child")).to_have_text(["✗ never ran", "✗ never ran", "1", "1", "6"])
    names(page).last.get_by_role("link").click()
    expect(source_line(page, 19)).to_be_focused()


def source(page: Page) -> None:
    """Each state has a sign, so none depends on colour."""
    names(page).get_by_role("link", name=MONEY).click()
    expect(source_line(page, 12)).to_contain_text("return other.cents_ == cents_;")
    for number, cells in {
        1: ["", "", ""],
        5: ["14", "✓", ""],
        9: ["0", "✗", ""],
        12: ["1", "✓", "+"],
        16: ["0", "✗", "+"],
        29: ["0", "✗", "▼"],
        33: ["1", "◐ 1/2", ""],
    }.items():
        found = source_line(page, number).locator("td").all_inner_texts()[:4]
        assert found == [str(number), *cells], found


def keyboard(page: Page) -> None:
    tab_to(page, tile(page, "src/core/"))
    page.keyboard.press("Enter")
    expect(tile(page, "cart.cpp")).to_be_focused()
    page.keyboard.press("/")
    page.keyboard.type("money")
    expect(names(page)).to_have_text([MONEY])
    tab_to(page, names(page).get_by_role("link"))
    page.keyboard.press("Enter")
    expect(page.locator("#path")).to_be_focused()
    for number in (9, 15, 28, 34, 9):
        page.keyboard.press("n")
        expect(source_line(page, number)).to_be_focused()
    page.keyboard.press("Escape")
    expect(names(page).get_by_role("link")).to_be_focused()


def markup_stays_text(page: Page) -> None:
    expect(page.locator("#findings")).to_contain_text(MARKUP_PATH)
    expect(names(page).filter(has_text=MARKUP)).to_have_text(MARKUP_PATH)
    tile(page, "src/</").click()
    expect(page.locator("#treemap")).to_contain_text(MARKUP.removeprefix("</"))
    page.locator("#show-functions").click()
    expect(names(page)).to_have_text([MARKUP])
    names(page).get_by_role("link").click()
    expect(page.locator("#path")).to_have_text(MARKUP_PATH)
    expect(source_line(page, 1).locator("td").last).to_have_text(MARKUP_SOURCE)


def themes(page: Page) -> None:
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        background = page.evaluate("getComputedStyle(document.body).backgroundColor")
        assert (luminance(background) > 0.5) == (scheme == "light"), background
        assert_legible(page)
        page.screenshot(path=SCREENSHOTS / f"overview-{scheme}.png", full_page=True)
        names(page).get_by_role("link", name=MONEY).click()
        expect(page.locator("#code")).to_be_visible()
        assert_legible(page)
        page.screenshot(path=SCREENSHOTS / f"source-{scheme}.png", full_page=True)
        page.get_by_role("link", name="Overview").click()
        expect(page.locator("#verdict")).to_be_visible()


def big_input(page: Page) -> None:
    """The page stays quick by drawing a bounded part of the data, and says what it left out."""
    expect(page.locator("#verdict")).to_contain_text("✓ Passed")
    expect(page.locator("#count")).to_have_text("200 of 5,000 shown")
    expect(page.locator("#treemap button")).to_have_count(120)
    expect(page.locator("#omitted")).to_contain_text("120 largest of 500")
    assert page.locator("*").count() < 3000
    page.locator("#more").click()
    expect(names(page)).to_have_count(1200)
    page.locator("#search").fill("f4999.c")
    expect(names(page)).to_have_text(["src/d499/f4999.c"])


def main() -> None:
    binary = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as work, sync_playwright() as playwright:
        shop, big = shop_report(binary, Path(work, "shop")), big_report(binary, Path(work, "big"))
        browser = playwright.chromium.launch(executable_path="/usr/bin/chromium")
        for check in (themes, verdict, treemap, lists, source, keyboard, markup_stays_text, big_input):
            with opened(browser, big if check is big_input else shop) as page:
                check(page)
            print(f"ok {check.__name__}")


if __name__ == "__main__":
    main()
