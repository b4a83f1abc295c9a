"""Generates HTML reports with the given covkeeper binary, and uses them in Chromium and Firefox."""

import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import report_projects as projects
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import Browser, Locator, Page, Playwright, expect, sync_playwright
from report_projects import INVOICE, MARKUP, MARKUP_PATH, MARKUP_SOURCE, REFUND, REPOSITORY

SCREENSHOTS = REPOSITORY / "target/screenshots"
VIEWS = {name: name for name in ("summary", "change", "rules", "files", "functions", "map")}
VIEWS["source"] = f"file?path={INVOICE}&line=12"
PATIENCE = 30_000


@contextmanager
def opened(page: Page, report: Path) -> Iterator[Page]:
    """Fails on any request, console message, exception or markup that came from the data."""
    complaints: list[str] = []
    page.on("request", lambda own: complaints.extend({own.url.split("#")[0]} - {report.as_uri(), "data:,"}))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.set_default_timeout(PATIENCE)
    page.goto(report.as_uri())
    assert not complaints, complaints
    yield page
    assert page.evaluate("[window.ran, document.images.length, document.scripts.length]") == [None, 0, 3]
    assert not complaints, complaints
    page.close()


def visit(page: Page, address: str) -> None:
    page.evaluate(
        """(address) => new Promise((done) => {
          addEventListener("hashchange", () => done(), { once: true });
          location.hash = address;
        })""",
        address,
    )


def address(page: Page) -> str:
    return str(page.evaluate("location.hash"))


def back(page: Page) -> None:
    """Playwright's own waits in vain in Firefox, where the document stays the same."""
    page.evaluate("history.back()")


def link(within: Page | Locator, name: str) -> Locator:
    return within.get_by_role("link", name=name, exact=True)


def button(within: Page | Locator, name: str) -> Locator:
    return within.get_by_role("button", name=name).first


def names(page: Page) -> Locator:
    return page.locator(".rows tbody td:first-child .path")


def row(page: Page, text: str) -> Locator:
    return page.locator(".rows tbody tr", has_text=text).first


def line(within: Page | Locator, number: int) -> Locator:
    return within.locator(f'tr[data-line="{number}"]')


def cells(element: Locator) -> list[str]:
    element.wait_for()
    return [text.strip() for text in element.locator("td").all_text_contents()]


def scroll_to(page: Page, top: int) -> None:
    assert page.evaluate("(top) => (scrollTo(0, top), scrollY)", top) == top


def expect_scrolled_to(page: Page, top: int) -> None:
    assert abs(page.evaluate("scrollY") - top) < 2, (page.evaluate("scrollY"), top)


def tab_to(page: Page, element: Locator) -> None:
    for _ in range(30):
        page.keyboard.press("Tab")
        if element.evaluate("element => element === document.activeElement"):
            return
    raise AssertionError(f"Tab does not reach {element}")


def assert_accessible(page: Page) -> None:
    results = Axe().run(page)
    assert results.violations_count == 0, (address(page), results.generate_report())


def assert_fits(page: Page) -> None:
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), address(page)


def screenshot(page: Page, name: str) -> None:
    browser = page.context.browser
    assert browser
    page.screenshot(path=SCREENSHOTS / browser.browser_type.name / f"{name}.png", full_page=True)


def summary(page: Page) -> None:
    expect(page.locator("h1")).to_have_text("✗ Failed 2 of 5 rules failed, 2 warnings, 1 finding waived")
    expect(page.locator(".card").nth(0)).to_have_text("Lines in new code50.0% 2/4")
    expect(page.locator(".card").nth(1)).to_have_text("Lines78.7% −2.0141/179")
    expect(page.locator(".trend circle")).to_have_count(7)
    expect(page.locator(".trend")).to_contain_text("77.8% on 2026-03-01")
    expect(page.locator(".group.error strong")).to_have_text(["cover 3 lines again", "cover 2 more lines"])
    expect(page.locator(".group.waived code")).to_have_text("v1")
    expect(page.locator("main")).not_to_contain_text("`")
    expect(page.locator(".tally .tag").first).to_have_text("▼ 1 lost")
    link(page, "2 source files").click()
    expect(names(page)).to_have_text(["src/billing/ledger.cpp", "src/billing/tax.cpp"])
    back(page)
    link(page, f"{INVOICE}:13-14").click()
    expect(line(page, 13)).to_be_focused()
    expect(page.locator("tr.target")).to_have_count(2)


