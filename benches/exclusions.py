"""A C++ project whose sources are read for each exclusion."""

import json
from dataclasses import dataclass
from pathlib import Path

import pulls
from growth import write

FILES = 2400
FUNCTIONS = 50  # of ten lines, in each file
MARKED_EVERY = 10  # files


@dataclass
class Case:
    name: str
    exclude: str
    target: str


CASES = [
    Case("none", "", ""),
    Case("markers", "markers: true", "100 ms"),
    Case(
        "all five",
        r"markers: true, trivial: true, tests: true, lines: ['\bscale\('], branches: ['^\s*assert\(']",
        "3 s",
    ),
]


def make(out: Path) -> None:
    sources, report, lines = {}, "", 0
    for part in range(FILES):
        text = "".join(pulls.functions(part, FUNCTIONS))
        if part % MARKED_EVERY == 0:
            text = text.replace("int total = 7;", "int total = 7;  // LCOV_EXCL_LINE")
        sources[f"src/part{part}.cpp"] = text
        section = pulls.section(f"src/part{part}.cpp", text)
        report += section
        lines += section.count("\nDA:")
    write(out, {**sources, "lcov.info": report})
    marked, matched = FILES // MARKED_EVERY, FILES * FUNCTIONS
    for case, left in zip(CASES, [lines, lines - marked, lines - marked - matched]):
        policy = f"exclude: {{{case.exclude}}}\nrules: [{{lines: 1}}]\n"
        write(out / case.name, {"policy.yml": policy, "expected.json": json.dumps({"lines": [left] * 2})})


def check(binary: str, directory: Path, case: Case) -> list[str]:
    policy = directory / case.name / "policy.yml"
    return [binary, "check", str(directory / "lcov.info"), f"--policy={policy}", f"--root={directory}"]
