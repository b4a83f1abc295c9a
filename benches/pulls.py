"""Pull requests in C++, each as a diff and a report beside a tree with its sources and one without."""

import difflib
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from growth import write

FUNCTION = """\
int weigh_{part}_{n}(const std::vector<Item>& items, int limit) {{
    int total = {n};
    for (const auto& item : items) {{
        if (item.weight > limit && item.kind != Kind::Part{part}) {{
            total += scale(item.weight, "step {n}", limit - {n});
        }}
    }}
    return std::min(total, limit * {factor});
}}

"""
LENGTH = FUNCTION.count("\n")
EDITED_EVERY = 20


@dataclass
class Versions:
    old: str
    new: str
    new_code: int  # lines of it


def functions(part: int, count: int, factor: Callable[[int], int] = lambda n: 2) -> list[str]:
    return [FUNCTION.format(part=part, n=n, factor=factor(n)) for n in range(count)]


def edited(part: int, count: int) -> Versions:
    """Some statements change, and the first function moves to the end."""
    new = functions(part, count, lambda n: 3 if n % EDITED_EVERY == 1 else 2)
    changed = len(range(1, count, EDITED_EVERY))
    return Versions("".join(functions(part, count)), "".join(new[1:] + new[:1]), changed)


def reformatted(part: int, count: int) -> Versions:
    old = "".join(functions(part, count))
    return Versions(old, old.replace("    ", "  ").replace(") {", ")\n{").replace(', "', ',\n  "'), 0)


def section(path: str, text: str) -> str:
    """Every line with code ran."""
    lines = list(enumerate(text.splitlines(), 1))
    names = [(number, line[4 : line.index("(")]) for number, line in lines if line.startswith("int weigh_")]
    records = [f"FN:{number},{name}\nFNDA:1,{name}\n" for number, name in names]
    records += [f"DA:{number},1\n" for number, line in lines if line.strip(" {}")]
    return f"SF:{path}\n{''.join(records)}end_of_record\n"


@dataclass
class PullRequest:
    files: int
    lines: int  # in each
    change: Callable[[int, int], Versions]

    @property
    def name(self) -> str:
        return f"{self.files:,} files of {self.lines:,} lines, {self.change.__name__}"

    def make(self, out: Path) -> None:
        # Files differ only in their number, and difflib is too slow to align each of them.
        placeholder = 987654321
        versions = self.change(placeholder, self.lines // LENGTH)
        path = f"src/part{placeholder}.cpp"
        old, new = versions.old.splitlines(keepends=True), versions.new.splitlines(keepends=True)
        diff = "".join(difflib.unified_diff(old, new, f"a/{path}", f"b/{path}"))

        def for_each_file(text: str) -> list[str]:
            return [text.replace(str(placeholder), str(part)) for part in range(self.files)]

        write(out / "present", dict(zip(for_each_file(path), for_each_file(versions.new))))
        (out / "absent").mkdir(exist_ok=True)
        inputs = {
            "change.diff": "".join(for_each_file(f"diff --git a/{path} b/{path}\n{diff}")),
            "lcov.info": "".join(for_each_file(section(path, versions.new))),
            "policy.yml": "patch: {lines: 100}\n",
            "expected.json": json.dumps({"patch_lines": [self.files * versions.new_code] * 2}),
        }
        write(out, inputs)


def check(binary: str, directory: Path, tree: str) -> list[str]:
    inputs = [f"--policy={directory}/policy.yml", f"--diff={directory}/change.diff"]
    return [binary, "check", str(directory / "lcov.info"), *inputs, f"--root={directory / tree}"]


PULL_REQUESTS = [
    (PullRequest(200, 1000, edited), "1.5 s, 100 MB"),
    (PullRequest(5, 1000, edited), "50 ms"),
    (PullRequest(500, 100, reformatted), ""),
    (PullRequest(5000, 100, reformatted), "twelve times the last"),
]