def change(page: Page) -> None:
    """Each kind of line has a word of its own, so none depends on colour."""
    visit(page, "change")
    invoice, ledger, refund, tax, readme = (page.locator(".file").nth(at) for at in range(5))
    expect(invoice.locator(".filebar")).to_contain_text("Lines 50.0% 2/4")
    expect(invoice.locator(".filebar")).to_contain_text("Branches 50.0% 1/2")
    expect(line(invoice, 14).locator("+ tr")).to_contain_text("cover 2 more lines")
    expect(readme).to_have_text("src/billing/README.mdadded, in no report")
    for file, number, expected in [
        (invoice, 4, ["9", "✓", ""]),
        (invoice, 6, ["22", "✓", "= refactored"]),
        (invoice, 12, ["6", "◐", "± partial"]),
        (invoice, 13, ["0", "✗", "! uncovered"]),
        (invoice, 16, ["6", "✓", "+ new"]),
        (invoice, 18, ["", "", "? unmeasured"]),
        (ledger, 2, ["", "", ""]),
        (ledger, 3, ["", "", "▽ dropped out"]),
        (tax, 1, ["", "", "· changed"]),
        (tax, 2, ["", "", "? unmeasured"]),
        (refund, 5, ["0", "✗", "▼ lost"]),
        (refund, 11, ["0", "✗", "~ flaky"]),
    ]:
        assert cells(line(file, number))[1:4] == expected, (number, cells(line(file, number)))
    gaps = [(invoice, 12), (invoice, 13), (invoice, 18), (ledger, 1), (refund, 5), (refund, 11), (tax, 2)]
    for file, number in gaps:
        page.keyboard.press("n")
        expect(line(file, number)).to_be_focused()
    button(invoice, "Lines of").click()
    link(page, REFUND).click()
    expect(page.locator(".filebar h2")).to_have_text(REFUND)
    back(page)
    expect(button(invoice, "Lines of")).to_have_attribute("aria-expanded", "false")
    page.locator(".filter").fill("tax")
    expect(page.locator(".file")).to_have_count(1)


def rules(page: Page) -> None:
    visit(page, "rules")
    expected = ["Lines ✗ Failed", "80.9% 17/21 3 lost", "at least 75%, at most 0 lost", "−19.1"]
    assert cells(row(page, "billing")) == ["✗ Failed", "billing · 1 findingsrc/billing", *expected]
    assert cells(row(page, "patch"))[2:5] == ["Lines in new code ✗ Failed", "50.0% 2/4", "at least 80%"]
    assert cells(row(page, "Branches")) == ["Branches", "56.2% 27/48", "at least 40%", ""]
    assert cells(row(page, "Unmeasured changed files"))[1:3] == ["1 file", "none"]
    assert cells(row(page, "every file"))[0] == "– Waived"
    expect(row(page, "Carried").locator("b")).to_have_text("web")
    expect(row(page, "Fresh").locator("b")).to_have_text("native")
    link(page, "3 findings").click()
    expect(page.locator(".group.error", has_text="patch")).to_be_focused()


def tree(page: Page) -> None:
    visit(page, "files")
    # The baseline's figure includes ledger.cpp, which has dropped out.
    assert cells(row(page, "billing/"))[:4] == ["billing/ ✗ Failed", "4", "80.9% 17/21", "−19.1"]
    assert cells(row(page, "All files"))[2:4] == ["78.7% 141/179", "−2.0"]
    for directory in ("include/shop/", "web/", "core/", "io/", "util/"):
        button(page, directory).click()
    button(page, "Δ").click()
    rest = ["core/", "io/", "util/", "include/shop/", "web/"]
    billing = ["refund.cpp", "invoice.cpp", "ledger.cpp", "tax.cpp"]
    expect(names(page)).to_have_text(["src/", "billing/", *billing, *rest])
    button(page, "Flat list").click()
    button(page, "Missed").click()
    expect(names(page).first).to_have_text("src/core/cart.cpp")
    page.locator(".filter").fill("SRC/IO")
    expect(names(page)).to_have_text(["src/io/legacy.cpp", "src/io/café menu.cpp"])
    button(page, "Missed").click()
    names(page).first.click()
    expect(page.locator(".filebar h2")).to_have_text("src/io/café menu.cpp")


