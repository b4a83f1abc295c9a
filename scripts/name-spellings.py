#!/usr/bin/env python3
"""Measure how many real C and C++ functions each spelling of their name selects.

Usage: name-spellings.py COVKEEPER [LIBRARY]...
       name-spellings.py COVKEEPER --declarations ROOT [PACKAGE]...

Each exported function of the libraries becomes a file of its own in a tracefile. A policy then
requires it there by its mangled name, by c++filt's output and by covkeeper's readable name. In a
second tracefile it has c++filt's spelling, as in a demangled report, and the mangled name is the
pattern. Exits 1 if any spelling selects less than 99.9%.

With --declarations, the patterns are the declarations in the headers of Debian's packages (PACKAGES
below), unpacked in ROOT with `dpkg -x`. libclang (python3-clang) says which symbol each declares.
A declaration counts if it selects that symbol and none of its overloads; it is also tried on the
overloads alone, where it must select nothing. Exits 1 below 99%, or if another overload is selected.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from glob import glob
from pathlib import Path
from typing import Any

DEFAULT_LIBRARIES = ["/usr/lib/*/libLLVM-14.so.1", "/usr/lib/*/libstdc++.so.6"]
TARGET = 0.999
POLICY_BYTES = 900_000  # a policy may hold 1 MiB
DECLARATIONS_TARGET = 0.99
NOT_CODE = re.compile(rb"""//.*|/\*[\s\S]*?\*/|"(\\.|[^"\\])*"|'(\\.|[^'\\])+'""")
# Each package's headers, under usr/include, and their language.
PACKAGES = {
    "libcjson-dev": ("cjson/*.h", "c"),
    "libexpat1-dev": ("expat*.h", "c"),
    "libpng-dev": ("libpng16/png*.h", "c"),
    "libsqlite3-dev": ("sqlite3.h", "c"),
    "libjsoncpp-dev": ("jsoncpp/json/*.h", "c++"),
    "libleveldb-dev": ("leveldb/*.h", "c++"),
    "libpugixml-dev": ("pugi*.hpp", "c++"),
    "libre2-dev": ("re2/*.h", "c++"),
    "libtag1-dev": ("taglib/*", "c++"),
    "libtinyxml2-dev": ("tinyxml2.h", "c++"),
    "libyaml-cpp-dev": ("yaml-cpp/**/*.h", "c++"),
    "liblua5.4-dev": ("lua5.4/*.h", "c"),
    "libxml2-dev": ("libxml2/libxml/*.h", "c"),
    "zlib1g-dev": ("z*.h", "c"),
    "libbox2d-dev": ("box2d/*.h", "c++"),
    "libcppunit-dev": ("cppunit/**/*.h", "c++"),
    "librocksdb-dev": ("rocksdb/*.h", "c++"),
    "libsfml-dev": ("SFML/**/*.hpp", "c++"),
}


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
    """Runs covkeeper on a report with a file for each pattern, given as its symbols and their hits."""

    def __init__(self, binary: str, work: Path, files: list[dict[str, int]]) -> None:
        self.binary, self.work = binary, work
        with (work / "report.info").open("w") as report:
            for index, hits in enumerate(files):
                records = (f"FN:{line},{s}\nFNDA:{hits[s]},{s}\n" for line, s in enumerate(hits, 1))
                report.write(f"SF:{index}.c\n{''.join(records)}end_of_record\n")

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


@dataclass
class Declaration:
    text: str
    symbol: str
    qualified_name: str


def pasted(source: bytes, start: int, end: int) -> str:
    """What a person would copy. Clang's extent leaves out the macros that expand to nothing."""
    line = source.rfind(b"\n", 0, start) + 1
    before = re.split(rb"[;{}:]|\*/", source[line:start])[-1]
    if source[end - 1 : end] != b"}":
        end += len(re.split(rb"(?<=;)|[{}\n]", source[end : end + 200])[0])
    # A macro may wrap the whole declaration.
    while (code := NOT_CODE.sub(b"", source[start:end])).count(b"(") > code.count(b")"):
        end = source.index(b")", end) + 1
    return (before + source[start:end]).decode(errors="replace").strip()


