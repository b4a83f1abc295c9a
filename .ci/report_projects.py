"""The projects whose HTML reports report-page.py uses."""

import os
import re
import shutil
import subprocess
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
# Keeps the run apart from the CI job's pull request and from the user's git settings.
ENVIRONMENT = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}

MARKUP = "</script><img src=x onerror=window.ran=1>"
MARKUP_PATH = f"src/{MARKUP} a`b &line=2#%zz+.cpp"
MARKUP_SOURCE = f"// <!--<script> {MARKUP} /* PART */ &amp;"
INVOICE = "src/billing/invoice.cpp"
REFUND = "src/billing/refund.cpp"

SHOP_POLICY = """\
version: 1
suites:
  native: {reports: [coverage.info, billing.info], inputs: [src, include, tests]}
  web: {reports: web.info, inputs: [web], carry: true}
baseline: {flaky: 10}
exclude: {paths: ["tests/**"], markers: true}
patch: {lines: 80}
rules:
  - {name: billing, paths: src/billing, lines: {min: 75, max_lost: 0}}
  - {name: core, paths: src/core, lines: 70, branches: 40, require: ["shop::Cart::total"]}
  - {name: web, paths: web, lines: 90}
  - {name: every file, per: file, paths: src/io, lines: 50, severity: warning}
waivers:
  - {rule: every file, path: src/io/legacy.cpp, reason: "goes with `v1`"}
"""
SUITES_POLICY = """\
suites: {unit: {reports: unit.info}, e2e: {reports: e2e.info}}
rules:
  - {name: by directory, per: directory, lines: 90}
  - {name: all branches, branches: 90}
  - {name: unit total, suites: unit, lines: 90}
  - {name: unit patch, suites: unit, patch: {lines: 100, unmeasured: ignore}}
"""
# Before the bar: a line's count, and then those of its branches.
OLD_INVOICE = """\
      |#include "billing/invoice.h"
      |
9     |long subtotal(const Invoice& invoice) {
9     |    long sum = 0;
31    |    for (const Item& item : invoice.items) sum += item.price * item.count;
9     |    return sum;
      |}
      |
6     |long total(const Invoice& invoice) {
6     |    long sum = subtotal(invoice);
6     |    return sum + invoice.shipping;
      |}
      |
4     |void verify(const Invoice& invoice) {
4     |    if (invoice.items.empty())
0     |        std::abort();  // covkeeper: ignore -- the parser refuses empty invoices
      |}
"""
NEW_INVOICE = """\
      |#include "billing/invoice.h"
      |
9     |long subtotal(const Invoice& invoice) {
9     |    long sum = 0;
31    |    for (const Item& item : invoice.items)
22    |        sum += item.price * item.count;
9     |    return sum;
      |}
      |
6     |long total(const Invoice& invoice) {
6     |    long sum = subtotal(invoice);
6 0 6 |    if (invoice.coupon) {
0     |        sum -= invoice.coupon->discount(sum);
0     |        sum = std::max(sum, 0L);
      |    }
6     |    sum += tax(sum, invoice.country);
      |#ifdef WITH_AUDIT
      |    audit(invoice, sum);
      |#endif
6     |    return sum + invoice.shipping;
      |}
      |
4     |void verify(const Invoice& invoice) {
4     |    if (invoice.items.empty())
0     |        std::abort();  // covkeeper: ignore -- the parser refuses empty invoices
      |}
"""
REFUNDS = """\
      |#include "billing/refund.h"
      |
3     |long refund(Order& order) {
3     |    if (order.is_shipped)
LOST  |        order.recall();
3     |    return order.paid;
      |}
      |
3     |void notify(Order& order) {
3     |    if (!order.mail.send())
FLAKY |        order.mail.retry();
      |}
"""
LEDGER = """\
2     |void post(Ledger& ledger, long cents) {
      |    // Rounded by the caller.
2     |    ledger.add(cents);
      |}
"""


class Project:
    def __init__(self, binary: Path, root: Path) -> None:
        self.binary, self.root = binary, root
        root.mkdir()

    def write(self, path: str, text: str) -> None:
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)

    def measured(self, path: str, annotated: str) -> str:
        """Writes the source, and returns its LCOV section."""
        rows = [row.split("|", 1) for row in annotated.splitlines()]
        self.write(path, "".join(f"{code}\n" for _, code in rows))
        section = f"SF:{path}\n"
        for line, (counts, code) in enumerate(rows, 1):
            if not counts.strip():
                continue
            hits, *branches = counts.split()
            if function := re.match(r"\w+ (\w+)\(", code):
                section += f"FN:{line},{function[1]}\nFNDA:{hits},{function[1]}\n"
            section += f"DA:{line},{hits}\n"
            section += "".join(f"BRDA:{line},0,{at},{taken}\n" for at, taken in enumerate(branches))
        return section + "end_of_record\n"

    def run(self, *command: str, status: int = 0, date: str = "2026-03-09") -> None:
        dates = {f"GIT_{role}_DATE": f"{date}T12:00:00Z" for role in ("AUTHOR", "COMMITTER")}
        result = subprocess.run(
            command, cwd=self.root, env=ENVIRONMENT | dates, capture_output=True, text=True, check=False
        )
        assert result.returncode == status, result

    def commit(self, date: str) -> None:
        self.run("git", "add", ".")
        author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        self.run("git", *author, "commit", "-qm", "Change", "--allow-empty", date=date)

    def page(self, status: int, *arguments: str) -> Path:
        self.run(str(self.binary), "check", *arguments, "--output", "html=report.html", status=status)
        return self.root / "report.html"