def functions_and_map(page: Page) -> None:
    visit(page, "functions?filter=Money::operator")
    expect(page.locator(".rows td:last-child")).to_have_text(["✗ never ran", "✗ never ran", "1", "1", "6"])
    names(page).last.click()
    expect(line(page, 19)).to_be_focused()
    visit(page, "map")
    tile = page.locator('.treemap a[title^="include/shop/ 88.2%"]')
    part, whole = tile.bounding_box(), page.locator(".treemap").bounding_box()
    assert part and whole
    assert abs(part["width"] * part["height"] / whole["width"] / whole["height"] - 17 / 179) < 0.005
    tile.click()
    page.locator('.treemap a[title^="stack.h"]').click()
    expect(page.locator(".filebar h2")).to_have_text("include/shop/stack.h")


def source(page: Page) -> None:
    visit(page, f"file?path={INVOICE}")
    expect(page.locator(".parts")).to_have_text("Branches 1/2 ✗ branch 1: 0 ✓ branch 2: 6")
    expect(page.locator(".exclusion")).to_contain_text("covkeeper: ignore: the parser refuses empty invoices")
    assert cells(line(page, 25))[1:3] == ["", "⊘"]
    page.keyboard.press("b")
    expect(page.locator(".parts")).to_be_hidden()
    link(line(page, 16), "16").click()
    assert address(page) == f"#file?path={INVOICE}&line=16"
    copied = page.evaluate("location.href")
    page.goto("about:blank")
    page.goto(copied)
    expect(line(page, 16)).to_be_focused()
    page.keyboard.press("Escape")
    expect(row(page, "All files")).to_be_visible()
    visit(page, "file?path=src/%zz.cpp&line=x")
    expect(page.locator(".callout")).to_contain_text("No report of this run has such a file")


def keyboard(page: Page) -> None:
    page.keyboard.press("/")
    expect(page.locator(".filter")).to_be_focused()
    page.keyboard.type("money.cpp")
    expect(names(page)).to_have_count(1)
    tab_to(page, names(page))
    page.keyboard.press("Enter")
    expect(page.locator(".filebar")).to_be_visible()
    for key, number in [("n", 9), ("n", 15), ("j", 16), ("k", 15), ("n", 28), ("p", 15)]:
        page.keyboard.press(key)
        expect(line(page, number)).to_be_focused()
    assert address(page).endswith("&line=15")
    page.keyboard.press("Escape")
    expect(names(page)).to_be_focused()
    page.keyboard.press("3")
    expect(page.locator("[aria-current]")).to_contain_text("Rules")
    page.keyboard.press("4")
    expect(page.locator(".filter")).to_have_value("money.cpp")
    for key, focused in [("Escape", page.locator("main")), ("Enter", names(page))]:
        page.keyboard.press("/")
        page.keyboard.press(key)
        expect(focused).to_be_focused()
        expect(page.locator(".filter")).to_have_value("money.cpp")


def looks(page: Page) -> None:
    """Every view, wide and narrow. Chromium is light and Firefox dark."""
    is_dark = page.evaluate("matchMedia('(prefers-color-scheme: dark)').matches")
    assert is_dark == ("Firefox" in page.evaluate("navigator.userAgent"))
    expect(page.locator("body")).to_have_css(
        "background-color", f"rgb({'13, 17, 23' if is_dark else '255, 255, 255'})"
    )
    for width in (1200, 390):
        page.set_viewport_size({"width": width, "height": 800})
        for name, view in VIEWS.items():
            visit(page, view)
            assert_fits(page)
            screenshot(page, f"{name}-{width}")
            if width == 1200 or name in ("files", "source"):
                assert_accessible(page)
    assert page.locator(".scroller").evaluate("own => own.scrollWidth > own.clientWidth")