def declarations(include: Path, headers: list[Path], language: str) -> list[Declaration]:
    """The first of each function that has a symbol: templates and deleted functions have none."""
    from clang.cindex import AvailabilityKind, CursorKind, Index  # only this measure needs it

    scopes = ["NAMESPACE", "CLASS_DECL", "STRUCT_DECL", "UNION_DECL", "UNEXPOSED_DECL", "LINKAGE_SPEC"]
    functions = ["FUNCTION_DECL", "CXX_METHOD", "CONSTRUCTOR", "DESTRUCTOR", "CONVERSION_FUNCTION"]
    sources = {str(header): header.read_bytes() for header in headers}
    directories = [include, *(include / part for part in ("x86_64-linux-gnu", "jsoncpp", "libxml2"))]
    flags = ["-x", language, "-ferror-limit=0", *(f"-I{directory}" for directory in directories)]
    flags += ["-std=c++17"] if language == "c++" else []
    main_file = "".join(f'#include "{header}"\n' for header in headers if header.suffix != ".tcc")
    unit = Index.create().parse("all", flags, [("all", main_file)])
    found: dict[str, Declaration] = {}

    def visit(parent: Any) -> None:
        for node in parent.get_children():
            source = sources.get(node.location.file.name) if node.location.file else None
            if source is None:
                continue
            if node.kind in [getattr(CursorKind, kind) for kind in scopes]:
                visit(node)
            elif (
                node.kind in [getattr(CursorKind, kind) for kind in functions]
                and node.availability != AvailabilityKind.NOT_AVAILABLE
                and node.canonical == node
                and node.mangled_name
            ):
                text = pasted(source, node.extent.start.offset, node.extent.end.offset)
                # A function that a macro generates whole has no declaration to copy.
                if re.findall(r"\w+", node.spelling)[0] in re.findall(r"\w+", text):
                    name = f"{node.semantic_parent.get_usr()}::{node.spelling}"
                    found.setdefault(node.mangled_name, Declaration(text, node.mangled_name, name))

    visit(unit.cursor)
    return list(found.values())


def measure_package(binary: str, include: Path, package: str) -> tuple[int, int, int, int]:
    """How many declarations there are, select their function, have overloads, and select one of those."""
    pattern, language = PACKAGES[package]
    headers = sorted(include.glob(pattern))
    declared = declarations(include, headers, language)
    if not declared:
        sys.exit(f"{include} has no declarations of {package}")
    overloads = defaultdict(list)
    for one in declared:
        overloads[one.qualified_name].append(one.symbol)
    overloaded = [one for one in declared if len(overloads[one.qualified_name]) > 1]
    with tempfile.TemporaryDirectory() as work:
        for header in headers:
            copy = Path(work, header.relative_to(include))
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(header, copy)
        only_own_ran = [{s: int(s == d.symbol) for s in overloads[d.qualified_name]} for d in declared]
        missed = Gate(binary, Path(work), only_own_ran).misses([one.text for one in declared])
        without_own = [{s: 1 for s in overloads[d.qualified_name] if s != d.symbol} for d in overloaded]
        refused = set(Gate(binary, Path(work), without_own).misses([one.text for one in overloaded]))
    wrong = [one for index, one in enumerate(overloaded) if index not in refused]
    for fault, ones in ("misses", [declared[index] for index in missed]), ("selects another", wrong):
        for one in ones:
            text, symbol = " ".join(one.text.split())[:200], output(["c++filt", one.symbol])
            print(f"{package} {fault}: {text}\n  {symbol}", end="", file=sys.stderr)
    return len(declared), len(declared) - len(missed), len(overloaded), len(wrong)


def measure_declarations(binary: str, root: Path, packages: list[str]) -> int:
    rows = {package: measure_package(binary, root / "usr/include", package) for package in packages}
    total, selected, overloaded, wrong = (sum(column) for column in zip(*rows.values(), strict=True))
    rows["all"] = total, selected, overloaded, wrong
    print("| Package | Declarations | Selected | Overloaded | Select another |\n|---|--:|--:|--:|--:|")
    for package, row in rows.items():
        print(f"| {package} | {' | '.join(f'{count:,}' for count in row)} |")
    return int(selected < total * DECLARATIONS_TARGET or wrong > 0)


def measure_symbols(binary: str, libraries: list[str]) -> int:
    mangled = exported_functions(libraries or [p for g in DEFAULT_LIBRARIES for p in glob(g)[:1]])
    filtered = output(["c++filt"], "\n".join(mangled) + "\n").splitlines()
    with tempfile.TemporaryDirectory() as work:
        gate = Gate(binary, Path(work), [{name: 1} for name in mangled])
        readable = gate.readable_names()
        results = {
            "the mangled name": gate.misses(mangled),
            "c++filt's output": gate.misses(filtered),
            "the readable name": gate.misses(readable),
            "the mangled name, in a demangled report": Gate(
                binary, Path(work), [{name: 1} for name in filtered]
            ).misses(mangled),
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


def main() -> int:
    match sys.argv[1:]:
        case [binary, "--declarations", root, *packages] if set(packages) <= set(PACKAGES):
            packages = packages or list(PACKAGES)
            return measure_declarations(str(Path(binary).resolve()), Path(root).resolve(), packages)
        case [binary, *libraries] if "--declarations" not in libraries:
            return measure_symbols(str(Path(binary).resolve()), libraries)
    sys.exit(__doc__)


if __name__ == "__main__":
    sys.exit(main())
