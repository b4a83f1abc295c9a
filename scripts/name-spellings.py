#!/usr/bin/env python3
"""Measure how many real C++ functions each spelling of their name selects.

Usage: name-spellings.py COVKEEPER [LIBRARY]...

Each exported function of the libraries becomes a file of its own in a tracefile. A policy then
requires it there by its mangled name, by c++filt's output and by covkeeper's readable name. In a
second tracefile it has c++filt's spelling, as in a demangled report, and the mangled name is the
pattern. Exits 1 if any spelling selects less than 99.9%.
"""

import json
import subprocess
import sys
import tempfile
from glob import glob
from pathlib import Path
from typing import Any

DEFAULT_LIBRARIES = ["/usr/lib/*/libLLVM-14.so.1", "/usr/lib/*/libstdc++.so.6"]
TARGET = 0.999
POLICY_BYTES = 900_000  # a policy may hold 1 MiB


def output(command: list[str], text: str = "", cwd: Path | None = None) -> str:
    run = subprocess.run(command, input=text, cwd=cwd, capture_output=True, text=True, check=False)
    if run.returncode > 1:
        sys.exit(f"{command[0]} failed:\n{run.stderr[:2000]}")
    return run.stdout


def exported_functions(libraries: list[str]) -> list[str]:
    rows = (line.split() for line in output(["nm", "-D", "--defined-only", *libraries]).splitlines())
    names = {row[2].split("@")[0] for row in rows if len(row) == 3 and row[1] in "TW"}
    return sorted(name for name in names if name.startswith("_Z"))


class Gate:
    """Runs covkeeper on a report in which each function is alone in its file."""

    def __init__(self, binary: str, work: Path, symbols: list[str]) -> None:
        self.binary, self.work = binary, work
        sections = (f"SF:{i}.c\nFN:1,{s}\nFNDA:1,{s}\nend_of_record\n" for i, s in enumerate(symbols))
        (work / "report.info").write_text("".join(sections))

    def run(self, *arguments: str) -> Any:
        command = [self.binary, *arguments, "report.info", "--root", ".", "--format", "json"]
        return json.loads(output(command, cwd=self.work))

    def readable_names(self) -> list[str]:
        by_index = {int(f["path"][:-2]): f["name"] for f in self.run("functions")["functions"]}
        return [by_index[index] for index in range(len(by_index))]

    def misses(self, patterns: list[str]) -> list[int]:
        rules = [f"- {json.dumps({'paths': f'{i}.c', 'require': p})}\n" for i, p in enumerate(patterns)]
        missed: list[int] = []
        while rules:
            policy = "rules:\n"
            while rules and len(policy) < POLICY_BYTES:
                policy += rules.pop()
            (self.work / "policy.yml").write_text(policy)
            verdict = self.run("check", "--policy", "policy.yml")
            missed += [int(r["name"][:-2]) for r in verdict["rules"] if r["status"] != "passed"]
        return missed


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    binary = str(Path(sys.argv[1]).resolve())
    mangled = exported_functions(sys.argv[2:] or [p for g in DEFAULT_LIBRARIES for p in glob(g)[:1]])
    filtered = output(["c++filt"], "\n".join(mangled) + "\n").splitlines()
    with tempfile.TemporaryDirectory() as work:
        gate = Gate(binary, Path(work), mangled)
        readable = gate.readable_names()
        results = {
            "the mangled name": gate.misses(mangled),
            "c++filt's output": gate.misses(filtered),
            "the readable name": gate.misses(readable),
            "the mangled name, in a demangled report": Gate(binary, Path(work), filtered).misses(mangled),
        }
    print(f"| Pattern | Selected, of {len(mangled):,} | Share |\n|---|--:|--:|")
    for spelling, missed in results.items():
        selected = len(mangled) - len(missed)
        print(f"| {spelling} | {selected:,} | {selected * 10_000 // len(mangled) / 100:.2f}% |")
        for index in sorted(missed, key=lambda index: len(filtered[index])):
            print(
                f"{spelling}:\n  {mangled[index]}\n  {filtered[index]}\n  {readable[index]}", file=sys.stderr
            )
    return int(any(len(missed) > len(mangled) * (1 - TARGET) for missed in results.values()))


if __name__ == "__main__":
    sys.exit(main())