def long_file(page: Page) -> None:
    visit(page, "file?path=src/long.c")
    assert_fits(page)
    page.keyboard.press("n")
    expect(line(page, 100)).to_be_focused()
    line(page, 650).evaluate("own => own.scrollIntoView()")
    expect(page.locator(".filebar h2")).to_be_in_viewport()
    expect(page.locator(".filebar .figure").first).to_be_in_viewport()
    for number in (700, 800, 900, 1000, 1000):
        page.keyboard.press("n")
        expect(line(page, number)).to_be_focused()
        expect(line(page, number)).to_be_in_viewport()
    expect(page.locator(".gaps")).to_contain_text("No gap below")
    scroll_to(page, 3000)
    page.reload()
    expect(line(page, 1000)).to_have_class(re.compile("target"))
    expect_scrolled_to(page, 3000)


def markup_stays_text(page: Page) -> None:
    page.set_viewport_size({"width": 390, "height": 800})
    expect(page.locator(".group h3")).to_contain_text(MARKUP)
    expect(page.locator(".group")).to_contain_text(f"Test {MARKUP} for 1 line")
    assert_fits(page)
    link(page, MARKUP_PATH).click()
    page.reload()
    expect(page.locator(".filebar h2")).to_have_text(MARKUP_PATH)
    expect(line(page, 1).locator(".code")).to_have_text(MARKUP_SOURCE)
    for view in ("rules", "files?flat=yes", "functions", "map?path=src/</", "file?path=" + MARKUP):
        visit(page, view)
        expect(page.locator("main")).to_contain_text(MARKUP.removeprefix("</"))
        assert_fits(page)


def warnings(page: Page) -> None:
    expect(page.locator(".warnings")).to_be_in_viewport()
    expect(page.locator(".warnings code").first).to_be_visible()
    screenshot(page, "warnings")
    assert_accessible(page)
    visit(page, "file?path=src/absent.c")
    expect(page.locator("header .badge")).to_contain_text("input warning")
    expect(page.locator(".callout")).to_contain_text("The checkout didn't have this file")
    assert cells(line(page, 7)) == ["7", "0", "✗", "", ""]


def many_places(page: Page) -> None:
    button(page, "Show more (32 left)").click()
    link(page, "src/f39.js:1").click()
    expect(line(page, 1)).to_be_focused()
    button(page, "Back").click()
    expect(link(page, "src/f39.js:1")).to_be_focused()
    visit(page, "change")
    expect(page.locator(".file")).to_have_count(30)
    for _ in range(31):
        page.keyboard.press("n")
    expect(line(page.locator(".file", has_text="f30.js"), 1)).to_be_focused()


def units(page: Page) -> None:
    """A finding about several files leads to just those, with the figures that it was judged on."""
    link(page.locator(".group", has_text="by directory"), "src").click()
    expect(names(page)).to_have_text(["src/long.js", "src/a.js"])
    back(page)
    link(page.locator(".group", has_text="all branches"), "Its files").click()
    expect(names(page).first).to_have_text("lib/src/b.js")
    assert cells(row(page, "b.js"))[1] == "2"
    back(page)
    link(page.locator(".group", has_text="unit total"), "Its files").click()
    expect(page.locator(".callout")).to_contain_text("with the figures of the suite unit")
    assert cells(row(page, "a.js"))[1:3] == ["2", "60.0% 3/5"]
    screenshot(page, "unit")
    assert_accessible(page)
    link(page, "src/a.js").click()
    expect(line(page, 3).locator("+ tr + tr")).to_contain_text("didn't run in the suite unit")
    visit(page, "files?rule=gone")
    expect(page.locator(".callout")).to_contain_text("no finding of gone")


def suite_and_long_change(page: Page) -> None:
    visit(page, "change")
    short, long = (page.locator(".file", has=link(page, f"src/{name}.js")) for name in ("a", "long"))
    assert cells(line(short, 3))[1:4] == ["1", "✓", "! uncovered"]
    expect(line(short, 3).locator("+ tr")).to_contain_text("unit patch, on the suite unit alone")
    expect(line(short, 5).locator("+ tr")).to_contain_text("alone: also line 5")
    screenshot(page, "suite")
    expect(long.locator(".line")).to_have_count(150)
    expect(long).to_contain_text("only these excerpts")
    link(long, "The file has 53 more marked lines.").click()
    expect(page.locator(".line.miss")).to_have_count(200)