def shop(project: Project) -> Path:
    """A change with every kind of line, after six stored baselines, with one suite carried."""
    shutil.copytree(REPOSITORY / "examples/shop", project.root, dirs_exist_ok=True)
    project.write(".covkeeper.yml", SHOP_POLICY)
    project.write(".gitignore", "*.info\nreport.html\n")
    project.run("git", "init", "-qb", "main")
    for day in range(1, 7):
        refunds = REFUNDS.replace("LOST", "1").replace("FLAKY", str(int(day != 4)))
        billing = {INVOICE: OLD_INVOICE, REFUND: refunds, "src/billing/ledger.cpp": LEDGER}
        project.write("billing.info", "".join(project.measured(*file) for file in billing.items()))
        script = "".join(f"{int(line < 13 + day)}|render({line});\n" for line in range(20))
        project.write("web.info", project.measured("web/checkout.js", script))
        project.commit(f"2026-03-0{day}")
        project.run(str(project.binary), "baseline", "save")
    project.run("git", "switch", "-qc", "change")
    (project.root / "web.info").unlink()
    project.write(
        "src/billing/tax.cpp", "long tax(long cents, Country country) {\n    return cents / 5;\n}\n"
    )
    project.write("src/billing/README.md", "Coupons apply before tax.\n")
    billing = {INVOICE: NEW_INVOICE, REFUND: re.sub("LOST|FLAKY", "0", REFUNDS)}
    project.write("billing.info", "".join(project.measured(*file) for file in billing.items()))
    project.commit("2026-03-09")
    return project.page(1, "--base", "main")


def odd(project: Project) -> Path:
    """Markup in every text, a long file with a long line, a warning, and a file that is not there."""
    project.write(MARKUP_PATH, f"{MARKUP_SOURCE}\n")
    report = f"SF:{MARKUP_PATH}\nFN:1,{MARKUP}\nFNDA:0,{MARKUP}\nDA:1,0\nend_of_record\n"
    lines = (f"{int(line % 100 != 0)}|step({line}{', 0' * 90 * (line == 2)});\n" for line in range(1, 1001))
    report += project.measured("src/long.c", "".join(lines))
    project.write("coverage.info", report + "SF:src/absent.c\nDA:7,0\nXYZ:1\nend_of_record\n")
    project.write(".covkeeper.yml", f"rules: [{{name: '{MARKUP}', per: file, lines: 50}}]")
    return project.page(1, "coverage.info")


def totals(project: Project) -> Path:
    """It passes, with a warning."""
    project.write("src/a.c", "int a;\n")
    project.write("coverage.info", "SF:src/a.c\nLF:10\nLH:9\nXYZ:1\nend_of_record\n")
    return project.page(0, "coverage.info", "--min", "lines=50")


def wide(project: Project) -> Path:
    """A change of 40 files, each with one line that never ran."""
    paths = [f"src/f{n:02}.js" for n in range(40)]
    project.write("coverage.info", "".join(project.measured(path, "0|run();\n") for path in paths))
    project.write(
        "change.diff", "".join(f"--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n+run();\n" for path in paths)
    )
    project.write(".covkeeper.yml", "patch: {lines: 100}")
    return project.page(1, "coverage.info", "--diff", "change.diff")


def suites(project: Project) -> Path:
    """New lines that only another suite ran, and 200 that never ran in a file too long to hold."""
    project.write(".covkeeper.yml", SUITES_POLICY)
    old = "".join(f"|call_the_function({line});\n" for line in range(30_000))
    project.measured("src/long.js", old)
    project.measured("src/a.js", "|a();\n|b();\n")
    others = project.measured("lib/src/b.js", "1 0 0 1|b();\n") + project.measured("src/sub/c.js", "1|c();\n")
    project.run("git", "init", "-qb", "main")
    project.commit("2026-03-09")
    short = "1|a();\n1|b();\nHITS|c();\n1|d();\nHITS|e();\n"
    project.write("unit.info", project.measured("src/a.js", short.replace("HITS", "0")))
    others += project.measured("src/a.js", short.replace("HITS", "1"))
    new = "".join(f"0|another({line});\n" for line in range(200))
    project.write("e2e.info", others + project.measured("src/long.js", old + new))
    return project.page(1, "--base", "HEAD")


def undecided(project: Project) -> Path:
    return project.page(2, "gone.info", "--min", "lines=50")


def big(project: Project) -> Path:
    """20,000 files. The first rule fails in 5,200, whose sources are too much to hold whole."""
    report = []
    for n in range(20_000):
        path, (length, gap, hits) = f"src/d{n % 500}/f{n}.c", (60, 50, 0) if n < 5200 else (8, 2, 1)
        project.write(path, "".join(f"step_{n}({at + 1}); // {'x' * 12}\n" for at in range(length)))
        report.append(f"SF:{path}\nFN:1,run{n}\nFNDA:1,run{n}\nDA:1,1\nDA:{gap},{hits}\nend_of_record\n")
    report.append("SF:src/d0/f0.c\nFN:2,another\nFNDA:1,another\nend_of_record\n")
    project.write("coverage.info", "".join(report))
    project.write(".covkeeper.yml", "rules: [{name: each, per: file, lines: 60}, {name: later, lines: 99}]")
    return project.page(1, "coverage.info")