def only_totals(page: Page) -> None:
    expect(page.locator("h1")).to_contain_text("✓ Passed with warnings")
    for view in ("summary", "files", "file?path=src/a.c"):
        visit(page, view)
        expect(page.locator("main")).to_contain_text("only totals, so there are no lines to show")
    visit(page, "change")
    expect(page.locator("main")).to_contain_text("This run was given no change")


def no_verdict(page: Page) -> None:
    expect(page.locator("h1")).to_have_text("⚠ Could not decide")
    expect(page.locator("main code").first).to_have_text("gone.info")


def big_project(page: Page) -> None:
    """The page stays quick by drawing a bounded part of the data, and says what it left out."""
    expect(page.locator(".group h3")).to_have_text(["✗ Failed each 5,200 findings", "✗ Failed later"])
    expect(page.locator(".group").first).to_contain_text("201 more are not in this page")
    page.evaluate("""() => {
      for (let more; (more = document.querySelector(".group > .more")); ) more.click();
    }""")
    last = page.locator(".group:first-child .finding:last-child > p > a")
    path = last.inner_text()
    last.dispatch_event("click")
    expect(page.locator(".filebar h2")).to_have_text(path)
    page.reload()
    expect(page.locator(".callout")).to_contain_text("only these excerpts")
    expect(line(page, 50)).to_contain_text(f"step_{path.split('/f')[1].removesuffix('.c')}(50)")

    visit(page, "files?filter=d99/f99.c")
    expect(row(page, "f99.c")).to_contain_text("✗ Failed")
    names(page).click()
    expect(page.locator("main")).to_contain_text("✗ Failed This page leaves out 1 finding in this file")
    visit(page, "file?path=src/d99/f19599.c")
    expect(page.locator(".callout")).to_contain_text("Its source didn't fit")
    visit(page, "functions")
    expect(page.locator(".callout")).to_contain_text("holds 20,000 of 20,001 functions")

    visit(page, "files")
    assert page.locator("*").count() < 4000
    page.locator(".filter").fill("f49")
    expect(page.locator(".count")).to_have_text("111 of 20,000 files")
    page.locator(".more").click()
    button(page, "Path").click()
    scroll_to(page, 1500)
    shown = names(page).all_text_contents()
    assert len(shown) == 111 and shown == sorted(shown, reverse=True)
    names(page).nth(55).press("Enter")
    expect(page.locator(".filebar")).to_be_visible()
    for restore in (lambda: back(page), page.reload):
        restore()
        expect(names(page)).to_have_text(shown)
        expect(page.locator(".filter")).to_have_value("f49")
        expect_scrolled_to(page, 1500)


CHECKS: dict[Callable[[projects.Project], Path], list[Callable[[Page], None]]] = {
    projects.shop: [summary, change, rules, tree, functions_and_map, source, keyboard, looks],
    projects.odd: [long_file, markup_stays_text, warnings],
    projects.wide: [many_places],
    projects.suites: [units, suite_and_long_change],
    projects.totals: [only_totals],
    projects.undecided: [no_verdict],
    projects.big: [big_project],
}


def browsers(playwright: Playwright) -> Iterator[Browser]:
    yield playwright.chromium.launch(executable_path="/usr/bin/chromium")
    # Through WebDriver BiDi, which needs no special build but can't emulate a colour scheme.
    yield playwright.firefox.launch(
        channel="moz-firefox",
        executable_path="/usr/bin/firefox",
        firefox_user_prefs={"layout.css.prefers-color-scheme.content-override": 0},
    )


def main() -> None:
    binary, pattern = Path(sys.argv[1]).resolve(), "".join(sys.argv[2:])
    expect.set_options(timeout=PATIENCE)
    with tempfile.TemporaryDirectory() as work, sync_playwright() as playwright:
        reports = {make: make(projects.Project(binary, Path(work, make.__name__))) for make in CHECKS}
        for browser in browsers(playwright):
            context = browser.new_context(viewport={"width": 1200, "height": 800})
            for make, checks in CHECKS.items():
                for check in checks:
                    name = f"{browser.browser_type.name} {check.__name__}"
                    if re.search(pattern, name):
                        with opened(context.new_page(), reports[make]) as page:
                            check(page)
                        print(f"ok {name}", flush=True)
            browser.close()


if __name__ == "__main__":
    main()
